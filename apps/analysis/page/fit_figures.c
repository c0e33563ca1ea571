#include "fit_figures.h"

#include "base/json.h"
#include "base/memory.h"
#include "plot.h"

#include <math.h>
#include <stdlib.h>

#define EVERYWHERE ((struct range){-INFINITY, INFINITY})

struct point {
    double mean, error;
};

/* Of an estimate of one number, and of many. */
static struct point point_of(const json_t *object, const char *key)
{
    const json_t *const estimate = json_object_get(object, key);
    return (struct point){app_member_real(estimate, "mean"), app_member_real(estimate, "error")};
}

static struct point point_at(const json_t *estimates, size_t i)
{
    return (struct point){app_real_at(json_object_get(estimates, "mean"), i),
                          app_real_at(json_object_get(estimates, "error"), i)};
}

static struct range interval_of(struct point point, double errors)
{
    return (struct range){point.mean - errors * point.error, point.mean + errors * point.error};
}

static void cover(struct range *range, struct point point, double errors)
{
    app_range_cover(range, point.mean);
    app_range_cover(range, interval_of(point, errors).low);
    app_range_cover(range, interval_of(point, errors).high);
}

/* NaN without a fit. */
static struct range fitted_range(const json_t *fit)
{
    return (struct range){app_real_at(json_object_get(fit, "range"), 0),
                          app_real_at(json_object_get(fit, "range"), 1)};
}

static void shade(const struct plot *plot, struct range range)
{
    app_plot_box(plot, "shade", (struct range){range.low - 0.4, range.high + 0.4}, EVERYWHERE);
}

static void draw_point(const struct plot *plot, double x, struct point point)
{
    char *const note = app_format("%g: %.6g ± %.2g", x, point.mean, point.error);
    app_plot_point(plot, 0, x, point.mean, point.error, note);
    free(note);
}

static void draw_curve(const struct plot *plot, const json_t *fit)
{
    const json_t *const curve = json_object_get(fit, "curve");
    json_t *const xs = json_array(), *const ys = json_array();
    for (size_t t = 0; t < json_array_size(curve); t++) {
        if ((double)t < fitted_range(fit).low || (double)t > fitted_range(fit).high)
            continue;
        json_array_append_new(xs, json_real((double)t));
        json_array_append_new(ys, app_json_real(log10(fabs(app_real_at(curve, t)))));
    }
    app_plot_line(plot, "c1", xs, ys);
    json_decref(xs);
    json_decref(ys);
}

static void draw_correlator(FILE *file, const json_t *fit)
{
    const json_t *const folded = json_object_get(fit, "folded");
    const size_t count = json_array_size(json_object_get(folded, "mean"));
    struct plot plot = {file,
                        {"t", {0, (double)count - 1}, .whole = true},
                        {"|C(t)|", EMPTY_RANGE, .whole = true, .logarithmic = true}};
    for (size_t t = 0; t < count; t++) {
        app_range_cover(&plot.y.range, floor(log10(fabs(point_at(folded, t).mean))));
        app_range_cover(&plot.y.range, ceil(log10(fabs(point_at(folded, t).mean))));
    }
    app_plot_begin(&plot, "Folded C(t) and its fit; ○ is negative");
    shade(&plot, fitted_range(fit));
    draw_curve(&plot, fit);
    for (size_t t = 0; t < count; t++) {
        const struct point point = point_at(folded, t);
        const double size = fabs(point.mean);
        char *const note = app_format("%zu: %.6g", t, point.mean);
        app_plot_interval(&plot, 0, point.mean < 0, (double)t, log10(size),
                          (struct range){log10(fmax(size - point.error, 0)), log10(size + point.error)},
                          note);
        free(note);
    }
    app_plot_end(&plot);
}

/* The scale is that of the plateau and its approach: early and noisy slices may lie outside. */
static void draw_plateau(FILE *file, const json_t *fit)
{
    const json_t *const masses = json_object_get(fit, "effective_mass");
    const size_t count = json_array_size(json_object_get(masses, "mean"));
    const struct point mass = point_of(fit, "mass");
    const struct range range = fitted_range(fit);
    struct plot plot = {
        file, {"t", {0, (double)count}, .whole = true}, {"effective mass", .range = EMPTY_RANGE}};
    cover(&plot.y.range, mass, 4);
    for (size_t t = 0; t < count; t++) {
        const struct point point = point_at(masses, t);
        if ((double)t >= floor(range.low / 2) && (double)t < range.high && point.error < 12 * mass.error &&
            fabs(point.mean - mass.mean) < 40 * mass.error)
            cover(&plot.y.range, point, 1);
    }
    app_plot_begin(&plot, json_array_size(json_object_get(fit, "states")) > 1
                              ? "Effective mass without the other state, and the fit"
                              : "Effective mass, and the fit");
    shade(&plot, range);
    app_plot_box(&plot, "band c1", range, interval_of(mass, 1));
    for (size_t t = 0; t < count; t++)
        if (isfinite(point_at(masses, t).error))
            draw_point(&plot, (double)t + 0.5, point_at(masses, t));
    app_plot_end(&plot);
}

