#include "history.h"

#include "cli/memory.h"
#include "cli/paths.h"
#include "files.h"

#include <stdio.h>
#include <stdlib.h>

enum { EVERY, OUTPUT, OUTPUT_EVERY, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
    [EVERY] = {.name = "every",
               .type = OPTION_INTEGER,
               .placeholder = "K",
               .min = 1,
               .max = 1e9,
               .fallback = "1",
               .spares_field = true,
               .help = "steps between entries of the history, which always has the first and the last"},
    [OUTPUT] = {.name = "output",
                .type = OPTION_TEXT,
                .placeholder = "FILE",
                .output = OUTPUT_FILE,
                .spares_field = true,
                .help = "write the last field there"},
    [OUTPUT_EVERY] = {.name = "output-every",
                      .type = OPTION_INTEGER,
                      .placeholder = "K",
                      .min = 1,
                      .max = 1e9,
                      .needs = &options[OUTPUT],
                      .spares_field = true,
                      .help = "also write FILE" SNAPSHOT_INFIX "N after every K steps"},
};

const struct option_group app_history_options = {"History and output", options};

const struct option_spec *const app_output_every_option = &options[OUTPUT_EVERY];

bool app_history_check(struct job *job)
{
    if (!app_job_given(job, &options[OUTPUT]))
        return app_job_check_unused(job, &app_writing_options, "--output");
    if (job->step_kind) /* a workflow warns once its placeholders are filled */
        app_job_warn_of_ending(job, app_job_text(job, &options[OUTPUT]));
    return app_job_write_options(job, &(lattask_gauge_write_options){0});
}

void app_history_complete_recipe(struct job *job, json_t *parameters)
{
    app_writing_complete_recipe(job, app_job_given(job, &options[OUTPUT]), parameters);
}

static int steps_between_entries(const struct job *job)
{
    return job->field_only ? INT_MAX : app_job_integer(job, &options[EVERY]);
}

bool app_history_estimate(struct job *job, lattask_precision precision, bool is_flow, double steps,
                          lattask_cost *cost)
{
    const double entries = 1 + steps / (is_flow ? 1 : steps_between_entries(job));
    lattask_cost measuring, snapshot;
    if (!app_job_try(job, lattask_gauge_cost(job->lattice, precision, entries, &measuring)) ||
        !app_job_try(job, lattask_gauge_cost(job->lattice, LATTASK_DOUBLE, 0, &snapshot)))
        return false;
    cost->seconds += measuring.seconds;
    cost->bytes += app_job_given(job, &options[OUTPUT_EVERY]) ? snapshot.bytes : 0;
    return true;
}

/* For free(). */
static char *snapshot_path(const struct job *job, int step)
{
    return app_format("%s" SNAPSHOT_INFIX "%d", app_job_text(job, &options[OUTPUT]), step);
}

/* The last has the longest name, and so is tried even where it is free. */
static bool check_snapshots(struct job *job, int most_steps)
{
    const int every = app_job_integer(job, &options[OUTPUT_EVERY]);
    bool fine = true;
    for (int step = every; fine && every > 0 && step <= most_steps; step += every) {
        char *const path = snapshot_path(job, step);
        if (step + every > most_steps || app_path_is_taken(path))
            fine = app_job_check_gauge_output(job, path);
        free(path);
    }
    return fine;
}

bool app_history_open(struct history *history, struct job *job, bool is_flow, int most_steps)
{
    *history = (struct history){.job = job, .is_flow = is_flow, .kept = json_array(), .files = json_array()};
    const char *const output = app_job_text(job, &options[OUTPUT]);
    return !output || (app_job_write_options(job, &history->snapshot.writing) &&
                       app_job_check_gauge_output(job, output) && check_snapshots(job, most_steps));
}

static bool collect_oldest(struct history *history)
{
    const int slot = history->collected % PROBES_AHEAD;
    json_t *const entry = history->entries[slot];
    if (!app_probe_collect(history->job, &history->probes[slot], entry))
        return false;
    const double time = app_member_real(entry, "t"), energy = app_member_real(entry, "E_clover");
    history->times = app_grow(history->times, (size_t)history->collected, sizeof time);
    history->energies = app_grow(history->energies, (size_t)history->collected, sizeof energy);
    history->times[history->collected] = time;
    history->energies[history->collected++] = energy;
    if (history->is_flow)
        json_object_set_new(entry, "t2E", app_json_real(time * time * energy));
    if (!history->probes[slot].only_clover)
        json_array_append(history->kept, entry);
    app_progress_say(history->job->progress, "step %lld is done, with Q = %.3f",
                     app_member_integer(entry, "step"), app_member_real(entry, "Q"));
    return true;
}

