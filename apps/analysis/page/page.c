#include "page.h"

#include "base/json.h"
#include "chain_figures.h"
#include "figures.h"
#include "fit_tables.h"
#include "html.h"
#include "plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void print_parameters(FILE *file, json_t *parameters)
{
    const char *name = NULL, *separator = " ";
    const json_t *value = NULL;
    json_object_foreach (parameters, name, value) {
        if (json_is_null(value) || json_is_false(value))
            continue;
        char *const text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        app_print_within(file, separator, name, "");
        if (!json_is_true(value))
            app_print_within(file, " ", json_is_string(value) ? json_string_value(value) : text, "");
        separator = ", ";
        free(text);
    }
}

static void print_command(FILE *file, const char *lead, const json_t *recipe)
{
    app_print_within(file, lead, app_member_text(recipe, "command"), "</b>");
    print_parameters(file, json_object_get(recipe, "parameters"));
}

static void print_recipe(FILE *file, const json_t *recipe)
{
    for (const char *lead = "<p class=\"quiet\"><b>"; recipe;
         recipe = json_object_get(recipe, "from"), lead = "<br>from <b>") {
        print_command(file, lead, recipe);
        if (json_object_get(recipe, "eigenvectors"))
            print_command(file, "<br>with the vectors of <b>", json_object_get(recipe, "eigenvectors"));
    }
    fputs("</p>\n", file);
}

static const char *const scales[] = {"t0", "w0"};

static bool is_scale(const char *name)
{
    return strcmp(name, scales[0]) == 0 || strcmp(name, scales[1]) == 0;
}

/* These come first: a mean of each configuration's own is biased, most where some have not reached it. */
static void print_scales(FILE *file, const json_t *flow)
{
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        const json_t *const found = json_object_get(flow, scales[i]);
        fprintf(file, "<tr><td><b>%s of the mean curve</b>", scales[i]);
        if (json_is_number(json_object_get(found, "mean")))
            app_print_estimate(file, json_object_get(found, "mean"), json_object_get(found, "error"));
        else
            fputs(found ? "<td>not reached" : "<td>needs <code>every: 1</code>", file);
    }
}

static void print_plaquette(FILE *file, const json_t *summary)
{
    const json_t *const plaquette = json_object_get(summary, "plaquette");
    if (!plaquette)
        return;
    fputs("<tr><td>plaquette", file);
    app_print_estimate(file, json_object_get(plaquette, "mean"), json_object_get(plaquette, "error"));
    app_print_autocorrelation(file,
                              json_object_get(json_object_get(summary, "autocorrelations"), "plaquette"));
}

static void print_means(FILE *file, const json_t *summary)
{
    json_t *const means = json_object_get(summary, "means");
    const json_t *const charge = json_object_get(summary, "charge");
    const json_t *const times = json_object_get(summary, "autocorrelations");
    const json_t *const squared = json_object_get(charge, "squared");
    const size_t rows = json_array_size(json_object_get(summary, "configurations"));
    const char *name = NULL;
    const json_t *mean = NULL;
    if (json_object_size(means) == 0)
        return;
    fprintf(file, "<table><tr><th>%s<th>Mean%s\n", charge ? "At the step's end" : "Quantity",
            json_object_size(times) > 0 ? "<th>τ<sub>int</sub>" : "");
    if (json_object_get(summary, "flow"))
        print_scales(file, json_object_get(summary, "flow"));
    print_plaquette(file, summary);
    json_object_foreach (means, name, mean) {
        const size_t count = (size_t)app_member_integer(mean, "count");
        app_print_within(file, "<tr><td>", name, is_scale(name) ? " of each configuration" : "");
        if (count < rows)
            fprintf(file, " <span class=\"quiet\">(reached on %zu of %zu%s)</span>", count, rows,
                    is_scale(name) && count > 0 ? ", and so biased low" : "");
        app_print_estimate(file, json_object_get(mean, "mean"), json_object_get(mean, "error"));
        app_print_autocorrelation(file, json_object_get(times, name));
    }
    if (charge) {
        app_print_within(file, "<tr><td>", app_member_text(charge, "name"), "²");
        app_print_estimate(file, json_object_get(squared, "mean"), json_object_get(squared, "error"));
        app_print_autocorrelation(file, json_object_get(times, "charge_squared"));
    }
    fputs("</table>\n", file);
}

static void print_legend(FILE *file, const json_t *correlators)
{
    fputs("<p>", file);
    for (size_t i = 0; i < json_array_size(correlators); i++) {
        fprintf(file, "<span class=\"name\"><span class=\"c%zu\">●</span> ", i % PLOT_COLOURS);
        app_print_within(file, "", app_member_text(json_array_get(correlators, i), "name"), "</span> &emsp;");
    }
    fputs("<span class=\"quiet\">○ no error can be given</span></p>\n", file);
}

