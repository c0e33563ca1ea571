/* The public staggered solver: checks its input, and leads each distinct mass to its true residual. */
#include "operators/staggered/solve.h"

#include "operators/algebra.h"
#include "operators/staggered/links.h"
#include "operators/staggered/multi_mass.h"
#include "operators/vector.h"
#include "runtime/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A source so small that its residual's square would underflow cannot be told from zero by its norm, so it
 * is measured magnified too. */
static void measure_source(struct lt_staggered_system *system)
{
    const double least_norm2 = 1e-240, magnification = 1e200;
    const int batch = system->b->shape.batch;
    lt_wait_for_norms(1, system->b, system->source2);
    bool any_small = false;
    for (int k = 0; k < batch; k++) {
        if (!isfinite(system->source2[k]))
            lt_fail(LATTASK_ERROR_NUMERIC, "member %d of the source is not finite", k);
        any_small = any_small || system->source2[k] < least_norm2;
    }
    double magnified[LATTASK_MAX_BATCH] = {0};
    if (any_small)
        lt_wait_for_norms(magnification, system->b, magnified);
    for (int k = 0; k < batch; k++)
        if (system->source2[k] < least_norm2 && magnified[k] > 0)
            lt_fail(LATTASK_ERROR_NUMERIC, "member %d of the source has a norm below 1e-120: scale it up", k);
}

/* A zero source has the solution zero, whatever the guess. */
static void take_guess(const struct lt_staggered_system *system, lattask_field *x)
{
    double norms[LATTASK_MAX_BATCH], is_zero[LATTASK_MAX_BATCH];
    lt_wait_for_norms(1, x, norms);
    for (int k = 0; k < x->shape.batch; k++) {
        is_zero[k] = system->source2[k] == 0;
        if (system->source2[k] > 0 && !isfinite(norms[k]))
            lt_fail(LATTASK_ERROR_NUMERIC, "member %d of the guess is not finite", k);
    }
    struct lt_scalars *mask = lt_scalars_new(x->lattice, x->shape.batch);
    lt_scalars_set(mask, is_zero);
    lt_combine((struct lt_pass){x, {lt_times(1, system->b)}, .running = mask});
    lt_scalars_free(mask);
}

static void start_quark(const struct lt_staggered_system *system, const struct lt_quark *quark)
{
    for (int k = 0; k < system->b->shape.batch; k++)
        quark->reports[k] = (lattask_solve_report){.true_residual = INFINITY};
    if (quark->x_is_zero)
        lt_zero(quark->x);
    else
        take_guess(system, quark->x);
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

static void solve_all(struct lt_staggered_system *system, int count, const double *masses,
                      lattask_field *const *x, lattask_solve_report *reports)
{
    const ptrdiff_t batch = system->b->shape.batch;
    const bool from_zero = !system->options->use_guess;
    struct lt_quark quarks[LATTASK_MAX_MASSES];
    int distinct = 0;
    for (int i = 0; i < count; i++)
        if (first_alike(masses, i, system->options) == i)
            quarks[distinct++] = (struct lt_quark){masses[i], x[i], reports + i * batch, from_zero};
    qsort(quarks, (size_t)distinct, sizeof *quarks, by_mass);

    measure_source(system);
    for (int i = 0; i < distinct; i++)
        start_quark(system, &quarks[i]);
    if (from_zero && distinct > 1)
        lt_approximate_together(system, quarks, distinct);
    for (int i = 0; i < distinct; i++)
        lt_solve_in_rounds(system, quarks[i].mass, quarks[i].x, quarks[i].x_is_zero, quarks[i].reports);

    for (int i = 0; i < count; i++) {
        const int first = first_alike(masses, i, system->options);
        if (first < i) {
            lt_copy(x[i], x[first]);
            memcpy(reports + i * batch, reports + first * batch, (size_t)batch * sizeof *reports);
        }
    }
}

static bool check_fields(const lattask_links *links, const lattask_field *x, const lattask_field *b)
{
    return lt_require_vector(x, "x") && lt_require_vector(b, "b") && lt_require_alike(x, "x", b, "b") &&
           LT_REQUIRE(x != b, "x and b are the same field") &&
           LT_REQUIRE(x->lattice == links->lattice, "x and the links are on different lattices") &&
           LT_REQUIRE(x->shape.parity == LATTASK_BOTH && b->shape.parity == LATTASK_BOTH,
                      "x or b lacks a parity; a solve needs both") &&
           LT_REQUIRE(x->shape.precision == LATTASK_DOUBLE && links->precision == LATTASK_DOUBLE,
                      "a solve needs its links and vectors in double precision");
}

bool lt_check_solve(int count, const double *masses, const lattask_solve_options *options)
{
    const double least_mass = 1e-12, largest_mass = 1e6;
    if (!LT_REQUIRE(count >= 1 && count <= LATTASK_MAX_MASSES,
                    "there are %d masses, but must be from 1 to %d", count, LATTASK_MAX_MASSES) ||
        !LT_REQUIRE(masses != NULL, "the list of masses is NULL"))
        return false;
    for (int i = 0; i < count; i++)
        lt_require_range("the mass", masses[i], least_mass, largest_mass);
    return lt_ok() &&
           LT_REQUIRE(options->tolerance > 0 && options->tolerance < 1,
                      "the tolerance is %g, but must lie between 0 and 1", options->tolerance) &&
           LT_REQUIRE(options->relative_tolerance >= 0 && options->relative_tolerance < 1,
                      "the relative tolerance is %g, but must be from 0 to below 1",
                      options->relative_tolerance) &&
           LT_REQUIRE(options->max_iterations > 0, "max_iterations is %d, but must be positive",
                      options->max_iterations) &&
           LT_REQUIRE(options->precision <= LATTASK_HALF, "unknown precision %u", options->precision);
}

lattask_status lattask_staggered_solve_masses(lattask_links *links, int count, const double *masses,
                                              lattask_field *const *x, lattask_field *b,
                                              const lattask_solve_options *options,
                                              lattask_solve_report *reports)
{
    lattask_solve_options chosen = LATTASK_SOLVE_OPTIONS;
    if (!LT_GIVEN(links) || !LT_GIVEN(x) || !LT_GIVEN(reports) || !lt_take_options(&chosen, options) ||
        !lt_check_solve(count, masses, &chosen))
        return lt_finish();
    for (int i = 0; i < count && check_fields(links, x[i], b); i++)
        for (int earlier = 0; earlier < i; earlier++)
            LT_REQUIRE(x[earlier] != x[i], "x[%d] and x[%d] are the same field", earlier, i);
    if (lt_ok())
        solve_all(&(struct lt_staggered_system){links, &chosen, .b = b}, count, masses, x, reports);
    return lt_finish();
}

lattask_status lattask_staggered_solve(lattask_links *links, double mass, lattask_field *x, lattask_field *b,
                                       const lattask_solve_options *options, lattask_solve_report *reports)
{
    return lattask_staggered_solve_masses(links, 1, &mass, &x, b, options, reports);
}
