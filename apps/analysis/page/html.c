#include "html.h"

#include "base/json.h"
#include "command/outputs.h"

#include <math.h>
#include <string.h>

#define PAGE_START                                                                                           \
    "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"generator\" "             \
    "content=\"lattask\">\n"

static const char head[] = PAGE_START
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
    ".warning { margin: 0.6rem 0; padding: 0.2rem 0.7rem; border-left: 4px solid #d9660b; background: "
    "#d9660b22 }\n"
    "figure { margin: 1rem 0 0 } figcaption { font-weight: 600 } details { overflow-x: auto }\n"
    "table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums; align-self: "
    "start }\n"
    "th, td { padding: 0.1rem 1.2rem 0.1rem 0; text-align: left; vertical-align: top }\n"
    "tr { border-bottom: 1px solid #8883 } sup, sub { line-height: 0 }\n"
    "details th, details td, .name { white-space: nowrap }\n"
    "svg text { fill: currentColor; font-size: 12px; text-anchor: middle } svg .end { text-anchor: end }\n"
    "svg path, polyline { fill: none; stroke: currentColor; stroke-width: 1.5 } circle { fill: currentColor "
    "}\n"
    "svg .grid { stroke: #8883; stroke-width: 1 } svg .frame { stroke: #888; stroke-width: 1 }\n"
    "svg .bar, svg .band { fill: currentColor; fill-opacity: 0.35 }\n"
    "svg .shade { fill: #8882; stroke: none } svg .band { stroke: none }\n"
    "h3 { margin: 1.5rem 0 0 } h3 + table, h3 + p + table { margin-top: 0.3rem } .flaw { color: #d9660b }\n"
    ".results th, .results td:not(:last-child) { white-space: nowrap } .results { display: block; "
    "overflow-x: auto }\n"
    "details details { margin-left: 1.2rem }\n"
    ".open circle { fill: none; stroke: currentColor }\n"
    ".thin { stroke-width: 0.8 } .faint { stroke: #8887 } .dashed { stroke-dasharray: 5 4 }\n"
    ".c0 { color: #2a7fc9 } .c1 { color: #d9660b } .c2 { color: #16996b }\n"
    ".c3 { color: #c25a9b } .c4 { color: #a68a00 } .c5 { color: #7c6bd6 }\n"
    "</style>\n";

void app_print_html(FILE *file, const char *text)
{
    for (; text && *text; text++)
        fprintf(file, strchr("<>&\"'", *text) ? "&#%d;" : "%c", *text);
}

void app_print_within(FILE *file, const char *before, const char *text, const char *after)
{
    fputs(before, file);
    app_print_html(file, text);
    fputs(after, file);
}

const char *app_estimate_text(double mean, double error, char text[ESTIMATE_SIZE])
{
    if (!(error > 1e-12 * fabs(mean))) {
        snprintf(text, ESTIMATE_SIZE, "%.6g", mean);
        return text;
    }
    const double size = floor(log10(fmax(fabs(mean), error))), exponent = fabs(size) > 3 ? size : 0;
    const double unit = pow(10, exponent), decimals = fmax(0, 1 - floor(log10(error / unit)));
    snprintf(text, ESTIMATE_SIZE, exponent != 0 ? "%.*f(%.0f)e%.0f" : "%.*f(%.0f)", (int)decimals,
             mean / unit, error / unit * pow(10, decimals), exponent);
    return text;
}

void app_print_estimate(FILE *file, const json_t *mean, const json_t *error)
{
    char text[ESTIMATE_SIZE];
    fprintf(file, "<td>%s",
            json_is_number(mean) ? app_estimate_text(json_number_value(mean), app_json_to_real(error), text)
                                 : "–");
}

bool app_is_page(const char *path)
{
    return app_file_starts_with(path, PAGE_START);
}

void app_html_begin(FILE *file, const char *title)
{
    fputs(head, file);
    app_print_within(file, "<title>", title, " · lattask</title></head><body>\n");
    app_print_within(file, "<h1>", title, "</h1>\n");
}

void app_html_end(FILE *file)
{
    fputs("</body></html>\n", file);
}
