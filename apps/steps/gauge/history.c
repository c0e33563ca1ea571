#include "history.h"

#include "base/memory.h"
#include "base/paths.h"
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
    return app_job_check_writing(job, &options[OUTPUT]);
}

void app_history_complete_recipe(struct job *job, json_t *parameters)
{
    app_writing_complete_recipe(job, app_job_given(job, &options[OUTPUT]), parameters);
}

bool app_history_estimate(struct job *job, lattask_precision precision, double steps, lattask_cost *cost)
{
    const double entries = 1 + steps / app_job_integer(job, &options[EVERY]);
    lattask_cost measuring, snapshot;
    if (!app_job_try(job, lattask_gauge_cost(job->lattice, precision, entries, &measuring)) ||
        !app_job_try(job, lattask_gauge_cost(job->lattice, LATTASK_DOUBLE, 0, &snapshot)))
        return false;
    cost->seconds += measuring.seconds;
    cost->bytes += PROBES_AHEAD * PROBE_RESULTS * (measuring.bytes - measuring.kept_bytes);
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

bool app_history_check_outputs(struct job *job, int most_steps)
{
    const char *const output = app_job_text(job, &options[OUTPUT]);
    return !output || (app_job_check_gauge_output(job, output) && check_snapshots(job, most_steps));
}

void app_history_open(struct history *history, struct job *job, bool is_flow)
{
    *history = (struct history){job, is_flow, .entries = json_array(), .files = json_array()};
    app_job_write_options(job, &history->snapshot.writing);
}

static int count_pending(const struct history *history)
{
    return (int)json_array_size(history->entries) - history->collected;
}

static json_t *oldest_pending(const struct history *history)
{
    return json_array_get(history->entries, (size_t)history->collected);
}

static bool collect_oldest(struct history *history)
{
    json_t *const entry = oldest_pending(history);
    if (!app_probe_collect(history->job, &history->probes[history->collected++ % PROBES_AHEAD], entry))
        return false;
    const double time = app_member_real(entry, "t");
    if (history->is_flow)
        json_object_set_new(entry, "t2E", app_json_real(time * time * app_member_real(entry, "E_clover")));
    app_progress_say(history->job->progress, "step %lld is done, with Q = %.3f",
                     app_member_integer(entry, "step"), app_member_real(entry, "Q"));
    return true;
}

static bool collect_all_but(struct history *history, int left)
{
    bool done = true;
    while (done && count_pending(history) > left)
        done = collect_oldest(history);
    return done;
}

static bool measure(struct history *history, lattask_field *gauge, const lattask_flow_point *point)
{
    /* Each wait ends a task, so half of them are collected at once. */
    if (count_pending(history) == PROBES_AHEAD && !collect_all_but(history, PROBES_AHEAD / 2))
        return false;
    struct probe *const probe = &history->probes[json_array_size(history->entries) % PROBES_AHEAD];
    json_t *const entry = json_pack("{s:i}", "step", point->step);
    if (history->is_flow)
        json_object_set_new(entry, "t", json_real(point->time));
    json_array_append_new(history->entries, entry);
    return app_probe_submit(history->job, probe, gauge, point->topology);
}

/* At its next point the flow would measure into a result that it has lent to the oldest probe. */
static bool loan_ends(const struct history *history, const lattask_flow_point *point)
{
    return point->topology && count_pending(history) > 0 &&
           point->step + 1 - app_member_integer(oldest_pending(history), "step") >= LATTASK_FLOW_POINTS_KEPT;
}

static bool take_snapshot(struct history *history, lattask_field *gauge, int step)
{
    char *const path = snapshot_path(history->job, step);
    history->snapshot_step = step;
    json_array_append_new(history->files, app_json_text(path));
    const bool done = app_snapshot_take(history->job, &history->snapshot, gauge, path);
    free(path);
    return done;
}

bool app_history_reach(struct history *history, lattask_field *gauge, const lattask_flow_point *point)
{
    struct job *const job = history->job;
    const int step = point->step;
    if (step - history->snapshot_step >= PROBES_AHEAD && !app_snapshot_save(job, &history->snapshot))
        return false;
    if (step > 0 && app_job_given(job, &options[OUTPUT_EVERY]) &&
        step % app_job_integer(job, &options[OUTPUT_EVERY]) == 0 && !take_snapshot(history, gauge, step))
        return false;
    if (loan_ends(history, point) && !collect_oldest(history))
        return false;
    if (point->is_last)
        return measure(history, gauge, point) && app_snapshot_save(job, &history->snapshot) &&
               collect_all_but(history, 0);
    return step % app_job_integer(job, &options[EVERY]) != 0 || measure(history, gauge, point);
}

bool app_history_finish(struct history *history, lattask_field *gauge)
{
    const char *const output = app_job_text(history->job, &options[OUTPUT]);
    if (output)
        json_array_append_new(history->files, app_json_text(output));
    history->is_finished = !output || app_job_write(history->job, gauge, output, &history->snapshot.writing);
    return history->is_finished;
}

void app_history_close(struct history *history)
{
    for (int slot = 0; slot < PROBES_AHEAD; slot++)
        app_probe_free(&history->probes[slot]);
    lattask_field_free(history->snapshot.copy);
    json_decref(history->entries);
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
        puts(app_text_at(files, i));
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
