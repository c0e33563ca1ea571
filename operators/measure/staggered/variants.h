/* The variants of each source that staggered hadrons need solved, none of them twice.
 *
 * A meson's first quark starts from its source operator times the source. Its second starts from the source
 * itself or, where that is a random wall, from the wall times each momentum's wave. */
#ifndef LT_OPERATORS_MEASURE_STAGGERED_VARIANTS_H
#define LT_OPERATORS_MEASURE_STAGGERED_VARIANTS_H

#include "operators/measure/staggered/spin_taste.h"

#include <lattask/staggered_hadrons.h>

enum { LT_NOT_KEPT = -1, LT_ANY_MOMENTUM = -1 };

struct lt_variant {
    struct lt_signed_shift o;
    const int *momentum; /* of its wave; NULL for none */
    int kept_as;         /* its number among the second quarks */
};

/* The second quarks come first, and only the last of them may be a first quark too. */
struct lt_variants {
    int count, kept_count;
    int vectors; /* of each */
    struct lt_variant *each;
};

/* Of the mesons and the nucleon. */
bool lt_check_channels(const lattask_staggered_hadron_options *options);

/* For checked options. The caller frees `each`. */
struct lt_variants lt_variants_of(const lattask_staggered_hadron_options *options);

/* 1 or -1 where the operator makes that multiple of the variant from a source at `origin`, and otherwise 0.
 */
int lt_multiple_of_variant(const struct lt_variant *variant, lattask_spin_taste o, lattask_source_kind source,
                           const int origin[4]);

/* Whether the options want a source's correlator. The channel after the mesons is the nucleon. */
bool lt_wants_correlator(const lattask_staggered_hadron_options *options, int source, int momentum,
                         int channel);

/* Whether any of those needs this variant of the source. */
bool lt_wants_variant(const lattask_staggered_hadron_options *options, int source,
                      const struct lt_variant *variant);

lattask_source_variant lt_describe_variant(const struct lt_variant *variant);

/* How many of them a solve takes. */
static inline int lt_variants_per_batch(const struct lt_variants *variants, int batch)
{
    return batch > variants->vectors ? batch / variants->vectors : 1;
}

#endif
