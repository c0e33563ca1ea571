#include "study.h"

#include "analysis/page/html.h"
#include "base/memory.h"
#include "base/paths.h"
#include "command/outputs.h"
#include "output/display.h"
#include "output/graphs.h"
#include "ranks/ranks.h"
#include "scratch.h"

#include <stdlib.h>
#include <string.h>

#define PAGE "schedule.html"

static int count_tilings(const struct study *study)
{
    return study->tiling_count > 0 ? study->tiling_count : 1;
}

/* A graph is a workload on one tiling. They are numbered with the tilings fastest. */
static int count_graphs(const struct study *study)
{
    return study->workload_count * count_tilings(study);
}

static struct trial trial_at(const struct study *study, int graph, size_t scheduler)
{
    struct trial trial = study->common;
    trial.workload = study->workloads[graph / count_tilings(study)];
    trial.scheduler = app_text_at(study->schedulers, scheduler);
    if (study->tiling_count > 0)
        memcpy(trial.tiles, study->tilings[graph % study->tiling_count], sizeof trial.tiles);
    else if (!trial.workload.built_in)
        trial.tiles[0] = trial.tiles[1] = 0;
    return trial;
}

/* For free(): the path of a graph's files, less their endings. */
static char *stem_of(const struct study *study, int graph)
{
    const struct trial trial = trial_at(study, graph, 0);
    char *const name = app_format(trial.tiles[0] > 0 ? "%s-%dx%d" : "%s", trial.workload.name, trial.tiles[0],
                                  trial.tiles[1]);
    char *const stem = app_path_within(study->folder, name);
    free(name);
    return stem;
}

static bool prepare_folder(struct job *job, const struct study *study, const char *page)
{
    bool fine = app_job_make_directory(job, study->folder) && app_job_check_output(job, page, app_is_page);
    for (int graph = 0; fine && graph < count_graphs(study); graph++) {
        char *const stem = stem_of(study, graph);
        fine = app_graphs_check(job, stem);
        free(stem);
    }
    return fine;
}

static bool check_trial(struct job *job, struct trial trial)
{
    trial.repeats = 0;
    json_decref(app_trial_run(job, &trial));
    return job->failure.status == STATUS_DONE;
}

/* So that a slip late in a list costs no work. The built-in workloads refuse the same tilings, so the first
 * stands for them all, and its first trial finds its own faults before it does any work. */
static bool check_study(struct job *job, const struct study *study)
{
    bool fine = true;
    const struct built_in *first = NULL;
    for (int graph = 0; fine && graph < count_graphs(study); graph++) {
        const struct trial trial = trial_at(study, graph, 0);
        first = first ? first : trial.workload.built_in;
        if (!trial.workload.built_in || (graph > 0 && trial.workload.built_in == first))
            fine = check_trial(job, trial);
    }
    for (size_t i = 1; fine && i < json_array_size(study->schedulers); i++)
        fine = check_trial(job, trial_at(study, 0, i));
    return fine;
}

/* The workload's values must be those of its first trial. */
static void compare_bits(json_t *report, const json_t *entry, struct failure *difference)
{
    const char *const name = app_member_text(entry, "workload");
    json_t *const values = json_object_get(report, "values"), *const own = json_object_get(entry, "values");
    if (!json_object_get(values, name))
        json_object_set(values, name, own);
    if (app_member_flag(entry, "bits_agree") && json_equal(json_object_get(values, name), own))
        return;
    json_object_set_new(report, "bits_agree", json_false());
    app_failure_set(difference, STATUS_FAILED, "%s gave other bits under %s than in its first run", name,
                    app_member_text(entry, "scheduler"));
}

static void move_member(json_t *to, json_t *from, const char *key)
{
    json_object_set(to, key, json_object_get(from, key));
    json_object_del(from, key);
}

