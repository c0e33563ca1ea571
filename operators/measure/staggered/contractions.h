/* The contractions of lattask_staggered_hadrons(). A source's second quarks are kept, and each first quark is
 * contracted with them as it comes. */
#ifndef LT_OPERATORS_MEASURE_STAGGERED_CONTRACTIONS_H
#define LT_OPERATORS_MEASURE_STAGGERED_CONTRACTIONS_H

#include "operators/fields/assign.h"
#include "operators/measure/low_modes/propagator.h"
#include "operators/measure/staggered/variants.h"

struct lt_spectrum_run {
    lattask_lattice *lattice;
    int quark_count;
    const lattask_staggered_quark *quarks;
    lattask_staggered_hadron_options options;
    lattask_solve_options solver;
    const struct lt_low_propagator *low; /* stands for M^-1, unless it is NULL */
    struct lt_variants variants;
    int sources;
    lattask_field **kept; /* [quark][second quark] */
    double *sums;         /* room for one correlator at each momentum */
    lattask_staggered_spectrum *spectrum;
};

/* The place of two quarks among the pairs of so many, where the first is not the later. */
static inline int lt_pair_number(int count, int first, int second)
{
    return first * (2 * count - 1 - first) / 2 + second;
}

/* One variant of one source. */
struct lt_item {
    int source, origin[LT_DIRECTIONS];
    const struct lt_variant *variant;
};

/* A new field, with the vectors of so many. */
lattask_field *lt_item_vectors(const struct lt_spectrum_run *m, int items);

/* A shift has the boundaries of the quark that it acts on. */
void lt_shift_quark(const struct lt_spectrum_run *m, struct lt_item item, int quark, struct lt_signed_shift o,
                    lattask_field *out, lattask_field *in);

/* Both take an item's solutions. The first gives the nucleon too. */
void lt_keep_second_quark(const struct lt_spectrum_run *m, struct lt_item item, int quark,
                          struct lt_members x);
void lt_contract_first_quark(const struct lt_spectrum_run *m, struct lt_item item, int quark,
                             struct lt_members x);

#endif
