#include "names.h"

#include "base/json.h"
#include "steps/quarks/label.h"

#include <stdlib.h>
#include <string.h>

json_t *app_entry_identity(const json_t *entry)
{
    static const char *const keys[] = {"mass",  "masses", "naik_epsilon", "naik_epsilons", "kappa", "kappas",
                                       "twist", "twists", "channel",      "momentum",      "sink"};
    json_t *const identity = json_object();
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (json_object_get(entry, keys[i]))
            json_object_set(identity, keys[i], json_object_get(entry, keys[i]));
    return identity;
}

static double item(const json_t *array, size_t i)
{
    return json_number_value(json_array_get(array, i));
}

/* An entry has a list for its quarks, or else one number for them all. */
static double of_quark(const json_t *entry, const char *list, const char *single, size_t quark)
{
    return json_object_get(entry, list) ? item(json_object_get(entry, list), quark)
                                        : json_number_value(json_object_get(entry, single));
}

static bool is_wilson(const json_t *entry)
{
    return json_object_get(entry, "kappa") || json_object_get(entry, "kappas");
}

double app_quark_mass(const json_t *entry, size_t quark)
{
    return is_wilson(entry) ? of_quark(entry, "kappas", "kappa", quark)
                            : of_quark(entry, "masses", "mass", quark);
}

/* For free(). */
static char *quark_name(const json_t *entry, size_t quark)
{
    const json_t *const twists = json_object_get(entry, "twists");
    const json_t *const twist = twists ? json_array_get(twists, quark) : json_object_get(entry, "twist");
    return app_quark_label(is_wilson(entry), app_quark_mass(entry, quark),
                           of_quark(entry, "naik_epsilons", "naik_epsilon", quark),
                           (const double[]){item(twist, 0), item(twist, 1), item(twist, 2)});
}

static bool has_quark(const json_t *entry, size_t quark)
{
    return json_array_get(json_object_get(entry, "masses"), quark) ||
           json_array_get(json_object_get(entry, "kappas"), quark) ||
           json_array_get(json_object_get(entry, "twists"), quark);
}

char *app_quarks_name(const json_t *entry)
{
    char *const first = quark_name(entry, 0), *all = app_format("%s", first);
    bool are_alike = true;
    for (size_t quark = 1; has_quark(entry, quark); quark++) {
        char *const next = quark_name(entry, quark), *const longer = app_format("%s+%s", all, next);
        are_alike &= strcmp(next, first) == 0;
        free(next);
        free(all);
        all = longer;
    }
    free(are_alike ? all : first);
    return are_alike ? first : all;
}

char *app_entry_name(const json_t *entry)
{
    const json_t *const momentum = json_object_get(entry, "momentum");
    const char *const channel = app_member_text(entry, "channel"), *const sink =
                                                                       app_member_text(entry, "sink");
    char *const quarks = app_quarks_name(entry);
    if (!channel)
        return quarks;
    char *const name = app_format("%s.%s.p%.0f_%.0f_%.0f%s%s", quarks, channel, item(momentum, 0),
                                  item(momentum, 1), item(momentum, 2), sink ? "." : "", sink ? sink : "");
    free(quarks);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
        *slash = ':'; /* HDF5 would take it for a group */
    return name;
}
