#include "schedule.h"

#include "files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EVERY, PRECISION, OUTPUT, OUTPUT_EVERY, OPTION_COUNT };

static const char *const precision_names[] = {[LATTASK_DOUBLE] = "double", [LATTASK_SINGLE] = "single", NULL};

static const struct option_spec options[OPTION_COUNT + 1] = {
    [EVERY] = {.name = "every",
               .type = OPTION_INTEGER,
               .placeholder = "K",
               .min = 1,
               .max = 1e9,
               .fallback = "1",
               .help = "steps between entries of the history, which always has the first and the last"},
    [PRECISION] = {.name = "precision",
                   .type = OPTION_CHOICE,
                   .choices = precision_names,
                   .fallback = "double",
                   .help = "of the links and the arithmetic"},
    [OUTPUT] = {.name = "output",
                .type = OPTION_TEXT,
                .placeholder = "FILE",
                .help = "write the last field there"},
    [OUTPUT_EVERY] = {.name = "output-every",
                      .type = OPTION_INTEGER,
                      .placeholder = "K",
                      .min = 1,
                      .max = 1e9,
                      .help = "also write FILE.stepN after every K steps"},
};

const struct option_group lt_schedule_options = {"Schedule", options};

bool lt_schedule_is_single(const struct job *job)
{
    return lt_job_integer(job, &options[PRECISION]) == LATTASK_SINGLE;
}

static bool check_output(struct job *job, lattask_write_options *writing)
{
    const char *const output = lt_job_text(job, &options[OUTPUT]);
    if (!output && (lt_job_given(job, &options[OUTPUT_EVERY]) || lt_job_has_write_options(job)))
        return MISUSE(&job->failure, "--format, --bits and --output-every apply only with --output");
    return !output ||
           (lt_job_write_options(job, writing) && lt_job_check_distinct(job, job->operands[0], output) &&
            lt_job_check_writable(job, output));
}

static bool narrow(struct job *job, lattask_field **gauge)
{
    lattask_field *const wide = *gauge;
    const bool done = lt_job_try(job, lattask_gauge_create(job->lattice, LATTASK_SINGLE, gauge)) &&
                      lt_job_try(job, lattask_field_copy(*gauge, wide));
    lattask_field_free(wide);
    return done;
}

bool lt_schedule_open(struct schedule *schedule, struct job *job, bool is_flow)
{
    enum { MOST_PROBES = MAX_STEPS + 2 };
    *schedule =
        (struct schedule){.job = job, .is_flow = is_flow, .history = json_array(), .files = json_array()};
    schedule->times = calloc(2 * (size_t)MOST_PROBES, sizeof *schedule->times);
    if (!schedule->times)
        return FAIL(&job->failure, "out of memory for the history");
    schedule->energies = schedule->times + MOST_PROBES;
    return check_output(job, &schedule->snapshot.writing) &&
           lt_job_read(job, job->operands[0], &schedule->gauge, NULL) &&
           (!lt_schedule_is_single(job) || narrow(job, &schedule->gauge)) &&
           lt_job_try(job, lattask_smoother_create(schedule->gauge, &schedule->smoother));
}

static bool collect_oldest(struct schedule *schedule)
{
    const int slot = schedule->collected % PROBES_AHEAD;
    json_t *const entry = schedule->entries[slot];
    if (!lt_probe_collect(schedule->job, &schedule->probes[slot], entry))
        return false;
    const double time = lt_report_real(entry, "t"), energy = lt_report_real(entry, "E_clover");
    schedule->times[schedule->collected] = time;
    schedule->energies[schedule->collected++] = energy;
    if (schedule->is_flow)
        json_object_set_new(entry, "t2E", lt_json_real(time * time * energy));
    if (!schedule->probes[slot].only_clover)
        json_array_append(schedule->history, entry);
    lt_progress_say(&schedule->job->progress, "step %lld is done, with Q = %.3f",
                    lt_report_integer(entry, "step"), lt_report_real(entry, "Q"));
    return true;
}

bool lt_schedule_collect(struct schedule *schedule)
{
    bool done = true;
    while (done && schedule->collected < schedule->submitted)
        done = collect_oldest(schedule);
    return done;
}

static bool measure(struct schedule *schedule, double time, bool only_clover)
{
    if (schedule->submitted - schedule->collected == PROBES_AHEAD && !collect_oldest(schedule))
        return false;
    const int slot = schedule->submitted++ % PROBES_AHEAD;
    json_decref(schedule->entries[slot]);
    schedule->entries[slot] = json_pack("{s:i}", "step", schedule->step);
    if (schedule->is_flow)
        json_object_set_new(schedule->entries[slot], "t", json_real(time));
    return lt_probe_submit(schedule->job, &schedule->probes[slot], schedule->gauge, only_clover);
}

