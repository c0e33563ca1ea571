#include "schedule.h"

#include "files.h"
#include "memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PRECISION, OPTION_COUNT };

static const char *const precision_names[] = {[LATTASK_DOUBLE] = "double", [LATTASK_SINGLE] = "single", NULL};

static const struct option_spec options[OPTION_COUNT + 1] = {
    [PRECISION] = {.name = "precision",
                   .type = OPTION_CHOICE,
                   .choices = precision_names,
                   .fallback = "double",
                   .help = "of the links and the arithmetic"},
};

const struct option_group lt_schedule_options = {"Arithmetic", options};

lattask_precision lt_schedule_precision(const struct job *job)
{
    return (lattask_precision)lt_job_integer(job, &options[PRECISION]);
}

bool lt_schedule_estimate(struct job *job, bool is_flow, double steps, lattask_cost *cost)
{
    const lattask_precision precision = lt_schedule_precision(job);
    lattask_cost own, left;
    if (!lt_job_try(job, lattask_gauge_cost(job->lattice, precision, 0, &own)) ||
        !lt_job_try(job, lattask_gauge_cost(job->lattice, LATTASK_DOUBLE, 0, &left)))
        return false;
    cost->bytes = own.bytes + fmax(cost->bytes, left.bytes);
    cost->kept_bytes = left.bytes;
    for (struct job *each = job; each; each = each->twin)
        if (!lt_history_estimate(each, precision, is_flow, steps, cost))
            return FAIL(&job->failure, "%s", each->failure.message);
    return true;
}

static bool share_outcome(struct schedule *schedule, const struct history *history, bool done)
{
    return done || FAIL(&schedule->job->failure, "%s", history->job->failure.message);
}

bool lt_schedule_open(struct schedule *schedule, struct job *job, bool is_flow)
{
    *schedule = (struct schedule){.job = job};
    bool done = true;
    for (struct job *each = job; done && each; each = each->twin) {
        schedule->histories =
            lt_grow(schedule->histories, (size_t)schedule->count, sizeof *schedule->histories);
        struct history *const history = &schedule->histories[schedule->count++];
        done = share_outcome(schedule, history, lt_history_open(history, each, is_flow));
    }
    return done && lt_job_take_input(job, lt_schedule_precision(job), &schedule->gauge) &&
           lt_job_try(job, lattask_smoother_create(schedule->gauge, &schedule->smoother));
}

bool lt_schedule_reach(struct schedule *schedule, int step, double time, bool is_last)
{
    for (struct history *history = schedule->histories; history < schedule->histories + schedule->count;
         history++)
        if (!share_outcome(schedule, history,
                           lt_history_reach(history, schedule->gauge, step, time, is_last)))
            return false;
    return true;
}

static json_t *finish(struct schedule *schedule, struct history *history, json_t *report)
{
    const struct job *const job = schedule->job;
    if (job->failure.status != STATUS_DONE)
        return NULL;
    json_t *const whole = json_pack("{s:o}", "dims", lt_json_integers(lattask_lattice_dims(job->lattice), 4));
    json_object_update(whole, report);
    json_object_set_new(whole, "precision", json_string(precision_names[lt_schedule_precision(job)]));
    if (share_outcome(schedule, history, lt_history_finish(history, schedule->gauge, whole)))
        return whole;
    json_decref(whole);
    return NULL;
}

static void leave_field(struct schedule *schedule, lattask_field **place)
{
    struct job *const job = schedule->job;
    if (lt_job_change_precision(job, lt_schedule_precision(job), LATTASK_DOUBLE, &schedule->gauge)) {
        *place = schedule->gauge;
        schedule->gauge = NULL;
    }
}

json_t *lt_schedule_close(struct schedule *schedule, json_t *report)
{
    struct job *const job = schedule->job;
    json_t *const whole = finish(schedule, schedule->histories, report);
    for (int i = 1; i < schedule->count; i++)
        schedule->histories[i].job->twin_report = finish(schedule, &schedule->histories[i], report);
    for (int i = 0; i < schedule->count; i++)
        lt_history_close(&schedule->histories[i]);
    lattask_smoother_free(schedule->smoother);
    if (job->failure.status == STATUS_DONE && job->supply && job->supply->leave)
        leave_field(schedule, job->supply->leave);
    lattask_field_free(schedule->gauge);
    free(schedule->histories);
    json_decref(report);
    if (job->failure.status == STATUS_DONE)
        return whole;
    json_decref(whole);
    return NULL;
}

void lt_warn_of_growth(struct job *job, double growth, const char *advice)
{
    char warning[PHRASE_SIZE];
    snprintf(warning, sizeof warning,
             "each step multiplies the shortest waves by %.3g, so many steps are unstable; %s", growth,
             advice);
    if (growth > 1 + 1e-12)
        lt_progress_warn(job->progress, job->operands[0], warning);
}
