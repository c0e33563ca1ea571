/* Copies of the stencil's links (link_form.h) in a lower precision. */
#ifndef LT_CODELETS_STAGGERED_NARROW_LINKS_H
#define LT_CODELETS_STAGGERED_NARROW_LINKS_H

#include "codelets/staggered/link_form.h"
#include <lattask/kernel.h>

/* Half precision takes its scale from the largest real (algebra/narrow.h). Single precision can do
 * without, and so can a copy of coarse links, whose bound is known. */
struct lt_narrow_links {
    struct lattask_local out, in;
    struct lattask_scalars largest;
    struct lt_link_form form;
};

extern const struct lattask_codelet lt_narrow_links_codelet;

#endif
