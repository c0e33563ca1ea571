#include "built_in.h"

const struct built_in app_built_ins[] = {
    {"cg", "4 N iterations of HISQ CG in double precision", .work = &app_cg_work},
    {"smear", "N steps of over-improved stout, with the charge after every 5", .work = &app_smear_work},
    {"campaign", "on each of 3 fields: N/3 steps of flow, the charge, HISQ links and 4 N/3 iterations",
     .ensembles = {{"field", .count = 3, .shrinking = 1, .shortening = 3, {&app_cg_work, &app_flow_work}}}},
    {"low-mode", "all-to-all mesons in 2 channels from 24 N vectors, half of which fit a GPU",
     .work = &app_low_mode_work},
    {"multigrid", "N/5 solves of 2 multigrid cycles each, for a clover quark", .work = &app_multigrid_work},
    {"mixed", "a campaign of 12 small, 3 medium and 1 large field, with unlike steps",
     .ensembles = {{"small", .count = 12, .shrinking = 4, .shortening = 1, {&app_cg_work, &app_flow_work}},
                   {"medium", .count = 3, .shrinking = 2, .shortening = 1, {&app_smear_work, &app_flow_work}},
                   {"large", .count = 1, .shrinking = 1, .shortening = 2, {&app_cg_work, &app_smear_work}}}},
    {0},
};

static bool start(struct job *job, const struct trial *trial)
{
    const struct lab_work *const work = trial->workload.built_in->work;
    lattask_runtime_options placement = app_job_runtime_options(job);
    if (work && work->gpu_bytes && placement.gpu_bytes == 0)
        placement.gpu_bytes = work->gpu_bytes(trial->dims, trial->tiles[0] * trial->tiles[1], trial->length);
    return app_job_start_runtime(job, &placement) && app_job_make_lattice(job, trial->dims, &job->lattice);
}

static bool check(struct job *job, bool succeeded)
{
    return succeeded || FAIL(&job->failure, "%s", lattask_error_message());
}

static bool prepare(struct job *job, const struct trial *trial, struct lab_fields *fields)
{
    const struct lab_work *const work = trial->workload.built_in->work;
    if (!work)
        return true;
    const bool done =
        check(job, app_lab_gauge(job->lattice, 0, &fields->gauge) && work->prepare(fields, trial->length));
    if (!work->needs_gauge) {
        lattask_field_free(fields->gauge);
        fields->gauge = NULL;
    }
    return done;
}

static bool run_once(struct job *job, const struct trial *trial, struct lab_fields *fields, int length,
                     struct runs *runs)
{
    const struct built_in *const workload = trial->workload.built_in;
    json_t *const values = fields->values = json_array();
    const bool done = workload->work ? check(job, workload->work->run(fields, length))
                                     : app_ensembles_run(job, workload->ensembles, length, values);
    if (!done)
        json_decref(values);
    return done && app_runs_add(runs, job, values);
}

/* A short first run loads the kernels, and brings the fields to where the policy keeps them. */
static bool warm_up(struct job *job, const struct trial *trial, struct lab_fields *fields)
{
    struct runs unused = {0};
    const bool done = run_once(job, trial, fields, 1, &unused);
    app_runs_free(&unused);
    return done;
}

bool app_run_built_in(struct job *job, const struct trial *trial, struct runs *runs)
{
    if (!start(job, trial))
        return false;
    struct lab_fields fields = {.lattice = job->lattice};
    bool done = trial->repeats == 0 || (prepare(job, trial, &fields) && warm_up(job, trial, &fields));
    for (int i = 0; done && i < trial->repeats; i++)
        done = run_once(job, trial, &fields, trial->length, runs);
    app_lab_fields_free(&fields);
    lattask_field_free(fields.gauge);
    return done;
}