static void print_correlators(FILE *file, const json_t *correlators)
{
    static const char *const keys[] = {"values", "effective_mass"};
    const size_t count = json_array_size(correlators);
    const json_t *const first =
        json_object_get(json_object_get(json_array_get(correlators, 0), "values"), "mean");
    fputs("<details><summary>The numbers</summary><table><tr><th>t", file);
    for (size_t i = 0; i < count; i++)
        app_print_within(file, "<th>C(t), ", app_member_text(json_array_get(correlators, i), "name"),
                         "<th>effective mass");
    for (size_t t = 0; t < json_array_size(first); t++) {
        fprintf(file, "\n<tr><td>%zu", t);
        for (size_t column = 0; column < 2 * count; column++) {
            const json_t *const estimate =
                json_object_get(json_array_get(correlators, column / 2), keys[column % 2]);
            app_print_estimate(file, json_array_get(json_object_get(estimate, "mean"), t),
                               json_array_get(json_object_get(estimate, "error"), t));
        }
    }
    fputs("</table></details>\n", file);
}

static void print_channel(FILE *file, const json_t *correlators)
{
    for (size_t i = 0; i < json_array_size(correlators); i++)
        app_print_fit(file, json_array_get(correlators, i), i == 0);
    fputs("<div class=\"figures\">\n", file);
    app_draw_effective_masses(file, correlators);
    fputs("</div>\n", file);
    print_legend(file, correlators);
    print_correlators(file, correlators);
}

/* A new object: the correlators of each channel, in the order of the table of masses. */
static json_t *sort_by_channel(const json_t *summary)
{
    const json_t *const correlators = json_object_get(summary, "correlators");
    const json_t *const masses = json_object_get(summary, "masses");
    json_t *const by_name = json_object(), *const channels = json_object();
    for (size_t i = 0; i < json_array_size(correlators); i++)
        json_object_set(by_name, app_member_text(json_array_get(correlators, i), "name"),
                        json_array_get(correlators, i));
    for (size_t i = 0; i < json_array_size(masses); i++) {
        const char *const name = app_member_text(json_array_get(masses, i), "correlator");
        json_t *const correlator = json_object_get(by_name, name);
        const char *const own = app_member_text(correlator, "channel"), *const channel = own ? own : "";
        if (!correlator)
            continue;
        if (!json_object_get(channels, channel))
            json_object_set_new(channels, channel, json_array());
        json_array_append(json_object_get(channels, channel), correlator);
        json_object_del(by_name, name);
    }
    json_decref(by_name);
    return channels;
}

static void print_channels(FILE *file, const json_t *summary)
{
    json_t *const channels = sort_by_channel(summary);
    const char *channel = NULL;
    const json_t *own = NULL;
    bool is_first = true;
    fputs("<h3>Correlators</h3>\n", file);
    json_object_foreach (channels, channel, own) {
        const char *const particle =
            app_member_text(json_object_get(json_array_get(own, 0), "fit"), "particle");
        app_print_within(file, is_first ? "<details open><summary><b>" : "<details><summary><b>", particle,
                         "</b> ");
        app_print_within(file, "", particle && strcmp(particle, channel) == 0 ? "" : channel, "</summary>\n");
        print_channel(file, own);
        fputs("</details>\n", file);
        is_first = false;
    }
    json_decref(channels);
}

static void print_list(FILE *file, const char *label, const json_t *estimate)
{
    const json_t *const means = json_object_get(estimate, "mean");
    app_print_within(file, "<details><summary>The numbers</summary><table><tr><th>n<th>", label, "");
    for (size_t n = 0; n < json_array_size(means); n++) {
        fprintf(file, "\n<tr><td>%zu", n);
        app_print_estimate(file, json_array_get(means, n),
                           json_array_get(json_object_get(estimate, "error"), n));
    }
    fputs("</table></details>\n", file);
}

static void print_own_lists(FILE *file, json_t *lists)
{
    const char *name = NULL;
    const json_t *estimate = NULL;
    json_object_foreach (lists, name, estimate) {
        fputs("<div class=\"figures\">\n", file);
        app_draw_list(file, name, name, estimate);
        fputs("</div>\n", file);
        print_list(file, name, estimate);
    }
}

static void print_doubts(FILE *file, const json_t *doubts)
{
    if (json_array_size(doubts) == 0)
        return;
    fprintf(file,
            "<details><summary><b>Near or past the critical κ, and included: %zu</b></summary>"
            "<table><tr><th>Configuration<th>κ<th>PCAC mass<th>Sign\n",
            json_array_size(doubts));
    for (size_t i = 0; i < json_array_size(doubts); i++) {
        const json_t *const doubt = json_array_get(doubts, i);
        app_print_within(file, "<tr><td class=\"name\">", app_member_text(doubt, "configuration"), "");
        fprintf(file, "<td>%.15g", app_member_real(doubt, "kappa"));
        app_print_estimate(file, json_object_get(doubt, "pcac_mass"), NULL);
        fputs(app_member_flag(doubt, "past_critical") ? "<td>past it\n" : "<td>CG took over\n", file);
    }
    fputs("</table></details>\n", file);
}

