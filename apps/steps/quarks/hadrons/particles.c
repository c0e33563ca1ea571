#include "particles.h"

#include "base/json.h"

#include <string.h>

bool app_is_staggered(const json_t *attributes)
{
    return json_object_get(attributes, "mass") || json_object_get(attributes, "masses");
}

bool app_channel_is(const json_t *attributes, const char *channel)
{
    const char *const own = app_member_text(attributes, "channel");
    return own && strcmp(own, channel) == 0;
}

bool app_is_goldstone(const json_t *attributes)
{
    return app_is_staggered(attributes) &&
           (!json_object_get(attributes, "channel") || app_channel_is(attributes, "pion5") ||
            app_channel_is(attributes, "G5-G5"));
}

bool app_is_at_rest(const json_t *attributes)
{
    const json_t *const twists = json_object_get(attributes, "twists");
    for (size_t i = 0; i < 3; i++)
        if (app_integer_at(json_object_get(attributes, "momentum"), i) != 0)
            return false;
    return !twists || json_equal(json_array_get(twists, 0), json_array_get(twists, 1));
}

static const char *wilson_particle(const json_t *attributes)
{
    static const struct {
        const char *particle, *channels[7];
    } table[] = {
        {"pion", {"g5", "gtg5", "axial"}},         {"rho", {"gx", "gy", "gz", "gxgt", "gygt", "gzgt"}},
        {"nucleon", {"nucleon", "nucleon-minus"}}, {"a0", {"1"}},
        {"a1", {"gxg5", "gyg5", "gzg5"}},          {"b1", {"gxgy", "gxgz", "gygz"}},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        for (const char *const *channel = table[i].channels; *channel; channel++)
            if (app_channel_is(attributes, *channel))
                return table[i].particle;
    return NULL;
}

const char *app_particle_in(const json_t *attributes, bool oscillating)
{
    if (!json_object_get(attributes, "channel"))
        return oscillating ? NULL : "pion";
    if (app_is_staggered(attributes))
        return app_member_text(attributes, oscillating ? "partner" : "particle");
    return oscillating ? NULL : wilson_particle(attributes);
}

/* An absent partner is certain only for the Goldstone pion, whose charge is conserved exactly. */
bool app_may_oscillate(const json_t *attributes)
{
    return json_object_get(attributes, "masses") &&
           (app_particle_in(attributes, true) || !app_is_goldstone(attributes));
}

bool app_wants_oscillating(const json_t *attributes)
{
    return app_particle_rank(app_particle_in(attributes, true)) <
           app_particle_rank(app_particle_in(attributes, false));
}

int app_particle_rank(const char *particle)
{
    static const char *const order[PARTICLE_RANKS - 1] = {"pion", "rho", "nucleon",      "a0",
                                                          "a1",   "b1",  "nucleon-minus"};
    int rank = 0;
    while (rank < PARTICLE_RANKS - 1 && !(particle && strcmp(particle, order[rank]) == 0))
        rank++;
    return rank;
}
