#include "fit_tables.h"

#include "base/json.h"
#include "fit_figures.h"
#include "html.h"

#include <math.h>

#define RESULTS "<table class=\"results\"><tr>"
#define QUALITY_HEADS "<th>χ²/dof<th>p"

static void print_member(FILE *file, const json_t *object, const char *key)
{
    const json_t *const estimate = json_object_get(object, key);
    app_print_estimate(file, json_object_get(estimate, "mean"), json_object_get(estimate, "error"));
}

static void print_text(FILE *file, const json_t *object, const char *key)
{
    app_print_within(file, "<td>", app_member_text(object, key) ? app_member_text(object, key) : "–", "");
}

static void print_list(FILE *file, const char *before, const json_t *texts, const char *after)
{
    fputs(before, file);
    for (size_t i = 0; i < json_array_size(texts); i++)
        app_print_within(file, i > 0 ? "; " : "", app_text_at(texts, i), "");
    fputs(after, file);
}

static void print_problems(FILE *file, const json_t *result)
{
    print_list(file, "<td class=\"flaw\">", json_object_get(result, "problems"), "\n");
}

/* The range, chi^2 and the p-value. */
static void print_quality(FILE *file, const json_t *fit)
{
    const json_t *const range = json_object_get(fit, "range");
    const double chi2 = app_member_real(fit, "chi2"), p = app_member_real(fit, "p_value");
    if (!range || isnan(chi2)) {
        fputs("<td>–<td>–<td>–", file);
        return;
    }
    fprintf(file, chi2 < 1e4 ? "<td>%lld–%lld<td>%.1f/%lld" : "<td>%lld–%lld<td>%.2g/%lld",
            app_integer_at(range, 0), app_integer_at(range, 1), chi2, app_member_integer(fit, "dof"));
    if (isnan(p))
        fputs("<td>–", file);
    else
        fprintf(file, p < 0.01 ? "<td>%.1g" : "<td>%.2f", p);
}

static void print_masses(FILE *file, const json_t *masses)
{
    enum { OPEN = 24 };
    static const char head[] =
        RESULTS "<th>Particle<th>Correlator<th>Mass or energy<th>t" QUALITY_HEADS "<th>\n";
    const size_t count = json_array_size(masses);
    fprintf(file, "<h3>Masses</h3>%s", head);
    for (size_t i = 0; i < count; i++) {
        const json_t *const entry = json_array_get(masses, i);
        if (i == OPEN)
            fprintf(file, "</table><details><summary><b>More masses: %zu</b></summary>%s", count - OPEN,
                    head);
        fputs("<tr>", file);
        print_text(file, entry, "particle");
        print_text(file, entry, "correlator");
        if (app_member_flag(entry, "oscillates"))
            fputs(" <span class=\"quiet\">with (−1)<sup>t</sup></span>", file);
        print_member(file, entry, "mass");
        print_quality(file, entry);
        print_problems(file, entry);
    }
    fputs(count > OPEN ? "</table></details>\n" : "</table>\n", file);
}

static void print_decay_constants(FILE *file, const json_t *constants)
{
    fputs("<h3>Decay constants</h3><p class=\"quiet\">The physical pion has 130 MeV. Those of Wilson quarks "
          "are "
          "bare.</p>" RESULTS "<th>Quarks<th>f<th>From<th>\n",
          file);
    for (size_t i = 0; i < json_array_size(constants); i++) {
        const json_t *const entry = json_array_get(constants, i);
        fputs("<tr>", file);
        print_text(file, entry, "quarks");
        print_member(file, entry, "value");
        print_list(file, "<td>", json_object_get(entry, "correlators"), "");
        print_problems(file, entry);
    }
    fputs("</table>\n", file);
}

static void print_multiplets(FILE *file, const json_t *splittings)
{
    app_draw_taste_splittings(file, splittings);
    fputs(RESULTS "<th>Taste<th>M² − M²(G5)<th>Channels<th>\n", file);
    for (size_t i = 0; i < json_array_size(splittings); i++) {
        const json_t *const entry = json_array_get(splittings, i);
        fputs("<tr>", file);
        print_text(file, entry, "taste");
        print_member(file, entry, "value");
        fprintf(file, "<td>%zu", json_array_size(json_object_get(entry, "correlators")));
        print_problems(file, entry);
    }
    fputs("</table>\n", file);
}

/* Those of one pair of quarks follow each other. */
static void print_taste_splittings(FILE *file, const json_t *splittings)
{
    json_t *const own = json_array();
    fputs("<h3>Taste splittings</h3><div class=\"figures\">\n", file);
    for (size_t i = 0; i < json_array_size(splittings); i++) {
        json_array_append(own, json_array_get(splittings, i));
        if (!json_equal(json_object_get(json_array_get(splittings, i), "quarks"),
                        json_object_get(json_array_get(splittings, i + 1), "quarks"))) {
            print_multiplets(file, own);
            json_array_clear(own);
        }
    }
    fputs("</div>\n", file);
    json_decref(own);
}

