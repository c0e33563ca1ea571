/* `lattask schedule`: named workloads under several policies and tilings, against their bounds. */
#include "analysis/html.h"
#include "cli/command.h"
#include "cli/memory.h"
#include "cli/paths.h"
#include "cli/ranks.h"
#include "gantt.h"
#include "metrics.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LATTICE, SCHEDULERS, TILINGS, LENGTH, IN_PLACE, KERNEL_FACTORS, OUTPUT, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
    [LATTICE] = {LATTICE_OPTION, .fallback = "16x16x16x16"},
    [SCHEDULERS] = {.name = "schedulers",
                    .type = OPTION_TEXT,
                    .placeholder = "NAME[,NAME...]",
                    .fallback = "lattask,dmda,dmdas,lws,eager",
                    .help = "the policies, each as for --scheduler"},
    [TILINGS] = {.name = "tilings",
                 .type = OPTION_INTEGER,
                 .placeholder = "Z,T[:Z,T...]",
                 .separator = ',',
                 .fewest = 2,
                 .most = 2 * MAX_LIST,
                 .tuple = 2,
                 .min = 1,
                 .max = LATTASK_MAX_TILES,
                 .fallback = "2,2",
                 .help = "each as for --tiles"},
    [LENGTH] = {.name = "length",
                .type = OPTION_INTEGER,
                .placeholder = "N",
                .min = 1,
                .max = 1e5,
                .fallback = "10",
                .help = "of each workload"},
    [IN_PLACE] = {.name = "in-place",
                  .help = "let the default policy do without halos inside one memory, as in other commands"},
    [KERNEL_FACTORS] = {.name = "kernel-factors",
                        .type = OPTION_TEXT,
                        .placeholder = "FILE",
                        .is_input = true,
                        .help = "a JSON object of factors on the cost model's GPU times, by codelet"},
    [OUTPUT] = {.name = "output",
                .type = OPTION_TEXT,
                .placeholder = "DIR",
                .output = OUTPUT_FOLDER,
                .help = "write Gantt charts and the graphs there"},
};

static const struct option_group study_options = {"The study", options};

#define PAGE "schedule.html"

struct study {
    json_t *schedulers;
    int tiling_count;
    int tilings[MAX_LIST][2];
};

/* A new array of the words between commas. */
static json_t *split(const char *text)
{
    json_t *const words = json_array();
    for (size_t length = 0;; text += length + 1) {
        length = strcspn(text, ",");
        json_array_append_new(words, json_stringn_nocheck(text, length));
        if (text[length] == '\0')
            return words;
    }
}

/* --scheduler and --tiles stand for lists of one. */
static struct study choose_study(const struct job *job)
{
    const char *const scheduler = app_job_text(job, app_scheduler_option);
    const struct setting *const tilings = app_setting(
        &job->settings, app_job_given(job, app_tiles_option) ? app_tiles_option : &options[TILINGS]);
    struct study study = {.tiling_count = tilings->count / 2};
    study.schedulers = scheduler ? json_pack("[o]", json_string_nocheck(scheduler))
                                 : split(app_job_text(job, &options[SCHEDULERS]));
    for (int i = 0; i < tilings->count; i++)
        study.tilings[i / 2][i % 2] = (int)tilings->integers[i];
    return study;
}

static bool is_chosen(const struct job *job, const struct workload *workload)
{
    for (int i = 0; i < job->operand_count; i++)
        if (strcmp(job->operands[i], workload->name) == 0)
            return true;
    return job->operand_count == 0;
}

static bool check_either(struct job *job, const struct option_spec *one, const struct option_spec *list)
{
    return !app_job_given(job, one) || !app_job_given(job, list) ||
           MISUSE(&job->failure, "give --%s or --%s, not both", one->name, list->name);
}

static bool check_schedule(struct job *job)
{
    if (app_job_given(job, app_trace_option))
        return MISUSE(&job->failure, "schedule takes --output in place of --trace");
    for (int i = 0; i < job->operand_count; i++) {
        const struct workload *workload = app_workloads;
        while (workload->name && strcmp(workload->name, job->operands[i]) != 0)
            workload++;
        if (!workload->name)
            return MISUSE(&job->failure, "unknown workload '%s'", job->operands[i]);
    }
    const char *const names = app_job_text(job, &options[SCHEDULERS]);
    if (names[0] == ',' || names[strlen(names) - 1] == ',' || strstr(names, ",,"))
        return MISUSE_OF(&job->failure, &options[SCHEDULERS], ": '%s' has an empty name", names);
    return check_either(job, app_scheduler_option, &options[SCHEDULERS]) &&
           check_either(job, app_tiles_option, &options[TILINGS]);
}

