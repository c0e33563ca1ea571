#include "page.h"

#include "figures.h"
#include "json.h"
#include "plot.h"

#include <math.h>
#include <stdlib.h>

static const char head[] =
    "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }\n"
    "body { max-width: 66rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }\n"
    "h2 { margin: 2.5rem 0 0; padding-top: 1rem; border-top: 1px solid #8885 }\n"
    ".quiet { opacity: 0.7 } p { margin: 0.3rem 0 } summary { cursor: pointer }\n"
    ".figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)); gap: "
    "1rem }\n"
    "figure { margin: 1rem 0 0 } figcaption { font-weight: 600 } details { overflow-x: auto }\n"
    "table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums; align-self: "
    "start }\n"
    "th, td { padding: 0.1rem 1.2rem 0.1rem 0; text-align: left; vertical-align: top; border-bottom: 1px "
    "solid #8883 }\n"
    "details th, details td, .name { white-space: nowrap }\n"
    "svg text { fill: currentColor; font-size: 12px; text-anchor: middle } svg .end { text-anchor: end }\n"
    "svg path, polyline { fill: none; stroke: currentColor; stroke-width: 1.5 } circle { fill: currentColor "
    "}\n"
    "svg .grid { stroke: #8883; stroke-width: 1 } svg .frame { stroke: #888; stroke-width: 1 }\n"
    "svg .bar, .band { fill: currentColor; fill-opacity: 0.35 }\n"
    ".open circle { fill: none; stroke: currentColor }\n"
    ".thin { stroke-width: 0.8 } .faint { stroke: #8887 } .dashed { stroke-dasharray: 5 4 }\n"
    ".c0 { color: #2a7fc9 } .c1 { color: #d9660b } .c2 { color: #16996b }\n"
    ".c3 { color: #c25a9b } .c4 { color: #a68a00 } .c5 { color: #7c6bd6 }\n"
    "</style>\n";

/* The text between two pieces of markup. */
static void print_within(FILE *file, const char *before, const char *text, const char *after)
{
    fputs(before, file);
    lt_print_html(file, text);
    fputs(after, file);
}

/* As in 0.5937(12), to two digits of the error. */
static void print_estimate(FILE *file, const json_t *mean, const json_t *error)
{
    const double value = lt_json_to_real(mean), spread = lt_json_to_real(error);
    if (isnan(value)) {
        fputs("<td>–", file);
    } else if (!(spread > 1e-12 * fabs(value))) {
        fprintf(file, "<td>%.6g", value);
    } else {
        const double size = floor(log10(fmax(fabs(value), spread))), exponent = fabs(size) > 3 ? size : 0;
        const double unit = pow(10, exponent), decimals = fmax(0, 1 - floor(log10(spread / unit)));
        fprintf(file, "<td>%.*f(%.0f)", (int)decimals, value / unit, spread / unit * pow(10, decimals));
        if (exponent != 0)
            fprintf(file, "e%.0f", exponent);
    }
}

static void print_recipe(FILE *file, const json_t *recipe)
{
    for (const char *lead = "<p class=\"quiet\"><b>"; recipe;
         recipe = json_object_get(recipe, "from"), lead = "<br>from <b>") {
        print_within(file, lead, lt_report_text(recipe, "command"), "</b>");
        const char *name = NULL, *separator = " ";
        const json_t *value = NULL;
        json_object_foreach (json_object_get(recipe, "parameters"), name, value) {
            if (json_is_null(value) || json_is_false(value))
                continue;
            char *const text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
            print_within(file, separator, name, "");
            if (!json_is_true(value))
                print_within(file, " ", json_is_string(value) ? json_string_value(value) : text, "");
            separator = ", ";
            free(text);
        }
    }
    fputs("</p>\n", file);
}

static void print_means(FILE *file, const json_t *summary)
{
    json_t *const means = json_object_get(summary, "means");
    const json_t *const charge = json_object_get(summary, "charge"), *const squared =
                                                                         json_object_get(charge, "squared");
    const size_t rows = json_array_size(json_object_get(summary, "configurations"));
    const char *name = NULL;
    const json_t *mean = NULL;
    if (json_object_size(means) == 0)
        return;
    fputs("<table><tr><th>At the step's end<th>Mean\n", file);
    json_object_foreach (means, name, mean) {
        print_within(file, "<tr><td>", name, "");
        if ((size_t)lt_report_integer(mean, "count") < rows)
            fprintf(file, " <span class=\"quiet\">(reached on %lld of %zu)</span>",
                    lt_report_integer(mean, "count"), rows);
        print_estimate(file, json_object_get(mean, "mean"), json_object_get(mean, "error"));
    }
    if (charge) {
        print_within(file, "<tr><td>", lt_report_text(charge, "name"), "²");
        print_estimate(file, json_object_get(squared, "mean"), json_object_get(squared, "error"));
    }
    fputs("</table>\n", file);
}

