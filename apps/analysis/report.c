/* `lattask report`: the analysis of a campaign's results, as one page. */
#include "base/memory.h"
#include "base/paths.h"
#include "chains.h"
#include "command/command.h"
#include "omissions.h"
#include "page/html.h"
#include "page/page.h"
#include "ranks/ranks.h"
#include "summary.h"
#include "workflow/store/store.h"

#include <stdlib.h>

enum { OUTPUT, BIN, FIT_RANGE, POTENTIAL_TIMES, POTENTIAL_RANGE, COULOMB, OPTION_COUNT };

#define SPAN_OPTION                                                                                          \
    .type = OPTION_INTEGER, .separator = ',', .fewest = 2, .most = 2, .min = 1, .max = LATTASK_MAX_EXTENT

enum { LATTICE_COULOMB, PLAIN_COULOMB };
static const char *const coulomb_terms[] = {
    [LATTICE_COULOMB] = "lattice", [PLAIN_COULOMB] = "continuum", NULL};

static const struct option_spec options[OPTION_COUNT + 1] = {
    [OUTPUT] = {.name = "output",
                .type = OPTION_TEXT,
                .placeholder = "FILE",
                .help = "the page, if not DIR/" PAGE_FILE},
    [BIN] = {.name = "bin",
             .type = OPTION_INTEGER,
             .placeholder = "N",
             .min = 1,
             .max = 1e6,
             .fallback = "1",
             .help = "consecutive configurations that the jackknife leaves out together"},
    [FIT_RANGE] = {.name = "fit-range",
                   SPAN_OPTION,
                   .placeholder = "T1,T2",
                   .help = "the first and last time of every correlator's fit, if not chosen from the data"},
    [POTENTIAL_TIMES] = {.name = "potential-times",
                         SPAN_OPTION,
                         .placeholder = "T1,T2",
                         .help = "likewise for the Wilson loops that give V(r)"},
    [POTENTIAL_RANGE] = {.name = "potential-range",
                         SPAN_OPTION,
                         .placeholder = "R1,R2",
                         .help = "likewise for the distances of the fit to V(r)"},
    [COULOMB] =
        {.name = "coulomb",
         .type = OPTION_CHOICE,
         .choices = coulomb_terms,
         .fallback = "lattice",
         .help = "that fit's 1/r: at tree level with Wilson's gauge action, or as it is for improved ones"},
};

static const struct option_group report_options = {"Report", options};

static struct span span_of(const struct job *job, int option)
{
    int ends[2] = {0, 0};
    if (app_job_given(job, &options[option]))
        app_job_integers(job, &options[option], ends);
    return (struct span){ends[0], ends[1]};
}

static struct fit_options fit_options_of(const struct job *job)
{
    return (struct fit_options){(size_t)app_job_integer(job, &options[BIN]), span_of(job, FIT_RANGE),
                                span_of(job, POTENTIAL_TIMES), span_of(job, POTENTIAL_RANGE),
                                app_job_integer(job, &options[COULOMB]) == PLAIN_COULOMB};
}

static bool check_span(struct job *job, int option, int fewest)
{
    const struct span span = span_of(job, option);
    return span.last == 0 || span.last - span.first + 1 >= fewest ||
           MISUSE_OF(&job->failure, &options[option], " must ascend, and span %d points at least", fewest);
}

static bool check_report(struct job *job)
{
    return check_span(job, FIT_RANGE, 3) && check_span(job, POTENTIAL_TIMES, 2) &&
           check_span(job, POTENTIAL_RANGE, 3);
}

/* A new array. */
static json_t *distinct(const json_t *values)
{
    json_t *const found = json_array();
    for (size_t i = 0; i < json_array_size(values); i++) {
        size_t k = 0;
        while (k < json_array_size(found) && !json_equal(json_array_get(found, k), json_array_get(values, i)))
            k++;
        if (k == json_array_size(found))
            json_array_append(found, json_array_get(values, i));
    }
    return found;
}

static void warn_as_stored(const struct job *job, const struct table *table)
{
    const size_t count = json_object_size(table->warnings);
    const char *const first = json_object_iter_key(json_object_iter(table->warnings));
    if (count > 0)
        app_progress_warn(job->progress, table->step, count == 1 ? "%s" : "%s (and %zu more, on the page)",
                          first, count - 1);
}

/* Configurations of different extents are never averaged together. */
static bool summarize_step(struct job *job, const json_t *index, size_t step, json_t *steps,
                           json_t *omissions)
{
    const char *const folder = job->operands[0];
    const struct fit_options fits = fit_options_of(job);
    struct table table;
    bool fine = app_table_load(&table, folder, index, step, NULL, &job->failure);
    app_omissions_add(omissions, &table);
    warn_as_stored(job, &table);
    json_t *const all_dims = distinct(table.dims), *const lattices = json_array();
    for (size_t i = 0; fine && i < json_array_size(all_dims); i++) {
        if (json_array_size(all_dims) > 1) {
            app_table_free(&table);
            fine = app_table_load(&table, folder, index, step, json_array_get(all_dims, i), &job->failure);
        }
        if (table.rows > 1 && table.rows < 2 * fits.bin)
            app_progress_warn(job->progress, table.step,
                              "--bin leaves fewer than two bins, and so no errors");
        if (table.rows > 0)
            json_array_append_new(lattices, app_summarize(&table, &fits));
    }
    json_array_append_new(steps, json_pack("{s:s, s:O*, s:o}", "name", table.step, "recipe", table.recipe,
                                           "lattices", lattices));
    json_decref(all_dims);
    app_table_free(&table);
    return fine;
}

