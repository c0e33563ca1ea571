/* How far the staggered pions' squared masses lie above the Goldstone pion's. */
#include "analysis/names.h"
#include "base/json.h"
#include "spectrum.h"
#include "steps/quarks/hadrons/particles.h"

#include <stdlib.h>
#include <string.h>

/* The tastes that rotations make equivalent, in the usual order of their masses. */
static const struct multiplet {
    const char *name, *tastes[4];
} multiplets[] = {
    {"G5T", {"G5T"}},
    {"G5i", {"G5X", "G5Y", "G5Z"}},
    {"Gij", {"GXY", "GZX", "GYZ"}},
    {"GiT", {"GXT", "GYT", "GZT"}},
    {"Gi", {"GX", "GY", "GZ"}},
    {"GT", {"GT"}},
    {"G1", {"G1"}},
};

static bool is_member(const struct correlator_fit *pion, const struct multiplet *multiplet)
{
    const json_t *const attributes = pion->series->attributes;
    const char *const taste = app_member_text(attributes, "taste");
    if (!taste || app_particle_rank(app_particle_in(attributes, app_wants_oscillating(attributes))) != 0)
        return false;
    for (const char *const *member = multiplet->tastes; *member; member++)
        if (strcmp(*member, taste) == 0)
            return true;
    return false;
}

static double squared_mass(const struct correlator_fit *pion, size_t row)
{
    const double mass = app_state_mass(&pion->fit, pion->wanted, row);
    return mass * mass;
}

static void add_splitting(json_t *list, const struct spectrum *spectrum,
                          const struct correlator_fit *goldstone, const struct multiplet *multiplet)
{
    const struct resamples splitting = app_resamples_new(goldstone->fit.parameters.bins, 1);
    json_t *const names = json_array();
    unsigned flaws = goldstone->flaws;
    for (const struct correlator_fit *pion = spectrum->fits; pion < spectrum->fits + spectrum->count;
         pion++) {
        if (!is_member(pion, multiplet) || !app_fits_belong_together(pion, goldstone))
            continue;
        json_array_append_new(names, json_string(pion->series->name));
        flaws |= pion->flaws;
        for (size_t row = 0; row <= splitting.bins; row++)
            splitting.values[row] += squared_mass(pion, row) - squared_mass(goldstone, row);
    }
    if (json_array_size(names) > 0) {
        for (size_t row = 0; row <= splitting.bins; row++)
            splitting.values[row] /= (double)json_array_size(names);
        char *const quarks = app_quarks_name(goldstone->series->attributes);
        json_t *const entry = json_pack("{s:s, s:s, s:s, s:O, s:o}", "quarks", quarks, "taste",
                                        multiplet->name, "goldstone", goldstone->series->name, "correlators",
                                        names, "value", app_resamples_estimate(&splitting, 0));
        app_describe_flaws(entry, flaws);
        json_array_append_new(list, entry);
        free(quarks);
    }
    json_decref(names);
    free(splitting.values);
}

/* The Goldstone pion has two names, and a step may list both. */
static bool is_first_goldstone(const struct spectrum *spectrum, const struct correlator_fit *pion)
{
    if (!app_is_goldstone(pion->series->attributes) || !app_is_fitted_at_rest(pion))
        return false;
    for (const struct correlator_fit *other = spectrum->fits; other < pion; other++)
        if (app_is_goldstone(other->series->attributes) && app_fits_belong_together(other, pion))
            return false;
    return true;
}

json_t *app_list_taste_splittings(const struct spectrum *spectrum)
{
    json_t *const list = json_array();
    for (const struct correlator_fit *pion = spectrum->fits; pion < spectrum->fits + spectrum->count;
         pion++) {
        if (!is_first_goldstone(spectrum, pion))
            continue;
        for (size_t i = 0; i < sizeof multiplets / sizeof *multiplets; i++)
            add_splitting(list, spectrum, pion, &multiplets[i]);
    }
    return list;
}