static void print_correlators(FILE *file, const json_t *correlators)
{
    static const char *const keys[] = {"values", "effective_mass"};
    const size_t count = json_array_size(correlators);
    const json_t *const first =
        json_object_get(json_object_get(json_array_get(correlators, 0), "values"), "mean");
    fputs("<p>", file);
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "<span class=\"name\"><span class=\"c%zu\">●</span> ", i % PLOT_COLOURS);
        print_within(file, "", lt_report_text(json_array_get(correlators, i), "name"), "</span> &emsp;");
    }
    fputs("<span class=\"quiet\">○ no error can be given</span></p><details><summary>The "
          "numbers</summary><table><tr><th>t",
          file);
    for (size_t i = 0; i < count; i++)
        print_within(file, "<th>C(t), ", lt_report_text(json_array_get(correlators, i), "name"),
                     "<th>effective mass");
    for (size_t t = 0; t < json_array_size(first); t++) {
        fprintf(file, "\n<tr><td>%zu", t);
        for (size_t column = 0; column < 2 * count; column++) {
            const json_t *const estimate =
                json_object_get(json_array_get(correlators, column / 2), keys[column % 2]);
            print_estimate(file, json_array_get(json_object_get(estimate, "mean"), t),
                           json_array_get(json_object_get(estimate, "error"), t));
        }
    }
    fputs("</table></details>\n", file);
}

static void print_lattice(FILE *file, const json_t *summary, const json_t *recipe)
{
    const json_t *const dims = json_object_get(summary, "dims"), *const names = json_object_get(
                                                                     summary, "configurations");
    const json_t *const correlators = json_object_get(summary, "correlators");
    fprintf(file, "<p>%zu configuration%s of ", json_array_size(names),
            json_array_size(names) == 1 ? "" : "s");
    for (size_t mu = 0; mu < 4; mu++)
        fprintf(file, "%lld%s", json_integer_value(json_array_get(dims, mu)), mu < 3 ? "×" : "</p>\n");
    fputs("<div class=\"figures\">\n", file);
    if (json_array_size(correlators) > 0)
        lt_draw_effective_masses(file, correlators);
    if (json_object_get(summary, "charge"))
        lt_draw_charge(file, json_object_get(summary, "charge"), names);
    if (json_object_get(summary, "flow"))
        lt_draw_flow(file, json_object_get(summary, "flow"),
                     lt_report_real(json_object_get(recipe, "parameters"), "reference"));
    print_means(file, summary);
    fputs("</div>\n", file);
    if (json_array_size(correlators) > 0)
        print_correlators(file, correlators);
}

static void print_failures(FILE *file, const json_t *failures)
{
    if (json_array_size(failures) == 0)
        return;
    fputs("<h2>Failed, and left out</h2><table><tr><th>Configuration<th>Steps<th>Cause\n", file);
    for (size_t i = 0; i < json_array_size(failures); i++) {
        const json_t *const failure = json_array_get(failures, i), *const steps =
                                                                       json_object_get(failure, "steps");
        print_within(file, "<tr><td class=\"name\">", lt_report_text(failure, "configuration"), "<td>");
        for (size_t k = 0; k < json_array_size(steps); k++)
            print_within(file, k > 0 ? ", " : "", json_string_value(json_array_get(steps, k)), "");
        print_within(file, "<td>", lt_report_text(failure, "message"), "\n");
    }
    fputs("</table>\n", file);
}

bool lt_page_fill(FILE *file, void *context)
{
    const json_t *const report = context, *const steps = json_object_get(report, "steps");
    const long long bin = lt_report_integer(report, "bin"),
                    count = lt_report_integer(report, "configurations");
    fputs(head, file);
    print_within(file, "<title>", lt_report_text(report, "folder"), " · lattask</title></head><body>\n");
    print_within(file, "<h1>", lt_report_text(report, "folder"), "</h1>\n");
    fprintf(file, "<p>A campaign of %lld configuration%s, in lattice units. Errors are by jackknife, ", count,
            count == 1 ? "" : "s");
    fprintf(file,
            bin == 1 ? "and take the configurations to be independent.</p>\n" : "over bins of %lld.</p>\n",
            bin);
    print_failures(file, json_object_get(report, "failures"));
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *const step = json_array_get(steps, i), *const lattices =
                                                                 json_object_get(step, "lattices");
        print_within(file, "<h2>", lt_report_text(step, "name"), "</h2>\n");
        print_recipe(file, json_object_get(step, "recipe"));
        if (json_array_size(lattices) == 0)
            fputs("<p>No results yet.</p>\n", file);
        for (size_t k = 0; k < json_array_size(lattices); k++)
            print_lattice(file, json_array_get(lattices, k), json_object_get(step, "recipe"));
    }
    fputs("</body></html>\n", file);
    return true;
}
