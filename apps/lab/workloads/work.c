#include "work.h"

#include "base/json.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

static const double mass = 0.01;

bool app_lab_gauge(lattask_lattice *lattice, int number, lattask_field **gauge)
{
    return app_succeeds(lattask_gauge_create(lattice, LATTASK_DOUBLE, gauge)) &&
           app_succeeds(lattask_heat_bath(*gauge, 6, (uint64_t)number, 0));
}

void app_lab_fields_free(const struct lab_fields *fields)
{
    lattask_result_free(fields->result);
    lattask_operator_free(fields->solver);
    lattask_wilson_free(fields->wilson);
    lattask_subspace_free(fields->vectors);
    lattask_staggered_free(fields->links);
    lattask_smoother_free(fields->smoother);
    lattask_field_free(fields->solution);
    lattask_field_free(fields->source);
    lattask_field_free(fields->smoothed);
}

static void add_values(struct lab_fields *fields, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        json_array_append_new(fields->values, app_json_real(values[i]));
}

/* Without `values` it does not wait. */
static bool collect(struct lab_fields *fields, size_t count)
{
    double found[2] = {0};
    const bool done = !fields->values || app_succeeds(lattask_result_wait(fields->result, found, count));
    add_values(fields, found, count);
    return done;
}

static bool collect_norm(struct lab_fields *fields)
{
    return app_succeeds(lattask_norm2(fields->solution, fields->result)) && collect(fields, 1);
}

static bool make_system(struct lab_fields *fields, lattask_kind kind)
{
    const lattask_space space = {fields->lattice, kind, LATTASK_EVEN};
    return app_succeeds(lattask_result_create(fields->lattice, &fields->result)) &&
           app_succeeds(lattask_field_create(space, LATTASK_DOUBLE, 1, &fields->source)) &&
           app_succeeds(lattask_field_create(space, LATTASK_DOUBLE, 1, &fields->solution)) &&
           app_succeeds(lattask_wall_source(fields->source, 0, 1, 0));
}

static bool prepare_cg(struct lab_fields *fields, int length)
{
    (void)length;
    return app_succeeds(lattask_staggered_create(fields->gauge, NULL, &fields->links)) &&
           make_system(fields, LATTASK_VECTOR);
}

static bool run_cg(struct lab_fields *fields, int length)
{
    return app_succeeds(lattask_staggered_iterate(fields->links, mass, fields->solution, fields->source,
                                                  4 * length)) &&
           collect_norm(fields);
}

/* As a pion from one wall, whose solve is cut short. */
static bool estimate_cg(const lattask_lattice *lattice, int length, lattask_cost *cost)
{
    lattask_pion_options wall = LATTASK_PION_OPTIONS;
    wall.source = LATTASK_RANDOM_WALL;
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    solver.precision = LATTASK_DOUBLE;
    solver.max_iterations = 4 * length;
    lattask_cost links = {0};
    const bool done =
        app_succeeds(lattask_staggered_cost(lattice, NULL, &links)) &&
        app_succeeds(lattask_staggered_pion_cost(lattice, NULL, 1, &mass, &wall, &solver, cost));
    cost->bytes = fmax(links.bytes, links.kept_bytes + cost->bytes);
    cost->seconds += links.seconds;
    return done;
}

const struct lab_work app_cg_work = {"cg", prepare_cg, run_cg, .estimate = estimate_cg};

static bool prepare_smoothing(struct lab_fields *fields, int length)
{
    (void)length;
    return app_succeeds(lattask_result_create(fields->lattice, &fields->result)) &&
           app_succeeds(lattask_gauge_create(fields->lattice, LATTASK_DOUBLE, &fields->smoothed)) &&
           app_succeeds(lattask_smoother_create(fields->smoothed, &fields->smoother));
}

