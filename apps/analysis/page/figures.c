#include "figures.h"

#include "base/json.h"
#include "base/memory.h"
#include "plot.h"

#include <math.h>
#include <stdlib.h>

static void cover(struct range *range, const json_t *values, const json_t *errors)
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        app_range_cover(range, app_real_at(values, i));
        app_range_cover(range, app_real_at(values, i) - app_real_at(errors, i));
        app_range_cover(range, app_real_at(values, i) + app_real_at(errors, i));
    }
}

static const json_t *masses_of(const json_t *correlators, size_t i, const char *key)
{
    return json_object_get(json_object_get(json_array_get(correlators, i), "effective_mass"), key);
}

/* An error beyond the mass itself would leave no room for the others. */
static void cover_masses(struct range *range, const json_t *masses, const json_t *errors)
{
    for (size_t t = 0; t < json_array_size(masses); t++) {
        const double error = app_real_at(errors, t) < app_real_at(masses, t) ? app_real_at(errors, t) : 0;
        app_range_cover(range, app_real_at(masses, t) - error);
        app_range_cover(range, app_real_at(masses, t) + error);
    }
}

void app_draw_effective_masses(FILE *file, const json_t *correlators)
{
    const size_t count = json_array_size(correlators);
    struct plot plot = {
        file, {"t", EMPTY_RANGE, .whole = true}, {"effective mass", EMPTY_RANGE, .whole = false}};
    app_range_cover(&plot.x.range, 0);
    for (size_t i = 0; i < count; i++) {
        app_range_cover(&plot.x.range, (double)json_array_size(masses_of(correlators, i, "mean")) - 1);
        cover_masses(&plot.y.range, masses_of(correlators, i, "mean"), masses_of(correlators, i, "error"));
    }
    app_plot_begin(&plot, "Effective masses, without folding or fit");
    for (size_t i = 0; i < count; i++) {
        const json_t *const means = masses_of(correlators, i, "mean"), *const errors =
                                                                           masses_of(correlators, i, "error");
        const double aside =
            0.4 * (((double)i + 0.5) / (double)count - 0.5); /* so that error bars stay apart */
        for (size_t t = 0; t < json_array_size(means); t++) {
            char *const note =
                app_format("%s, t = %zu: %.6g", app_member_text(json_array_get(correlators, i), "name"), t,
                           app_real_at(means, t));
            app_plot_point(&plot, (int)i, (double)t + aside, app_real_at(means, t), app_real_at(errors, t),
                           note);
            free(note);
        }
    }
    app_plot_end(&plot);
}

/* Bins are centred on whole numbers, where charges gather. */
static void draw_histogram(FILE *file, const char *name, const json_t *values, struct range range)
{
    enum { MOST_BINS = 41 };
    const double reach = fmax(1, fmax(-range.low, range.high));
    double width = json_array_size(values) >= 100 ? 0.25 : 1;
    while (reach / width > (MOST_BINS - 1) / 2.0)
        width *= 2;
    const int side = (int)lround(reach / width);
    int counts[MOST_BINS] = {0};
    for (size_t i = 0; i < json_array_size(values); i++)
        if (isfinite(app_real_at(values, i)))
            counts[side + lround(app_real_at(values, i) / width)]++;
    struct plot plot = {file,
                        {name, {-(side + 0.5) * width, (side + 0.5) * width}, .whole = true},
                        {"configurations", {0, 1}, .whole = true}};
    for (int bin = 0; bin <= 2 * side; bin++)
        app_range_cover(&plot.y.range, counts[bin]);
    app_plot_begin(&plot, "Histogram of the charge");
    for (int bin = 0; bin <= 2 * side; bin++)
        if (counts[bin] > 0)
            app_plot_bar(&plot, (bin - side - 0.5) * width, (bin - side + 0.5) * width, counts[bin]);
    app_plot_end(&plot);
}

void app_draw_charge(FILE *file, const json_t *charge, const json_t *configurations)
{
    enum { MOST_POINTS = 400 };
    const char *const name = app_member_text(charge, "name");
    const json_t *const values = json_object_get(charge, "history");
    const size_t count = json_array_size(values);
    struct plot plot = {
        file, {"configuration", {1, (double)count}, .whole = true}, {name, {-1, 1}, .whole = true}};
    cover(&plot.y.range, values, NULL);
    const struct range range = plot.y.range;
    app_plot_begin(&plot, "History of the charge");
    app_plot_line(&plot, "thin c0", NULL, values);
    for (size_t i = 0; count <= MOST_POINTS && i < count; i++) {
        char *const note = app_format("%s: %.4f", app_text_at(configurations, i), app_real_at(values, i));
        app_plot_point(&plot, 0, (double)i + 1, app_real_at(values, i), 0, note);
        free(note);
    }
    app_plot_end(&plot);
    draw_histogram(file, name, values, range);
}

void app_draw_flow(FILE *file, const json_t *flow, double reference)
{
    const json_t *const times = json_object_get(flow, "t"), *const curves =
                                                                json_object_get(flow, "individual_t2E");
    const json_t *const means = json_object_get(json_object_get(flow, "t2E"), "mean"),
                        *const errors = json_object_get(json_object_get(flow, "t2E"), "error");
    struct plot plot = {
        file, {"flow time t", EMPTY_RANGE, .whole = false}, {"t²E", EMPTY_RANGE, .whole = false}};
    cover(&plot.x.range, times, NULL);
    cover(&plot.y.range, means, errors);
    for (size_t i = 0; i < json_array_size(curves); i++)
        cover(&plot.y.range, json_array_get(curves, i), NULL);
    app_plot_begin(&plot, "t²E: the mean and its error, over single configurations");
    for (size_t i = 0; i < json_array_size(curves); i++)
        app_plot_line(&plot, "thin faint", times, json_array_get(curves, i));
    if (reference < plot.y.range.high) {
        json_t *const level =
            json_pack("[[f, f], [f, f]]", plot.x.range.low, plot.x.range.high, reference, reference);
        app_plot_line(&plot, "dashed c1", json_array_get(level, 0), json_array_get(level, 1));
        json_decref(level);
    }
    app_plot_band(&plot, times, means, errors);
    app_plot_line(&plot, "c0", times, means);
    app_plot_end(&plot);
}

void app_draw_list(FILE *file, const char *title, const char *label, const json_t *estimate)
{
    enum { MOST_POINTS = 128 };
    const json_t *const means = json_object_get(estimate, "mean");
    const json_t *const errors = json_object_get(estimate, "error");
    const size_t count = json_array_size(means), stride = (count + MOST_POINTS - 1) / MOST_POINTS;
    struct plot plot = {
        file, {"n", {0, fmax(1, (double)count - 1)}, .whole = true}, {label, {0, 0}, .whole = false}};
    cover(&plot.y.range, means, errors);
    app_plot_begin(&plot, title);
    for (size_t n = 0; n < count; n += stride) {
        char *const note = app_format("n = %zu: %.6g", n, app_real_at(means, n));
        app_plot_point(&plot, 0, (double)n, app_real_at(means, n), app_real_at(errors, n), note);
        free(note);
    }
    app_plot_end(&plot);
}