void app_print_spectrum(FILE *file, const json_t *summary)
{
    if (json_array_size(json_object_get(summary, "masses")) > 0)
        print_masses(file, json_object_get(summary, "masses"));
    if (json_array_size(json_object_get(summary, "decay_constants")) > 0)
        print_decay_constants(file, json_object_get(summary, "decay_constants"));
    if (json_array_size(json_object_get(summary, "taste_splittings")) > 0)
        print_taste_splittings(file, json_object_get(summary, "taste_splittings"));
}

static void print_states(FILE *file, const json_t *fit)
{
    const json_t *const states = json_object_get(fit, "states");
    fputs(RESULTS "<th>State<th>Model<th>Mass or energy<th>Amplitude<th>t" QUALITY_HEADS "<th>\n", file);
    for (size_t i = 0; i < json_array_size(states); i++) {
        const json_t *const state = json_array_get(states, i);
        fputs("<tr>", file);
        print_text(file, state, "particle");
        print_text(file, fit, "model");
        if (app_member_flag(state, "oscillates"))
            fputs(" × (−1)<sup>t</sup>", file);
        print_member(file, state, "mass");
        print_member(file, state, "amplitude");
        print_quality(file, fit);
        fputs(app_member_flag(state, "determined") ? "<td>\n" : "<td class=\"flaw\">ill-determined\n", file);
    }
    fputs("</table>\n", file);
}

void app_print_fit(FILE *file, const json_t *correlator, bool is_open)
{
    const json_t *const fit = json_object_get(correlator, "fit");
    app_print_within(file, is_open ? "<details open><summary>" : "<details><summary>",
                     app_member_text(correlator, "name"), " ");
    print_list(file, "<span class=\"flaw\">", json_object_get(fit, "problems"), "</span></summary>\n");
    fputs("<div class=\"figures\">\n", file);
    app_draw_fit(file, fit);
    fputs("</div>\n", file);
    if (json_array_size(json_object_get(fit, "states")) > 0)
        print_states(file, fit);
    fputs("</details>\n", file);
}

static void print_points(FILE *file, const json_t *points)
{
    fputs("<details><summary>The numbers</summary><table><tr><th>r<th>V(r)<th>t" QUALITY_HEADS "\n", file);
    for (size_t i = 0; i < json_array_size(points); i++) {
        fprintf(file, "<tr><td>%lld", app_member_integer(json_array_get(points, i), "r"));
        print_member(file, json_array_get(points, i), "V");
        print_quality(file, json_array_get(points, i));
    }
    fputs("</table></details>\n", file);
}

void app_print_potential(FILE *file, const json_t *potential)
{
    static const char *const keys[] = {"r0", "sigma", "e", "V0"};
    fputs("<h3>Static potential</h3><p class=\"quiet\">V(r) = V0 + σ r − e/r, and r0² V′(r0) = "
          "1.65.</p>" RESULTS "<th>r0/a<th>String tension a²σ<th>e<th>aV0<th>r" QUALITY_HEADS "<th>\n<tr>",
          file);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        print_member(file, potential, keys[i]);
    print_quality(file, potential);
    print_problems(file, potential);
    fputs("</table>", file);
    if (json_is_number(json_object_get(potential, "r0_excitation")))
        fprintf(
            file,
            "<p>The loops start at t = %lld, where excited states may still shift r0/a by about %.2g.</p>",
            app_member_integer(potential, "t_min"), app_member_real(potential, "r0_excitation"));
    fputs("<div class=\"figures\">\n", file);
    app_draw_potential(file, potential);
    fputs("</div>\n", file);
    print_points(file, json_object_get(potential, "points"));
}

void app_print_autocorrelation(FILE *file, const json_t *time)
{
    if (!time)
        return;
    app_print_estimate(file, json_object_get(time, "mean"), json_object_get(time, "error"));
    if (!app_member_flag(time, "reliable"))
        fputs(" <span class=\"quiet\">(short chain)</span>", file);
}

/* A time that chance may explain, as one among hundreds, counts as 0. */
static double significant(const json_t *time, const json_t *summary)
{
    const double mean = app_member_real(time, "mean");
    const size_t count = json_array_size(json_object_get(summary, "configurations"));
    return mean > 0.5 + 4 * sqrt(app_member_real(time, "window") / (double)count) ? mean : 0;
}

void app_warn_of_autocorrelation(FILE *file, const json_t *summary, long long bin)
{
    enum { TIMES_PER_BIN = 4 };
    const json_t *const correlators = json_object_get(summary, "correlators"), *time = NULL;
    const char *name = NULL, *slowest = NULL;
    double longest = 0;
    json_t *const times = json_copy(json_object_get(summary, "autocorrelations"));
    for (size_t i = 0; i < json_array_size(correlators); i++)
        json_object_set(
            times, app_member_text(json_array_get(correlators, i), "name"),
            json_object_get(json_object_get(json_array_get(correlators, i), "fit"), "autocorrelation"));
    json_object_foreach (times, name, time) {
        if (significant(time, summary) > longest) {
            longest = significant(time, summary);
            slowest = name;
        }
    }
    if (TIMES_PER_BIN * longest > (double)bin) {
        app_print_within(file, WARNING, slowest, "");
        fprintf(file,
                " has an autocorrelation time of %.1f configurations, so errors may be too small. Try "
                "<code>--bin %.0f</code>.</p>\n",
                longest, ceil(TIMES_PER_BIN * longest));
    }
    json_decref(times);
}
