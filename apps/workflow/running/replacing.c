#include "replacing.h"

#include "base/fingerprint.h"
#include "base/memory.h"
#include "extending.h"
#include "workflow/reading/recipe.h"
#include "workflow/store/store.h"

#include <errno.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool app_result_is_of(const json_t *provenance, const struct configuration *configuration)
{
    const json_t *const input = json_object_get(provenance, "input");
    return app_same_content(input, configuration->input) && !app_extents_differ(input, configuration->input);
}

bool app_result_answers(const json_t *provenance, const struct configuration *configuration,
                        const struct step *step)
{
    return app_result_is_of(provenance, configuration) &&
           app_recipe_answers(json_object_get(provenance, "recipe"), step->recipe);
}

void app_note_replacement(struct configuration *configuration, const struct step *step,
                          const json_t *provenance)
{
    json_t *const changes = app_recipe_changes(json_object_get(provenance, "recipe"), step->recipe);
    if (!app_same_content(json_object_get(provenance, "input"), configuration->input))
        json_array_insert_new(changes, 0, json_string("the configuration has other content"));
    if (app_extents_differ(json_object_get(provenance, "input"), configuration->input))
        json_array_insert_new(changes, 0, json_string("the lattice has other extents"));
    json_t *const note = json_pack("{s:s, s:o, s:I}", "step", step->name, "changes", changes, "files",
                                   (json_int_t)json_array_size(json_object_get(provenance, "files")));
    const struct piece *const piece =
        app_piece_of(configuration, (int)(step - configuration->campaign->workflow.steps));
    if (piece->extends)
        json_object_update_new(note, json_pack("{s:I, s:I}", "kept_solves",
                                               (json_int_t)(piece->solves.all - piece->solves.left),
                                               "new_solves", (json_int_t)piece->solves.left));
    pthread_mutex_lock(&configuration->campaign->lock);
    if (!configuration->replaced)
        configuration->replaced = json_array();
    json_array_append_new(configuration->replaced, note);
    pthread_mutex_unlock(&configuration->campaign->lock);
}

/* Its name comes from its content, so jobs that repeat each other's work make one copy. */
static bool keep_aside(const struct configuration *configuration, const struct step *step, json_t *old,
                       struct failure *failure)
{
    char *const own = app_path_within(configuration->campaign->folder, configuration->name);
    char *const folder = app_path_within(own, REPLACED_FOLDER);
    char *const text = json_dumps(old, JSON_REAL_PRECISION(17));
    char *const path =
        app_format("%s/%s.%08" PRIx32 ".json", folder, step->name, libdeflate_crc32(0, text, strlen(text)));
    const bool done =
        (mkdir(folder, 0777) == 0 || errno == EEXIST ||
         FAIL(failure, "%s: cannot make the directory: %s", folder, strerror(errno))) &&
        (app_json_save(old, path) == LATTASK_OK || FAIL(failure, "%s", lattask_error_message()));
    free(path);
    free(text);
    free(folder);
    free(own);
    return done;
}

struct succession {
    const struct configuration *configuration;
    const struct step *step;
    json_t *result, *old; /* the second is NULL unless it is to be kept */
    struct failure *failure;
};

/* The copy comes last, so that there is none where the new result finds no room. */
static bool fill(FILE *file, void *context)
{
    const struct succession *const of = context;
    return app_json_print(file, of->result) && fflush(file) == 0 &&
           (!of->old || keep_aside(of->configuration, of->step, of->old, of->failure));
}

bool app_result_replace(struct configuration *configuration, const struct step *step, json_t *result,
                        struct failure *failure)
{
    const char *const folder = configuration->campaign->folder;
    json_t *old = NULL;
    if (!app_store_read_result(folder, configuration->name, step->name, &old, failure))
        return false;
    const bool differs = old && !app_result_answers(app_provenance_of(old), configuration, step);
    struct succession succession = {configuration, step, result, differs ? old : NULL, failure};
    char *const path = app_store_result_path(folder, configuration->name, step->name);
    const bool done = lattask_output_write(path, fill, &succession) == LATTASK_OK ||
                      FAIL(failure, "%s", lattask_error_message());
    if (done && differs)
        app_note_replacement(configuration, step, app_provenance_of(old));
    free(path);
    json_decref(old);
    return done;
}
