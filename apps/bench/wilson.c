#include "wilson.h"

/* One over the largest eigenvalue of D on the rough field, so that a chain stays clear of overflow and of
 * denormals. */
static const double hopping_scale = 1 / 6.3;

bool app_prepare_hopping(struct workbench *bench)
{
    bool done = true;
    for (int set = 0; done && set < bench->sets; set++)
        done = app_job_try(bench->job, lattask_wilson_create(bench->rough, NULL, &bench->wilsons[set]));
    return done && app_workbench_ring(bench);
}

int app_run_hopping(struct workbench *bench, int count)
{
    lattask_field *in = bench->source;
    for (int i = 0; i < count; i++) {
        lattask_field *const out = bench->fields[i % (2 * bench->sets)];
        if (!app_job_try(bench->job,
                         lattask_wilson_hop(bench->wilsons[i % bench->sets], out, hopping_scale, in, false)))
            return 0;
        in = out;
    }
    return app_job_try(bench->job, lattask_field_wait(in)) ? count : 0;
}

/* The clover coefficient is the non-perturbative one, at which the critical kappa is 0.1352. */
bool app_prepare_clover(struct workbench *bench)
{
    lattask_wilson_options clover = LATTASK_WILSON_OPTIONS;
    clover.kappa = bench->which->kappa;
    clover.csw = 1.769;
    return app_workbench_thermalize(bench) &&
           app_job_try(bench->job, lattask_wilson_create(bench->thermal, &clover, &bench->wilsons[0]));
}

static bool make_spinors(struct workbench *bench)
{
    return app_workbench_vector(bench, LATTASK_DOUBLE, LATTASK_BOTH, &bench->fields[0]) &&
           app_workbench_vector(bench, LATTASK_DOUBLE, LATTASK_BOTH, &bench->source);
}

bool app_prepare_clover_solve(struct workbench *bench)
{
    return app_prepare_clover(bench) && make_spinors(bench) &&
           app_job_try(bench->job, lattask_point_source(bench->source, (const int[4]){0}));
}

int app_run_multigrid_setup(struct workbench *bench, int count)
{
    bool done = true;
    for (int i = 0; done && i < count; i++) {
        lattask_multigrid_free(bench->multigrid);
        bench->multigrid = NULL;
        done = app_job_try(bench->job, lattask_multigrid_create(bench->wilsons[0], NULL, &bench->multigrid));
    }
    return done ? count : 0;
}

bool app_prepare_multigrid_solve(struct workbench *bench)
{
    return app_prepare_clover(bench) && app_run_multigrid_setup(bench, 1) > 0 && make_spinors(bench) &&
           app_job_try(bench->job, lattask_noise(bench->source, LATTASK_GAUSSIAN, SEED, 0));
}

int app_run_clover_solve(struct workbench *bench, int count)
{
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    solver.precision = bench->which->precision;
    solver.solver = bench->multigrid ? LATTASK_MULTIGRID : LATTASK_BICGSTAB;
    solver.multigrid = bench->multigrid;
    lattask_solve_report reports[LATTASK_MAX_BATCH];
    bool done = true;
    for (int i = 0; done && i < count; i++)
        done = app_job_try(bench->job, lattask_wilson_solve(bench->wilsons[0], bench->fields[0],
                                                            bench->source, &solver, reports)) &&
               app_workbench_note_solves(bench, reports, bench->which->members);
    return done ? count : 0;
}