/* Each solve may have one of its own, so only the first few are open. */
static void print_warnings(FILE *file, const json_t *warnings, size_t rows)
{
    enum { OPEN = 4 };
    const size_t count = json_array_size(warnings);
    for (size_t i = 0; i < count; i++) {
        const json_t *const names = json_object_get(json_array_get(warnings, i), "configurations");
        if (i == OPEN)
            fprintf(file, "<details><summary><b>More warnings: %zu</b></summary>\n", count - OPEN);
        app_print_within(file, WARNING, app_member_text(json_array_get(warnings, i), "message"), "");
        for (size_t k = 0; json_array_size(names) < rows && k < json_array_size(names); k++)
            app_print_within(file, k == 0 ? "<br>On " : ", ", app_text_at(names, k), "");
        fputs("</p>\n", file);
    }
    if (count > OPEN)
        fputs("</details>\n", file);
}

static void print_lattice(FILE *file, const json_t *summary, const json_t *recipe, long long bin)
{
    const json_t *const dims = json_object_get(summary, "dims"), *const names = json_object_get(
                                                                     summary, "configurations");
    const json_t *const correlators = json_object_get(summary, "correlators");
    const json_t *const eigenvalues = json_object_get(summary, "eigenvalues");
    fprintf(file, "<p>%zu configuration%s of ", json_array_size(names),
            json_array_size(names) == 1 ? "" : "s");
    for (size_t mu = 0; mu < 4; mu++)
        fprintf(file, "%lld%s", app_integer_at(dims, mu), mu < 3 ? "×" : "</p>\n");
    print_warnings(file, json_object_get(summary, "warnings"), json_array_size(names));
    print_doubts(file, json_object_get(summary, "doubts"));
    if (json_object_get(summary, "potential"))
        app_print_potential(file, json_object_get(summary, "potential"));
    app_print_spectrum(file, summary);
    fputs("<div class=\"figures\">\n", file);
    if (json_object_get(summary, "charge"))
        app_draw_charge(file, json_object_get(summary, "charge"), names);
    if (json_object_get(summary, "flow"))
        app_draw_flow(file, json_object_get(summary, "flow"),
                      app_member_real(json_object_get(recipe, "parameters"), "reference"));
    if (eigenvalues)
        app_draw_list(file, "The lowest eigenvalues of −D²", "eigenvalue", eigenvalues);
    print_means(file, summary);
    fputs("</div>\n", file);
    app_warn_of_autocorrelation(file, summary, bin);
    if (eigenvalues)
        print_list(file, "eigenvalue", eigenvalues);
    print_own_lists(file, json_object_get(summary, "lists"));
    if (json_array_size(correlators) > 0)
        print_channels(file, summary);
}

static void print_failures(FILE *file, const json_t *failures)
{
    if (json_array_size(failures) == 0)
        return;
    fputs("<h2>Failed, and left out</h2><table><tr><th>Configuration<th>Steps<th>Cause\n", file);
    for (size_t i = 0; i < json_array_size(failures); i++) {
        const json_t *const failure = json_array_get(failures, i), *const steps =
                                                                       json_object_get(failure, "steps");
        app_print_within(file, "<tr><td class=\"name\">", app_member_text(failure, "configuration"), "<td>");
        for (size_t k = 0; k < json_array_size(steps); k++)
            app_print_within(file, k > 0 ? ", " : "", app_text_at(steps, k), "");
        app_print_within(file, "<td>", app_member_text(failure, "message"), "\n");
    }
    fputs("</table>\n", file);
}

static void print_chains(FILE *file, const json_t *chains)
{
    for (size_t i = 0; i < json_array_size(chains); i++) {
        const json_t *const chain = json_array_get(chains, i);
        app_print_within(file, "<h2>The chain of ", app_member_text(chain, "first_configuration"),
                         "</h2>\n<p class=\"quiet\"><b>generate</b>");
        print_parameters(file, json_object_get(chain, "settings"));
        fputs("</p>\n", file);
        app_draw_chain(file, chain);
    }
}

bool app_page_fill(FILE *file, void *context)
{
    const json_t *const report = context, *const steps = json_object_get(report, "steps");
    const long long bin = app_member_integer(report, "bin"),
                    count = app_member_integer(report, "configurations");
    app_html_begin(file, app_member_text(report, "folder"));
    fprintf(file, "<p>A campaign of %lld configuration%s, in lattice units. Errors are by jackknife, ", count,
            count == 1 ? "" : "s");
    fprintf(file,
            bin == 1 ? "and take the configurations to be independent.</p>\n" : "over bins of %lld.</p>\n",
            bin);
    const json_t *const warnings = json_object_get(report, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        app_print_within(file, WARNING, app_text_at(warnings, i), "</p>\n");
    print_failures(file, json_object_get(report, "failures"));
    print_chains(file, json_object_get(report, "chains"));
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *const step = json_array_get(steps, i), *const lattices =
                                                                 json_object_get(step, "lattices");
        app_print_within(file, "<h2>", app_member_text(step, "name"), "</h2>\n");
        print_recipe(file, json_object_get(step, "recipe"));
        if (json_array_size(lattices) == 0)
            fputs("<p>No results yet.</p>\n", file);
        for (size_t k = 0; k < json_array_size(lattices); k++)
            print_lattice(file, json_array_get(lattices, k), json_object_get(step, "recipe"), bin);
    }
    app_html_end(file);
    return true;
}