static void add_chains(const struct job *job, json_t *report)
{
    json_t *const chains = app_chains_load(job->operands[0]);
    for (size_t i = 0; i < json_array_size(chains); i++) {
        const json_t *const chain = json_array_get(chains, i);
        if (app_member_text(chain, "warning"))
            app_progress_warn(job->progress, app_member_text(chain, "directory"), "%s",
                              app_member_text(chain, "warning"));
    }
    json_object_set_new(report, "chains", chains);
}

static json_t *run_report(struct job *job)
{
    const char *const folder = job->operands[0], *const output = app_job_text(job, &options[OUTPUT]);
    json_t *index = NULL;
    if (app_rank() > 0 || !app_store_require_index(folder, &index, &job->failure))
        return NULL;
    char *const path = output ? app_format("%s", output) : app_path_within(folder, PAGE_FILE);
    json_t *const steps = json_array();
    json_t *const report = json_pack(
        "{s:o, s:o, s:I, s:i, s:O, s:o}", "file", app_json_text(path), "folder", app_json_text(folder),
        "configurations", (json_int_t)json_array_size(json_object_get(index, "configurations")), "bin",
        app_job_integer(job, &options[BIN]), "failures", json_object_get(index, "failures"), "steps", steps);
    bool fine = app_job_check_output(job, path, app_is_page);
    json_t *const omissions = app_omissions_find(folder, index);
    for (size_t i = 0; fine && i < json_array_size(json_object_get(index, "steps")); i++)
        fine = summarize_step(job, index, i, steps, omissions);
    add_chains(job, report);
    json_object_set_new(report, "omissions", omissions);
    if (fine)
        json_object_set_new(report, "warnings", app_omissions_warn(omissions, folder, job->progress));
    fine = fine && app_job_try(job, lattask_output_write(path, app_page_fill, report));
    free(path);
    json_decref(index);
    if (fine)
        return report;
    json_decref(report);
    return NULL;
}

static void print_mass(const json_t *entry)
{
    const json_t *const mass = json_object_get(entry, "mass"), *const problems =
                                                                   json_object_get(entry, "problems");
    const char *const particle = app_member_text(entry, "particle");
    char estimate[ESTIMATE_SIZE];
    printf("  %-14s %-30s %14s", particle ? particle : "-", app_member_text(entry, "correlator"),
           json_is_number(json_object_get(mass, "mean"))
               ? app_estimate_text(app_member_real(mass, "mean"), app_member_real(mass, "error"), estimate)
               : "-");
    for (size_t i = 0; i < json_array_size(problems); i++)
        printf("%s%s", i > 0 ? "; " : "  ", app_text_at(problems, i));
    putchar('\n');
}

static void print_masses(const char *step, const json_t *summary)
{
    enum { MOST = 24 };
    const json_t *const masses = json_object_get(summary, "masses");
    const size_t count = json_array_size(masses);
    if (count == 0)
        return;
    printf("Fitted masses of '%s', on ", step);
    app_print_extents(json_object_get(summary, "dims"));
    puts(":");
    for (size_t i = 0; i < count && i < MOST; i++)
        print_mass(json_array_get(masses, i));
    if (count > MOST)
        printf("  and %zu more on the page\n", count - MOST);
    putchar('\n');
}

static void print_report(const json_t *report)
{
    const json_t *const steps = json_object_get(report, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *const step = json_array_get(steps, i), *const lattices =
                                                                 json_object_get(step, "lattices");
        for (size_t k = 0; k < json_array_size(lattices); k++)
            print_masses(app_member_text(step, "name"), json_array_get(lattices, k));
    }
    app_print_label("written");
    puts(app_member_text(report, "file"));
}

const struct command app_report_command = {
    .name = "report",
    .summary = "make one HTML page of a campaign's results",
    .description =
        "Analyses what 'lattask run' has stored in DIR so far, with jackknife errors: fits of correlators, "
        "and\n"
        "from those masses, decay constants and taste splittings; the static potential and r0; the charge,\n"
        "t^2 E, eigenvalues, and autocorrelation times. It prints the masses, and with --json all those "
        "numbers.\n",
    .example = "results --bin 2",
    .operands = "DIR",
    .fewest_operands = 1,
    .most_operands = 1,
    .always_writes = true,
    .starts_no_workers = true,
    .groups = {&report_options},
    .check = check_report,
    .run = run_report,
    .print_table = print_report,
};
