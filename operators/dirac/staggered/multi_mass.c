/* M^-1 b = (2m - D) (4m^2 - D^2)^-1 b, and on each parity of b the masses are shifts of one system. A source
 * on both parities thus takes two multi-shift solves, where a single mass takes one plain one. The two count
 * as one solve on the whole lattice, with the iterations of the longer. */
#include "operators/dirac/staggered/multi_mass.h"

#include "operators/algebra/combine.h"
#include "operators/dirac/staggered/hop.h"
#include "operators/dirac/staggered/normal.h"
#include "operators/fields/assign.h"
#include "runtime/base/error.h"

#include <stdlib.h>

/* Iterations go as the root of the condition number. D's eigenvalues reach about 5. */
static double effort_for(double mass)
{
    return sqrt(1 + 6 / (mass * mass));
}

/* The lightest mass that shares a solve with all heavier ones, and the precision of that solve. */
struct sharing {
    int first;
    lattask_precision precision;
};

/* `first` is `count` where sharing does not pay. Many close masses are quickest in double precision, which
 * leaves nothing to refine. */
static struct sharing plan_sharing(const struct lt_quark *quarks, int count, lattask_precision asked,
                                   int solves)
{
    static const struct {
        double iteration, shift; /* the time of each, in iterations in double precision */
        double left;             /* the share of a mass's own solve that refining it then takes */
    } costs[LT_PRECISIONS] = {[LATTASK_DOUBLE] = {1, 0.07, 0},
                              [LATTASK_SINGLE] = {0.55, 0.03, 0.45},
                              [LATTASK_HALF] = {0.35, 0.02, 0.65}};
    const lattask_precision choices[] = {asked, LATTASK_DOUBLE};
    struct sharing best = {count, asked};
    double best_gain = 0, heavier = 0;
    for (int i = count - 1; i >= 0; i--) {
        const double effort = effort_for(quarks[i].mass);
        for (const lattask_precision *p = choices; p < choices + 2; p++) {
            const double saved = costs[asked].iteration * (effort + (1 - costs[*p].left) * heavier);
            const double gain = saved - solves * (costs[*p].iteration * effort + costs[*p].shift * heavier);
            if (gain > best_gain) {
                best_gain = gain;
                best = (struct sharing){i, *p};
            }
        }
        heavier += effort;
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
static void add_solution(lattask_staggered *links, struct lt_quark *quark, lattask_field *y,
                         lattask_field *other_parity)
{
    lattask_field *x = quark->x;
    lt_staggered_hop(links, (struct lt_hopping){.out = other_parity, .scale = -1, .in = y});
    lt_combine((struct lt_pass){.out = x, .terms = {lt_just(x), lt_times(2 * quark->mass, y)}});
    lt_combine((struct lt_pass){.out = x, .terms = {lt_just(x), lt_just(other_parity)}});
    quark->x_is_zero = false;
}

/* For the members whose source has a `norms` above zero on this parity. */
static void solve_parity(lattask_staggered *links, const struct lt_problem *problem, struct lt_quark *quarks,
                         int count, lattask_precision precision, lattask_parity parity, const double *norms)
{
    const int batch = problem->b->shape.batch;
    struct lt_goal goals[LATTASK_MAX_BATCH];
    bool any = false;
    for (int k = 0; k < batch; k++) {
        const bool takes_part = norms[k] > 0;
        goals[k] = (struct lt_goal){
            .reduction = takes_part ? lt_useful_reduction(0.9 * problem->options->tolerance) : 1,
            .length = sqrt(norms[k]),
            .as_reported = takes_part,
        };
        any = any || takes_part;
    }
    struct lt_shift *shifts = any ? lt_allocate((size_t)count - 1, sizeof *shifts, "the shifts") : NULL;
    if (shifts == NULL)
        return;
    lattask_field *source = part_of(problem->b, parity), *y = lt_field_like(source);
    for (int i = 1; i < count; i++) {
        shifts[i - 1].sigma = 4 * (quarks[i].mass - quarks->mass) * (quarks[i].mass + quarks->mass);
        shifts[i - 1].x = lt_field_like(source);
    }
    const struct lt_normal_system system = {
        .links = links,
        .mass = quarks->mass,
        .options = problem->options,
        .precision = precision,
        .shifts = shifts,
        .shift_count = count - 1,
    };
    lt_solve_normal(system, y, source, goals);
    lattask_field_free(source);

    lattask_field *other = lt_field_on(problem->b, LATTASK_DOUBLE, LATTASK_BOTH - parity);
    for (int i = 0; i < count; i++) {
        lattask_field *solution = i == 0 ? y : shifts[i - 1].x;
        add_solution(links, &quarks[i], solution, other);
        lattask_field_free(solution);
        for (int k = 0; k < batch; k++) {
            int *counted = &quarks[i].reports[k].iterations;
            const int iterations = i == 0 ? goals[k].iterations : shifts[i - 1].iterations[k];
            *counted = iterations > *counted ? iterations : *counted;
        }
    }
    lattask_field_free(other);
    free(shifts);
}

/* Members with one parity and with two are treated apart, so that none depends on its companions. */
void lt_approximate_together(lattask_staggered *links, const struct lt_problem *problem,
                             struct lt_quark *quarks, int count)
{
    double norms[2][LATTASK_MAX_BATCH];
    for (int odd = 0; odd < 2; odd++) {
        lattask_field *part = part_of(problem->b, odd ? LATTASK_ODD : LATTASK_EVEN);
        lt_wait_for_norms(1, part, norms[odd]);
        lattask_field_free(part);
    }
    for (int parities = 1; parities <= 2; parities++) {
        const struct sharing plan = plan_sharing(quarks, count, problem->options->precision, parities);
        for (int odd = 0; odd < 2 && plan.first < count; odd++) {
            double chosen[LATTASK_MAX_BATCH];
            for (int k = 0; k < LATTASK_MAX_BATCH; k++)
                chosen[k] = (norms[0][k] > 0) + (norms[1][k] > 0) == parities ? norms[odd][k] : 0;
            solve_parity(links, problem, quarks + plan.first, count - plan.first, plan.precision,
                         odd ? LATTASK_ODD : LATTASK_EVEN, chosen);
        }
    }
}
