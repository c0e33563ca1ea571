/* Between gauge fields and the links as the stencil wants them (codelets/staggered/stencil.h). */
#ifndef LT_CODELETS_STAGGERED_STENCIL_LINKS_H
#define LT_CODELETS_STAGGERED_STENCIL_LINKS_H

#include "runtime/codelet.h"

/* Sets the hops along mu, one per part. The short ones come from a member of `fat`, read one site away, and
 * the long ones from `naik` times three links of `gauge`, read three away. */
struct lt_place_links {
    struct lt_operand links, fat, gauge;
    int mu, fat_member;
    double naik;
    bool antiperiodic;
};

/* Copies hop number `hop` of the `hops` in each direction, one direction per part, into a gauge field. */
struct lt_extract_links {
    struct lt_operand out, links;
    int hop, hops;
};

extern const struct lt_codelet lt_place_links_codelet, lt_extract_links_codelet;

#endif
