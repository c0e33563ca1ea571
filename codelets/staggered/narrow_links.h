/* Copies of the stencil's links (link_form.h) in a lower precision. `reals` is per link. */
#ifndef LT_CODELETS_STAGGERED_NARROW_LINKS_H
#define LT_CODELETS_STAGGERED_NARROW_LINKS_H

#include "codelets/staggered/link_form.h"
#include "runtime/codelet.h"

/* The maximum is the largest stored real, and infinite for a NaN. */
struct lt_largest_in_links {
    struct lt_operand links;
    int reals;
};

/* Half precision takes its scale from that maximum, which single precision can do without. */
struct lt_narrow_links {
    struct lt_operand out, in, largest;
    struct lt_link_form form;
};

extern const struct lt_codelet lt_largest_in_links_codelet, lt_narrow_links_codelet;

#endif
