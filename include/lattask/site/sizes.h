/* How many reals the things at a site have. */
#ifndef LATTASK_SITE_SIZES_H
#define LATTASK_SITE_SIZES_H

enum {
    LT_COLOURS = 3,
    LT_SPINS = 4,
    LT_VECTOR_REALS = 2 * LT_COLOURS, /* a colour vector, or a matrix's row */
    LT_TWO_ROW_REALS = 2 * LT_VECTOR_REALS,
    LT_MATRIX_REALS = LT_COLOURS * LT_VECTOR_REALS,
    LT_SPINOR_REALS = LT_SPINS * LT_VECTOR_REALS,
    LT_GENERATOR_REALS = LT_COLOURS * LT_COLOURS - 1
};

#endif