/* A new object, or NULL after a failure. What holds for the whole study goes to the report. */
static json_t *try(struct job *job, const struct trial *trial, json_t *report)
{
    if (trial->tiles[0] > 0)
        app_progress_announce(job->progress, "%s on %d,%d tiles under %s", trial->workload.name,
                              trial->tiles[0], trial->tiles[1], trial->scheduler);
    else
        app_progress_announce(job->progress, "%s under %s", trial->workload.name, trial->scheduler);
    json_t *const outcome = app_trial_run(job, trial);
    if (!outcome)
        return NULL;
    json_object_del(json_object_get(outcome, "run"), "seconds");
    move_member(report, outcome, "simulated");
    move_member(report, outcome, "run");
    json_t *const entry =
        json_pack("{s:o, s:o, s:o}", "workload", app_json_text(trial->workload.name), "tiles",
                  app_json_integers(trial->tiles, 2), "scheduler", app_json_text(trial->scheduler));
    json_object_update_new(entry, outcome);
    return entry;
}

static bool try_all(struct job *job, const struct study *study, json_t *report, struct failure *difference)
{
    json_t *const trials = json_array();
    for (int graph = 0; job->failure.status == STATUS_DONE && graph < count_graphs(study); graph++) {
        char *const stem = study->folder ? stem_of(study, graph) : NULL;
        for (size_t i = 0; job->failure.status == STATUS_DONE && i < json_array_size(study->schedulers);
             i++) {
            struct trial trial = trial_at(study, graph, i);
            trial.graphs = i == 0 ? stem : NULL;
            json_t *const entry = try(job, &trial, report);
            if (entry)
                compare_bits(report, entry, difference);
            json_array_append_new(trials, entry);
        }
        free(stem);
    }
    json_object_set_new(json_object_get(report, "run"), "trials", trials);
    return job->failure.status == STATUS_DONE;
}

/* Takes out what only the page needs, and what a simulation has not computed. */
static void tidy(json_t *report, const struct study *study)
{
    json_t *const run = json_object_get(report, "run"), *const trials = json_object_get(run, "trials");
    const bool simulated = app_member_flag(report, "simulated");
    for (size_t i = 0; i < json_array_size(trials); i++) {
        json_object_del(json_array_get(trials, i), "bars");
        json_object_del(json_array_get(trials, i), "workers");
        json_object_del(json_array_get(trials, i), "bits_agree");
        if (simulated)
            json_object_del(json_array_get(trials, i), "values");
    }
    if (simulated)
        json_object_update_new(report, json_pack("{s:n, s:n}", "bits_agree", "values"));
    if (json_array_size(study->schedulers) > 1)
        json_object_set_new(run, "scheduler", json_string("several"));
}

static int count_built_in(const struct study *study)
{
    int count = 0;
    for (int i = 0; i < study->workload_count; i++)
        count += study->workloads[i].built_in != NULL;
    return count;
}

static json_t *new_report(const struct study *study)
{
    const struct trial *const common = &study->common;
    const bool has_size = count_built_in(study) > 0;
    return json_pack("{s:o?, s:o?, s:i, s:b, s:b, s:{}}", "dims",
                     has_size ? app_json_integers(common->dims, 4) : NULL, "length",
                     has_size ? json_integer(common->length) : NULL, "repeat", common->repeats, "simulated",
                     false, "bits_agree", true, "values");
}

json_t *app_study_run(struct job *job, struct study *study)
{
    char *const page = study->folder ? app_path_within(study->folder, PAGE) : NULL;
    json_t *const report = new_report(study);
    struct scratch scratch = {0};
    struct failure difference = {0};
    study->common.terms.scratch = scratch.path;
    const bool done = (count_built_in(study) == study->workload_count || app_scratch_open(&scratch, job)) &&
                      (!page || prepare_folder(job, study, page)) && check_study(job, study) &&
                      try_all(job, study, report, &difference) &&
                      (!page || app_rank() > 0 ||
                       app_job_try(job, lattask_output_write(page, app_fill_study_page, report)));
    study->common.terms.scratch = NULL;
    app_scratch_close(&scratch);
    free(page);
    if (!done) {
        json_decref(report);
        return NULL;
    }
    tidy(report, study);
    job->failure = difference;
    return report;
}
