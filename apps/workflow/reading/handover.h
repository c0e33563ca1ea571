/* `eigenvectors: STEP`, `multigrid: STEP` and `propagators: STEP`, by which a step takes what another makes.
 *
 * The taker's job gets the giver's, and asks that for what it needs. Whether their quarks agree is left to
 * the taker's own checks. */
#ifndef APP_WORKFLOW_READING_HANDOVER_H
#define APP_WORKFLOW_READING_HANDOVER_H

#include "document.h"
#include "workflow.h"

struct ware_words {
    const char *key;     /* of a step, and of its recipe */
    const char *givers;  /* the commands that give it */
    const char *of_part; /* before a parameter of the giver's that has changed */
};

extern const struct ware_words app_wares[WARE_COUNT];

/* WARE_COUNT for any other key. */
enum ware app_ware_named(const char *key);

/* Sets the step's `givers`. All steps must know their `from`. */
bool app_handover_read(const struct workflow *workflow, struct step *step, struct document *document);

/* Gives a step's job its givers, which must have been checked. */
void app_handover_connect(const struct workflow *workflow, const struct step *step, struct job *job);

/* Wrong usage where one of those reads the configuration in another way. */
bool app_handover_check(struct job *job);

/* Whether the giver's recipe is a part of the taker's. */
bool app_handover_is_in_recipe(const struct step *taker, enum ware ware);

#endif
