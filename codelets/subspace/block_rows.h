/* For site functions: the complex numbers in a row of a block (bundles.h). */
#ifndef LT_CODELETS_SUBSPACE_BLOCK_ROWS_H
#define LT_CODELETS_SUBSPACE_BLOCK_ROWS_H

#include "codelets/subspace/bundles.h"

#include <lattask/site/complex.h>

SITE_FUNCTION cplx in_row(const number *row)
{
    return make_cplx(load_real(row), load_real(row + LT_BUNDLE));
}

SITE_FUNCTION void store_in_row(number *row, cplx value)
{
    store_real(row, value.re);
    store_real(row + LT_BUNDLE, value.im);
}

#endif