static bool run_smearing(struct lab_fields *fields, int length)
{
    enum { STEPS_APART = 5 };
    const lattask_smear_options options = LATTASK_SMEAR_OPTIONS(LATTASK_OVERIMPROVED);
    bool done = app_succeeds(lattask_field_copy(fields->smoothed, fields->gauge));
    for (int left = length; done && left > 0; left -= STEPS_APART)
        done = app_succeeds(
                   lattask_smear(fields->smoother, &options, left < STEPS_APART ? left : STEPS_APART)) &&
               app_succeeds(lattask_topology(fields->smoothed, fields->result));
    return done && collect(fields, 2);
}

static bool run_flow(struct lab_fields *fields, int length)
{
    return app_succeeds(lattask_field_copy(fields->smoothed, fields->gauge)) &&
           app_succeeds(lattask_flow(fields->smoother, LATTASK_WILSON_FLOW, 0.02, length)) &&
           app_succeeds(lattask_topology(fields->smoothed, fields->result)) && collect(fields, 2);
}

static bool add_smoothed_field(const lattask_lattice *lattice, lattask_cost *cost)
{
    lattask_cost field = {0};
    const bool done = app_succeeds(lattask_gauge_cost(lattice, LATTASK_DOUBLE, 1, &field));
    cost->bytes += field.bytes;
    cost->seconds += field.seconds;
    return done;
}

static bool estimate_smearing(const lattask_lattice *lattice, int length, lattask_cost *cost)
{
    const lattask_smear_options options = LATTASK_SMEAR_OPTIONS(LATTASK_OVERIMPROVED);
    return app_succeeds(lattask_smear_cost(lattice, LATTASK_DOUBLE, &options, length, cost)) &&
           add_smoothed_field(lattice, cost);
}

static bool estimate_flow(const lattask_lattice *lattice, int length, lattask_cost *cost)
{
    return app_succeeds(
               lattask_flow_cost(lattice, LATTASK_DOUBLE, LATTASK_WILSON_FLOW, false, length, cost)) &&
           add_smoothed_field(lattice, cost);
}

const struct lab_work app_smear_work = {"smear", prepare_smoothing, run_smearing, .needs_gauge = true,
                                        .estimate = estimate_smearing};
const struct lab_work app_flow_work = {"flow", prepare_smoothing, run_flow, .needs_gauge = true,
                                       .estimate = estimate_flow};

enum { VECTORS_PER_LENGTH = 2 * LATTASK_PANEL };

/* Noise stands for the modes, since a simulation could not find those. */
static bool prepare_low_modes(struct lab_fields *fields, int length)
{
    lattask_staggered_options naive = LATTASK_STAGGERED_OPTIONS;
    naive.action = LATTASK_NAIVE;
    const lattask_space space = {fields->lattice, LATTASK_VECTOR, LATTASK_EVEN};
    bool done = app_succeeds(lattask_staggered_create(fields->gauge, &naive, &fields->links)) &&
                app_succeeds(lattask_subspace_create(space, LATTASK_SINGLE, VECTORS_PER_LENGTH * length,
                                                     &fields->vectors));
    lattask_field *panel = NULL;
    for (int i = 0; done && (panel = lattask_subspace_panel(fields->vectors, i)); i++)
        done = app_succeeds(lattask_noise(panel, LATTASK_Z2, 1, (uint32_t)i * LATTASK_PANEL));
    return done;
}

/* Its values are the correlators' real parts at t = 1. */
static bool run_low_modes(struct lab_fields *fields, int length)
{
    const lattask_spin_taste pion = {15, 15, 1}, rho = {1, 1, 1};
    const lattask_staggered_meson mesons[] = {{pion, pion}, {rho, rho}};
    lattask_all_to_all_options options = LATTASK_ALL_TO_ALL_OPTIONS;
    options.mesons = mesons;
    options.meson_count = length > 1 ? sizeof mesons / sizeof *mesons : 1;
    const size_t count = (size_t)lattask_subspace_count(fields->vectors),
                 reals = 2 * (size_t)lattask_lattice_dims(fields->lattice)[3];
    double *const lambdas = app_new(count, sizeof *lambdas);
    double *const correlators = app_new((size_t)options.meson_count * reals, sizeof *correlators);
    for (size_t i = 0; i < count; i++)
        lambdas[i] = (double)(i + 1) / (double)count;
    const bool done = app_succeeds(lattask_subspace_all_to_all(fields->links, fields->vectors, lambdas, 1,
                                                               &mass, &options, correlators));
    for (size_t i = 0; i < (size_t)options.meson_count; i++)
        add_values(fields, &correlators[i * reals + 2], 1);
    free(correlators);
    free(lambdas);
    return done;
}

