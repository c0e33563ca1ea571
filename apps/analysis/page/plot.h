/* Plots as SVG inside a page. Their colours are the page's classes c0 to c5. */
#ifndef APP_ANALYSIS_PAGE_PLOT_H
#define APP_ANALYSIS_PAGE_PLOT_H

#include <jansson.h>
#include <stdbool.h>

enum { PLOT_COLOURS = 6 };

/* Starts as EMPTY_RANGE. */
struct range {
    double low, high;
};

#define EMPTY_RANGE ((struct range){INFINITY, -INFINITY})

/* Takes in a value, unless that is not finite. */
void app_range_cover(struct range *range, double value);

struct axis {
    const char *label;
    struct range range;
    bool whole;               /* its ticks are whole numbers */
    bool logarithmic;         /* its range and all values are logarithms to base 10 */
    const char *const *names; /* unless NULL, of the whole numbers from 0 to the range's end */
};

/* 1, 2 or 5 times a power of ten. */
double app_tick_step(const struct axis *axis);

struct plot {
    FILE *file;
    struct axis x, y;
};

void app_plot_begin(struct plot *plot, const char *title);
void app_plot_end(const struct plot *plot);

/* What is not finite or off the plot is left out, and a point whose error is unknown is open. `note` shows
 * under the pointer.
 */
void app_plot_point(const struct plot *plot, int colour, double x, double y, double error, const char *note);

/* With an error bar of any shape. */
void app_plot_interval(const struct plot *plot, int colour, bool is_open, double x, double y,
                       struct range bar, const char *note);

/* `style` has the page's classes. */
void app_plot_box(const struct plot *plot, const char *style, struct range xs, struct range ys);
void app_plot_bar(const struct plot *plot, double left, double right, double height);

/* Of JSON arrays. Without `xs` they count from 1. */
void app_plot_line(const struct plot *plot, const char *style, const json_t *xs, const json_t *ys);
void app_plot_band(const struct plot *plot, const json_t *xs, const json_t *ys, const json_t *errors);

#endif
