#include "census.h"

#include "base/memory.h"
#include "configurations.h"
#include "workflow/store/store.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct census app_census_new(const struct workflow *workflow, struct document *document)
{
    return (struct census){workflow,
                           document,
                           .known = json_object(),
                           .inputs = json_object(),
                           .files = json_object(),
                           .folders = json_object(),
                           .output_folders = json_object(),
                           .result_folders = json_object(),
                           .stems = json_object()};
}

void app_census_free(struct census *census)
{
    json_t *const tables[] = {census->known,          census->inputs,         census->files, census->folders,
                              census->output_folders, census->result_folders, census->stems};
    for (size_t i = 0; i < sizeof tables / sizeof(json_t *); i++)
        json_decref(tables[i]);
}

enum { IDENTITY_SIZE = 48 };

static bool identify(const char *path, char identity[IDENTITY_SIZE])
{
    struct stat status;
    return stat(path, &status) == 0 && snprintf(identity, IDENTITY_SIZE, "%ju:%ju", (uintmax_t)status.st_dev,
                                                (uintmax_t)status.st_ino) > 0;
}

bool app_census_has_pattern_for(const struct census *census, const char *path, const char *real)
{
    char *const plain = app_plain_path(path);
    bool found = false;
    const json_t *const patterns = census->workflow->patterns;
    for (size_t i = 0; !found && i < json_array_size(patterns); i++) {
        const char *const pattern = app_text_at(patterns, i);
        found = fnmatch(pattern, plain, FNM_PATHNAME | FNM_PERIOD) == 0 ||
                fnmatch(pattern, real, FNM_PATHNAME | FNM_PERIOD) == 0;
    }
    free(plain);
    return found;
}

bool app_census_has_input(const struct census *census, const char *path, const char *real)
{
    char identity[IDENTITY_SIZE];
    return (identify(path, identity) && json_object_get(census->inputs, identity)) ||
           app_census_has_pattern_for(census, path, real);
}

bool app_census_refuse(const struct census *census, struct writer writer, char *cause)
{
    if (writer.line > 0)
        app_fail_at(census->document->failure, census->workflow->path, writer.line, "%s: %s", writer.option,
                    cause);
    else
        app_failure_set(census->document->failure, STATUS_FAILED, "%s: %s", writer.option, cause);
    free(cause);
    return false;
}

/* Goes up from a path that is claimed, and claims the folders that it needs. */
static bool claim_way(const struct census *census, struct writer writer, const char *path, const char *real)
{
    char *const folder = app_format("%s", real);
    bool fine = true, is_new = true;
    for (char *slash = NULL; fine && is_new && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        const char *const owner = app_member_text(census->files, folder);
        if (json_object_get(census->result_folders, folder) && app_store_reserves_beside_results(slash + 1))
            fine =
                app_census_refuse(census, writer, app_format(THE_RUN " needs the name %s for results", path));
        else if (owner)
            fine = app_census_refuse(census, writer,
                                     app_format("%s needs a folder where %s writes a file", path, owner));
        is_new = !json_object_get(census->folders, folder);
        if (is_new)
            json_object_set_nocheck(census->folders, folder, writer.who);
    }
    free(folder);
    return fine;
}

bool app_census_claim(const struct census *census, struct writer writer, const char *path, const char *real,
                      enum option_output kind)
{
    json_t *const claimed = kind == OUTPUT_FILE ? census->files : census->output_folders;
    const json_t *const file = json_object_get(census->files, real);
    const json_t *const owner = file ? file : json_object_get(claimed, real);
    const char *const user = app_member_text(census->folders, real);
    if (owner && owner != writer.who)
        return app_census_refuse(census, writer,
                                 app_format("%s writes %s too", json_string_value(owner), path));
    if (file)
        return app_census_refuse(
            census, writer,
            app_format("several configurations would write %s; put $configuration in its name", path));
    if (kind == OUTPUT_FILE && user)
        return app_census_refuse(census, writer, app_format("%s needs %s as a folder", user, path));
    json_object_set_nocheck(claimed, real, writer.who);
    if (kind == OUTPUT_FOLDER)
        json_object_set_nocheck(census->folders, real, writer.who);
    return claim_way(census, writer, path, real);
}

void app_census_add_input(const struct census *census, const char *path)
{
    char identity[IDENTITY_SIZE];
    if (identify(path, identity))
        json_object_set_new(census->inputs, identity, json_true());
}
