/* The links as the hopping term wants them.
 *
 * A site holds the first two rows of all that it reads: for each direction, the link that starts there and
 * the one that ends there. So links stream through memory, and need no halo. In single precision each real is
 * a 23-bit fraction, and four of those share three words. Only double precision may have the third rows, in a
 * field of their own. */
#ifndef LT_CODELETS_WILSON_LINKS_H
#define LT_CODELETS_WILSON_LINKS_H

#include <lattask/kernel.h>
#include <lattask/site/sizes.h>

enum { LT_WILSON_LINKS = 2 * LT_DIRECTIONS, LT_SINGLE_LINK_WORDS = 9 };

/* A part is a direction. The maximum marks the first site with a link that is further than `tolerance` from
 * SU(3). */
struct lt_place_wilson_links {
    struct lattask_local links, third_rows;
    struct lattask_stencil gauge;
    double tolerance;
};

struct lt_narrow_wilson_links {
    struct lattask_local out, in;
};

extern const struct lattask_codelet lt_place_wilson_links_codelet, lt_narrow_wilson_links_codelet;

#endif
