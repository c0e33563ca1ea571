/* The public staggered solver, which leads each distinct mass to its true residual. */
#include "operators/dirac/staggered/solve.h"

#include "operators/dirac/staggered/hop.h"
#include "operators/dirac/staggered/links.h"
#include "operators/dirac/staggered/multi_mass.h"
#include "operators/dirac/staggered/normal.h"
#include "operators/fields/assign.h"
#include "operators/solvers/rounds.h"
#include "runtime/base/error.h"

#include <stdlib.h>
#include <string.h>

/* The even sites solve (4m^2 - D^2) d_e = 2m r_e - D r_o, and then d_o = (r_o - D d_e) / 2m. */
static void apply(const void *context, lattask_field *out, lattask_field *in)
{
    const struct lt_normal_system *system = context;
    lt_staggered_hop(system->links,
                     (struct lt_hopping){.out = out, .scale = 1, .in = in, .a = 2 * system->mass, .x = in});
}

static void reduce(const void *context, lattask_field *source, lattask_field *r)
{
    const struct lt_normal_system *system = context;
    lt_staggered_hop(system->links,
                     (struct lt_hopping){.out = source, .scale = -1, .in = r, .a = 2 * system->mass, .x = r});
}

static void solve_even(const void *context, struct lt_method method, lattask_field *even,
                       lattask_field *source, struct lt_goal *goals)
{
    struct lt_normal_system system = *(const struct lt_normal_system *)context;
    system.precision = method.precision;
    lt_solve_normal(system, even, source, goals);
}

static void complete(const void *context, lattask_field *odd, lattask_field *even, lattask_field *r)
{
    const struct lt_normal_system *system = context;
    const double m2 = 2 * system->mass;
    lt_staggered_hop(system->links,
                     (struct lt_hopping){.out = odd, .scale = -1 / m2, .in = even, .a = 1 / m2, .x = r});
}

static void refine(lattask_staggered *links, const struct lt_problem *problem, const struct lt_quark *quark)
{
    const struct lt_normal_system normal = {.links = links, .mass = quark->mass, .options = problem->options};
    const struct lt_even_odd system = {
        .context = &normal,
        .solver = LATTASK_CG,
        .residual_factor = 2 * quark->mass,
        .apply = apply,
        .reduce = reduce,
        .solve = solve_even,
        .complete = complete,
    };
    lt_solve_in_rounds(&system, problem, quark->x, quark->x_is_zero, quark->reports);
}

static int by_mass(const void *left, const void *right)
{
    const double a = ((const struct lt_quark *)left)->mass, b = ((const struct lt_quark *)right)->mass;
    return (a > b) - (a < b);
}

/* Where a mass is repeated, its first place. Each guess is its own, though. */
static int first_alike(const double *masses, int i, const lattask_solve_options *options)
{
    int first = 0;
    while (first < i && (options->use_guess || masses[first] != masses[i]))
        first++;
    return first;
}

static void solve_all(lattask_staggered *links, struct lt_problem *problem, int count, const double *masses,
                      lattask_field *const *x, lattask_solve_report *reports)
{
    const ptrdiff_t batch = problem->b->shape.batch;
    const bool from_zero = !problem->options->use_guess;
    struct lt_quark quarks[LATTASK_MAX_MASSES];
    int distinct = 0;
    for (int i = 0; i < count; i++)
        if (first_alike(masses, i, problem->options) == i)
            quarks[distinct++] = (struct lt_quark){masses[i], x[i], reports + i * batch, from_zero};
    qsort(quarks, (size_t)distinct, sizeof *quarks, by_mass);

    lt_measure_source(problem);
    for (int i = 0; i < distinct; i++)
        lt_start_solution(problem, quarks[i].x, quarks[i].reports);
    if (from_zero && distinct > 1)
        lt_approximate_together(links, problem, quarks, distinct);
    for (int i = 0; i < distinct; i++)
        refine(links, problem, &quarks[i]);

    for (int i = 0; i < count; i++) {
        const int first = first_alike(masses, i, problem->options);
        if (first < i) {
            lt_copy(x[i], x[first]);
            memcpy(reports + i * batch, reports + first * batch, (size_t)batch * sizeof *reports);
        }
    }
}

static bool check_fields(const lattask_staggered *links, const lattask_field *x, const lattask_field *b)
{
    return lt_require_kind(x, "x", LATTASK_VECTOR) && lt_require_kind(b, "b", LATTASK_VECTOR) &&
           lt_check_solve_fields(links->lattice, x, b) &&
           LT_REQUIRE(links->precision == LATTASK_DOUBLE, "a solve needs its links in double precision");
}

bool lt_check_masses(int count, const double *masses)
{
    const double least_mass = 1e-12, largest_mass = 1e6;
    if (!LT_REQUIRE(count >= 1 && count <= LATTASK_MAX_MASSES,
                    "there are %d masses, but must be from 1 to %d", count, LATTASK_MAX_MASSES) ||
        !LT_REQUIRE(masses != NULL, "the list of masses is NULL"))
        return false;
    for (int i = 0; i < count; i++)
        lt_require_range("the mass", masses[i], least_mass, largest_mass);
    return lt_ok();
}

lattask_status lattask_staggered_solve_masses(lattask_staggered *links, int count, const double *masses,
                                              lattask_field *const *x, lattask_field *b,
                                              const lattask_solve_options *options,
                                              lattask_solve_report *reports)
{
    lattask_solve_options chosen = LATTASK_SOLVE_OPTIONS;
    if (!LT_GIVEN(links) || !LT_GIVEN(x) || !LT_GIVEN(reports) || !lt_take_options(&chosen, options) ||
        !lt_check_masses(count, masses) || !lt_check_solve_options(&chosen))
        return lt_finish();
    for (int i = 0; i < count && check_fields(links, x[i], b); i++)
        for (int earlier = 0; earlier < i; earlier++)
            LT_REQUIRE(x[earlier] != x[i], "x[%d] and x[%d] are the same field", earlier, i);
    if (lt_ok())
        solve_all(links, &(struct lt_problem){.options = &chosen, .b = b}, count, masses, x, reports);
    return lt_finish();
}

lattask_status lattask_staggered_solve(lattask_staggered *links, double mass, lattask_field *x,
                                       lattask_field *b, const lattask_solve_options *options,
                                       lattask_solve_report *reports)
{
    return lattask_staggered_solve_masses(links, 1, &mass, &x, b, options, reports);
}
