/* The action of pseudofermions. Each call makes the links, unless it has them, and then runs a part for each
 * pseudofermion. */
#include "operators/algebra/combine.h"
#include "operators/dirac/staggered/operator.h"
#include "operators/dynamics/action.h"
#include "operators/dynamics/pseudofermion.h"
#include "operators/dynamics/pseudofermion_solves.h"
#include "operators/eigen/survey.h"
#include "operators/fields/source.h"
#include "runtime/base/error.h"
#include "runtime/graph/side_by_side.h"
#include "runtime/lattice/dry_run.h"

#include <math.h>
#include <stdlib.h>

/* A pseudofermion, with all its copies. */
struct part {
    lattask_pseudofermion given;
    uint32_t first_hit; /* of its noise */
    lattask_field *phi;
    lattask_staggered *links;
    double energy;
    lattask_field *solutions[LATTASK_MAX_POLES]; /* during a force */
};

struct rhmc {
    lattask_lattice *lattice;
    lattask_rhmc_options options;
    lattask_hisq *hisq;
    uint64_t links_version, energy_version; /* of the gauge fields that those are for, or 0 */
    bool is_refreshed;
    int count;
    struct part parts[];
};

/* What one call has each part do. */
struct call {
    struct rhmc *rhmc;
    void (*work)(const struct call *call, struct part *part);
    double tolerance;
    uint64_t seed;
    bool checks_spectrum;
};

static void provide_links(struct rhmc *rhmc, lattask_field *gauge)
{
    if (rhmc->links_version == gauge->version)
        return;
    const lattask_hisq_options options = lt_hisq_options_for(&rhmc->options);
    lattask_hisq_free(rhmc->hisq);
    rhmc->hisq = NULL;
    lt_try(lattask_hisq_create(gauge, &options, &rhmc->hisq));
    for (struct part *part = rhmc->parts; part < rhmc->parts + rhmc->count && lt_ok(); part++)
        lt_try(lattask_hisq_links(rhmc->hisq, part->given.naik_epsilon, &part->links));
    rhmc->links_version = lt_ok() ? gauge->version : 0;
}

static bool is_first_with_its_links(const struct rhmc *rhmc, int number)
{
    for (int earlier = 0; earlier < number; earlier++)
        if (rhmc->parts[earlier].links == rhmc->parts[number].links)
            return false;
    return true;
}

static void check_spectrum(const struct rhmc *rhmc, lattask_staggered *links)
{
    const int steps = 16; /* plenty for an eigenvalue that stands far above the usual ones */
    lattask_operator *a = lt_staggered_operator(links, 0, LATTASK_EVEN);
    const double largest = lt_largest_eigenvalue(a, LATTASK_SINGLE, steps);
    lattask_operator_free(a);
    for (int i = 0; i < rhmc->count && lt_ok() && !lt_is_dry(rhmc->lattice); i++) {
        const lattask_pseudofermion *given = &rhmc->parts[i].given;
        const double high = fmin(given->force.high, fmin(given->heat_bath.high, given->energy.high));
        if (rhmc->parts[i].links == links && !(largest <= high))
            lt_fail(
                LATTASK_ERROR_NUMERIC,
                "-D^2 has an eigenvalue of at least %.4g, but the rational functions hold only from 0 to %g",
                largest, high);
        lt_blame_pseudofermion(given, i);
    }
}

/* The checks follow the pseudofermions, and so fill the gaps in their solves. */
static void run_part(void *context, int number)
{
    const struct call *call = context;
    struct rhmc *rhmc = call->rhmc;
    struct part *part = &rhmc->parts[number % rhmc->count];
    if (number < rhmc->count) {
        call->work(call, part);
        lt_blame_pseudofermion(&part->given, number);
    } else if (is_first_with_its_links(rhmc, number - rhmc->count)) {
        check_spectrum(rhmc, part->links);
    }
}

static void run_parts(struct call call, lattask_field *gauge)
{
    provide_links(call.rhmc, gauge);
    if (lt_ok())
        lt_side_by_side(gauge->lattice, call.rhmc->count * (call.checks_spectrum ? 2 : 1), run_part, &call);
}

static struct lt_pole_solver solver_for(const struct call *call, const struct part *part)
{
    return (struct lt_pole_solver){part->links, call->tolerance, call->rhmc->options.max_iterations};
}

static double wait_for_square(lattask_field *x)
{
    double norms[LATTASK_MAX_BATCH], sum = 0;
    lt_wait_for_norms(1, x, norms);
    for (int k = 0; k < LATTASK_MAX_BATCH; k++)
        sum += norms[k];
    return sum;
}

/* With phi = f^(1/2) xi the energy is |xi|^2, which saves its solve. */
static void draw(const struct call *call, struct part *part)
{
    const lattask_space space = {call->rhmc->lattice, LATTASK_VECTOR, LATTASK_EVEN};
    lattask_field *xi = lt_field_like(lt_field_kept(&part->phi, space, LATTASK_DOUBLE, part->given.copies));
    lt_noise(xi, LATTASK_GAUSSIAN, call->seed, part->first_hit);
    lt_apply_rational(solver_for(call, part), &part->given.heat_bath, part->phi, xi);
    part->energy = wait_for_square(xi);
    lattask_field_free(xi);
}

