#include "chain_figures.h"

#include "base/json.h"
#include "html.h"
#include "plot.h"

#include <math.h>

enum { MOST_STRETCHES = 1000 };

/* Of the values from `first` to before `end`. */
static struct range range_of(const json_t *values, size_t first, size_t end)
{
    struct range range = EMPTY_RANGE;
    for (size_t i = first; i < end; i++)
        app_range_cover(&range, app_real_at(values, i));
    return range;
}

/* A long history is drawn by the extremes of its stretches, so that no spike is lost. */
static void draw_line(const struct plot *plot, const json_t *values)
{
    const size_t count = json_array_size(values), stretch = (count + MOST_STRETCHES - 1) / MOST_STRETCHES;
    json_t *const xs = json_array(), *const ys = json_array();
    for (size_t first = 0; first < count; first += stretch) {
        const struct range range = range_of(values, first, first + stretch);
        for (int end = 0; end < (range.low < range.high ? 2 : 1); end++) {
            json_array_append_new(xs, json_real((double)first + 1));
            json_array_append_new(ys, app_json_real(end == 0 ? range.low : range.high));
        }
    }
    app_plot_line(plot, "thin c0", xs, ys);
    json_decref(xs);
    json_decref(ys);
}

/* The axis covers the values from the index `first` on, and cuts off the earlier ones. */
static void draw_history(FILE *file, const char *title, struct axis y, const json_t *values, size_t first,
                         size_t thermalization)
{
    const size_t count = json_array_size(values);
    y.range = range_of(values, first, count);
    struct plot plot = {file, {"trajectory", {0, (double)count}, .whole = true}, y};
    app_plot_begin(&plot, title);
    if (thermalization > 0)
        app_plot_box(&plot, "shade", (struct range){0, (double)thermalization + 0.5}, plot.y.range);
    draw_line(&plot, values);
    app_plot_end(&plot);
}

static void print_estimate(FILE *file, const char *label, const json_t *estimate)
{
    fprintf(file, "<tr><td>%s", label);
    app_print_estimate(file, json_object_get(estimate, "mean"), json_object_get(estimate, "error"));
}

static void print_equilibrium(FILE *file, const json_t *chain, long long count)
{
    fprintf(
        file,
        "<table><tr><th>After thermalization<th>\n<tr><td>trajectories<td>%lld<tr><td>steps in each<td>%lld"
        "<tr><td>acceptance<td>%.1f%%",
        count, app_member_integer(chain, "steps"), 100 * app_member_real(chain, "acceptance"));
    print_estimate(file, "⟨exp(−ΔH)⟩", json_object_get(chain, "exp_minus_delta_h"));
    print_estimate(file, "plaquette", json_object_get(chain, "plaquette"));
    fputs("</table>\n", file);
}

void app_draw_chain(FILE *file, const json_t *chain)
{
    const json_t *const history = json_object_get(chain, "history");
    const long long count = app_member_integer(chain, "trajectories"),
                    thermalization = app_member_integer(json_object_get(chain, "settings"), "thermalization");
    /* The fall from unit links would dwarf a later drift. */
    const size_t shaded = (size_t)thermalization,
                 settled = (size_t)(count < thermalization ? count : thermalization) / 2;
    if (app_member_text(chain, "warning"))
        app_print_within(file, WARNING, app_member_text(chain, "warning"), "</p>\n");
    if (count <= 0)
        return;
    fprintf(file,
            "<p>%lld trajector%s. The %lld of thermalization are shaded. In their first half, the plaquette "
            "and ΔH are cut off at the plot's edge.</p>\n",
            count, count == 1 ? "y" : "ies", thermalization);
    fputs("<div class=\"figures\">\n", file);
    draw_history(file, "History of the plaquette", (struct axis){.label = "plaquette"},
                 json_object_get(history, "plaquette"), settled, shaded);
    draw_history(file, "History of ΔH", (struct axis){.label = "ΔH"}, json_object_get(history, "delta_h"),
                 settled, shaded);
    draw_history(file, "Steps in a trajectory", (struct axis){.label = "steps", .whole = true},
                 json_object_get(history, "steps"), 0, shaded);
    if (count > thermalization)
        print_equilibrium(file, chain, count - thermalization);
    fputs("</div>\n", file);
}
