#include "smoothing.h"

#include "cli/memory.h"
#include "files.h"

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

const struct option_group app_smoothing_options = {"Arithmetic", options};

lattask_precision app_smoothing_precision(const struct job *job)
{
    return (lattask_precision)app_job_integer(job, &options[PRECISION]);
}

bool app_smoothing_estimate(struct job *job, bool is_flow, double steps, lattask_cost *cost)
{
    const lattask_precision precision = app_smoothing_precision(job);
    lattask_cost own, left;
    if (!app_job_try(job, lattask_gauge_cost(job->lattice, precision, 0, &own)) ||
        !app_job_try(job, lattask_gauge_cost(job->lattice, LATTASK_DOUBLE, 0, &left)))
        return false;
    cost->bytes = own.bytes + fmax(cost->bytes, left.bytes);
    cost->kept_bytes = left.bytes;
    for (struct job *each = job; each; each = each->twin)
        if (!app_history_estimate(each, precision, is_flow, steps, cost))
            return FAIL(&job->failure, "%s", each->failure.message);
    return true;
}

static bool share_outcome(struct smoothing *smoothing, const struct history *history, bool done)
{
    return done || FAIL(&smoothing->job->failure, "%s", history->job->failure.message);
}

bool app_smoothing_open(struct smoothing *smoothing, struct job *job, bool is_flow, int most_steps)
{
    *smoothing = (struct smoothing){.job = job};
    bool done = true;
    for (struct job *each = job; done && each; each = each->twin) {
        smoothing->histories =
            app_grow(smoothing->histories, (size_t)smoothing->count, sizeof *smoothing->histories);
        struct history *const history = &smoothing->histories[smoothing->count++];
        done = share_outcome(smoothing, history, app_history_open(history, each, is_flow, most_steps));
    }
    return done && app_job_take_input(job, app_smoothing_precision(job), &smoothing->gauge) &&
           app_job_try(job, lattask_smoother_create(smoothing->gauge, &smoothing->smoother));
}

bool app_smoothing_reach(struct smoothing *smoothing, int step, double time, bool is_last)
{
    for (struct history *history = smoothing->histories; history < smoothing->histories + smoothing->count;
         history++)
        if (!share_outcome(smoothing, history,
                           app_history_reach(history, smoothing->gauge, step, time, is_last)))
            return false;
    return true;
}

static json_t *finish(struct smoothing *smoothing, struct history *history, json_t *report)
{
    const struct job *const job = smoothing->job;
    if (job->failure.status != STATUS_DONE)
        return NULL;
    json_t *const whole =
        json_pack("{s:o}", "dims", app_json_integers(lattask_lattice_dims(job->lattice), 4));
    json_object_update(whole, report);
    json_object_set_new(whole, "precision", json_string(precision_names[app_smoothing_precision(job)]));
    if (share_outcome(smoothing, history, app_history_finish(history, smoothing->gauge, whole)))
        return whole;
    json_decref(whole);
    return NULL;
}

static void leave_field(struct smoothing *smoothing, lattask_field **place)
{
    struct job *const job = smoothing->job;
    if (app_job_change_precision(job, app_smoothing_precision(job), LATTASK_DOUBLE, &smoothing->gauge)) {
        *place = smoothing->gauge;
        smoothing->gauge = NULL;
    }
}

json_t *app_smoothing_close(struct smoothing *smoothing, json_t *report)
{
    struct job *const job = smoothing->job;
    json_t *const whole = finish(smoothing, smoothing->histories, report);
    for (int i = 1; i < smoothing->count; i++)
        smoothing->histories[i].job->twin_report = finish(smoothing, &smoothing->histories[i], report);
    for (int i = 0; i < smoothing->count; i++)
        app_history_close(&smoothing->histories[i]);
    lattask_smoother_free(smoothing->smoother);
    if (job->failure.status == STATUS_DONE && job->supply && job->supply->leave)
        leave_field(smoothing, job->supply->leave);
    lattask_field_free(smoothing->gauge);
    free(smoothing->histories);
    json_decref(report);
    if (job->failure.status == STATUS_DONE)
        return whole;
    json_decref(whole);
    return NULL;
}

void app_warn_of_growth(struct job *job, double growth, const char *advice)
{
    char warning[PHRASE_SIZE];
    snprintf(warning, sizeof warning,
             "each step multiplies the shortest waves by %.3g, so many steps are unstable; %s", growth,
             advice);
    if (growth > 1 + 1e-12)
        app_progress_warn(job->progress, job->operands[0], warning);
}
