/* Places along time are percentages, so that the page can stretch a chart and not its text. */
#include "gantt.h"

#include "analysis/page/html.h"
#include "base/memory.h"
#include "lab/metrics.h"

#include <math.h>
#include <stdlib.h>

enum { ROW = 13, AXIS_HEIGHT = 18, BARS_IN_ROW = 2000, FINE_TICKS = 10 };
enum { WORKER, START, BUSY, TASKS, COLOUR, NOTE }; /* of a bar */

const char app_gantt_style[] =
    "table { font-size: 13px } th, td { padding-right: 0.7rem }\n"
    ".charts { overflow-x: auto } .charts figure { margin: 0.5rem 0 0; padding-right: 2rem }\n"
    ":checked ~ .charts figure { width: 1000% } .fine { display: none } :checked ~ .charts .fine { display: "
    "inline }\n"
    ".charts figcaption, .workers { position: sticky; left: 0; width: fit-content; background: Canvas }\n"
    ".chart { display: flex } .workers { flex: none; width: 7rem } .bars { flex: 1; margin-left: 0.4rem; "
    "overflow: visible }\n"
    ".charts text { font-size: 11px } .charts .dashed { stroke: currentColor }\n";

static json_t *note_of(const lattask_traced_task *task)
{
    char *const text = app_format("%s%s%s%s%s, tile %d", task->job_name ? task->job_name : "",
                                  task->job_name ? ", " : "", task->node_name ? task->node_name : "",
                                  task->node_name ? ": " : "", task->name, task->tile);
    json_t *const note = app_json_text(text);
    free(text);
    return note;
}

static bool has_several_jobs(const lattask_trace *trace)
{
    const lattask_traced_task *task = NULL;
    size_t i = 0;
    while ((task = lattask_trace_task(trace, i)) && task->job <= 0)
        i++;
    return task != NULL;
}

static double at(const json_t *bar, size_t which)
{
    return app_real_at(bar, which);
}

/* A shared bar is as long as its tasks together, so a row's ink is still its worker's busy time. */
json_t *app_gantt_bars(const lattask_trace *trace, double start, double makespan)
{
    const double shortest = makespan / BARS_IN_ROW;
    const bool by_job = has_several_jobs(trace);
    json_t *const bars = json_array(), *const shared = json_object();
    const lattask_traced_task *task = NULL;
    for (size_t i = 0; (task = lattask_trace_task(trace, i)); i++) {
        const double busy = task->end - task->start;
        char place[PHRASE_SIZE];
        snprintf(place, sizeof place, "%d %.0f", task->worker, floor((task->start - start) / shortest));
        json_t *bar = busy < shortest ? json_object_get(shared, place) : NULL;
        if (!bar) {
            bar = json_pack("[i, f, f, f, i, o]", task->worker, task->start - start, 0.0, 0.0,
                            by_job ? task->job : task->tile, note_of(task));
            json_array_append_new(bars, bar);
        }
        if (busy < shortest)
            json_object_set(shared, place, bar);
        json_real_set(json_array_get(bar, START), fmin(at(bar, START), task->start - start));
        json_real_set(json_array_get(bar, BUSY), at(bar, BUSY) + busy);
        json_real_set(json_array_get(bar, TASKS), at(bar, TASKS) + 1);
    }
    json_decref(shared);
    return bars;
}

/* Only workers that have run a task get a row. It sets the tops of those, and returns their height. */
static int draw_workers(FILE *file, const json_t *trial, int *tops)
{
    const json_t *const workers = json_object_get(trial, "workers"), *const bars =
                                                                         json_object_get(trial, "bars");
    bool *const has_row = app_new(json_array_size(workers), sizeof *has_row);
    for (size_t i = 0; i < json_array_size(bars); i++)
        has_row[(size_t)at(json_array_get(bars, i), WORKER)] = true;
    int height = 0;
    for (size_t i = 0; i < json_array_size(workers); i++) {
        tops[i] = height;
        height += has_row[i] ? ROW : 0;
    }
    fprintf(file, "<svg class=\"workers\" height=\"%d\">", height + AXIS_HEIGHT);
    for (size_t i = 0; i < json_array_size(workers); i++) {
        if (!has_row[i])
            continue;
        fprintf(file, "<text class=\"end\" x=\"94%%\" y=\"%d\">", tops[i] + ROW - 3);
        app_print_within(file, "", app_text_at(workers, i), "</text>\n");
    }
    fprintf(file, "<text class=\"end\" x=\"85%%\" y=\"%d\">ms</text></svg>\n", height + ROW);
    free(has_row);
    return height;
}

static void draw_line(FILE *file, const char *style, double percent, int height)
{
    fprintf(file, "<line class=\"%s\" x1=\"%.4f%%\" x2=\"%.4f%%\" y2=\"%d\"/>", style, percent, percent,
            height);
}

/* The fine ticks show only when the chart is stretched. */
static void draw_axis(FILE *file, double axis, int height)
{
    const double step = app_tick_step(&(struct axis){.range = {0, axis}}) / FINE_TICKS;
    for (int i = 0; i * step <= axis; i++) {
        fputs(i % FINE_TICKS == 0 ? "<g>" : "<g class=\"fine\">", file);
        draw_line(file, "grid", 100 * i * step / axis, height + 3);
        fprintf(file, "<text x=\"%.4f%%\" y=\"%d\">%.6g</text></g>\n", 100 * i * step / axis, height + ROW,
                1e3 * i * step);
    }
}

static void draw_bar(FILE *file, const json_t *bar, int top, double axis)
{
    const int colour = (int)at(bar, COLOUR);
    fprintf(file, "<rect x=\"%.4f%%\" y=\"%d\" width=\"%.4f%%\" height=\"%d\" ", 100 * at(bar, START) / axis,
            top, 100 * at(bar, BUSY) / axis, ROW - 2);
    fprintf(file, colour < 0 ? "fill=\"#888\">" : "fill=\"hsl(%d 60%% 52%%)\">", (210 + 137 * colour) % 360);
    app_print_within(file, "<title>", app_text_at(bar, NOTE), "");
    if (at(bar, TASKS) > 1)
        fprintf(file, " and %.0f more", at(bar, TASKS) - 1);
    fprintf(file, ", %.0f µs</title></rect>\n", 1e6 * at(bar, BUSY));
}

void app_gantt_draw(FILE *file, const json_t *trial, double axis)
{
    const json_t *const bars = json_object_get(trial, "bars");
    const struct range spread = app_makespans_of(trial);
    const double bound = fmax(app_member_real(trial, "area_bound"), app_member_real(trial, "critical_path"));
    int *const tops = app_new(json_array_size(json_object_get(trial, "workers")), sizeof *tops);
    fputs("<div class=\"chart\">", file);
    const int height = draw_workers(file, trial, tops);
    fprintf(file, "<svg class=\"bars\" height=\"%d\" role=\"img\">\n", height + AXIS_HEIGHT);
    draw_axis(file, axis, height);
    for (size_t i = 0; i < json_array_size(bars); i++)
        draw_bar(file, json_array_get(bars, i), tops[(size_t)at(json_array_get(bars, i), WORKER)], axis);
    fprintf(file, "<rect class=\"band\" x=\"%.4f%%\" y=\"%d\" width=\"%.4f%%\" height=\"4\"/>",
            100 * spread.low / axis, height - 1, 100 * (spread.high - spread.low) / axis);
    draw_line(file, "dashed", 100 * bound / axis, height);
    fputs("</svg></div>\n", file);
    free(tops);
}