static bool load_factors(struct job *job, json_t **factors)
{
    const char *const path = app_job_text(job, &options[KERNEL_FACTORS]);
    json_error_t error = {.text = "not a JSON object"};
    *factors = path ? json_load_file(path, 0, &error) : NULL;
    return !path || json_is_object(*factors) ||
           FAIL(&job->failure, "%s: %s", path, *factors ? "not a JSON object" : error.text);
}

/* The workload's values must be those of its first trial. */
static bool add_trial(struct job *job, const struct trial *trial, json_t *report)
{
    app_progress_announce(job->progress, "%s on %d,%d tiles under %s", trial->workload->name, trial->tiles[0],
                          trial->tiles[1], trial->scheduler);
    json_t *const outcome = app_trial_run(job, trial), *const values = json_object_get(report, "values");
    if (!outcome)
        return false;
    json_t *const own = json_object_get(outcome, "values"), *const first = json_object_get(
                                                                values, trial->workload->name);
    if (!first)
        json_object_set(values, trial->workload->name, own);
    else if (!json_equal(first, own))
        json_object_set_new(report, "bits_agree", json_false());
    json_object_del(json_object_get(outcome, "run"), "seconds");
    static const char *const moved[] = {"simulated", "run"};
    for (size_t i = 0; i < sizeof moved / sizeof *moved; i++) {
        json_object_set(report, moved[i], json_object_get(outcome, moved[i]));
        json_object_del(outcome, moved[i]);
    }
    json_t *const entry =
        json_pack("{s:s, s:o, s:o}", "workload", trial->workload->name, "tiles",
                  app_json_integers(trial->tiles, 2), "scheduler", app_json_text(trial->scheduler));
    json_object_update_new(entry, outcome);
    json_array_append_new(json_object_get(report, "trials"), entry);
    return job->failure.status == STATUS_DONE;
}

/* For free(). */
static char *graph_path(const char *folder, const struct workload *workload, const int tiles[2])
{
    char name[PHRASE_SIZE];
    snprintf(name, sizeof name, "%s-%dx%d.dot", workload->name, tiles[0], tiles[1]);
    return app_path_within(folder, name);
}

static bool is_task_graph(const char *path)
{
    return app_file_starts_with(path, GRAPH_START);
}

static bool prepare_folder(struct job *job, const struct study *study, const char *folder, const char *page)
{
    bool fine = app_job_make_directory(job, folder) && app_job_check_output(job, page, app_is_page);
    for (const struct workload *workload = app_workloads; workload->name; workload++) {
        for (int i = 0; fine && is_chosen(job, workload) && i < study->tiling_count; i++) {
            char *const graph = graph_path(folder, workload, study->tilings[i]);
            fine = app_job_check_replaceable(job, graph, is_task_graph);
            free(graph);
        }
    }
    return fine;
}

/* So that a slip late in a list costs no work. The first trial finds its own before it does any. */
static bool check_study(struct job *job, const struct study *study, struct trial trial)
{
    bool fine = true;
    memcpy(trial.tiles, study->tilings[0], sizeof trial.tiles);
    for (size_t i = 1; fine && i < json_array_size(study->schedulers); i++) {
        trial.scheduler = json_string_value(json_array_get(study->schedulers, i));
        fine = app_trial_check(job, trial);
    }
    trial.scheduler = json_string_value(json_array_get(study->schedulers, 0));
    for (int i = 1; fine && i < study->tiling_count; i++) {
        memcpy(trial.tiles, study->tilings[i], sizeof trial.tiles);
        fine = app_trial_check(job, trial);
    }
    return fine;
}

static bool try_schedulers(struct job *job, const json_t *schedulers, struct trial trial, json_t *report)
{
    const char *const folder = app_job_text(job, &options[OUTPUT]);
    char *const graph = folder ? graph_path(folder, trial.workload, trial.tiles) : NULL;
    bool done = true;
    for (size_t i = 0; done && i < json_array_size(schedulers); i++) {
        trial.scheduler = json_string_value(json_array_get(schedulers, i));
        trial.graph = i == 0 ? graph : NULL;
        done = add_trial(job, &trial, report);
    }
    free(graph);
    return done;
}

static bool try_all(struct job *job, const struct study *study, struct trial trial, json_t *report)
{
    bool done = true;
    for (trial.workload = app_workloads; trial.workload->name; trial.workload++) {
        for (int i = 0; done && is_chosen(job, trial.workload) && i < study->tiling_count; i++) {
            memcpy(trial.tiles, study->tilings[i], sizeof trial.tiles);
            done = try_schedulers(job, study->schedulers, trial, report);
        }
    }
    return done;
}

