/* The correlators of Wilson quarks, in blocks that each come from one contraction of two propagators. A
 * block's entries are consecutive, by momentum and then channel, and share a slot. */
#ifndef APP_STEPS_QUARKS_HADRONS_WILSON_BLOCKS_H
#define APP_STEPS_QUARKS_HADRONS_WILSON_BLOCKS_H

#include "actions.h"

/* As a `hadron_action`'s `list_entries`. */
bool app_blocks_list(struct hadron_run *run);

/* Whether one that is not known has this quark. */
bool app_blocks_need(const struct hadron_run *run, int place, int source);

/* Fills those of one sink that are not known, and whose propagators are not NULL. */
bool app_blocks_contract(const struct hadron_run *run, int source, lattask_field *const propagators[],
                         const lattask_hadron_options *options, bool at_point_sink);

#endif
