/* Plots as SVG inside a page. Their colours are the page's classes c0 to c5. */
#ifndef APP_ANALYSIS_PLOT_H
#define APP_ANALYSIS_PLOT_H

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
    bool whole; /* its ticks are whole numbers */
};

struct plot {
    FILE *file;
    struct axis x, y;
};

void app_plot_begin(struct plot *plot, const char *title);
void app_plot_end(const struct plot *plot);

/* What is not finite is left out, and a point whose error is unknown is open. `note` shows under the pointer.
 */
void app_plot_point(const struct plot *plot, int colour, double x, double y, double error, const char *note);
void app_plot_bar(const struct plot *plot, double left, double right, double height);

/* Of JSON arrays. Without `xs` they count from 1. */
void app_plot_line(const struct plot *plot, const char *style, const json_t *xs, const json_t *ys);
void app_plot_band(const struct plot *plot, const json_t *xs, const json_t *ys, const json_t *errors);

#endif
