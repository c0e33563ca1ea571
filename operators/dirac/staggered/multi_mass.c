/* M^-1 b = (2m - D) (4m^2 - D^2)^-1 b, and on each parity of b the masses are shifts of one system. A source
 * on both parities thus takes two multi-shift solves, where a single mass takes one plain one. The two count
 * as one solve on the whole lattice, with the iterations of the longer. */
#include "operators/dirac/staggered/multi_mass.h"

#include "operators/dirac/staggered/hop.h"
#include "operators/dirac/staggered/operator.h"
#include "operators/eigen/pairs.h"
#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

#include <stdlib.h>

/* Iterations go as the root of the condition number. Deflation removes the values up to `lifted`. */
static double effort_for(double mass, double lifted)
{
    return sqrt(1 + LT_LARGEST_SQUARE / (4 * mass * mass + lifted));
}

/* The lightest mass that shares a solve with all heavier ones, and the precision of that solve. */
struct sharing {
    int first;
    lattask_precision precision;
};

/* `first` is `count` where sharing does not pay. Many close masses are quickest in double precision, which
 * leaves nothing to refine. */
static struct sharing plan_sharing(const struct lt_solution *quarks, int count,
                                   const lattask_solve_options *options, int solves)
{
    static const struct {
        double iteration, shift; /* the time of each, in iterations in double precision */
        double left;             /* the share of a mass's own solve that refining it then takes */
    } costs[LT_PRECISIONS] = {[LATTASK_DOUBLE] = {1, 0.07, 0},
                              [LATTASK_SINGLE] = {0.55, 0.03, 0.45},
                              [LATTASK_HALF] = {0.35, 0.02, 0.65}};
    const lattask_precision asked = options->precision, choices[] = {asked, LATTASK_DOUBLE};
    const lattask_eigenpairs *pairs = options->deflation;
    const double lifted =
        pairs != NULL ? pairs->values[pairs->info.count - 1] - fmax(0, pairs->values[0]) : 0;
    struct sharing best = {count, asked};
    double best_gain = 0, heavier = 0, heavier_alone = 0;
    for (int i = count - 1; i >= 0; i--) {
        const double effort = effort_for(quarks[i].parameter, 0),
                     alone = effort_for(quarks[i].parameter, lifted);
        for (const lattask_precision *p = choices; p < choices + 2; p++) {
            const double saved = costs[asked].iteration * (alone + (1 - costs[*p].left) * heavier_alone);
            const double gain = saved - solves * (costs[*p].iteration * effort + costs[*p].shift * heavier);
            if (gain > best_gain) {
                best_gain = gain;
                best = (struct sharing){i, *p};
            }
        }
        heavier += effort;
        heavier_alone += alone;
    }
    return best;
}

static lattask_field *part_of(lattask_field *b, lattask_parity parity)
{
    lattask_field *part = lt_field_on(b, LATTASK_DOUBLE, parity);
    lt_copy(part, b);
    return part;
}

/* x += (2m - D) y */
static void add_solution(lattask_staggered *links, struct lt_solution *quark, lattask_field *y,
                         lattask_field *other_parity)
{
    lattask_field *x = quark->x;
    lt_staggered_hop(links, (struct lt_hopping){.out = other_parity, .scale = -1, .in = y});
    lt_combine((struct lt_pass){.out = x, .terms = {lt_just(x), lt_times(2 * quark->parameter, y)}});
    lt_combine((struct lt_pass){.out = x, .terms = {lt_just(x), lt_just(other_parity)}});
    quark->x_is_zero = false;
}

/* For the members whose source has a `norms` above zero on this parity. */
static void solve_parity(lattask_staggered *links, const lattask_solve_options *options, lattask_field *b,
                         struct lt_solution *quarks, int count, lattask_parity parity, const double *norms)
{
    const int batch = b->shape.batch;
    bool any = false;
    for (int k = 0; k < batch; k++)
        any = any || norms[k] > 0;
    struct lt_shift *shifts = any ? lt_allocate((size_t)count, sizeof *shifts, "the shifts") : NULL;
    if (shifts == NULL)
        return;
    const double lightest = quarks->parameter;
    lattask_field *source = part_of(b, parity);
    for (int i = 0; i < count; i++) {
        shifts[i].sigma = 4 * (quarks[i].parameter - lightest) * (quarks[i].parameter + lightest);
        shifts[i].x = lt_field_like(source);
    }
    lattask_operator *normal = lt_staggered_operator(links, lightest, parity);
    lt_multi_shift_cg(normal, options, shifts, count, source, norms);
    lattask_operator_free(normal);
    lattask_field_free(source);

    lattask_field *other = lt_field_on(b, LATTASK_DOUBLE, lt_other_parity(parity));
    for (int i = 0; i < count; i++) {
        add_solution(links, &quarks[i], shifts[i].x, other);
        lattask_field_free(shifts[i].x);
        for (int k = 0; k < batch; k++) {
            int *counted = &quarks[i].reports[k].iterations;
            *counted = shifts[i].iterations[k] > *counted ? shifts[i].iterations[k] : *counted;
        }
    }
    lattask_field_free(other);
    free(shifts);
}

/* Members with one parity and with two are treated apart, so that none depends on its companions. */
void lt_approximate_together(lattask_staggered *links, const lattask_solve_options *options, lattask_field *b,
                             struct lt_solution *quarks, int count)
{
    double norms[2][LATTASK_MAX_BATCH];
    for (int odd = 0; odd < 2; odd++) {
        lattask_field *part = part_of(b, odd ? LATTASK_ODD : LATTASK_EVEN);
        lt_wait_for_norms(1, part, norms[odd]);
        lattask_field_free(part);
    }
    const bool may_be_either = lt_is_dry(b->lattice);
    for (int parities = 1; parities <= 2; parities++) {
        const struct sharing plan = plan_sharing(quarks, count, options, parities);
        lattask_solve_options shared = *options;
        shared.precision = plan.precision;
        for (int odd = 0; odd < 2 && plan.first < count; odd++) {
            double chosen[LATTASK_MAX_BATCH];
            for (int k = 0; k < LATTASK_MAX_BATCH; k++)
                chosen[k] =
                    (norms[0][k] > 0) + (norms[1][k] > 0) == parities || may_be_either ? norms[odd][k] : 0;
            solve_parity(links, &shared, b, quarks + plan.first, count - plan.first,
                         odd ? LATTASK_ODD : LATTASK_EVEN, chosen);
        }
    }
}
