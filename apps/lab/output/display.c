#include "display.h"

#include "analysis/page/html.h"
#include "command/job.h"
#include "gantt.h"
#include "lab/metrics.h"

#include <math.h>
#include <string.h>

enum { MAKESPAN, SPREAD, SLOWDOWN, AREA, PATH, GAP, GPU_IDLE, CPU_IDLE, MOVED, TASKS, COLUMNS };

static const struct column {
    const char *title, *key;
    double scale;
    int decimals;
    const char *unit;
} columns[COLUMNS] = {
    [MAKESPAN] = {"makespan ms", "makespan", 1e3, 2, ""}, [SPREAD] = {"spread", NULL, 100, 1, "%"},
    [SLOWDOWN] = {"over best", NULL, 1, 2, ""},           [AREA] = {"area ms", "area_bound", 1e3, 2, ""},
    [PATH] = {"path ms", "critical_path", 1e3, 2, ""},    [GAP] = {"gap", "gap", 100, 1, "%"},
    [GPU_IDLE] = {"GPU idle", "gpu_idle", 100, 1, "%"},   [CPU_IDLE] = {"CPU idle", "cpu_idle", 100, 1, "%"},
    [MOVED] = {"moved MB", "bytes_moved", 1e-6, 1, ""},   [TASKS] = {"tasks", "tasks", 1, 0, ""},
};

static const json_t *trials_of(const json_t *report)
{
    return json_object_get(json_object_get(report, "run"), "trials");
}

static double value_of(const json_t *trial, int column, const json_t *trials)
{
    const struct range spread = app_makespans_of(trial);
    if (column == SPREAD)
        return json_array_size(json_object_get(trial, "makespans")) > 1
                   ? (spread.high - spread.low) / app_member_real(trial, "makespan")
                   : (double)NAN;
    return column == SLOWDOWN ? app_slowdown_of(trial, trials) : app_member_real(trial, columns[column].key);
}

static const char *cell_of(const json_t *trial, int column, const json_t *trials, char cell[PHRASE_SIZE])
{
    const double value = columns[column].scale * value_of(trial, column, trials);
    snprintf(cell, PHRASE_SIZE, isnan(value) ? "-" : "%.*f%s", columns[column].decimals, value,
             columns[column].unit);
    return cell;
}

static const char *tiling_of(const json_t *trial, char cell[PHRASE_SIZE])
{
    const json_t *const tiles = json_object_get(trial, "tiles");
    const long long z = app_integer_at(tiles, 0), t = app_integer_at(tiles, 1);
    snprintf(cell, PHRASE_SIZE, z > 0 ? "%lld,%lld" : "auto", z, t);
    return cell;
}

/* Of a column of names, with room after them. */
static int width_of(const json_t *trials, const char *key)
{
    size_t width = strlen(key);
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const size_t own = strlen(app_member_text(json_array_get(trials, i), key));
        width = own > width ? own : width;
    }
    return (int)width + 2;
}

void app_print_study(const json_t *report)
{
    const json_t *const trials = trials_of(report);
    if (json_is_array(json_object_get(report, "dims")))
        app_print_lattice(report);
    app_print_label("workers");
    app_print_workers(json_object_get(report, "run"));
    putchar('\n');
    app_print_label("bits");
    if (app_member_flag(report, "simulated"))
        puts("none: every figure below is SIMULATED");
    else
        puts(app_member_flag(report, "bits_agree") ? "agree" : "DIFFER");
    if (app_member_integer(report, "repeat") > 1) {
        app_print_label("runs");
        printf("the median of %lld; the spread is their range over that\n",
               app_member_integer(report, "repeat"));
    }
    const int workloads = width_of(trials, "workload"), schedulers = width_of(trials, "scheduler");
    printf("\n%-*s%-7s%-*s", workloads, "workload", "tiles", schedulers, "scheduler");
    for (int column = 0; column < COLUMNS; column++)
        printf(column == MAKESPAN ? "%11s" : " %9s", columns[column].title);
    putchar('\n');
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const json_t *const trial = json_array_get(trials, i);
        char cell[PHRASE_SIZE];
        printf("%-*s%-7s%-*s", workloads, app_member_text(trial, "workload"), tiling_of(trial, cell),
               schedulers, app_member_text(trial, "scheduler"));
        for (int column = 0; column < COLUMNS; column++)
            printf(column == MAKESPAN ? "%11s" : " %9s", cell_of(trial, column, trials, cell));
        putchar('\n');
    }
}

