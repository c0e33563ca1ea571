/* Import and export: one pass between a field and a staging field, each of whose planes holds that plane's
 * share of an application's arrays. Or else it is with the whole array itself. A part is a member. */
#ifndef LT_CODELETS_ALGEBRA_HOST_ORDER_H
#define LT_CODELETS_ALGEBRA_HOST_ORDER_H

#include <lattask/kernel.h>
#include <lattask/site/sizes.h>

struct lt_site_strides {
    ptrdiff_t site, member;
};

/* Strides count numbers. A link's row stands in for the spin. */
struct lt_host_order {
    struct lattask_local field, staging;
    size_t plane_bytes;
    void *array; /* unless NULL, it takes the place of the staging field, which only gives its parities */
    int bits;    /* of their numbers, which are aligned in pairs */
    size_t scales_offset; /* within a plane or the array, in bytes; for half precision */
    bool interleaved;     /* the parities alternate; otherwise each starts at its `first_site` */
    ptrdiff_t first_site[2];
    struct lt_site_strides numbers, scales;
    ptrdiff_t spin_stride, colour_stride, imaginary_stride;
    int reals; /* of a member */
    bool rotates;
    double rotation[LT_SPINS][LT_SPINS]; /* of the spins, on their way in or out */
    bool has_signs, antiperiodic;
};

extern const struct lattask_codelet lt_import_vector_codelet, lt_import_matrix_codelet,
    lt_import_spinor_codelet, lt_export_vector_codelet, lt_export_matrix_codelet, lt_export_spinor_codelet;

/* For kinds without colour indices, whose reals are all `imaginary_stride` apart; not in half precision. */
extern const struct lattask_codelet lt_import_reals_codelet, lt_export_reals_codelet;

#endif
