#include "propagators.h"

#include "base/paths.h"
#include "command/outputs.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { INFO_SCHEMA = 1 };

void app_propagators_plan(const struct job *job, const struct option_spec *bits, struct quark_plan *plan)
{
    plan->folder = app_job_text(job, bits->needs);
    plan->bits = app_job_integer(job, bits);
}

bool app_propagator_path(char path[PATH_MAX], const struct saving *saving, int place, int source)
{
    const struct quark_plan *const plan = saving->plan;
    char hit[PHRASE_SIZE] = "";
    if (plan->sources.kind == LATTASK_RANDOM_WALL)
        snprintf(hit, sizeof hit, ".hit%d", source % plan->sources.hits);
    char *const stem = app_path_within(plan->folder, saving->configuration);
    char *const quark = app_quark_name(plan, place);
    const bool fits = snprintf(path, PATH_MAX, "%s.%s.t%d%s.scidac", stem, quark,
                               app_source_time(&plan->sources, source), hit) < PATH_MAX;
    free(quark);
    free(stem);
    return fits;
}

bool app_propagators_prepare(struct job *job, const struct saving *saving)
{
    const struct quark_plan *const plan = saving->plan;
    char path[PATH_MAX];
    for (int place = 0; place < plan->count; place++) {
        for (int source = 0; source < app_source_count(&plan->sources); source++) {
            if (!app_propagator_path(path, saving, place, source) ||
                (access(path, F_OK) != 0 && errno == ENAMETOOLONG))
                return FAIL(&job->failure, "%s: %s", path, strerror(ENAMETOOLONG));
            if (!app_job_check_replaceable(job, path, COSTLY_FILE))
                return false;
        }
    }
    return app_job_make_directory(job, plan->folder) && app_job_check_writable(job, path);
}

/* The file describes itself with the report's settings, as JSON. */
lattask_status app_propagator_save(struct job *job, const struct saving *saving, int place, int source,
                                   const lattask_propagator *propagator)
{
    const struct quark_plan *const plan = saving->plan;
    char path[PATH_MAX];
    app_propagator_path(path, saving, place, source);
    json_t *const settings = app_json_stored(INFO_SCHEMA);
    json_object_update(settings, saving->settings);
    json_object_del(settings, "source_times");
    json_object_del(settings, "hits");
    json_object_set_new(settings, app_quark_key(plan), json_real(plan->masses[place]));
    if (!plan->is_wilson)
        json_object_set_new(settings, "naik_epsilon", json_real(plan->naik_epsilons[place]));
    json_object_update_new(
        settings, json_pack("{s:o*, s:i, s:i}", "twist", app_json_twist(plan->twists[place]), "time",
                            app_source_time(&plan->sources, source), "hit", source % plan->sources.hits));
    char *const info = json_dumps(settings, 0);
    app_progress_say(job->progress, "writing %s", path);
    app_job_note_writing(job, path, WRITING_BEGINS);
    const lattask_status status = lattask_propagator_write(propagator, path, plan->bits, info);
    app_job_try(job, status); /* before another call replaces its message */
    app_job_note_writing(job, path, status == LATTASK_OK ? WRITING_DONE : WRITING_FAILED);
    free(info);
    json_decref(settings);
    return status;
}
