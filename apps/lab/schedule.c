/* `lattask schedule`: workloads and workflows under several policies and tilings, against their bounds. */
#include "base/memory.h"
#include "base/paths.h"
#include "command/command.h"
#include "output/display.h"
#include "study.h"
#include "workloads/built_in.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { SCHEDULERS, TILINGS, REPEAT, IN_PLACE, KERNEL_FACTORS, OUTPUT, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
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
                 .help = "each as for --tiles; a workflow has its own unless these are given"},
    [REPEAT] = {.name = "repeat",
                .type = OPTION_INTEGER,
                .placeholder = "N",
                .min = 1,
                .max = 1000,
                .fallback = "1",
                .help = "timed runs of each trial, which shows their median and spread"},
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

enum { LATTICE, LENGTH, SIZE_COUNT };

static const struct option_spec sizes[SIZE_COUNT + 1] = {
    [LATTICE] = {LATTICE_OPTION, .fallback = "16x16x16x16"},
    [LENGTH] = {.name = "length",
                .type = OPTION_INTEGER,
                .placeholder = "N",
                .min = 1,
                .max = 1e5,
                .fallback = "10",
                .help = "of each workload"},
};

static const struct option_group size_options = {"Built-in workloads", sizes};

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
static void choose_trials(struct study *study, const struct job *job)
{
    const char *const scheduler = app_job_text(job, app_scheduler_option);
    const bool has_tiles = app_job_given(job, app_tiles_option);
    const struct setting *const tilings =
        app_job_setting(job, has_tiles ? app_tiles_option : &options[TILINGS]);
    study->schedulers = scheduler ? json_pack("[o]", json_string_nocheck(scheduler))
                                  : split(app_job_text(job, &options[SCHEDULERS]));
    study->tiling_count = tilings->given ? tilings->count / 2 : 0;
    for (int i = 0; i < tilings->count; i++)
        study->tilings[i / 2][i % 2] = (int)tilings->integers[i];
    study->common = (struct trial){.tiles = {study->tilings[0][0], study->tilings[0][1]},
                                   .length = app_job_integer(job, &sizes[LENGTH]),
                                   .repeats = app_job_integer(job, &options[REPEAT]),
                                   .terms.loose_tiles = !app_job_given(job, &options[IN_PLACE]),
                                   .scheduler_list = scheduler ? NULL : options[SCHEDULERS].name,
                                   .tiles_list = has_tiles ? NULL : options[TILINGS].name};
    app_job_integers(job, &sizes[LATTICE], study->common.dims);
}

/* NULL where there is none. */
static const struct built_in *built_in_named(const char *name)
{
    const struct built_in *workload = app_built_ins;
    while (workload->name && strcmp(workload->name, name) != 0)
        workload++;
    return workload->name ? workload : NULL;
}

/* For free(): a workflow has its file's, less the ending. */
static char *name_of(const char *operand)
{
    const char *const name = app_file_name(operand), *const dot = strrchr(name, '.');
    return app_format("%.*s", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
}

/* A word that is given twice counts once. */
static bool add_workload(struct study *study, struct job *job, const char *operand)
{
    const struct workload added = {name_of(operand), built_in_named(operand), operand};
    const struct workload *same = study->workloads, *const end = same + study->workload_count;
    while (same < end && strcmp(same->name, added.name) != 0)
        same++;
    if (same == end) {
        study->workloads[study->workload_count++] = added;
        return true;
    }
    free(added.name);
    return strcmp(same->path, operand) == 0 ||
           MISUSE(&job->failure, "%s and %s would both be the workload '%s'", same->path, operand,
                  same->name);
}

static bool choose_workloads(struct study *study, struct job *job)
{
    bool fine = true;
    for (int i = 0; fine && i < job->operand_count; i++)
        fine = add_workload(study, job, job->operands[i]);
    for (const struct built_in *workload = app_built_ins; job->operand_count == 0 && workload->name;
         workload++)
        add_workload(study, job, workload->name);
    return fine;
}

/* Each run reads it anew. */
static bool check_workflow(struct job *job, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISREG(status.st_mode) ||
               FAIL(&job->failure, "%s: a workflow to study must be a regular file", path);
    return strpbrk(path, "./") ? FAIL(&job->failure, "%s: %s", path, strerror(errno))
                               : app_job_refuse_word(job, "workload", path);
}

static bool check_operands(struct job *job)
{
    int workflows = 0;
    for (int i = 0; i < job->operand_count; i++) {
        if (built_in_named(job->operands[i]))
            continue;
        workflows++;
        if (!check_workflow(job, job->operands[i]))
            return false;
    }
    if (workflows == 0)
        return app_job_check_unused(job, &app_workflow_options, "to workflows");
    return workflows < job->operand_count ||
           app_job_check_unused(job, &size_options, "to the built-in workloads");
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
    const char *const one = app_job_text(job, app_scheduler_option), *const names = app_job_text(
                                                                         job, &options[SCHEDULERS]);
    if (one && strchr(one, ',') && !strchr(one, '/'))
        return MISUSE_OF(&job->failure, app_scheduler_option, " takes one name, and --schedulers several");
    if (names[0] == ',' || names[strlen(names) - 1] == ',' || strstr(names, ",,"))
        return MISUSE_OF(&job->failure, &options[SCHEDULERS], ": '%s' has an empty name", names);
    return check_operands(job) && check_either(job, app_scheduler_option, &options[SCHEDULERS]) &&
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

static json_t *run_schedule(struct job *job)
{
    struct study study = {.folder = app_job_text(job, &options[OUTPUT])};
    choose_trials(&study, job);
    json_t *const report =
        choose_workloads(&study, job) && load_factors(job, &study.common.terms.kernel_factors)
            ? app_study_run(job, &study)
            : NULL;
    for (int i = 0; i < study.workload_count; i++)
        free(study.workloads[i].name);
    json_decref(study.common.terms.kernel_factors);
    json_decref(study.schedulers);
    return report;
}

static struct operand_word workload_at(int index)
{
    return (struct operand_word){app_built_ins[index].name, app_built_ins[index].summary};
}

const struct command app_schedule_command = {
    .name = "schedule",
    .summary = "compare scheduling policies and tilings on workloads and workflows",
    .description = "Runs each workload under each policy and tiling, on a graph in which no task is pinned. "
                   "It prints the\n"
                   "makespan, idle time, bytes moved and gap to the bounds, and checks that the bits agree. "
                   "A workload is\n"
                   "a built-in one, or a workflow's file. That runs from nothing, and writes only in a "
                   "temporary folder.\n",
    .example = "cg workflow.yaml --schedulers lattask,dmda,./mine.so --repeat 5 --output study",
    .operands = "[WORKLOAD...]",
    .most_operands = MAX_OPERANDS,
    .operand_words = {"Built-in workloads, all unless some are named, for --length N", workload_at,
                      .or_paths = true},
    .groups = {&study_options, &size_options, &app_workflow_options},
    .check = check_schedule,
    .run = run_schedule,
    .print_table = app_print_study,
};
