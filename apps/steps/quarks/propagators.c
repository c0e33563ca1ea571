#include "propagators.h"

#include "cli/overwriting.h"
#include "cli/paths.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { INFO_SCHEMA = 1 };

bool app_propagator_path(char path[PATH_MAX], const struct pion_plan *plan, int mass, int source)
{
    char hit[PHRASE_SIZE] = "";
    if (plan->sources.source == LATTASK_RANDOM_WALL)
        snprintf(hit, sizeof hit, ".hit%d", source % plan->sources.hits);
    char *const stem = app_path_within(plan->folder, plan->configuration);
    char *const quark = app_quark_name(&plan->quarks, mass);
    const bool fits = snprintf(path, PATH_MAX, "%s.%s.t%d%s.scidac", stem, quark,
                               app_source_time(&plan->quarks.sources, source), hit) < PATH_MAX;
    free(quark);
    free(stem);
    return fits;
}

bool app_propagators_prepare(struct job *job, const struct pion_plan *plan)
{
    char path[PATH_MAX];
    for (int mass = 0; mass < plan->quarks.count; mass++) {
        for (int source = 0; source < plan->sources.time_count * plan->sources.hits; source++) {
            if (!app_propagator_path(path, plan, mass, source) ||
                (access(path, F_OK) != 0 && errno == ENAMETOOLONG))
                return FAIL(&job->failure, "%s: %s", path, strerror(ENAMETOOLONG));
            if (!app_job_check_replaceable(job, path, COSTLY_FILE))
                return false;
        }
    }
    return app_job_make_directory(job, plan->folder) && app_job_check_writable(job, path);
}

/* The file describes itself with the report's settings, as JSON. */
lattask_status app_propagator_save_with(struct job *job, const struct pion_plan *plan, int mass, int source,
                                        const lattask_propagator *propagator, json_t *description)
{
    char path[PATH_MAX];
    app_propagator_path(path, plan, mass, source);
    json_t *const settings = app_json_stored(INFO_SCHEMA);
    json_object_update_new(settings, description);
    json_object_del(settings, "source_times");
    json_object_del(settings, "hits");
    json_object_set_new(settings, app_quark_key(&plan->quarks), json_real(plan->quarks.masses[mass]));
    if (!plan->quarks.is_wilson)
        json_object_set_new(settings, "naik_epsilon", json_real(plan->quarks.naik_epsilons[mass]));
    json_object_update_new(settings,
                           json_pack("{s:o*, s:i, s:i}", "twist", app_json_twist(plan->quarks.twists[mass]),
                                     "time", app_source_time(&plan->quarks.sources, source), "hit",
                                     source % plan->sources.hits));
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

lattask_status app_propagator_save(struct job *job, const struct pion_plan *plan, int mass, int source,
                                   const lattask_propagator *propagator)
{
    return app_propagator_save_with(job, plan, mass, source, propagator, app_pion_describe(job, plan));
}
