#include "operators/measure/staggered/variants.h"

#include "runtime/base/error.h"

#include <lattask/site/layout.h>
#include <lattask/site/sizes.h>

#include <stdlib.h>
#include <string.h>

static const int ANY_ORIGIN[LT_DIRECTIONS] = {0};

/* The axes along which a source has both even and odd sites. Along any other, a sign is a constant. */
static int filled_axes(lattask_source_kind source)
{
    return source == LATTASK_RANDOM_WALL ? 1 << LT_X | 1 << LT_Y | 1 << LT_Z : 0;
}

int lt_multiple_of_variant(const struct lt_variant *variant, lattask_spin_taste o, lattask_source_kind source,
                           const int origin[4])
{
    const struct lt_signed_shift whole = lt_signed_shift_of(o, origin);
    const int filled = filled_axes(source);
    if (variant->momentum != NULL || variant->o.shifts != whole.shifts ||
        variant->o.signs != (whole.signs & filled))
        return 0;
    return whole.factor * lt_sign_of_axes(whole.signs & ~filled & whole.shifts);
}

static void add_second_quarks(struct lt_variants *variants, const lattask_staggered_hadron_options *options)
{
    const bool has_waves = options->source == LATTASK_RANDOM_WALL && options->momenta != NULL;
    const struct lt_signed_shift identity = {.factor = 1};
    int at_rest = has_waves ? LT_NOT_KEPT : 0;
    for (int i = 0; has_waves && i < options->momentum_count; i++) {
        const int *p = options->momenta + (ptrdiff_t)3 * i;
        if (at_rest == LT_NOT_KEPT && p[LT_X] == 0 && p[LT_Y] == 0 && p[LT_Z] == 0)
            at_rest = i;
        else
            variants->each[variants->count++] = (struct lt_variant){identity, p, i};
    }
    if (at_rest != LT_NOT_KEPT)
        variants->each[variants->count++] = (struct lt_variant){identity, NULL, at_rest};
    variants->kept_count = variants->count;
}

static void add_first_quark(struct lt_variants *variants, lattask_spin_taste o, lattask_source_kind source)
{
    for (int i = 0; i < variants->count; i++)
        if (lt_multiple_of_variant(&variants->each[i], o, source, ANY_ORIGIN) != 0)
            return;
    const struct lt_signed_shift whole = lt_signed_shift_of(o, ANY_ORIGIN);
    variants->each[variants->count++] =
        (struct lt_variant){{whole.shifts, whole.signs & filled_axes(source), 1}, NULL, LT_NOT_KEPT};
}

struct lt_variants lt_variants_of(const lattask_staggered_hadron_options *options)
{
    struct lt_variants variants = {.vectors = options->source == LATTASK_RANDOM_WALL ? 1 : LT_COLOURS};
    variants.each = lt_allocate((size_t)options->momentum_count + (size_t)options->meson_count,
                                sizeof *variants.each, "the list of sources");
    if (variants.each == NULL)
        return variants;
    add_second_quarks(&variants, options);
    for (int i = 0; i < options->meson_count; i++)
        add_first_quark(&variants, options->mesons[i].source, options->source);
    return variants;
}

bool lt_wants_correlator(const lattask_staggered_hadron_options *options, int source, int momentum,
                         int channel)
{
    const ptrdiff_t momenta = options->momentum_count, channels = options->meson_count + 1;
    if (channel == options->meson_count && !options->nucleon)
        return false;
    for (int i = 0; i < momenta; i++)
        if ((momentum == LT_ANY_MOMENTUM || i == momentum) &&
            (options->skipped == NULL || !options->skipped[(source * momenta + i) * channels + channel]))
            return true;
    return false;
}

bool lt_wants_variant(const lattask_staggered_hadron_options *options, int source,
                      const struct lt_variant *variant)
{
    const int wave = options->source == LATTASK_RANDOM_WALL ? variant->kept_as : LT_ANY_MOMENTUM;
    for (int i = 0; variant->kept_as != LT_NOT_KEPT && i <= options->meson_count; i++)
        if (lt_wants_correlator(options, source, wave, i))
            return true;
    for (int i = 0; i < options->meson_count; i++)
        if (lt_multiple_of_variant(variant, options->mesons[i].source, options->source, ANY_ORIGIN) != 0 &&
            lt_wants_correlator(options, source, LT_ANY_MOMENTUM, i))
            return true;
    return false;
}

lattask_source_variant lt_describe_variant(const struct lt_variant *variant)
{
    lattask_source_variant described = {variant->o.shifts, .signs = variant->o.signs};
    if (variant->momentum != NULL)
        memcpy(described.momentum, variant->momentum, sizeof described.momentum);
    return described;
}

bool lt_check_channels(const lattask_staggered_hadron_options *options)
{
    if (!LT_REQUIRE(options->meson_count >= 0 && (options->meson_count > 0 || options->nucleon),
                    "there are %d mesons, and no nucleon", options->meson_count) ||
        !LT_REQUIRE(options->meson_count == 0 || options->mesons != NULL, "the list of mesons is NULL") ||
        !LT_REQUIRE(!options->nucleon || options->source != LATTASK_RANDOM_WALL,
                    "the nucleon needs three colours, and a random wall is one vector"))
        return false;
    for (int i = 0; i < options->meson_count; i++)
        if (!lt_check_spin_taste(options->mesons[i].source) || !lt_check_spin_taste(options->mesons[i].sink))
            return false;
    return true;
}

lattask_status lattask_source_variants(const lattask_staggered_hadron_options *options, int source,
                                       lattask_source_variant *variants, int *count)
{
    lattask_staggered_hadron_options chosen = LATTASK_STAGGERED_HADRON_OPTIONS;
    if (!LT_GIVEN(variants) || !LT_GIVEN(count) || !lt_take_options(&chosen, options) ||
        !lt_check_channels(&chosen) ||
        !lt_require_range("the number of momenta", chosen.momentum_count, 1, LATTASK_MAX_MOMENTA) ||
        !lt_require_range("the source's number", source, 0, (double)chosen.time_count * chosen.hits - 1))
        return lt_finish();
    const struct lt_variants all = lt_variants_of(&chosen);
    *count = 0;
    for (int i = 0; i < all.count; i++)
        if (lt_wants_variant(&chosen, source, &all.each[i]))
            variants[(*count)++] = lt_describe_variant(&all.each[i]);
    free(all.each);
    return lt_finish();
}
