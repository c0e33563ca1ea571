#include "operators/measure/all_to_all/plan.h"

#include "operators/measure/staggered/spin_taste.h"

enum { X = 1 << LT_X, T = 1 << LT_T, ALL_AXES = (1 << LT_DIRECTIONS) - 1 };

static const int ORIGIN[LT_DIRECTIONS] = {0};

/* The axes along which the operator changes its sign when the source moves by one site. */
static int signs_of_moving(lattask_spin_taste o)
{
    const struct lt_signed_shift at_origin = lt_signed_shift_of(o, ORIGIN);
    int axes = at_origin.signs;
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        int moved[LT_DIRECTIONS] = {0};
        moved[mu] = 1;
        axes ^= (lt_signed_shift_of(o, moved).factor != at_origin.factor) << mu;
    }
    return axes;
}

/* Of the operator's adjoint, relative to itself. */
static int adjoint_sign(struct lt_signed_shift o)
{
    return lt_sign_of_axes(o.signs & o.shifts);
}

/* The source's operator acts as its adjoint, and takes the signs that depend on where the source is. */
static struct lt_signed_shift source_of(lattask_staggered_meson meson, lattask_source_kind kind)
{
    struct lt_signed_shift o = lt_signed_shift_of(meson.source, ORIGIN);
    o.factor *= adjoint_sign(o);
    o.signs ^= (signs_of_moving(meson.source) ^ signs_of_moving(meson.sink)) &
               (kind == LATTASK_POINT ? ALL_AXES : T);
    return o;
}

/* False where the plan has no room for another product. Along x, a sign is the parity's and the others'. */
static bool add_end(struct lt_pass_plan *plan, struct lt_signed_shift o, struct lt_meson_end *end)
{
    const int signs = o.signs & X ? o.signs ^ ALL_AXES : o.signs, pattern = (signs & ~T) >> LT_Y;
    *end = (struct lt_meson_end){.signs_time = signs & T, .signs_parity = o.signs & X};
    while (end->product < plan->product_count && plan->products[end->product].shifts != o.shifts)
        end->product++;
    if (end->product == LT_PRODUCTS_AT_ONCE)
        return false;
    if (end->product == plan->product_count)
        plan->products[plan->product_count++] = (struct lt_product){.shifts = o.shifts};
    struct lt_sign_patterns *patterns = &plan->products[end->product].patterns;
    while (end->pattern < patterns->count && patterns->each[end->pattern] != pattern)
        end->pattern++;
    if (end->pattern == patterns->count)
        patterns->each[patterns->count++] = pattern;
    return true;
}

void lt_plan_pass(struct lt_pass_plan *plan, const lattask_all_to_all_options *options, bool *done)
{
    const bool at_rest = (plan->momentum[LT_X] | plan->momentum[LT_Y] | plan->momentum[LT_Z]) == 0;
    plan->product_count = plan->channel_count = 0;
    for (int meson = 0; meson < options->meson_count; meson++) {
        const struct lt_signed_shift source = source_of(options->mesons[meson], options->source),
                                     sink = lt_signed_shift_of(options->mesons[meson].sink, ORIGIN);
        struct lt_channel channel = {meson, .factor = source.factor * sink.factor,
                                     .mirror = adjoint_sign(source) * adjoint_sign(sink)};
        struct lt_pass_plan wider = *plan;
        wider.is_hermitian = at_rest && !((source.shifts | sink.shifts) & T);
        if (done[meson] || (plan->channel_count > 0 && wider.is_hermitian != plan->is_hermitian) ||
            !add_end(&wider, source, &channel.source) || !add_end(&wider, sink, &channel.sink))
            continue;
        wider.channels[wider.channel_count++] = channel;
        *plan = wider;
        done[meson] = true;
    }
}
