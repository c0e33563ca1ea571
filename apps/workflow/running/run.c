/* `lattask run`: a workflow on all its configurations, from wherever an earlier run has left it. */
#include "command/stops.h"
#include "folder.h"
#include "outputs.h"
#include "preview.h"
#include "ranks/ranks.h"
#include "replacements.h"
#include "team.h"
#include "workflow/store/store.h"

#include <math.h>
#include <stdlib.h>

enum { OUTPUT, TIME_LIMIT, DRY_RUN, GRAPH, MEMORY, SIDE_BY_SIDE, DEAL, GROUP_SIZE, ALLOW_CODE, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
    [OUTPUT] = {.name = "output",
                .type = OPTION_TEXT,
                .placeholder = "DIR",
                .help = "the folder for the results; only --dry-run does without"},
    [TIME_LIMIT] = {.name = "time-limit",
                    .type = OPTION_REAL,
                    .placeholder = "SECONDS",
                    .min = 0,
                    .max = 1e9,
                    .open_range = true,
                    .help = "stop after so long, as on SIGTERM"},
    [MEMORY] = {.name = "memory",
                .type = OPTION_REAL,
                .placeholder = "GB",
                .min = 0,
                .max = INFINITY,
                .open_range = true,
                .help = "the budget for fields, if not what keeps the workers busy"},
    [SIDE_BY_SIDE] = {.name = "side-by-side",
                      .type = OPTION_INTEGER,
                      .placeholder = "N",
                      .min = 1,
                      .max = LATTASK_MAX_GRAPH_WIDTH,
                      .help = "the most steps at once, if not what suits the lattice"},
    [DEAL] = {.name = "deal", .help = "give each MPI rank whole configurations, and not a part of each"},
    [GROUP_SIZE] = {.name = "ranks-per-configuration",
                    .type = OPTION_INTEGER,
                    .placeholder = "K",
                    .min = 1,
                    .max = LATTASK_MAX_TILES,
                    .help = "let groups of so many MPI ranks take configurations as they come free"},
    [DRY_RUN] = {.name = "dry-run", .help = "only print the steps, the memory and the estimated time"},
    [GRAPH] = {.name = "graph",
               .type = OPTION_TEXT,
               .placeholder = "FILE",
               .help = "write the graph for Graphviz"},
    [ALLOW_CODE] = {.name = "allow-code",
                    .help = "let the workflow load the plug-ins and Python files that it names"},
};

static const struct option_group run_options = {"Campaign", options};
const struct option_group app_workflow_options = {"Workflows, as for run", &options[MEMORY]};

static bool is_graph(const char *path)
{
    return app_file_starts_with(path, CAMPAIGN_GRAPH_START);
}

static bool spares_configurations(const struct campaign *campaign, const char *path)
{
    const json_t *const configurations = campaign->workflow.configurations;
    for (size_t i = 0; path && i < json_array_size(configurations); i++)
        if (!app_job_check_distinct(campaign->job, app_text_at(configurations, i), path))
            return false;
    return true;
}

static const char *outcome_of(const struct configuration *configuration)
{
    if (json_array_size(configuration->failures) > 0)
        return "failed";
    if (!configuration->claim.assessed || configuration->claim.due != configuration->computed)
        return "pending";
    return configuration->computed > 0 ? "done" : "skipped";
}

static void add_outcomes(const struct campaign *campaign, json_t *report)
{
    for (size_t i = 0; i < campaign->count; i++)
        json_array_append_new(json_object_get(report, outcome_of(&campaign->configurations[i])),
                              json_string(campaign->configurations[i].name));
    json_object_set_new(report, "failures", app_campaign_failures(campaign));

    const size_t pending = json_array_size(json_object_get(report, "pending")),
                 failed = json_array_size(json_object_get(report, "failed"));
    if (pending > 0 && campaign->stop_reason)
        app_failure_set(&campaign->job->failure, STATUS_FAILED,
                        "stopped %s, with %zu of %zu configurations left; the same command goes on from here",
                        campaign->stop_reason, pending, campaign->count);
    else if (failed > 0)
        app_failure_set(&campaign->job->failure, STATUS_FAILED,
                        "%zu of %zu configurations failed, the first with: %s", failed, campaign->count,
                        app_member_text(json_array_get(json_object_get(report, "failures"), 0), "message"));
}

