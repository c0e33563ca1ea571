/* Who writes each path in a run, and who needs each as a folder or as an input. */
#ifndef APP_WORKFLOW_READING_CENSUS_H
#define APP_WORKFLOW_READING_CENSUS_H

#include "document.h"
#include "workflow.h"

#define THE_RUN "the run itself"

struct census {
    const struct workflow *workflow;
    struct document *document;
    json_t *known;  /* for app_real_path() */
    json_t *inputs; /* by their identities */

    /* By their real paths */
    json_t *files, *folders; /* who writes each, and who needs each */
    json_t *output_folders;  /* the step that fills each */
    json_t *result_folders;  /* the configurations' */
    json_t *stems;           /* the number of the step that writes snapshots beside each */
};

/* Who asks for a path, and where the user has said so. */
struct writer {
    json_t *who;
    const char *option;
    int line; /* 0 for the command line */
};

struct census app_census_new(const struct workflow *workflow, struct document *document);
void app_census_free(struct census *census);

/* Fails with the writer's line, and frees the cause. */
bool app_census_refuse(const struct census *census, struct writer writer, char *cause);

void app_census_add_input(const struct census *census, const char *path);

/* In all these, `real` is where the path leads. An input was added, or would be found by a pattern. */
bool app_census_has_pattern_for(const struct census *census, const char *path, const char *real);
bool app_census_has_input(const struct census *census, const char *path, const char *real);

/* Gives a path to a writer, and fails where that or a folder above it is another's. */
bool app_census_claim(const struct census *census, struct writer writer, const char *path, const char *real,
                      enum option_output kind);

#endif
