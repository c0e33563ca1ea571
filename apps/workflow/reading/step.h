/* A step's options: from the workflow file, through its command's tables, to a job on one configuration. */
#ifndef APP_WORKFLOW_READING_STEP_H
#define APP_WORKFLOW_READING_STEP_H

#include "document.h"
#include "workflow.h"
#include "workflow/store/ledger.h"

bool app_step_read_options(struct step *step, struct document *document, yaml_node_t *mapping);

/* A new entry for any step's `options`, from an option for reading files. NULL after a failure. */
json_t *app_read_reading_option(struct document *document, const struct member *member);

/* Checks the options together, and makes the recipes. The step's `from` and its givers must have theirs.
 */
bool app_step_check(const struct workflow *workflow, struct step *step, struct job *whole);

/* Whether it names an input or an output, which is relative to the workflow file. */
bool app_option_is_path(const struct option_spec *option);

/* Whether its value may have placeholders. */
bool app_option_may_vary(const struct option_spec *option);

/* Where the option is given, or else the step. */
int app_step_line_of(const struct step *step, const char *option);

/* As the file has it; empty for a flag that is set, and NULL where it is not given. */
const char *app_step_given(const struct step *step, const struct option_spec *option);

/* For free(): a given option's text on a configuration. NULL where it is not given, or needs a number that
 * the configuration's name lacks. */
char *app_step_text(const struct workflow *workflow, const struct step *step,
                    const struct option_spec *option, struct subject subject);

struct step_job {
    struct job job; /* first, so that it leads to the rest */
    const struct step *step;
    const char *configuration;     /* its name */
    char *texts[MAX_SETTINGS + 1]; /* that the job borrows */
    struct progress progress;      /* with its warnings */
    struct ledger ledger;
    json_t *earlier; /* that the job borrows */
};

#define ANY_CONFIGURATION ((struct subject){"0", "0", 0})

/* The step on a configuration, with the runtime and the progress of `whole`. Its job may have failed already.
 */
struct step_job *app_step_job_new(const struct workflow *workflow, const struct step *step,
                                  struct subject subject, const struct job *whole);

/* Accepts NULL. */
void app_step_job_free(struct step_job *job);

/* Passes the job's failure on, with the line that caused it. */
void app_step_blame(const struct workflow *workflow, const struct step_job *job, struct failure *failure);

/* For free(): the file beside a configuration's results that its command takes as a second operand. */
char *app_step_job_operand(const struct step_job *job, const char *results, const char *configuration);

/* Gives the job its ledger, and that operand if its command has one. */
void app_step_job_place(struct step_job *job, const char *results);

#endif