static void warn_of_replacements(const struct campaign *campaign, const json_t *replaced)
{
    json_t *const texts = app_describe_replacements(replaced);
    for (size_t i = 0; i < json_array_size(texts); i++) {
        app_progress_warn(campaign->job->progress, campaign->folder,
                          "replaced %s; each configuration's folder '" REPLACED_FOLDER "' has the old one",
                          app_text_at(texts, i));
    }
    json_decref(texts);
}

static void warn_of_mixed_lattices(const struct campaign *campaign)
{
    json_t *const lattices = json_object();
    for (const struct sizing *sizing = campaign->sizings; sizing; sizing = sizing->next) {
        char name[PHRASE_SIZE];
        snprintf(name, sizeof name, "%dx%dx%dx%d", sizing->dims[0], sizing->dims[1], sizing->dims[2],
                 sizing->dims[3]);
        if (sizing->failure.status == STATUS_DONE)
            json_object_set_new(lattices, name, json_true());
    }
    if (app_rank() == 0 && json_object_size(lattices) > 1) {
        void *const first = json_object_iter(lattices);
        app_progress_warn(campaign->job->progress, campaign->workflow.path,
                          "the configurations have different extents, such as %s and %s, which " ROWS_FILE
                          " and " HDF5_FILE " mix: give each lattice its own campaign to average those",
                          json_object_iter_key(first),
                          json_object_iter_key(json_object_iter_next(lattices, first)));
    }
    json_decref(lattices);
}

/* The ranks wait for each other between the stages, so that one's failure ends them all. */
static bool get_ready(struct campaign *campaign, bool dry)
{
    struct job *const job = campaign->job;
    const char *const graph = app_rank() == 0 ? app_job_text(job, &options[GRAPH]) : NULL;
    const struct destinations destinations = {campaign->folder, graph, app_job_text(job, app_trace_option)};
    const struct origin origin = {job->operands[0], app_job_given(job, &options[ALLOW_CODE])};
    if (app_workflow_read(&campaign->workflow, origin, destinations, job) &&
        (!campaign->folder || app_folder_check(campaign)) &&
        spares_configurations(campaign, destinations.trace) && spares_configurations(campaign, graph) &&
        graph)
        app_job_check_output(job, graph, is_graph);
    const bool assembled = app_team_assemble(campaign);
    app_stops_end_process(NULL);
    if (!assembled)
        return false;
    app_outputs_warn_of_endings(&campaign->workflow, job);
    job->progress->is_own = campaign->team.deals && app_team_keeps_books(campaign);
    app_campaign_prepare(campaign, app_job_integer(job, &options[SIDE_BY_SIDE]),
                         1e9 * app_job_real(job, &options[MEMORY]));
    if (!app_group_share(app_all_ranks(), &job->failure))
        return false;
    warn_of_mixed_lattices(campaign);
    if ((dry || !app_team_keeps_books(campaign) || app_folder_open(campaign)) &&
        (!graph || app_preview_draw(campaign, graph)) && !dry && app_rank() == 0)
        app_folder_summarize(campaign, false);
    return app_group_share(app_all_ranks(), &job->failure);
}

static json_t *conduct(struct campaign *campaign, bool dry)
{
    if (!get_ready(campaign, dry))
        return NULL;
    if (campaign->folder && app_team_keeps_books(campaign))
        app_folder_recall(campaign);
    if (!dry) {
        app_campaign_work(campaign);
        const struct placed placed = campaign->placed;
        json_object_set_new(campaign->job->of_rank, "configurations",
                            json_pack("{s:i, s:i, s:i}", "gpu", placed.on_gpus, "cpu", placed.on_cores,
                                      "taken_over", placed.taken_over));
    }
    const bool fine = app_group_share(app_all_ranks(), &campaign->job->failure);
    if (app_rank() > 0)
        return NULL;
    json_t *const report = json_pack("{s:[], s:[], s:[], s:[]}", "done", "skipped", "failed", "pending");
    if (dry)
        app_preview_estimate(campaign, report);
    else if (fine && !campaign->folder_is_full)
        app_folder_summarize(campaign, true);
    add_outcomes(campaign, report);
    app_report_replacements(campaign, report);
    if (!dry)
        warn_of_replacements(campaign, json_object_get(report, "replaced"));
    return report;
}

