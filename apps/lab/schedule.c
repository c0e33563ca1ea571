/* `lattask schedule`: named workloads under several policies and tilings, against their bounds. */
#include "analysis/html.h"
#include "cli/command.h"
#include "cli/memory.h"
#include "cli/ranks.h"
#include "gantt.h"
#include "gauge/files.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LATTICE, POLICIES, TILINGS, LENGTH, IN_PLACE, KERNEL_TIMES, OUTPUT, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
    [LATTICE] = {LATTICE_OPTION, .fallback = "16x16x16x16"},
    [POLICIES] = {.name = "policies",
                  .type = OPTION_TEXT,
                  .placeholder = "NAME[,NAME...]",
                  .fallback = "lattask,dmda,dmdas,lws,eager",
                  .help = "each as for --scheduler"},
    [TILINGS] = {.name = "tilings",
                 .type = OPTION_TEXT,
                 .placeholder = "ZxT[,ZxT...]",
                 .fallback = "2x2",
                 .help = "tiles along z and t"},
    [LENGTH] = {.name = "length",
                .type = OPTION_INTEGER,
                .placeholder = "N",
                .min = 1,
                .max = 1e5,
                .fallback = "10",
                .help = "of each workload"},
    [IN_PLACE] = {.name = "in-place",
                  .help = "let the default policy do without halos inside one memory, as in other commands"},
    [KERNEL_TIMES] = {.name = "kernel-times",
                      .type = OPTION_TEXT,
                      .placeholder = "FILE",
                      .help = "a JSON object of factors on the cost model's GPU times, by codelet"},
    [OUTPUT] = {.name = "output",
                .type = OPTION_TEXT,
                .placeholder = "DIR",
                .help = "write Gantt charts and the graphs there"},
};

static const struct option_group study_options = {"The study", options};

#define PAGE "schedule.html"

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

static bool parse_tiling(struct job *job, const char *text, int tiles[2])
{
    static const struct option_spec form = {.name = "tilings",
                                            .type = OPTION_INTEGER,
                                            .placeholder = "ZxT",
                                            .separator = 'x',
                                            .fewest = 2,
                                            .most = 2,
                                            .min = 1,
                                            .max = LATTASK_MAX_TILES};
    struct setting setting = {.option = &form};
    const bool fine = app_setting_assign(&setting, text, &job->failure);
    tiles[0] = (int)setting.integers[0];
    tiles[1] = (int)setting.integers[1];
    return fine;
}

static bool is_chosen(const struct job *job, const struct workload *workload)
{
    for (int i = 0; i < job->operand_count; i++)
        if (strcmp(job->operands[i], workload->name) == 0)
            return true;
    return job->operand_count == 0;
}

static bool check_schedule(struct job *job)
{
    static const char *const replaced[][2] = {
        {"scheduler", "policies"}, {"tiles", "tilings"}, {"trace", "output"}};
    for (size_t i = 0; i < sizeof replaced / sizeof *replaced; i++)
        if (app_setting_named(&job->settings, replaced[i][0])->given)
            return MISUSE(&job->failure, "schedule takes --%s in place of --%s", replaced[i][1],
                          replaced[i][0]);
    for (int i = 0; i < job->operand_count; i++) {
        const struct workload *workload = app_workloads;
        while (workload->name && strcmp(workload->name, job->operands[i]) != 0)
            workload++;
        if (!workload->name)
            return MISUSE(&job->failure, "unknown workload '%s'", job->operands[i]);
    }
    json_t *const tilings = split(app_job_text(job, &options[TILINGS]));
    for (size_t i = 0; i < json_array_size(tilings); i++)
        parse_tiling(job, json_string_value(json_array_get(tilings, i)), (int[2]){0});
    json_decref(tilings);
    return job->failure.status == STATUS_DONE;
}

static bool load_factors(struct job *job, json_t **factors)
{
    const char *const path = app_job_text(job, &options[KERNEL_TIMES]);
    json_error_t error = {.text = "not a JSON object"};
    *factors = path ? json_load_file(path, 0, &error) : NULL;
    return !path || json_is_object(*factors) ||
           FAIL(&job->failure, "%s: %s", path, *factors ? "not a JSON object" : error.text);
}

/* The workload's values must be those of its first trial. */
static bool add_trial(struct job *job, const struct trial *trial, json_t *report)
{
    app_progress_announce(job->progress, "%s on %dx%d tiles under %s", trial->workload->name, trial->tiles[0],
                          trial->tiles[1], trial->policy);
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
                  app_json_integers(trial->tiles, 2), "policy", app_json_text(trial->policy));
    json_object_update_new(entry, outcome);
    json_array_append_new(json_object_get(report, "trials"), entry);
    return job->failure.status == STATUS_DONE;
}