static void find_energy(const struct call *call, struct part *part)
{
    lattask_field *xi = lt_field_like(part->phi);
    lt_apply_rational(solver_for(call, part), &part->given.energy, xi, part->phi);
    part->energy = wait_for_square(xi);
    lattask_field_free(xi);
}

static void solve_for_force(const struct call *call, struct part *part)
{
    lt_solve_poles(solver_for(call, part), &part->given.force, part->solutions, part->phi);
}

static lattask_status refresh(void *context, lattask_field *gauge, uint64_t seed)
{
    struct rhmc *rhmc = context;
    run_parts((struct call){rhmc, draw, rhmc->options.tolerance, seed, .checks_spectrum = true}, gauge);
    rhmc->is_refreshed = lt_ok();
    rhmc->energy_version = gauge->version;
    return lt_finish();
}

static bool require_refreshed(const struct rhmc *rhmc)
{
    return LT_REQUIRE(rhmc->is_refreshed, "the pseudofermions must be refreshed first");
}

static lattask_status energy(void *context, lattask_field *gauge, double *sum)
{
    struct rhmc *rhmc = context;
    if (require_refreshed(rhmc) && rhmc->energy_version != gauge->version) {
        run_parts((struct call){rhmc, find_energy, rhmc->options.tolerance, .checks_spectrum = true}, gauge);
        rhmc->energy_version = lt_ok() ? gauge->version : 0;
    }
    *sum = lt_ok() ? 0 : (double)NAN;
    for (int i = 0; i < rhmc->count; i++)
        *sum += rhmc->parts[i].energy;
    return lt_finish();
}

static void push(struct rhmc *rhmc, double step, lattask_field *momenta)
{
    lattask_hisq_term *terms =
        lt_allocate((size_t)rhmc->count * LATTASK_MAX_POLES, sizeof *terms, "a force's terms");
    if (terms == NULL)
        return;
    int count = 0;
    for (const struct part *part = rhmc->parts; part < rhmc->parts + rhmc->count; part++)
        for (int i = 0; i < part->given.force.poles; i++)
            terms[count++] = (lattask_hisq_term){part->solutions[i], -part->given.force.residues[i],
                                                 part->given.naik_epsilon, NULL};
    if (count > 0)
        lt_try(lattask_hisq_force(rhmc->hisq, count, terms, step, momenta));
    free(terms);
}

static lattask_status force(void *context, lattask_field *gauge, double step, lattask_field *momenta)
{
    struct rhmc *rhmc = context;
    if (require_refreshed(rhmc))
        run_parts((struct call){rhmc, solve_for_force, .tolerance = rhmc->options.force_tolerance}, gauge);
    push(rhmc, step, momenta);
    for (struct part *part = rhmc->parts; part < rhmc->parts + rhmc->count; part++) {
        for (int i = 0; i < part->given.force.poles; i++) {
            lattask_field_free(part->solutions[i]);
            part->solutions[i] = NULL;
        }
    }
    return lt_finish();
}

static void release(void *context)
{
    struct rhmc *rhmc = context;
    for (int i = 0; i < rhmc->count; i++)
        lattask_field_free(rhmc->parts[i].phi);
    lattask_hisq_free(rhmc->hisq);
    free(rhmc);
}

static struct rhmc *new_rhmc(lattask_lattice *lattice, int count, const lattask_pseudofermion *pseudofermions,
                             const lattask_rhmc_options *options)
{
    for (int i = 0; i < count && lt_ok(); i++)
        if (!lt_check_pseudofermion(&pseudofermions[i]))
            lt_blame_pseudofermion(&pseudofermions[i], i);
    struct rhmc *rhmc = lt_allocate(1, sizeof *rhmc + (size_t)count * sizeof *rhmc->parts, "an action");
    if (rhmc == NULL)
        return NULL;
    *rhmc = (struct rhmc){lattice, *options, .count = count};
    uint32_t hits = 0;
    for (int i = 0; i < count; i++) {
        rhmc->parts[i] = (struct part){pseudofermions[i], .first_hit = hits};
        hits += (uint32_t)pseudofermions[i].copies;
    }
    return rhmc;
}

lattask_status lattask_rhmc_action(lattask_lattice *lattice, int count,
                                   const lattask_pseudofermion *pseudofermions,
                                   const lattask_rhmc_options *options, lattask_action **action)
{
    lattask_rhmc_options chosen;
    const bool fine = LT_GIVEN(lattice) && LT_GIVEN(pseudofermions) &&
                      lt_take_rhmc_options(&chosen, options) &&
                      lt_require_range("the number of pseudofermions", count, 1, LATTASK_MAX_PSEUDOFERMIONS);
    return lt_action_hand_over(
        (lattask_action_definition){.lattice = lattice,
                                    .name = "the sea quarks",
                                    .refresh = refresh,
                                    .energy = energy,
                                    .force = force,
                                    .release = release,
                                    .context =
                                        fine ? new_rhmc(lattice, count, pseudofermions, &chosen) : NULL},
        action);
}
