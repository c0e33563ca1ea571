/* Stout, over-improved stout, APE and HYP smearing. */
#include "codelets/gauge/ape.h"
#include "operators/fields/gauge_field.h"
#include "operators/gauge/stout.h"
#include "runtime/base/error.h"

#include <math.h>

/* A link along mu that is decorated in a set of other directions, one bit each. */
struct decoration {
    int mu;
    unsigned set;
};

/* All those of `size` directions, by mu and then by set. Their order is that of a level's members. */
struct level {
    int count;
    struct decoration links[LT_MAX_DECORATED];
};

static struct level level_of(int dims, int size)
{
    struct level level = {0};
    for (int mu = 0; mu < dims; mu++)
        for (unsigned set = 0; set < 1U << dims; set++)
            if (!(set >> mu & 1) && __builtin_popcount(set) == size)
                level.links[level.count++] = (struct decoration){mu, set};
    return level;
}

/* The gauge field itself is the level of empty sets, whatever is asked of it. */
static int member_of(const struct level *level, int mu, unsigned set)
{
    for (int member = 0; member < level->count; member++)
        if (level->links[member].mu == mu && level->links[member].set == set)
            return member;
    return mu;
}

/* Decorates in `size` directions, with staples from a level that is decorated in `inner_size`. */
static void decorate(lattask_field *out, lattask_field *gauge, lattask_field *inner, int size, int inner_size,
                     double alpha, const lattask_smear_options *options)
{
    if (!lt_ok())
        return;
    const struct level level = level_of(options->dims, size), below = level_of(options->dims, inner_size);
    struct lt_ape op = {.out = lattask_write(out),
                        .gauge = lattask_read(gauge),
                        .inner = lattask_read_box(inner, 1),
                        .alpha = alpha,
                        .out_rows = out->shape.member_reals / LT_VECTOR_REALS,
                        .inner_rows = inner->shape.member_reals / LT_VECTOR_REALS,
                        .links[LT_T].mu = LT_T};
    for (int member = 0; member < level.count; member++) {
        const struct decoration wanted = level.links[member];
        struct lt_decorated_link *link = &op.links[member];
        link->mu = wanted.mu;
        for (int nu = 0; nu < options->dims; nu++) {
            const unsigned rest = wanted.set & ~(1U << nu);
            if (rest != wanted.set)
                link->pairs[link->pair_count++] =
                    (struct lt_staple_pair){.nu = nu,
                                            .sides = member_of(&below, nu, rest),
                                            .middle = member_of(&below, wanted.mu, rest)};
        }
    }
    lt_submit((struct lt_call){options->projection == LATTASK_POLAR ? &lt_ape_polar_codelet
                                                                    : &lt_ape_max_trace_codelet,
                               .parts = out->shape.batch},
              &op);
    if (size == LT_DIRECTIONS - 1)
        lt_note_rebuilt_rows(out);
}

static void hyp_step(lattask_field *out, lattask_smoother *smoother, const lattask_smear_options *options)
{
    const int dims = options->dims;
    lattask_field *inner = smoother->gauge;
    for (int size = 1; size < dims; size++) {
        lattask_field *level =
            size == dims - 1
                ? out
                : lt_scratch(smoother, size == 1 ? LT_FIRST_LEVEL : LT_SECOND_LEVEL, dims * (dims - 1));
        decorate(level, smoother->gauge, inner, size, size - 1, options->alpha[3 - size], options);
        inner = level;
    }
}

static double epsilon_of(const lattask_smear_options *options)
{
    return options->method == LATTASK_STOUT ? 1 : options->epsilon;
}

static bool take_options(lattask_smear_options *chosen, const lattask_smear_options *given)
{
    *chosen = (lattask_smear_options)LATTASK_SMEAR_OPTIONS(LATTASK_STOUT);
    if (!lt_take_options(chosen, given) ||
        !LT_REQUIRE(chosen->method <= LATTASK_HYP, "unknown method %u", chosen->method) ||
        !LT_REQUIRE(chosen->dims == 3 || chosen->dims == 4, "dims is %d, but must be 3 or 4", chosen->dims))
        return false;
    if (chosen->method <= LATTASK_OVERIMPROVED)
        return lt_require_range("rho", chosen->rho, 0, 1) &&
               lt_require_range("epsilon", epsilon_of(chosen), -10, 10);
    for (int i = 0; i < (chosen->method == LATTASK_APE ? 1 : 3); i++)
        lt_require_range((const char *const[]){"alpha[0]", "alpha[1]", "alpha[2]"}[i], chosen->alpha[i], 0,
                         1);
    return lt_ok() &&
           LT_REQUIRE(chosen->projection <= LATTASK_MAX_TRACE, "unknown projection %u", chosen->projection);
}

lattask_status lattask_smear(lattask_smoother *smoother, const lattask_smear_options *options, int steps)
{
    lattask_smear_options chosen;
    if (!LT_GIVEN(smoother) || !take_options(&chosen, options) || !lt_require_steps(steps))
        return lt_finish();
    lattask_field *gauge = smoother->gauge;
    for (int step = 0; step < steps && lt_ok(); step++) {
        lattask_field *next = lt_scratch(smoother, LT_NEXT_LINKS, LT_DIRECTIONS);
        lt_begin_step(smoother);
        if (chosen.method == LATTASK_HYP)
            hyp_step(next, smoother, &chosen);
        else if (chosen.method == LATTASK_APE)
            decorate(next, gauge, gauge, chosen.dims - 1, 0, chosen.alpha[0], &chosen);
        else
            lt_stout(smoother, (struct lt_stout_step){.out = next,
                                                      .in = gauge,
                                                      .dims = chosen.dims,
                                                      .rho = chosen.rho,
                                                      .epsilon = epsilon_of(&chosen)});
        lt_end_step(smoother);
    }
    return lt_finish();
}

/* The factor by which HYP's inner levels weight a plane, for a wave that alternates along so many axes
 * outside it. */
static double plane_weight(const lattask_smear_options *options, int outside)
{
    const double middle = options->alpha[1], inner = options->alpha[2];
    if (options->method == LATTASK_APE)
        return 1;
    if (options->dims == 3)
        return 1 + inner * (1 - 2 * outside);
    return 1 + middle * (1 + inner - outside * (1 + 2 * inner) + (outside == 2 ? 4 * inner : 0));
}

lattask_status lattask_smear_growth(const lattask_smear_options *options, double *growth)
{
    lattask_smear_options chosen;
    if (!LT_GIVEN(growth) || !take_options(&chosen, options))
        return lt_finish();
    const int dims = chosen.dims;
    if (chosen.method <= LATTASK_OVERIMPROVED) {
        double rates[2];
        lt_stout_damping(dims, epsilon_of(&chosen), rates);
        *growth = fmax(1 - chosen.rho * rates[0], chosen.rho * rates[1] - 1);
        return LATTASK_OK;
    }
    const double per_staple = chosen.alpha[chosen.method == LATTASK_APE ? 0 : 4 - dims] / (2 * (dims - 1));
    *growth = 0;
    for (int axes = 2; axes <= dims; axes++)
        *growth = fmax(*growth, fabs(1 - per_staple * 4 * axes * plane_weight(&chosen, axes - 2)));
    return LATTASK_OK;
}