static void tidy(json_t *report)
{
    json_t *const trials = json_object_get(report, "trials");
    const bool simulated = app_member_flag(report, "simulated");
    for (size_t i = 0; i < json_array_size(trials); i++) {
        json_object_del(json_array_get(trials, i), "bars");
        json_object_del(json_array_get(trials, i), "workers");
        if (simulated)
            json_object_del(json_array_get(trials, i), "values");
    }
    json_object_set(json_object_get(report, "run"), "trials", trials);
    json_object_del(report, "trials");
    if (simulated)
        json_object_update_new(report, json_pack("{s:n, s:n}", "bits_agree", "values"));
}

static json_t *run_schedule(struct job *job)
{
    const char *const folder = app_job_text(job, &options[OUTPUT]);
    char *const page = folder ? app_path_within(folder, PAGE) : NULL;
    const struct study study = choose_study(job);
    struct trial trial = {.length = app_job_integer(job, &options[LENGTH]),
                          .loose_tiles = !app_job_given(job, &options[IN_PLACE]),
                          .scheduler_list =
                              app_job_given(job, app_scheduler_option) ? NULL : options[SCHEDULERS].name,
                          .tiles_list = app_job_given(job, app_tiles_option) ? NULL : options[TILINGS].name};
    app_job_integers(job, &options[LATTICE], trial.dims);
    json_t *const report =
        json_pack("{s:o, s:i, s:b, s:b, s:{}, s:[]}", "dims", app_json_integers(trial.dims, 4), "length",
                  trial.length, "simulated", false, "bits_agree", true, "values", "trials");
    const bool done =
        load_factors(job, &trial.kernel_factors) && (!page || prepare_folder(job, &study, folder, page)) &&
        check_study(job, &study, trial) && try_all(job, &study, trial, report) &&
        (!page || app_rank() > 0 || app_job_try(job, lattask_output_write(page, app_gantt_fill, report)));
    json_decref(trial.kernel_factors);
    free(page);
    tidy(report);
    if (json_array_size(study.schedulers) > 1)
        json_object_set_new(json_object_get(report, "run"), "scheduler", json_string("several"));
    json_decref(study.schedulers);
    if (json_is_false(json_object_get(report, "bits_agree")))
        app_failure_set(&job->failure, STATUS_FAILED, "the trials of one workload gave different bits");
    if (done)
        return report;
    json_decref(report);
    return NULL;
}

static void print_share(double share)
{
    printf(isnan(share) ? "         -" : "%9.1f%%", 100 * share);
}

static void print_schedule(const json_t *report)
{
    const json_t *const trials = json_object_get(json_object_get(report, "run"), "trials");
    const bool simulated = app_member_flag(report, "simulated");
    app_print_lattice(report);
    app_print_label("bits");
    if (simulated)
        puts("none: every figure below is SIMULATED");
    else
        puts(app_member_flag(report, "bits_agree") ? "agree" : "DIFFER");
    printf("\n%-9s%7s  %-12s%12s%10s%10s%10s%10s%10s%10s%8s\n", "workload", "tiles", "scheduler",
           "makespan ms", "area ms", "path ms", "gap", "GPU idle", "CPU idle", "moved MB", "tasks");
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const json_t *const trial = json_array_get(trials, i), *const tiles = json_object_get(trial, "tiles");
        printf("%-9s%4lld,%-3lld %-12s%12.2f%10.2f%10.2f", app_member_text(trial, "workload"),
               json_integer_value(json_array_get(tiles, 0)), json_integer_value(json_array_get(tiles, 1)),
               app_member_text(trial, "scheduler"), 1e3 * app_member_real(trial, "makespan"),
               1e3 * app_member_real(trial, "area_bound"), 1e3 * app_member_real(trial, "critical_path"));
        print_share(app_member_real(trial, "gap"));
        print_share(app_member_real(trial, "gpu_idle"));
        print_share(app_member_real(trial, "cpu_idle"));
        printf("%10.1f%8lld\n", 1e-6 * app_member_real(trial, "bytes_moved"),
               app_member_integer(trial, "tasks"));
    }
}

static struct operand_word workload_at(int index)
{
    return (struct operand_word){app_workloads[index].name, app_workloads[index].summary};
}

const struct command app_schedule_command = {
    .name = "schedule",
    .summary = "compare scheduling policies and tilings on real workloads",
    .description =
        "Runs each workload under each policy and tiling, on one graph in which no task is pinned. It prints "
        "the\n"
        "makespan, idle time, bytes moved and gap to the bounds, and checks that the bits agree.\n",
    .example = "cg smear --schedulers lattask,dmda,./mine.so --tilings 1,4:4,4 --output study",
    .operands = "[WORKLOAD...]",
    .most_operands = MAX_OPERANDS,
    .operand_words = {"Workloads, all unless some are named, for --length N", workload_at},
    .groups = {&study_options},
    .check = check_schedule,
    .run = run_schedule,
    .print_table = print_schedule,
};
