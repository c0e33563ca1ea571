/* A step's solves while it runs: which are kept from its earlier result, which another step has done, and how
 * each has ended. Whatever is solved or borrowed passes through here, to be saved and left for other steps.
 */
#ifndef APP_STEPS_QUARKS_REUSE_PARTS_H
#define APP_STEPS_QUARKS_REUSE_PARTS_H

#include "earlier.h"
#include "handed.h"
#include "propagators.h"

struct parts {
    struct job *job;
    struct quark_plan *plan;
    struct saving saving;
    struct earlier earlier;
    const struct propagators *taken;
    struct match in_taken;
    struct propagators *left;
    json_t *outcomes; /* as the earlier result's */
    json_t *files;    /* by path: true for one that is kept, false for one that is written now */
};

/* app_parts_close() follows. */
struct parts app_parts_open(struct job *job, struct quark_plan *plan, const char *configuration);

/* Before the first solve. `settings` describe the files that are saved, and it takes them. */
bool app_parts_begin(struct parts *parts, const struct inputs *inputs, json_t *settings);

/* With the list of what app_parts_describe() has given, the job has a result: it gets the outcomes and the
 * files that are kept, and its solves are judged. */
void app_parts_close(const struct parts *parts, const json_t *solves);

/* The earlier result's number for a source, if all of it that concerns this quark may be kept. */
int app_parts_kept(const struct parts *parts, int place, int source);

/* Whether it is kept with a file that gives its solution again; and that solution, as a new field. */
bool app_parts_can_read(const struct parts *parts, int place, int source);
bool app_parts_read(const struct parts *parts, int place, int source, lattask_field **solution);

/* Whether other steps can have all that is kept from such files, and be told how each solve has ended. */
bool app_parts_are_saved(const struct parts *parts);

/* As the library's `recall` and `keep`. Noise on all sites has no propagator. */
lattask_field *app_parts_borrow(const struct parts *parts, struct solve_id id);
lattask_status app_parts_note(const struct parts *parts, struct solve_id id,
                              const lattask_propagator *propagator, const lattask_solve_report *worst);

/* Whether a source has its file. */
bool app_parts_file(const struct parts *parts, int place, int source, char path[PATH_MAX]);

/* Gives a quark's entry in a report its `files`, if the step saves any. */
void app_parts_list_files(const struct parts *parts, int place, json_t *solve);

/* A new object: how a quark's solves have ended. */
json_t *app_parts_describe(const struct parts *parts, int place);

#endif