bool app_history_collect(struct history *history)
{
    bool done = true;
    while (done && history->collected < history->submitted)
        done = collect_oldest(history);
    return done;
}

static bool measure(struct history *history, lattask_field *gauge, double time, bool only_clover)
{
    /* Each wait ends a task, so half of them are collected at once. */
    const bool full = history->submitted - history->collected == PROBES_AHEAD;
    for (int i = 0; full && i < PROBES_AHEAD / 2; i++)
        if (!collect_oldest(history))
            return false;
    const int slot = history->submitted++ % PROBES_AHEAD;
    json_decref(history->entries[slot]);
    history->entries[slot] = json_pack("{s:i}", "step", history->step);
    if (history->is_flow)
        json_object_set_new(history->entries[slot], "t", json_real(time));
    return app_probe_submit(history->job, &history->probes[slot], gauge, only_clover);
}

static bool take_snapshot(struct history *history, lattask_field *gauge)
{
    char *const path = snapshot_path(history->job, history->step);
    history->snapshot_step = history->step;
    json_array_append_new(history->files, app_json_text(path));
    const bool done = app_snapshot_take(history->job, &history->snapshot, gauge, path);
    free(path);
    return done;
}

bool app_history_reach(struct history *history, lattask_field *gauge, int step, double time, bool is_last)
{
    struct job *const job = history->job;
    const bool on_time = step % steps_between_entries(job) == 0;
    if (step == history->step && history->submitted > 0) { /* it has turned out to be the last */
        if (!app_history_collect(history))
            return false;
        history->submitted = history->collected -= !on_time;
        return on_time || measure(history, gauge, time, false);
    }
    history->step = step;
    if (step - history->snapshot_step >= PROBES_AHEAD && !app_snapshot_save(job, &history->snapshot))
        return false;
    if (step > 0 && app_job_given(job, &options[OUTPUT_EVERY]) &&
        step % app_job_integer(job, &options[OUTPUT_EVERY]) == 0 && !take_snapshot(history, gauge))
        return false;
    const bool in_history = on_time || is_last;
    return !(in_history || history->is_flow) || measure(history, gauge, time, !in_history);
}

bool app_history_finish(struct history *history, lattask_field *gauge, json_t *report)
{
    struct job *const job = history->job;
    const char *const output = app_job_text(job, &options[OUTPUT]);
    if (output)
        json_array_append_new(history->files, app_json_text(output));
    json_object_update_new(report,
                           json_pack("{s:O, s:O}", "files", history->files, "history", history->kept));
    return app_snapshot_save(job, &history->snapshot) && app_history_collect(history) &&
           (!output || app_job_write(job, gauge, output, &history->snapshot.writing));
}

void app_history_close(struct history *history)
{
    for (int slot = 0; slot < PROBES_AHEAD; slot++) {
        app_probe_free(&history->probes[slot]);
        json_decref(history->entries[slot]);
    }
    lattask_field_free(history->snapshot.copy);
    free(history->times);
    free(history->energies);
    json_decref(history->kept);
    json_decref(history->files);
}

void app_print_history(const json_t *report)
{
    static const char *const columns[] = {"t", "plaq_spatial", "plaq_temporal", "E_clover", "t2E",
                                          "Q", "Q_5loop"};
    enum { COLUMNS = sizeof columns / sizeof *columns };
    const json_t *const history = json_object_get(report, "history"), *const files =
                                                                          json_object_get(report, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        app_print_label("written");
        puts(json_string_value(json_array_get(files, i)));
    }
    const json_t *entry = json_array_get(history, 0);
    printf("\n%6s", "step");
    for (int k = 0; k < COLUMNS; k++)
        if (json_object_get(entry, columns[k]))
            printf("%15s", columns[k]);
    for (size_t i = 0; i < json_array_size(history); i++) {
        entry = json_array_get(history, i);
        printf("\n%6lld", app_member_integer(entry, "step"));
        for (int k = 0; k < COLUMNS; k++)
            if (json_object_get(entry, columns[k]))
                printf("%15.9f", app_member_real(entry, columns[k]));
    }
    putchar('\n');
    app_print_slices(entry);
}
