/* The table of masses. */
#include "description.h"
#include "spectrum.h"
#include "steps/quarks/hadrons/particles.h"

/* A correlator always has a line for the particle that it is for, and one for a partner that it determines.
 */
static void add_mass(json_t *list, const struct correlator_fit *correlator, int state, bool oscillates,
                     int rank)
{
    const char *const particle = app_particle_in(correlator->series->attributes, oscillates);
    const bool is_partner = state != correlator->wanted;
    if (app_particle_rank(particle) != rank ||
        (is_partner && !app_state_is_determined(&correlator->fit, state)))
        return;
    json_t *const entry = json_pack("{s:s?, s:s, s:b, s:o}", "particle", particle, "correlator",
                                    correlator->series->name, "oscillates", oscillates, "mass",
                                    state == NO_STATE ? json_pack("{s:n, s:n}", "mean", "error")
                                                      : app_describe_mass(&correlator->fit, state));
    if (correlator->fit.states.count > 0)
        app_describe_quality(entry, &correlator->fit.quality, 0);
    app_describe_flaws(entry, correlator->flaws);
    json_array_append_new(list, entry);
}

static void add_masses(json_t *list, const struct correlator_fit *correlator, int rank)
{
    if (correlator->wanted == NO_STATE)
        add_mass(list, correlator, NO_STATE, app_wants_oscillating(correlator->series->attributes), rank);
    for (int state = 0; state < correlator->fit.states.count; state++)
        add_mass(list, correlator, state, correlator->fit.states.oscillates[state], rank);
}

/* A particle's usual operator leads. */
static bool is_usual(const json_t *attributes)
{
    return app_is_goldstone(attributes) || app_channel_is(attributes, "g5");
}

json_t *app_list_masses(const struct spectrum *spectrum)
{
    json_t *const list = json_array();
    for (int rank = 0; rank < PARTICLE_RANKS; rank++)
        for (int usual = 1; usual >= 0; usual--)
            for (size_t i = 0; i < spectrum->count; i++)
                if (is_usual(spectrum->fits[i].series->attributes) == usual)
                    add_masses(list, &spectrum->fits[i], rank);
    return list;
}
