#include "chains.h"

#include "steps/chain/chain.h"
#include "steps/chain/hmc/summary.h"
#include "workflow/store/store.h"

#include <stdlib.h>
#include <unistd.h>

/* Takes the record. */
static json_t *describe(json_t *record, const struct trajectories *trajectories)
{
    static const char *const no_settings[] = {"schema", "version", "plaquettes", "pseudofermions"};
    json_t *const chain = json_pack("{s:o, s:O*, s:o}", "settings", record, "pseudofermions",
                                    json_object_get(record, "pseudofermions"), "history",
                                    app_describe_trajectories(trajectories, 0));
    for (size_t i = 0; i < sizeof no_settings / sizeof *no_settings; i++)
        json_object_del(record, no_settings[i]);
    app_report_equilibrium(chain, trajectories, (int)app_member_integer(record, "thermalization"));
    return chain;
}

/* Whether it leads to all the record's files. */
static bool read_history(struct trajectories *trajectories, const json_t *record, struct failure *failure)
{
    const json_t *const plaquettes = json_object_get(record, "plaquettes");
    const long long files = (long long)json_array_size(plaquettes),
                    last = (int)app_member_integer(record, "thermalization") +
                           (files - 1) * (int)app_member_integer(record, "separation");
    return app_trajectories_read(trajectories, failure) &&
           app_trajectories_check_own(trajectories, record, plaquettes, failure) &&
           app_trajectories_check_length(trajectories, files > 0 ? last : 0, failure);
}

/* A history that is damaged counts up to there, with a warning. */
static json_t *read_chain(const char *directory)
{
    json_t *const record = app_chain_record_in(directory);
    if (!app_member_text(record, "action") || app_member_integer(record, "thermalization") < 0) {
        json_decref(record);
        return NULL;
    }
    struct failure failure = {0};
    struct trajectories trajectories = app_trajectories_of(directory);
    const bool is_sound = read_history(&trajectories, record, &failure);
    json_t *const chain = describe(record, &trajectories);
    const char *const warning =
        is_sound ? app_equilibrium_warning(chain, (int)app_member_integer(record, "thermalization"))
                 : failure.message;
    json_object_set_new(chain, "warning", warning ? app_json_text(warning) : json_null());
    app_trajectories_free(&trajectories);
    return chain;
}

json_t *app_chain_found_in(const char *directory, const char *first_configuration, bool expected)
{
    json_t *const own = read_chain(directory);
    if (!own && !expected)
        return NULL;
    json_t *const chain = json_pack("{s:o, s:o}", "directory", app_json_text(directory),
                                    "first_configuration", app_json_text(first_configuration));
    json_object_update_new(chain, own);
    return chain;
}

bool app_chains_store(const char *folder, json_t *chains, struct failure *failure)
{
    char *const path = app_path_within(folder, CHAINS_FILE);
    json_t *const stored = app_json_stored(STORE_SCHEMA);
    json_object_set(stored, "chains", chains);
    bool done = true;
    if (json_array_size(chains) == 0)
        unlink(path);
    else
        done = app_json_save(stored, path) == LATTASK_OK || FAIL(failure, "%s", lattask_error_message());
    json_decref(stored);
    free(path);
    return done;
}

static void bring_up_to_date(json_t *chain)
{
    const char *const directory = app_member_text(chain, "directory");
    json_t *const now = directory ? read_chain(directory) : NULL;
    const json_t *const settings = json_object_get(chain, "settings");
    if (!settings || (json_equal(settings, json_object_get(now, "settings")) &&
                      app_member_integer(now, "trajectories") > app_member_integer(chain, "trajectories")))
        json_object_update(chain, now);
    json_decref(now);
}

json_t *app_chains_load(const char *folder)
{
    char *const path = app_path_within(folder, CHAINS_FILE);
    json_t *stored = NULL, *const chains = json_array();
    app_store_read_note(path, &stored, &(struct failure){0});
    const json_t *const all = json_object_get(stored, "chains");
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *const chain = json_array_get(all, i);
        bring_up_to_date(chain);
        if (app_member_integer(chain, "trajectories") > 0 || app_member_text(chain, "warning"))
            json_array_append(chains, chain);
    }
    json_decref(stored);
    free(path);
    return chains;
}
