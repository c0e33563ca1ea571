/* The links as the stencil wants them.
 *
 * The hops of length 1 are one field, and those of length 3 another. In each, a site holds every link that it
 * reads: for each direction, the one that starts at the site and the one that ends there. Phases, the
 * boundary's sign and any twist are folded in. So links stream through memory in order, and need no halo.
 *
 * A compressed link has two rows, and the third is their conjugate cross product times the determinant. With
 * 12 reals that is the folded sign. With 13, a direction's two links are followed by the arguments of their
 * determinants over pi, as one complex number.
 *
 * Below double precision, compressed long links are coarse (site/segments.h). The Naik term's weight of about
 * 1/24 makes their 21 bits as good as the fat links' floats, and in half precision their 11 as good as 16.
 *
 * A field of fixed-point numbers has the same scale everywhere. A link's two copies then round alike, and D
 * stays exactly anti-hermitian. */
#ifndef LT_CODELETS_STAGGERED_LINK_FORM_H
#define LT_CODELETS_STAGGERED_LINK_FORM_H

#include <lattask/site/sizes.h>

#include <stdbool.h>

enum { LT_SU3_REALS = LT_TWO_ROW_REALS, LT_U3_REALS = LT_TWO_ROW_REALS + 1, LT_FULL_REALS = LT_MATRIX_REALS };
enum { LT_SITE_LINKS = 8 };
enum { LT_NEAR, LT_FAR, LT_RANGES };

struct lt_link_form {
    int length;    /* of the hop: 1 or 3 */
    int reals;     /* per link */
    double weight; /* what the stored links lack: the Naik term's, or 1 */
    bool antiperiodic;
};

#define LT_IS_COARSE(form, below_double)                                                                     \
    ((below_double) && (form).length == 3 && (form).reals != LT_FULL_REALS)

/* The complex numbers that a direction's two links take up. A coarse row of a link takes two. */
#define LT_DIRECTION_COMPONENTS(form, below_double)                                                          \
    ((form).reals - (LT_IS_COARSE(form, below_double) ? 4 : 0))

#endif
