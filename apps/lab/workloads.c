#include "workloads.h"

static const double mass = 0.01;

bool app_lab_fields_begin(struct job *job, struct lab_fields *fields, int number)
{
    return app_job_try(job, lattask_gauge_create(job->lattice, LATTASK_DOUBLE, &fields->gauge)) &&
           app_job_try(job, lattask_heat_bath(fields->gauge, 6, (uint64_t)number, 0)) &&
           app_job_try(job, lattask_result_create(job->lattice, &fields->results[0])) &&
           app_job_try(job, lattask_result_create(job->lattice, &fields->results[1]));
}

bool app_lab_fields_collect(struct job *job, struct lab_fields *fields, json_t *values)
{
    for (int i = 0; i < LAB_RESULTS; i++) {
        double found[2];
        if (fields->counts[i] > 0 &&
            !app_job_try(job, lattask_result_wait(fields->results[i], found, fields->counts[i])))
            return false;
        for (size_t k = 0; k < fields->counts[i]; k++)
            json_array_append_new(values, app_json_real(found[k]));
    }
    return true;
}

void app_lab_fields_end(struct lab_fields *fields)
{
    for (int i = 0; i < LAB_RESULTS; i++)
        lattask_result_free(fields->results[i]);
    lattask_staggered_free(fields->links);
    lattask_smoother_free(fields->smoother);
    lattask_field_free(fields->solution);
    lattask_field_free(fields->source);
    lattask_field_free(fields->smoothed);
    lattask_field_free(fields->gauge);
}

static bool make_vectors(struct job *job, struct lab_fields *fields)
{
    return app_job_try(
               job, lattask_vector_create(job->lattice, LATTASK_DOUBLE, LATTASK_EVEN, 1, &fields->source)) &&
           app_job_try(job, lattask_vector_create(job->lattice, LATTASK_DOUBLE, LATTASK_EVEN, 1,
                                                  &fields->solution)) &&
           app_job_try(job, lattask_wall_source(fields->source, 0, 1, 0));
}

static bool prepare_cg(struct job *job, struct lab_fields *fields)
{
    const bool done = app_job_try(job, lattask_staggered_create(fields->gauge, NULL, &fields->links));
    lattask_field_free(fields->gauge);
    fields->gauge = NULL;
    return done && make_vectors(job, fields);
}

static bool submit_cg(struct job *job, struct lab_fields *fields, int length)
{
    fields->counts[0] = 1;
    return app_job_try(job, lattask_staggered_iterate(fields->links, mass, fields->solution, fields->source,
                                                      4 * length)) &&
           app_job_try(job, lattask_norm2(fields->solution, fields->results[0]));
}

static bool prepare_smearing(struct job *job, struct lab_fields *fields)
{
    return app_job_try(job, lattask_gauge_create(job->lattice, LATTASK_DOUBLE, &fields->smoothed)) &&
           app_job_try(job, lattask_smoother_create(fields->smoothed, &fields->smoother));
}

static bool submit_smearing(struct job *job, struct lab_fields *fields, int length)
{
    enum { STEPS_APART = 5 };
    const lattask_smear_options options = LATTASK_SMEAR_OPTIONS(LATTASK_OVERIMPROVED);
    bool done = app_job_try(job, lattask_field_copy(fields->smoothed, fields->gauge));
    fields->counts[1] = 2;
    for (int left = length; done && left > 0; left -= STEPS_APART)
        done = app_job_try(
                   job, lattask_smear(fields->smoother, &options, left < STEPS_APART ? left : STEPS_APART)) &&
               app_job_try(job, lattask_topology(fields->smoothed, fields->results[1]));
    return done;
}

static bool prepare_campaign(struct job *job, struct lab_fields *fields)
{
    return prepare_smearing(job, fields) && make_vectors(job, fields);
}

static bool submit_campaign(struct job *job, struct lab_fields *fields, int length)
{
    const int share = (length + MOST_CONFIGURATIONS - 1) / MOST_CONFIGURATIONS;
    fields->counts[1] = 2;
    const bool done = app_job_try(job, lattask_field_copy(fields->smoothed, fields->gauge)) &&
                      app_job_try(job, lattask_flow(fields->smoother, LATTASK_WILSON_FLOW, 0.02, share)) &&
                      app_job_try(job, lattask_topology(fields->smoothed, fields->results[1])) &&
                      app_job_try(job, lattask_staggered_create(fields->gauge, NULL, &fields->links)) &&
                      submit_cg(job, fields, share);
    lattask_staggered_free(fields->links);
    fields->links = NULL;
    return done;
}

const struct workload app_workloads[] = {
    {"cg", "4 N iterations of HISQ CG in double precision", 1, prepare_cg, submit_cg},
    {"smear", "N steps of over-improved stout, with the charge after every 5", 1, prepare_smearing,
     submit_smearing},
    {"campaign", "on each of 3 fields: N/3 steps of flow, the charge, HISQ links and 4 N/3 iterations",
     MOST_CONFIGURATIONS, prepare_campaign, submit_campaign},
    {0},
};