/* Half of the vectors, unless one task needs more: for a tile's fields, or for meson fields on all slices. */
static double allow_for_low_modes(const int dims[4], int tiles, int length)
{
    const double sites = (double)dims[0] * dims[1] * dims[2] * dims[3];
    const double vectors = sites * 3 * sizeof(float) * VECTORS_PER_LENGTH * length;
    const double site_bytes = 4000, slice_bytes = 4e6;
    return fmax(vectors / 2, fmax(site_bytes * sites / tiles, slice_bytes * dims[3]));
}

const struct lab_work app_low_mode_work = {"low-mode", prepare_low_modes, run_low_modes,
                                           .gpu_bytes = allow_for_low_modes};

/* With this tolerance, every level makes all its iterations. */
static const double out_of_reach = 1e-30;

/* The set-up is not timed, and its quality does not matter. So it is a short one. */
static bool set_up(const struct lab_fields *fields, lattask_multigrid **multigrid)
{
    lattask_multigrid_info usual = {.size = sizeof usual};
    lattask_multigrid_options options = LATTASK_MULTIGRID_OPTIONS;
    if (!app_succeeds(lattask_multigrid_plan(lattask_lattice_dims(fields->lattice), NULL, &usual)))
        return false;
    for (int level = 1; level < usual.levels; level++) {
        options.level[level - 1].vectors = 2 * LATTASK_VECTOR_MULTIPLE;
        options.level[level - 1].setup_iterations = 3;
        options.level[level].tolerance = out_of_reach;
    }
    return app_succeeds(lattask_multigrid_create(fields->wilson, &options, multigrid));
}

static bool make_multigrid_solver(struct lab_fields *fields)
{
    lattask_solve_options outer = LATTASK_SOLVE_OPTIONS;
    outer.solver = LATTASK_GCR;
    outer.steps = 2;
    outer.tolerance = out_of_reach;
    lattask_multigrid *multigrid = NULL;
    lattask_operator *m = NULL, *cycle = NULL;
    const bool done = set_up(fields, &multigrid) &&
                      app_succeeds(lattask_multigrid_operator(multigrid, fields->wilson, &cycle)) &&
                      app_succeeds(lattask_wilson_operator(fields->wilson, LATTASK_EVEN, &m)) &&
                      app_succeeds(lattask_solver_create(m, cycle, &outer, &fields->solver));
    lattask_operator_free(m);
    lattask_operator_free(cycle);
    lattask_multigrid_free(multigrid);
    return done;
}

static bool prepare_multigrid(struct lab_fields *fields, int length)
{
    (void)length;
    lattask_wilson_options clover = LATTASK_WILSON_OPTIONS;
    clover.csw = 1;
    return app_succeeds(lattask_wilson_create(fields->gauge, &clover, &fields->wilson)) &&
           make_multigrid_solver(fields) && make_system(fields, LATTASK_SPINOR);
}

static bool run_multigrid(struct lab_fields *fields, int length)
{
    enum { LENGTH_OF_SOLVE = 5 };
    bool done = true;
    for (int left = length; done && left > 0; left -= LENGTH_OF_SOLVE)
        done = app_succeeds(lattask_operator_apply(fields->solver, fields->solution, fields->source, false));
    return done && collect_norm(fields);
}

const struct lab_work app_multigrid_work = {"multigrid", prepare_multigrid, .run = run_multigrid};
