#include "operators/measure/variants.h"

#include "runtime/base/error.h"

#include <lattask/site/layout.h>
#include <lattask/site/sizes.h>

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
