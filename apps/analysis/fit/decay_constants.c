/* Pseudoscalar decay constants, normalised as docs/conventions.md derives: the physical pion has 130 MeV. */
#include "analysis/names.h"
#include "base/json.h"
#include "spectrum.h"
#include "steps/quarks/hadrons/particles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Takes the values. `axial` may be NULL. */
static json_t *describe(struct resamples values, const struct correlator_fit *pion,
                        const struct correlator_fit *axial)
{
    char *const quarks = app_quarks_name(pion->series->attributes);
    json_t *const entry =
        json_pack("{s:s, s:[s, s*], s:o}", "quarks", quarks, "correlators", pion->series->name,
                  axial ? axial->series->name : NULL, "value", app_resamples_estimate(&values, 0));
    app_describe_flaws(entry, pion->flaws | (axial ? axial->flaws : 0) |
                                  (app_resamples_exceed(&values, 0, 4) ? 0 : FLAW_ILL_DETERMINED));
    free(quarks);
    free(values.values);
    return entry;
}

static json_t *from_goldstone(const struct correlator_fit *pion)
{
    const json_t *const attributes = pion->series->attributes;
    const double quark_masses = app_quark_mass(attributes, 0) + app_quark_mass(attributes, 1);
    const struct resamples values = app_resamples_new(pion->fit.parameters.bins, 1);
    for (size_t row = 0; row <= values.bins; row++)
        values.values[row] = quark_masses * sqrt(2 * app_state_amplitude(&pion->fit, pion->wanted, row) /
                                                 pow(app_state_mass(&pion->fit, pion->wanted, row), 3));
    return describe(values, pion, NULL);
}

/* The axial amplitude is fitted anew with the pion's mass, so that both are amplitudes of one exponential. */
static json_t *from_axial(const struct correlator_fit *pion, const struct correlator_fit *axial)
{
    const json_t *const attributes = pion->series->attributes;
    const double quark_fields = 2 * sqrt(app_quark_mass(attributes, 0) * app_quark_mass(attributes, 1));
    const struct resamples values = app_resamples_new(pion->fit.parameters.bins, 1);
    struct window window =
        app_window(&axial->folded.data, axial->fit.quality.first, axial->fit.quality.last, true);
    for (size_t row = 0; row <= values.bins; row++) {
        const double mass = app_state_mass(&pion->fit, 0, row);
        values.values[row] = quark_fields * fabs(app_amplitude_for(&window, &axial->fit, row, mass)) *
                             sqrt(2 / (mass * app_state_amplitude(&pion->fit, 0, row)));
    }
    app_window_free(&window);
    return describe(values, pion, axial);
}

static double sink_width(const struct spectrum *spectrum, const struct correlator_fit *correlator)
{
    return json_object_get(correlator->series->attributes, "sink")
               ? 0
               : json_number_value(json_object_get(spectrum->parameters, "sink_width"));
}

/* The current must be local, and the pion's two ends alike, for the source's overlap to cancel. */
static const struct correlator_fit *pion_for(const struct spectrum *spectrum,
                                             const struct correlator_fit *axial)
{
    const double source_width = json_number_value(json_object_get(spectrum->parameters, "source_width"));
    if (!app_channel_is(axial->series->attributes, "axial") || sink_width(spectrum, axial) != 0)
        return NULL;
    for (const struct correlator_fit *pion = spectrum->fits; pion < spectrum->fits + spectrum->count; pion++)
        if (app_channel_is(pion->series->attributes, "g5") && sink_width(spectrum, pion) == source_width &&
            app_fits_belong_together(pion, axial))
            return pion;
    return NULL;
}

json_t *app_list_decay_constants(const struct spectrum *spectrum)
{
    const char *const source = app_member_text(spectrum->parameters, "source");
    const bool is_local = !source || strcmp(source, "corner-wall") != 0;
    json_t *const list = json_array();
    for (const struct correlator_fit *fit = spectrum->fits; fit < spectrum->fits + spectrum->count; fit++) {
        const struct correlator_fit *const pion = pion_for(spectrum, fit);
        if (pion)
            json_array_append_new(list, from_axial(pion, fit));
        else if (is_local && app_is_goldstone(fit->series->attributes) && app_is_fitted_at_rest(fit))
            json_array_append_new(list, from_goldstone(fit));
    }
    return list;
}