static int group_size_of(const struct job *job)
{
    if (app_job_given(job, &options[GROUP_SIZE]))
        return app_job_integer(job, &options[GROUP_SIZE]);
    return app_job_given(job, &options[DEAL]) ? 1 : app_rank_count();
}

static bool check_run(struct job *job)
{
    if (app_job_given(job, &options[DEAL]) && group_size_of(job) != 1)
        return MISUSE_OF(&job->failure, &options[GROUP_SIZE], " is %d, but --deal gives each rank its own",
                         group_size_of(job));
    return app_job_given(job, &options[OUTPUT]) || app_job_given(job, &options[DRY_RUN]) ||
           MISUSE_OF(&job->failure, &options[OUTPUT], " is required");
}

static void stop_campaign(void *campaign, const char *reason)
{
    app_campaign_stop(campaign, reason);
}

static json_t *run_campaign(struct job *job)
{
    struct campaign campaign = {job, .folder = app_job_text(job, &options[OUTPUT]),
                                .lock = PTHREAD_MUTEX_INITIALIZER};
    const bool dry = app_job_given(job, &options[DRY_RUN]);
    if (app_rank_count() % group_size_of(job) != 0) {
        app_option_refuse(&job->failure, &options[GROUP_SIZE],
                          " is %d, but must divide the number of MPI ranks, %d", group_size_of(job),
                          app_rank_count());
        return NULL;
    }
    app_team_form(&campaign, group_size_of(job), dry);
    app_stops_end_process("reading the workflow");
    app_stops_catch(job->host, stop_campaign, &campaign, app_job_real(job, &options[TIME_LIMIT]));
    json_t *const report = conduct(&campaign, dry);
    app_stops_release(job->host, &campaign);
    app_campaign_free(&campaign);
    app_team_dissolve(&campaign);
    return report;
}

static void print_campaign(const json_t *report)
{
    static const char *const outcomes[] = {"done", "skipped", "failed", "pending"};
    for (size_t i = 0; i < sizeof outcomes / sizeof *outcomes; i++) {
        app_print_label(outcomes[i]);
        printf("%zu\n", json_array_size(json_object_get(report, outcomes[i])));
    }
    const json_t *const failures = json_object_get(report, "failures");
    for (size_t i = 0; i < json_array_size(failures); i++) {
        const json_t *const failure = json_array_get(failures, i), *const steps =
                                                                       json_object_get(failure, "steps");
        printf("%s%s", i == 0 ? "\n" : "", app_member_text(failure, "configuration"));
        for (size_t k = 0; k < json_array_size(steps); k++)
            printf("%s%s", k == 0 ? " (" : ", ", app_text_at(steps, k));
        printf("): %s\n", app_member_text(failure, "message"));
    }
    if (json_object_get(report, "plan"))
        app_print_preview(report);
}

const struct command app_run_command = {
    .name = "run",
    .summary = "run a workflow's steps on many configurations, as one graph",
    .description =
        "Takes the steps of a YAML file on each of its configurations, and writes "
        "DIR/CONFIGURATION/STEP.json,\n"
        "DIR/" HDF5_FILE " and DIR/" ROWS_FILE
        ". Running it again is always safe: it skips what is done, and\n"
        "shares the rest with other jobs on that folder. A step's keys are its command's options:\n\n"
        "  configurations: ensemble/*.ildg\n"
        "  steps:\n"
        "    - name: cooled\n"
        "      smear: {method: overimproved, steps: 20}\n"
        "    - name: light\n"
        "      from: cooled\n"
        "      pion: {action: hisq, mass: [0.01, 0.05]}\n\n"
        "The run makes a chain itself, and measures each field while the next is made, with\n\n"
        "  configurations:\n"
        "    generate: {lattice: 8x8x8x16, beta: 5.8, count: 20, seed: 1, output: ensemble}\n",
    .example = "workflow.yaml --output results --time-limit 3500",
    .operands = "WORKFLOW",
    .fewest_operands = 1,
    .most_operands = 1,
    .always_writes = true,
    .groups = {&run_options},
    .check = check_run,
    .run = run_campaign,
    .print_table = print_campaign,
};
