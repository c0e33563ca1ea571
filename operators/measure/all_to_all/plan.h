/* Groups mesons into passes over the modes, each for one momentum and a few sets of shifts.
 *
 * Each mode is taken with its odd half, as e = v + D v. A meson field is (e_i, exp(i p x) O e_j) on one slice
 * and parity. Operators with equal shifts differ in signs alone, so one Gram product serves them all. */
#ifndef LT_OPERATORS_MEASURE_ALL_TO_ALL_PLAN_H
#define LT_OPERATORS_MEASURE_ALL_TO_ALL_PLAN_H

#include "operators/subspaces/bundles.h"
#include "operators/subspaces/subspace.h"

#include <lattask/all_to_all.h>

/* What holds for all passes. */
struct lt_all_to_all {
    lattask_lattice *lattice;
    lattask_staggered *links;
    const lattask_subspace *modes;
    lattask_field *gauge; /* a copy in the modes' precision; NULL without shifts */
    int masses;
    int bundles;             /* that the modes fill */
    int slices;              /* as in the options */
    lattask_result *weights; /* as struct lt_weigh_spectra takes them */
    lattask_result *phases;  /* exp(2 pi i n / T) */
};

static inline int lt_panels_in_bundle(const struct lt_all_to_all *all, int bundle)
{
    const int left = lt_panels_for(all->modes->count) - bundle * LT_BUNDLE_PANELS;
    return left < LT_BUNDLE_PANELS ? left : LT_BUNDLE_PANELS;
}

/* The numbers of one channel's correlators, for all ordered pairs of masses. */
static inline ptrdiff_t lt_spectrum_length(const struct lt_all_to_all *all)
{
    return (ptrdiff_t)2 * all->masses * all->masses * all->lattice->dims[LT_T];
}

/* Each takes memory, and each further pass must make the odd halves again. */
enum { LT_PRODUCTS_AT_ONCE = 4 };

struct lt_product {
    int shifts;
    struct lt_sign_patterns patterns;
};

/* A meson's source or sink. Its signs are a pattern's, and perhaps (-1)^t and the sign of the parity. */
struct lt_meson_end {
    int product, pattern; /* by their places */
    bool signs_time, signs_parity;
};

struct lt_channel {
    int meson;
    struct lt_meson_end source, sink;
    int factor;
    int mirror; /* the sign with which the fields' hermiticity gives the blocks below the diagonal */
};

struct lt_pass_plan {
    int momentum[3];
    bool is_hermitian; /* as fields at rest without shifts in time are, so that half their blocks suffice */
    int product_count, channel_count;
    struct lt_product products[LT_PRODUCTS_AT_ONCE];
    struct lt_channel *channels;
};

/* Plans a pass, whose momentum and room for channels are given, for the first meson that is not `done` and
 * all that go with it. They are then done. Without any, it has no channels. */
void lt_plan_pass(struct lt_pass_plan *plan, const lattask_all_to_all_options *options, bool *done);

#endif