static bool try_policies(struct job *job, struct trial trial, json_t *report)
{
    const char *const folder = app_job_text(job, &options[OUTPUT]);
    json_t *const policies = split(app_job_text(job, &options[POLICIES]));
    char *const graph =
        folder ? app_format("%s/%s-%dx%d.dot", folder, trial.workload->name, trial.tiles[0], trial.tiles[1])
               : NULL;
    bool done = true;
    for (size_t i = 0; done && i < json_array_size(policies); i++) {
        trial.policy = json_string_value(json_array_get(policies, i));
        trial.graph = i == 0 ? graph : NULL;
        done = add_trial(job, &trial, report);
    }
    free(graph);
    json_decref(policies);
    return done;
}

static bool try_all(struct job *job, struct trial trial, json_t *report)
{
    json_t *const tilings = split(app_job_text(job, &options[TILINGS]));
    bool done = true;
    for (trial.workload = app_workloads; done && trial.workload->name; trial.workload++)
        for (size_t i = 0; done && is_chosen(job, trial.workload) && i < json_array_size(tilings); i++)
            done = parse_tiling(job, json_string_value(json_array_get(tilings, i)), trial.tiles) &&
                   try_policies(job, trial, report);
    json_decref(tilings);
    return done;
}

static void tidy(json_t *report)
{
    const json_t *const trials = json_object_get(report, "trials");
    const bool simulated = app_member_flag(report, "simulated");
    for (size_t i = 0; i < json_array_size(trials); i++) {
        json_object_del(json_array_get(trials, i), "bars");
        json_object_del(json_array_get(trials, i), "workers");
        if (simulated)
            json_object_del(json_array_get(trials, i), "values");
    }
    json_object_del(report, "values");
    if (simulated)
        json_object_set_new(report, "bits_agree", json_null());
    json_object_set_new(json_object_get(report, "run"), "scheduler", json_string("several"));
}

static json_t *run_schedule(struct job *job)
{
    const char *const folder = app_job_text(job, &options[OUTPUT]);
    char *const page = folder ? app_format("%s/" PAGE, folder) : NULL;
    struct trial trial = {.length = app_job_integer(job, &options[LENGTH]),
                          .loose_tiles = !app_job_given(job, &options[IN_PLACE])};
    app_job_integers(job, &options[LATTICE], trial.dims);
    json_t *const report =
        json_pack("{s:o, s:i, s:b, s:b, s:{}, s:[]}", "dims", app_json_integers(trial.dims, 4), "length",
                  trial.length, "simulated", false, "bits_agree", true, "values", "trials");
    const bool done =
        load_factors(job, &trial.kernel_factors) &&
        (!page ||
         (app_job_make_directory(job, folder) && app_job_check_replaceable(job, page, HTML_START))) &&
        try_all(job, trial, report) &&
        (!page || app_rank() > 0 || app_job_try(job, lattask_output_write(page, app_gantt_fill, report)));
    json_decref(trial.kernel_factors);
    free(page);
    tidy(report);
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
    const json_t *const trials = json_object_get(report, "trials");
    const bool simulated = app_member_flag(report, "simulated");
    app_print_lattice(report);
    app_print_label("bits");
    if (simulated)
        puts("none: every figure below is SIMULATED");
    else
        puts(app_member_flag(report, "bits_agree") ? "agree" : "DIFFER");
    printf("\n%-9s%7s  %-12s%12s%10s%10s%10s%10s%10s%10s%8s\n", "workload", "tiles", "policy", "makespan ms",
           "area ms", "path ms", "gap", "GPU idle", "CPU idle", "moved MB", "tasks");
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const json_t *const trial = json_array_get(trials, i), *const tiles = json_object_get(trial, "tiles");
        printf("%-9s%4lldx%-3lld %-12s%12.2f%10.2f%10.2f", app_member_text(trial, "workload"),
               json_integer_value(json_array_get(tiles, 0)), json_integer_value(json_array_get(tiles, 1)),
               app_member_text(trial, "policy"), 1e3 * app_member_real(trial, "makespan"),
               1e3 * app_member_real(trial, "area_bound"), 1e3 * app_member_real(trial, "critical_path"));
        print_share(app_member_real(trial, "gap"));
        print_share(app_member_real(trial, "gpu_idle"));
        print_share(app_member_real(trial, "cpu_idle"));
        printf("%10.1f%8lld\n", 1e-6 * app_member_real(trial, "bytes_moved"),
               app_member_integer(trial, "tasks"));
    }
}

static void print_workloads(void)
{
    puts("\nWorkloads, all unless some are named, for --length N:");
    for (const struct workload *workload = app_workloads; workload->name; workload++)
        printf("  %-10s%s\n", workload->name, workload->summary);
}

const struct command app_schedule_command = {
    .name = "schedule",
    .summary = "compare scheduling policies and tilings on real workloads",
    .description =
        "Runs each workload under each policy and tiling, on one graph in which no task is pinned. It prints "
        "the\n"
        "makespan, idle time, bytes moved and gap to the bounds, and checks that the bits agree.\n",
    .example = "cg smear --policies lattask,dmda,./mine.so --tilings 1x4,4x4 --output study",
    .operands = "[WORKLOAD...]",
    .most_operands = MAX_OPERANDS,
    .groups = {&study_options},
    .check = check_schedule,
    .run = run_schedule,
    .print_table = print_schedule,
    .print_operands_help = print_workloads,
};
