/* Kinds of step that users bring (lattask/step.h), as commands like the others. */
#ifndef APP_STEPS_OWN_KINDS_H
#define APP_STEPS_OWN_KINDS_H

#include "command/command.h"

#include <lattask/step.h>

struct own_kind {
    struct command command; /* first, so that it leads to the rest */
    lattask_step_kind given;
    struct option_group group;
    struct option_spec options[LATTASK_MAX_STEP_OPTIONS + 1];
    char names[LATTASK_MAX_STEP_OPTIONS][MAX_OPTION_NAME + 1]; /* of those, with dashes for underscores */
    char *option_names;                                        /* in words */
    char *version;
    struct own_kind *earlier;
};

/* Starts as zero. */
struct own_kinds {
    struct own_kind *last;
};

/* Checks the kind, whose texts it borrows. `version` is for one that states none. */
bool app_own_kind_add(struct own_kinds *kinds, const lattask_step_kind *given, const char *version,
                      struct failure *failure);
void app_own_kinds_free(struct own_kinds *kinds);

/* Both are NULL for what is no such kind. */
const struct own_kind *app_own_kind_named(const struct own_kinds *kinds, const char *name);
const struct own_kind *app_own_kind_of(const struct command *command);

#endif
