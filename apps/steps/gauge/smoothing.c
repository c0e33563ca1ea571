#include "smoothing.h"

#include "base/memory.h"
#include "field.h"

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

static bool is_sound(const struct job *job)
{
    return job->failure.status == STATUS_DONE;
}

int app_smoothing_length(const struct making *making)
{
    int length = -1;
    for (int i = 0; i < making->order_count; i++)
        length = making->orders[i].length > length ? making->orders[i].length : length;
    for (int i = 0; i < making->watcher_count; i++)
        if (is_sound(making->watchers[i].job) && making->watchers[i].length > length)
            length = making->watchers[i].length;
    return length;
}

/* The last field is handed over, or converted, once the smoother's scratch is free. */
bool app_smoothing_estimate(const struct making *making, lattask_cost *cost)
{
    struct job *const job = making->job;
    lattask_cost own, left;
    if (!app_job_try(job, lattask_gauge_cost(job->lattice, making->key->precision, 0, &own)) ||
        !app_job_try(job, lattask_gauge_cost(job->lattice, LATTASK_DOUBLE, 0, &left)))
        return false;
    cost->bytes = own.bytes + fmax(cost->bytes, left.bytes) - making->source->freed_bytes;
    for (int i = 0; i < making->order_count; i++)
        cost->bytes += making->orders[i].length < app_smoothing_length(making) ? left.bytes : 0;
    cost->kept_bytes = making->order_count * left.bytes;
    return true;
}

bool app_smoothing_open(struct smoothing *smoothing, const struct making *making, bool is_flow)
{
    *smoothing = (struct smoothing){
        making, is_flow, .histories = app_new((size_t)making->watcher_count, sizeof *smoothing->histories)};
    for (int i = 0; i < making->watcher_count; i++)
        app_history_open(&smoothing->histories[i], making->watchers[i].job, is_flow);
    return app_take_field(making->job, making->source, making->key->precision, &smoothing->gauge) &&
           app_job_try(making->job, lattask_smoother_create(smoothing->gauge, &smoothing->smoother));
}

static bool is_under_way(const struct smoothing *smoothing, const struct history *history)
{
    return is_sound(smoothing->making->job) && is_sound(history->job) && !history->is_finished;
}

static bool fill_order(struct smoothing *smoothing, const struct order *order)
{
    lattask_field *copy = NULL;
    const bool done = app_copy_field(smoothing->making->job, smoothing->gauge, LATTASK_DOUBLE, &copy);
    order->product->value = copy;
    return done;
}

bool app_smoothing_reach(struct smoothing *smoothing, const lattask_flow_point *point)
{
    const struct making *const making = smoothing->making;
    const int early_end = smoothing->is_flow || point->is_last ? -1 : point->step;
    for (int i = 0; i < making->watcher_count; i++) {
        struct history *const history = &smoothing->histories[i];
        const bool ends_early = making->watchers[i].length == early_end;
        lattask_flow_point own = *point;
        own.is_last |= ends_early;
        if (is_under_way(smoothing, history) &&
            !(app_history_reach(history, smoothing->gauge, &own) &&
              (!ends_early || app_history_finish(history, smoothing->gauge))))
            app_watcher_leaves_making(making, history->job);
    }
    for (int i = 0; is_sound(making->job) && i < making->order_count; i++)
        if (making->orders[i].length == early_end)
            fill_order(smoothing, &making->orders[i]);
    return is_sound(making->job) && app_smoothing_length(making) > early_end;
}

static json_t *describe(const struct smoothing *smoothing, const struct history *history, json_t *settings)
{
    const struct making *const making = smoothing->making;
    json_t *const report =
        json_pack("{s:o}", "dims", app_json_integers(lattask_lattice_dims(making->job->lattice), 4));
    json_object_update(report, settings);
    json_object_update_new(report,
                           json_pack("{s:s, s:O, s:O}", "precision", precision_names[making->key->precision],
                                     "files", history->files, "history", history->entries));
    return report;
}

static void fill_last_order(struct smoothing *smoothing, const struct order *order)
{
    if (smoothing->making->key->precision == LATTASK_DOUBLE) {
        order->product->value = smoothing->gauge;
        smoothing->gauge = NULL;
    } else {
        fill_order(smoothing, order);
    }
}

bool app_smoothing_close(struct smoothing *smoothing, json_t *settings)
{
    const struct making *const making = smoothing->making;
    for (int i = 0; i < making->watcher_count; i++) {
        struct history *const history = &smoothing->histories[i];
        if (is_under_way(smoothing, history) && !app_history_finish(history, smoothing->gauge))
            app_watcher_leaves_making(making, history->job);
        if (history->is_finished)
            *making->watchers[i].report = describe(smoothing, history, settings);
        app_history_close(history);
    }
    lattask_smoother_free(smoothing->smoother);
    for (int i = 0; is_sound(making->job) && i < making->order_count; i++)
        if (!making->orders[i].product->value)
            fill_last_order(smoothing, &making->orders[i]);
    lattask_field_free(smoothing->gauge);
    free(smoothing->histories);
    json_decref(settings);
    return is_sound(making->job);
}

void app_warn_of_growth(struct job *job, double growth, const char *advice)
{
    if (growth > 1 + 1e-12)
        app_progress_warn(job->progress, job->operands[0],
                          "each step multiplies the shortest waves by %.3g, so many steps are unstable; %s",
                          growth, advice);
}
