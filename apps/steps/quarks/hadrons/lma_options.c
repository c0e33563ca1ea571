#include "lma_options.h"

enum { ACTION, MASS, U0, NAIK_EPSILON, CHANNELS, MOMENTA, SOURCE, SITE, HITS, SEED, BATCH, OPTION_COUNT };

#define FOR_SOURCE(kind) .depends_on = &options[SOURCE], .only_for = 1U << (kind)

static const struct option_spec options[OPTION_COUNT + 1] = {
    [ACTION] = {ACTION_OPTION, .choices = app_staggered_action_names},
    [MASS] = {MASS_OPTION},
    [U0] = {U0_OPTION(&options[ACTION])},
    [NAIK_EPSILON] = {NAIK_EPSILONS_OPTION(&options[ACTION])},
    [CHANNELS] = {CHANNELS_OPTION, .help = MESONS_HELP "or all-pions for the 16 tastes"},
    [MOMENTA] = {MOMENTA_OPTION},
    [SOURCE] = {POINT_OR_WALL_OPTION},
    [SITE] = {SOURCE_SITE_OPTION, FOR_SOURCE(LATTASK_POINT), .help = "of the point"},
    [HITS] = {WALLS_OPTION, FOR_SOURCE(LATTASK_RANDOM_WALL)},
    [SEED] = {NOISE_SEED_OPTION, FOR_SOURCE(LATTASK_RANDOM_WALL)},
    [BATCH] = {SOURCE_BATCH_OPTION},
};

const struct option_group app_lma_options = {"Mesons, and the sources of their correction", options};

const struct hadron_table app_lma_table = {
    {&options[ACTION], &options[MASS], &options[U0], &options[NAIK_EPSILON]},
    {&options[SOURCE], &options[SITE], &options[HITS], &options[SEED]},
    &options[CHANNELS],
    &options[MOMENTA],
    .batch = &options[BATCH]};

bool app_lma_check(struct job *job, const struct hadron_plan *plan)
{
    const struct deflation_plan *const modes = &plan->quarks.deflation;
    if (plan->channels.has_nucleon)
        return MISUSE_OF(&job->failure, &options[CHANNELS],
                         ": only mesons are averaged over low modes; 'lattask hadrons' has the nucleon");
    return modes->pairs.type || modes->path || modes->lent ||
           MISUSE(&job->failure, "lma needs low modes: give --deflate N or --eigenvectors FILE, "
                                 "or in a workflow `eigenvectors: STEP`");
}