static bool take_snapshot(struct schedule *schedule)
{
    struct job *const job = schedule->job;
    const char *const output = lt_job_text(job, &options[OUTPUT]);
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s.step%d", output, schedule->step) >= (int)sizeof path)
        return FAIL(&job->failure, "%s: %s", output, strerror(ENAMETOOLONG));
    schedule->snapshot_step = schedule->step;
    json_array_append_new(schedule->files, lt_json_text(path));
    return lt_job_check_distinct(job, job->operands[0], path) &&
           lt_snapshot_take(job, &schedule->snapshot, schedule->gauge, path);
}

bool lt_schedule_reach(struct schedule *schedule, int step, double time, bool is_last)
{
    struct job *const job = schedule->job;
    const bool on_time = step % lt_job_integer(job, &options[EVERY]) == 0;
    if (step == schedule->step && schedule->submitted > 0) { /* it has turned out to be the last */
        schedule->submitted = schedule->collected -= !on_time;
        return on_time || measure(schedule, time, false);
    }
    schedule->step = step;
    if (step - schedule->snapshot_step >= PROBES_AHEAD && !lt_snapshot_save(job, &schedule->snapshot))
        return false;
    if (step > 0 && lt_job_given(job, &options[OUTPUT_EVERY]) &&
        step % lt_job_integer(job, &options[OUTPUT_EVERY]) == 0 && !take_snapshot(schedule))
        return false;
    const bool in_history = on_time || is_last;
    return !(in_history || schedule->is_flow) || measure(schedule, time, !in_history);
}

static bool finish(struct schedule *schedule)
{
    struct job *const job = schedule->job;
    const char *const output = lt_job_text(job, &options[OUTPUT]);
    if (output)
        json_array_append_new(schedule->files, lt_json_text(output));
    return lt_snapshot_save(job, &schedule->snapshot) && lt_schedule_collect(schedule) &&
           (!output || lt_job_write(job, schedule->gauge, output, &schedule->snapshot.writing));
}

json_t *lt_schedule_close(struct schedule *schedule, json_t *report)
{
    struct job *const job = schedule->job;
    json_t *whole = NULL;
    if (job->failure.status == STATUS_DONE && finish(schedule)) {
        whole = json_pack("{s:o}", "dims", lt_json_integers(lattask_lattice_dims(job->lattice), 4));
        json_object_update(whole, report);
        json_object_update_new(whole, json_pack("{s:s, s:O, s:O}", "precision",
                                                lt_job_text(job, &options[PRECISION]), "files",
                                                schedule->files, "history", schedule->history));
    }
    for (int slot = 0; slot < PROBES_AHEAD; slot++) {
        lt_probe_free(&schedule->probes[slot]);
        json_decref(schedule->entries[slot]);
    }
    lattask_smoother_free(schedule->smoother);
    lattask_field_free(schedule->snapshot.copy);
    lattask_field_free(schedule->gauge);
    free(schedule->times);
    json_decref(schedule->history);
    json_decref(schedule->files);
    json_decref(report);
    return whole;
}

void lt_warn_of_growth(struct job *job, double growth, const char *advice)
{
    char warning[PHRASE_SIZE];
    snprintf(warning, sizeof warning,
             "each step multiplies the shortest waves by %.3g, so many steps are unstable; %s", growth,
             advice);
    if (growth > 1 + 1e-12)
        lt_progress_warn(&job->progress, job->operands[0], warning);
}

void lt_print_history(const json_t *report)
{
    static const char *const columns[] = {"t", "plaq_spatial", "plaq_temporal", "E_clover", "t2E",
                                          "Q", "Q_5loop"};
    enum { COLUMNS = sizeof columns / sizeof *columns };
    const json_t *const history = json_object_get(report, "history"), *const files =
                                                                          json_object_get(report, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        lt_print_label("written");
        puts(json_string_value(json_array_get(files, i)));
    }
    const json_t *entry = json_array_get(history, 0);
    printf("\n%6s", "step");
    for (int k = 0; k < COLUMNS; k++)
        if (json_object_get(entry, columns[k]))
            printf("%15s", columns[k]);
    for (size_t i = 0; i < json_array_size(history); i++) {
        entry = json_array_get(history, i);
        printf("\n%6lld", lt_report_integer(entry, "step"));
        for (int k = 0; k < COLUMNS; k++)
            if (json_object_get(entry, columns[k]))
                printf("%15.9f", lt_report_real(entry, columns[k]));
    }
    putchar('\n');
    lt_print_slices(entry);
}
