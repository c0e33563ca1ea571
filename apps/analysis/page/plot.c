#include "plot.h"

#include "base/json.h"
#include "html.h"

#include <math.h>

enum { WIDTH = 480, HEIGHT = 300, LEFT = 66, RIGHT = WIDTH - 14, TOP = 10, BOTTOM = HEIGHT - 42 };

void app_range_cover(struct range *range, double value)
{
    if (isfinite(value))
        *range = (struct range){fmin(range->low, value), fmax(range->high, value)};
}

static void add_margins(struct axis *axis, bool keeps_zero)
{
    const struct range range = axis->range.low <= axis->range.high ? axis->range : (struct range){0, 1};
    const double size = fmax(fabs(range.low), fabs(range.high)), span = range.high - range.low;
    const double margin = span > 1e-6 * size && span > 1e-100 ? span / 20 : fmax(size / 20, 0.5);
    axis->range = (struct range){keeps_zero && range.low == 0 ? 0 : range.low - margin, range.high + margin};
}

static double place(struct range range, double value, double from, double to)
{
    const double share = (value - range.low) / (range.high - range.low);
    return from + (to - from) * fmax(0, fmin(1, share));
}

static double across(const struct plot *plot, double x)
{
    return place(plot->x.range, x, LEFT, RIGHT);
}

static double down(const struct plot *plot, double y)
{
    return place(plot->y.range, y, BOTTOM, TOP);
}

double app_tick_step(const struct axis *axis)
{
    const double least = (axis->range.high - axis->range.low) / 8, power = pow(10, floor(log10(least)));
    double step = 10 * power;
    for (const double *factor = (const double[]){5, 2, 1, 0}; *factor * power >= least; factor++)
        step = *factor * power;
    return axis->whole ? fmax(1, step) : step;
}

static void print_tick(FILE *file, const struct axis *axis, double value)
{
    if (axis->names)
        app_print_html(file, axis->names[(int)value]);
    else if (axis->logarithmic)
        fprintf(file, "10<tspan dy=\"-5\" font-size=\"9\">%.0f</tspan>", value);
    else
        fprintf(file, "%.9g", value);
    fputs("</text>\n", file);
}

static void draw_ticks(const struct plot *plot, const struct axis *axis)
{
    const double step = axis->names ? 1 : app_tick_step(axis), first = ceil(axis->range.low / step);
    for (int i = 0; i <= 8 && (first + i) * step <= axis->range.high; i++) {
        const double value = (first + i) * step + 0.0, x = across(plot, value), y = down(plot, value);
        if (axis == &plot->x)
            fprintf(plot->file, "<path class=\"grid\" d=\"M%.1f %dV%d\"/><text x=\"%.1f\" y=\"%d\">", x, TOP,
                    BOTTOM, x, BOTTOM + 16);
        else
            fprintf(plot->file,
                    "<path class=\"grid\" d=\"M%d %.1fH%d\"/><text class=\"end\" x=\"%d\" y=\"%.1f\">", LEFT,
                    y, RIGHT, LEFT - 6, y + 4);
        print_tick(plot->file, axis, value);
    }
}

void app_plot_begin(struct plot *plot, const char *title)
{
    FILE *const file = plot->file;
    add_margins(&plot->x, false);
    add_margins(&plot->y, true);
    fputs("<figure><figcaption>", file);
    app_print_html(file, title);
    fprintf(file, "</figcaption><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"", WIDTH, HEIGHT);
    app_print_html(file, title);
    fputs("\">\n", file);
    draw_ticks(plot, &plot->x);
    draw_ticks(plot, &plot->y);
    fprintf(file, "<path class=\"frame\" d=\"M%d %dV%dH%d\"/><text x=\"%d\" y=\"%d\">", LEFT, TOP, BOTTOM,
            RIGHT, (LEFT + RIGHT) / 2, HEIGHT - 6);
    app_print_html(file, plot->x.label);
    fprintf(file, "</text><text transform=\"translate(12 %d) rotate(-90)\">", (TOP + BOTTOM) / 2);
    app_print_html(file, plot->y.label);
    fputs("</text>\n", file);
}

void app_plot_end(const struct plot *plot)
{
    fputs("</svg></figure>\n", plot->file);
}

void app_plot_interval(const struct plot *plot, int colour, bool is_open, double x, double y,
                       struct range bar, const char *note)
{
    if (!(y >= plot->y.range.low && y <= plot->y.range.high))
        return;
    fprintf(plot->file, "<g class=\"c%d%s\"><title>", colour % PLOT_COLOURS, is_open ? " open" : "");
    app_print_html(plot->file, note);
    fputs("</title>", plot->file);
    if (bar.high > bar.low)
        fprintf(plot->file, "<path d=\"M%.1f %.1fh6m-3 0V%.1fm-3 0h6\"/>", across(plot, x) - 3,
                down(plot, bar.low), down(plot, bar.high));
    fprintf(plot->file, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.4\"/></g>\n", across(plot, x), down(plot, y));
}

void app_plot_point(const struct plot *plot, int colour, double x, double y, double error, const char *note)
{
    app_plot_interval(plot, colour, isnan(error), x, y, (struct range){y - error, y + error}, note);
}

void app_plot_box(const struct plot *plot, const char *style, struct range xs, struct range ys)
{
    if (xs.low <= xs.high && ys.low <= ys.high)
        fprintf(plot->file, "<path class=\"%s\" d=\"M%.1f %.1fV%.1fH%.1fV%.1fz\"/>\n", style,
                across(plot, xs.low), down(plot, ys.low), down(plot, ys.high), across(plot, xs.high),
                down(plot, ys.low));
}

void app_plot_bar(const struct plot *plot, double left, double right, double height)
{
    fprintf(plot->file, "<path class=\"bar c0\" d=\"M%.1f %.1fV%.1fH%.1fV%.1fz\"><title>%g</title></path>\n",
            across(plot, left), down(plot, 0), down(plot, height), across(plot, right), down(plot, 0),
            height);
}

static void add_vertex(const struct plot *plot, const json_t *xs, size_t i, double y)
{
    const double x = xs ? app_real_at(xs, i) : (double)i + 1;
    if (isfinite(x) && isfinite(y))
        fprintf(plot->file, "%.1f,%.1f ", across(plot, x), down(plot, y));
}

void app_plot_line(const struct plot *plot, const char *style, const json_t *xs, const json_t *ys)
{
    fprintf(plot->file, "<polyline class=\"%s\" points=\"", style);
    for (size_t i = 0; i < json_array_size(ys); i++)
        add_vertex(plot, xs, i, app_real_at(ys, i));
    fputs("\"/>\n", plot->file);
}

void app_plot_band(const struct plot *plot, const json_t *xs, const json_t *ys, const json_t *errors)
{
    const size_t count = json_array_size(ys);
    fputs("<polygon class=\"band c0\" points=\"", plot->file);
    for (size_t k = 0; k < 2 * count; k++) {
        const size_t i = k < count ? k : 2 * count - 1 - k;
        const double error = app_real_at(errors, i);
        add_vertex(plot, xs, i, app_real_at(ys, i) + (k < count ? error : -error));
    }
    fputs("\"/>\n", plot->file);
}