static void fill_table(FILE *file, const json_t *trials)
{
    fputs("<table class=\"results\"><tr><th>workload<th>tiles<th>scheduler", file);
    for (int column = 0; column < COLUMNS; column++)
        fprintf(file, "<th>%s", columns[column].title);
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const json_t *const trial = json_array_get(trials, i);
        char cell[PHRASE_SIZE];
        app_print_within(file, "\n<tr><td>", app_member_text(trial, "workload"), "<td>");
        fputs(tiling_of(trial, cell), file);
        app_print_within(file, "<td>", app_member_text(trial, "scheduler"), "");
        for (int column = 0; column < COLUMNS; column++)
            fprintf(file, "<td>%s", cell_of(trial, column, trials, cell));
    }
    fputs("\n</table>\n", file);
}

static void fill_figure(FILE *file, const json_t *trial, double axis)
{
    const struct range spread = app_makespans_of(trial);
    char cell[PHRASE_SIZE];
    app_print_within(file, "<figure><figcaption>", app_member_text(trial, "scheduler"), "");
    fprintf(file, " · tiles %s · %.2f ms", tiling_of(trial, cell), 1e3 * app_member_real(trial, "makespan"));
    if (spread.high > spread.low)
        fprintf(file, " <span class=\"quiet\">(%.2f to %.2f)</span>", 1e3 * spread.low, 1e3 * spread.high);
    fputs("</figcaption>", file);
    app_gantt_draw(file, trial, axis);
    fputs("</figure>\n", file);
}

/* A workload's trials follow each other. It returns the number of the next one's first. */
static size_t fill_section(FILE *file, const json_t *trials, size_t first, bool simulated)
{
    double axis = 0;
    size_t end = first;
    for (; app_same_workload(json_array_get(trials, first), json_array_get(trials, end)); end++)
        axis = fmax(axis, app_makespans_of(json_array_get(trials, end)).high);
    app_print_within(file, "<section><h2>", app_member_text(json_array_get(trials, first), "workload"),
                     simulated ? ", simulated</h2>\n" : "</h2>\n");
    fprintf(file,
            "<input type=\"checkbox\" id=\"zoom%zu\"> <label for=\"zoom%zu\">Stretch time tenfold</label>\n",
            first, first);
    fputs("<div class=\"charts\">\n", file);
    for (size_t i = first; i < end; i++)
        fill_figure(file, json_array_get(trials, i), axis);
    fputs("</div></section>\n", file);
    return end;
}

bool app_fill_study_page(FILE *file, void *context)
{
    const json_t *const report = context, *const trials = trials_of(report);
    const bool simulated = app_member_flag(report, "simulated");
    app_html_begin(file, simulated ? "Schedules, simulated" : "Schedules");
    fprintf(file, "<style>\n%s</style>\n<p>%s</p>\n", app_gantt_style,
            simulated                               ? "No kernel ran: every figure is from a simulation."
            : app_member_flag(report, "bits_agree") ? "Each workload gave the same bits in all its trials."
                                                    : "<b>The bits differ between trials.</b>");
    if (app_member_integer(report, "repeat") > 1)
        fprintf(file,
                "<p>Each trial shows the median of %lld runs. The spread is the range of their makespans "
                "over that, "
                "and the band under a chart is that range.</p>\n",
                app_member_integer(report, "repeat"));
    fill_table(file, trials);
    fputs(
        "<p>A workload's charts share one time axis, and leave out the workers that did nothing. Colours are "
        "configurations where there are several, and otherwise tiles. A dashed line marks the larger "
        "bound.</p>\n",
        file);
    for (size_t i = 0; i < json_array_size(trials);)
        i = fill_section(file, trials, i, simulated);
    app_html_end(file);
    return true;
}
