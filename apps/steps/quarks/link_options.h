/* The options that define a quark operator's links, for any command's table. */
#ifndef APP_STEPS_QUARKS_LINK_OPTIONS_H
#define APP_STEPS_QUARKS_LINK_OPTIONS_H

#include "command/job.h"

extern const char *const app_boundary_names[], *const app_link_real_names[];

/* The choices of --action: the library's staggered ones, and for some commands these after them. */
enum { WILSON_QUARKS = LATTASK_HISQ + 1, CLOVER_QUARKS };
enum {
    STAGGERED_ACTIONS = (1 << WILSON_QUARKS) - 1,
    WILSON_ACTIONS = 1 << WILSON_QUARKS | 1 << CLOVER_QUARKS
};
extern const char *const app_staggered_action_names[], *const app_action_names[];

/* The entry for --action, but for its choices. */
#define ACTION_OPTION .name = "action", .type = OPTION_CHOICE, .required = true, .help = "the quark action"

#define TIME_BOUNDARY_OPTION                                                                                 \
    .name = "time-boundary", .type = OPTION_CHOICE, .choices = app_boundary_names,                           \
    .fallback = "antiperiodic", .help = "the quarks' boundary condition in time"
#define LINK_REALS_OPTION                                                                                    \
    .name = "link-reals", .type = OPTION_INTEGER, .choices = app_link_real_names,                            \
    .help = "stored per unitary link, if not the fewest that lose nothing"

/* It lacks its placeholder, its help and `most`. */
#define TWIST_OPTION                                                                                         \
    .name = "twist", .type = OPTION_REAL, .separator = ',', .fewest = 3, .min = -LATTASK_MAX_EXTENT,         \
    .max = LATTASK_MAX_EXTENT, .fallback = "0,0,0", .is_addition = true

/* These depend on the entry for --action. The second lacks its placeholder and help, and may be made a list.
 */
#define U0_OPTION(action)                                                                                    \
    .name = "u0", .type = OPTION_REAL, .placeholder = "U", .min = 0.1, .max = 2, .fallback = "1",            \
    .depends_on = (action), .only_for = 1U << LATTASK_ASQTAD, .help = "the tadpole factor"
#define NAIK_EPSILON_OPTION(action)                                                                          \
    .name = "naik-epsilon", .type = OPTION_REAL, .min = -10, .max = 10, .fallback = "0",                     \
    .depends_on = (action), .only_for = 1U << LATTASK_HISQ

/* Where a command's table has those. */
struct link_entries {
    const struct option_spec *action, *u0, *time_boundary, *link_reals, *twist;
};

/* What that entry says, or else the fewest that lose nothing of links in SU(3). */
int app_link_reals(const struct job *job, const struct option_spec *link_reals);

/* That entry's triple for the quark in this place, or else its only one. */
void app_link_twist(const struct job *job, const struct option_spec *twist, int place, double angles[3]);

bool app_same_twist(const double a[3], const double b[3]);
bool app_is_twist(const double angles[3]);

/* A new array, or NULL for no twist. */
json_t *app_json_twist(const double angles[3]);

/* Staggered links, but for their Naik epsilon and twist. Finds wrong usage. */
bool app_link_plan(struct job *job, const struct link_entries *entries, lattask_staggered_options *links);

/* What decides the operator beyond rounding, as in "asqtad with u0 0.86, periodic in time". */
const char *app_links_in_words(const lattask_staggered_options *links, char phrase[PHRASE_SIZE]);

#endif
