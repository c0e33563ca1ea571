#include "gantt.h"

#include "analysis/html.h"
#include "cli/json.h"
#include "cli/memory.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 1000, LEFT = 56, SPAN = WIDTH - LEFT - 4, ROW = 14 };
enum { WORKER, START, END, TILE, NAME }; /* of a bar */

static double at(const json_t *bar, size_t which)
{
    return app_json_to_real(json_array_get(bar, which));
}

/* Of the bars that begin in one unit of width, only the first is drawn, and then is that wide at least. */
static void draw_bars(FILE *file, const json_t *trial)
{
    const json_t *const bars = json_object_get(trial, "bars");
    const double scale = SPAN / app_member_real(trial, "makespan");
    bool *const drawn =
        app_new(json_array_size(json_object_get(trial, "workers")) * (SPAN + 1), sizeof *drawn);
    for (size_t i = 0; i < json_array_size(bars); i++) {
        const json_t *const bar = json_array_get(bars, i);
        const double left = scale * at(bar, START), width = scale * (at(bar, END) - at(bar, START));
        const int worker = (int)at(bar, WORKER), tile = (int)at(bar, TILE);
        bool *const place = &drawn[worker * (SPAN + 1) + (int)fmax(0, fmin(left, SPAN))];
        if (*place && width < 1)
            continue;
        *place = true;
        fprintf(file, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" ", LEFT + left, worker * ROW,
                fmax(width, 0.5), ROW - 2);
        fprintf(file, tile < 0 ? "fill=\"#888\">" : "fill=\"hsl(%d 60%% 52%%)\">", (210 + 137 * tile) % 360);
        app_print_within(file, "<title>", json_string_value(json_array_get(bar, NAME)), "");
        fprintf(file, ", tile %d, %.0f µs</title></rect>\n", tile, 1e6 * (at(bar, END) - at(bar, START)));
    }
    free(drawn);
}

static void print_trial(FILE *file, const json_t *trial, const char *between)
{
    const json_t *const tiles = json_object_get(trial, "tiles");
    app_print_within(file, "", app_member_text(trial, "workload"), between);
    fprintf(file, "%lld×%lld", json_integer_value(json_array_get(tiles, 0)),
            json_integer_value(json_array_get(tiles, 1)));
    app_print_within(file, between, app_member_text(trial, "scheduler"), between);
    fprintf(file, "%.4g ms", 1e3 * app_member_real(trial, "makespan"));
}

static void draw_chart(FILE *file, const json_t *trial, const char *label)
{
    const json_t *const workers = json_object_get(trial, "workers");
    const int height = ROW * (int)json_array_size(workers);
    const double bound = fmax(app_member_real(trial, "area_bound"), app_member_real(trial, "critical_path"));
    fputs("<figure><figcaption>", file);
    print_trial(file, trial, " · ");
    fprintf(file, "%s</figcaption><svg viewBox=\"0 0 %d %d\" role=\"img\">\n", label, WIDTH, height);
    for (size_t i = 0; i < json_array_size(workers); i++) {
        fprintf(file, "<text class=\"end\" x=\"%d\" y=\"%zu\">", LEFT - 6, i * ROW + ROW - 4);
        app_print_within(file, "", json_string_value(json_array_get(workers, i)), "</text>\n");
    }
    draw_bars(file, trial);
    fprintf(file, "<path class=\"dashed\" d=\"M%.1f 0V%d\"/></svg></figure>\n",
            LEFT + SPAN * bound / app_member_real(trial, "makespan"), height);
}

static void print_share(FILE *file, double share)
{
    fprintf(file, isnan(share) ? "<td>–" : "<td>%.1f%%", 100 * share);
}

bool app_gantt_fill(FILE *file, void *context)
{
    const json_t *const report = context, *const trials = json_object_get(report, "trials");
    const bool simulated = app_member_flag(report, "simulated");
    app_html_begin(file, simulated ? "Schedules, simulated" : "Schedules");
    fprintf(file,
            "<p>%s Colours are tiles, and grey is work on the whole lattice. A dashed line marks the larger "
            "bound.</p>\n",
            simulated                               ? "No kernel ran: every figure is from a simulation."
            : app_member_flag(report, "bits_agree") ? "Each workload gave the same bits in all its trials."
                                                    : "<b>The bits differ between trials.</b>");
    fputs("<table><tr><th>Workload<th>Tiles<th>Scheduler<th>Makespan<th>Area bound<th>Critical "
          "path<th>Gap<th>GPUs idle<th>Cores idle<th>Moved\n",
          file);
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const json_t *const trial = json_array_get(trials, i);
        fputs("<tr><td>", file);
        print_trial(file, trial, "<td>");
        fprintf(file, "<td>%.4g ms<td>%.4g ms", 1e3 * app_member_real(trial, "area_bound"),
                1e3 * app_member_real(trial, "critical_path"));
        print_share(file, app_member_real(trial, "gap"));
        print_share(file, app_member_real(trial, "gpu_idle"));
        print_share(file, app_member_real(trial, "cpu_idle"));
        fprintf(file, "<td>%.1f MB\n", 1e-6 * app_member_real(trial, "bytes_moved"));
    }
    fputs("</table>\n", file);
    for (size_t i = 0; i < json_array_size(trials); i++)
        draw_chart(file, json_array_get(trials, i), simulated ? ", simulated" : "");
    app_html_end(file);
    return true;
}
