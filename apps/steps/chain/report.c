#include "report.h"

#include "hmc/summary.h"

#include <stdio.h>

json_t *app_describe_chain_options(const struct generator *generator)
{
    const lattask_chain_options *const given = &generator->options;
    return json_pack("{s:o, s:f, s:I, s:i, s:i}", "dims", app_json_integers(generator->dims, 4), "beta",
                     given->beta, "seed", (json_int_t)given->seed, "thermalization", given->thermalization,
                     "separation", given->separation);
}

static void describe_dynamics(const struct generator *generator, int first_update, json_t *report)
{
    const struct chain *const chain = &generator->chain;
    json_object_set(report, "action", json_object_get(chain->settings, "action"));
    json_object_set(report, "settings", chain->settings);
    json_object_set(report, "pseudofermions", chain->pseudofermions);
    json_t *const own = app_describe_trajectories(&generator->history, first_update);
    json_array_extend(json_object_get(report, "plaquette_history"), json_object_get(own, "plaquette"));
    json_object_set(report, "delta_h", json_object_get(own, "delta_h"));
    json_object_set(report, "accepted", json_object_get(own, "accepted"));
    json_object_set(report, "step_history", json_object_get(own, "steps"));
    json_decref(own);
    app_report_equilibrium(report, &generator->history, generator->options.thermalization);
    const char *const warning = app_equilibrium_warning(report, generator->options.thermalization);
    if (warning)
        app_progress_warn(chain->job->progress, chain->directory, "%s", warning);
}

json_t *app_describe_chain(const struct generator *generator, int first_update, json_t *plaquettes)
{
    const struct chain *const chain = &generator->chain;
    json_t *const report = app_describe_chain_options(generator), *const files = json_array();
    char path[PATH_MAX];
    for (int i = 0; i < app_chain_length(chain) && app_chain_name_file(chain, i, path); i++)
        json_array_append_new(files, app_json_text(path));
    json_object_update_new(report,
                           json_pack("{s:o, s:O, s:i, s:O}", "files", files, "plaquettes", chain->plaquettes,
                                     "first_update", first_update, "plaquette_history", plaquettes));
    if (generator->dynamics)
        describe_dynamics(generator, first_update, report);
    return report;
}

void app_print_chain(const json_t *report)
{
    app_print_lattice(report);
    if (json_object_get(report, "action")) {
        app_print_label("action");
        printf("%s, with u0 %g\n", app_member_text(report, "action"),
               app_member_real(json_object_get(report, "settings"), "u0"));
    }
    app_print_label("beta");
    printf("%g\n", app_member_real(report, "beta"));
    app_print_label("seed");
    printf("%lld\n\n%8s  %-12s  %s\n", app_member_integer(report, "seed"), "updates", "plaquette", "file");
    const json_t *const files = json_object_get(report, "files");
    long long updates = app_member_integer(report, "thermalization");
    for (size_t i = 0; i < json_array_size(files); i++, updates += app_member_integer(report, "separation"))
        printf("%8lld  %.10f  %s\n", updates, app_real_at(json_object_get(report, "plaquettes"), i),
               app_text_at(files, i));
    if (json_object_get(report, "action"))
        app_print_dynamics(report);
}