void app_draw_fit(FILE *file, const json_t *fit)
{
    draw_correlator(file, fit);
    if (json_object_get(fit, "effective_mass"))
        draw_plateau(file, fit);
}

void app_draw_taste_splittings(FILE *file, const json_t *splittings)
{
    const size_t count = json_array_size(splittings);
    const char **const names = app_new(count + 1, sizeof *names);
    struct plot plot = {
        file, {"taste", {0, (double)count}, .whole = true, .names = names}, {"M² − M²(G5)", .range = {0, 0}}};
    names[0] = "G5";
    for (size_t i = 0; i < count; i++) {
        names[i + 1] = app_member_text(json_array_get(splittings, i), "taste");
        cover(&plot.y.range, point_of(json_array_get(splittings, i), "value"), 1);
    }
    char *const title =
        app_format("Taste splittings of %s", app_member_text(json_array_get(splittings, 0), "quarks"));
    app_plot_begin(&plot, title);
    app_plot_point(&plot, 0, 0, 0, 0, "the Goldstone pion");
    for (size_t i = 0; i < count; i++) {
        const json_t *const splitting = json_array_get(splittings, i);
        const struct point point = point_of(splitting, "value");
        app_plot_point(&plot, app_member_flag(splitting, "good") ? 0 : 1, (double)i + 1, point.mean,
                       point.error, names[i + 1]);
    }
    app_plot_end(&plot);
    free(title);
    free(names);
}

static void draw_cornell(const struct plot *plot, const json_t *potential)
{
    enum { PIECES = 60 };
    const double end = fitted_range(potential).high;
    json_t *const xs = json_array(), *const ys = json_array();
    for (int i = 0; i <= PIECES; i++) {
        const double r = 1 + (end - 1) * i / PIECES;
        const double value = point_of(potential, "V0").mean + point_of(potential, "sigma").mean * r -
                             point_of(potential, "e").mean / r;
        json_array_append_new(xs, app_json_real(r));
        json_array_append_new(ys, value < plot->y.range.low ? json_null() : app_json_real(value));
    }
    app_plot_line(plot, "c1", xs, ys);
    json_decref(xs);
    json_decref(ys);
}

/* Without the artefact that the fit has found in it, so that it can be held against a smooth curve. */
static struct point corrected(const json_t *potential, size_t i)
{
    const json_t *const entry = json_array_get(json_object_get(potential, "points"), i);
    const double artefact = point_of(potential, "e").mean *
                            (1 / app_member_real(entry, "r") - 1 / app_member_real(entry, "r_improved"));
    return (struct point){point_of(entry, "V").mean - (isfinite(artefact) ? artefact : 0),
                          point_of(entry, "V").error};
}

static void draw_starts(FILE *file, const json_t *potential)
{
    const json_t *const starts = json_object_get(potential, "by_t_min");
    struct plot plot = {
        file, {"first time of the loops", EMPTY_RANGE, .whole = true}, {"r0", .range = EMPTY_RANGE}};
    cover(&plot.y.range, point_of(potential, "r0"), 2);
    for (size_t i = 0; i < json_array_size(starts); i++) {
        app_range_cover(&plot.x.range, app_member_real(json_array_get(starts, i), "t_min"));
        cover(&plot.y.range, point_of(json_array_get(starts, i), "r0"), 1);
    }
    const double chosen = app_member_real(potential, "t_min");
    app_plot_begin(&plot, "r0 as excited states die out");
    shade(&plot, (struct range){chosen, chosen});
    app_plot_box(&plot, "band c1", EVERYWHERE, interval_of(point_of(potential, "r0"), 1));
    for (size_t i = 0; i < json_array_size(starts); i++)
        draw_point(&plot, app_member_real(json_array_get(starts, i), "t_min"),
                   point_of(json_array_get(starts, i), "r0"));
    app_plot_end(&plot);
}

void app_draw_potential(FILE *file, const json_t *potential)
{
    const size_t count = json_array_size(json_object_get(potential, "points"));
    struct plot plot = {file, {"r", {0, (double)count}, .whole = true}, {"V(r)", .range = EMPTY_RANGE}};
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        cover(&plot.y.range, corrected(potential, i), 1);
    app_plot_begin(&plot, "V(r) less its tree-level artefact, and the Cornell fit");
    shade(&plot, fitted_range(potential));
    draw_cornell(&plot, potential);
    for (size_t i = 0; i < count; i++)
        draw_point(&plot, (double)i + 1, corrected(potential, i));
    app_plot_end(&plot);
    if (json_array_size(json_object_get(potential, "by_t_min")) > 0)
        draw_starts(file, potential);
}
