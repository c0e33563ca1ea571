#include "probe.h"

#include <stdio.h>

enum { FIVE_LOOP, SLICES, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
    [FIVE_LOOP] = {.name = "five-loop",
                   .spares_field = true,
                   .help = "also measure E and Q with the five-loop improved field strength"},
    [SLICES] = {.name = "slices", .spares_field = true, .help = "also give E and Q on each time slice"},
};

const struct option_group app_probe_options = {"Observables", options};

enum { TOPOLOGY_KEYS = 2 };
static const char *const topology_keys[][TOPOLOGY_KEYS] = {
    [LATTASK_CLOVER_LEAF] = {"E_clover", "Q"}, [LATTASK_FIVE_LOOP] = {"E_5loop", "Q_5loop"}};

bool app_probe_submit(struct job *job, struct probe *probe, lattask_field *gauge, lattask_result *clover)
{
    lattask_result **const results = probe->results;
    for (int i = 0; i < PROBE_RESULTS; i++)
        if (!results[i] && !app_job_try(job, lattask_result_create(job->lattice, &results[i])))
            return false;
    probe->clover = clover ? clover : results[PROBE_CLOVER];
    return (clover ||
            app_job_try(job, lattask_topology_by_slice(gauge, LATTASK_CLOVER_LEAF, probe->clover))) &&
           app_job_try(job, lattask_plaquette(gauge, results[PROBE_PLAQUETTE])) &&
           app_job_try(job, lattask_link_trace(gauge, results[PROBE_TRACE])) &&
           (!app_job_given(job, &options[FIVE_LOOP]) ||
            app_job_try(job, lattask_topology_by_slice(gauge, LATTASK_FIVE_LOOP, results[PROBE_FIVE_LOOP])));
}

static bool collect_topology(struct job *job, lattask_result *result, lattask_field_strength strength,
                             json_t *report)
{
    const int extent = lattask_lattice_dims(job->lattice)[3];
    double values[1 + LATTASK_MAX_EXTENT][TOPOLOGY_KEYS];
    if (!app_job_try(job, lattask_result_wait(result, &values[0][0], TOPOLOGY_KEYS * (size_t)(1 + extent))))
        return false;
    if (app_job_given(job, &options[SLICES]) && !json_object_get(report, "slices"))
        json_object_set_new(report, "slices", json_object());
    for (int k = 0; k < TOPOLOGY_KEYS; k++) {
        json_object_set_new(report, topology_keys[strength][k], app_json_real(values[0][k]));
        if (!app_job_given(job, &options[SLICES]))
            continue;
        json_t *const slices = json_array();
        for (int t = 0; t < extent; t++)
            json_array_append_new(slices, app_json_real(values[1 + t][k]));
        json_object_set_new(json_object_get(report, "slices"), topology_keys[strength][k], slices);
    }
    return true;
}

bool app_probe_collect(struct job *job, struct probe *probe, json_t *report)
{
    double plaquettes[2], trace;
    if (!app_job_try(job, lattask_result_wait(probe->results[PROBE_PLAQUETTE], plaquettes, 2)) ||
        !app_job_try(job, lattask_result_wait(probe->results[PROBE_TRACE], &trace, 1)))
        return false;
    json_object_update_new(
        report, json_pack("{s:o, s:o, s:o, s:o}", "plaq_spatial", app_json_real(plaquettes[0]),
                          "plaq_temporal", app_json_real(plaquettes[1]), "link_trace", app_json_real(trace),
                          "E_plaq", app_json_real(18 * (2 - plaquettes[0] - plaquettes[1]))));
    return collect_topology(job, probe->clover, LATTASK_CLOVER_LEAF, report) &&
           (!app_job_given(job, &options[FIVE_LOOP]) ||
            collect_topology(job, probe->results[PROBE_FIVE_LOOP], LATTASK_FIVE_LOOP, report));
}

void app_probe_free(struct probe *probe)
{
    for (int i = 0; i < PROBE_RESULTS; i++)
        lattask_result_free(probe->results[i]);
}

void app_print_slices(const json_t *report)
{
    json_t *const slices = json_object_get(report, "slices");
    const char *key = NULL;
    const json_t *column = NULL;
    if (!slices)
        return;
    printf("\n%6s", "slice");
    json_object_foreach (slices, key, column)
        printf("%18s", key);
    for (size_t t = 0; t < json_array_size(json_object_get(slices, "Q")); t++) {
        printf("\n%6zu", t);
        json_object_foreach (slices, key, column)
            printf("%18.10f", app_real_at(column, t));
    }
    putchar('\n');
}
