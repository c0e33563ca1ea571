/* The steps read a configuration from its file, as they read any other. So the chain holds one field however
 * far it is ahead, and a result cannot tell who has made the file. */
#include "maker.h"

#include "results.h"
#include "steps/chain/making.h"
#include "team.h"

static struct job *job_of(const struct maker *maker)
{
    return maker->generator.chain.job;
}

bool app_maker_has(const struct maker *maker, int index)
{
    return index < app_chain_length(&maker->generator.chain) && app_path_is_taken(maker->first[index].path);
}

/* The second lock works where a folder's is one node's own, as on NFS. */
static bool lock(struct maker *maker)
{
    struct chain *const chain = &maker->generator.chain;
    if (app_chain_lock(chain) && app_lock(&maker->campaign->locks, maker->name))
        return true;
    app_chain_unlock(chain);
    return false;
}

void app_maker_rest(struct maker *maker)
{
    app_generator_unload(&maker->generator);
    app_chain_unlock(&maker->generator.chain);
    if (app_team_keeps_books(maker->campaign))
        app_unlock(&maker->campaign->locks, maker->name);
    if (maker->role != BROKEN)
        maker->role = UNDECIDED;
}

/* Reads the record anew, and takes the chain if no other job has it. A new record comes before any update, so
 * that other settings are refused from then on. */
static enum role take_role(struct maker *maker)
{
    const struct campaign *const campaign = maker->campaign;
    struct chain *const chain = &maker->generator.chain;
    bool is_locked =
        app_team_keeps_books(campaign) && app_job_make_directory(chain->job, chain->directory) && lock(maker);
    app_group_follow_first(app_team(campaign), &is_locked, sizeof is_locked);
    if (app_chain_read_record(chain) && is_locked && app_generator_read_history(&maker->generator))
        app_chain_check_room(chain, maker->generator.options.count);
    if (!app_group_share(app_team(campaign), &chain->job->failure))
        return BROKEN;
    if (!is_locked)
        return UNDECIDED;
    return app_generator_begin_record(&maker->generator) ? MAKING : BROKEN;
}

static bool goes_on(void *campaign)
{
    return app_team_goes_on(campaign);
}

/* A stop ends a trajectory by itself, and the other work once the field is saved. */
static bool make(struct maker *maker, int index)
{
    struct campaign *const campaign = maker->campaign;
    struct generator *const generator = &maker->generator;
    const bool moves = generator->dynamics != NULL;
    generator->goes_on = goes_on;
    generator->context = campaign;
    campaign->moving_chains += moves;
    const bool done = app_generator_make(generator, index);
    campaign->moving_chains -= moves;
    if (campaign->stop_reason)
        app_campaign_stop(campaign, campaign->stop_reason);
    app_group_settle(app_team(campaign), &job_of(maker)->failure, false);
    return done;
}

static bool is_there(const struct maker *maker, int index)
{
    bool found = app_maker_has(maker, index);
    app_group_follow_first(app_team(maker->campaign), &found, sizeof found);
    return found;
}

/* A failure goes to the first configuration that it costs this rank. A lost file fails alone. */
static void blame(struct maker *maker, struct configuration *configuration)
{
    struct failure *const failure = &job_of(maker)->failure;
    app_generator_unload(&maker->generator);
    if (configuration - maker->first >= app_chain_length(&maker->generator.chain))
        maker->role = BROKEN;
    if (maker->role == BROKEN && !configuration->sizing)
        return;
    if (configuration->sizing && app_team_keeps_books(maker->campaign))
        app_results_fail(configuration, maker->campaign->workflow.order, failure);
    configuration->claim.tried = true;
    failure->status = STATUS_DONE;
}

void app_maker_provide(struct configuration *configuration)
{
    struct maker *const maker = configuration->maker;
    const int index = (int)(configuration - maker->first);
    maker->generator.chain.group = app_team(maker->campaign);
    if (maker->role == UNDECIDED && !is_there(maker, index))
        maker->role = take_role(maker);
    if (job_of(maker)->failure.status == STATUS_DONE && maker->role != BROKEN)
        configuration->is_awaited = !is_there(maker, index) && !(maker->role == MAKING && make(maker, index));
    if (job_of(maker)->failure.status != STATUS_DONE)
        blame(maker, configuration);
    if (configuration->is_awaited && maker->role == UNDECIDED)
        maker->role = WATCHING;
    configuration->claim.elsewhere =
        configuration->sizing && configuration->is_awaited && maker->role == WATCHING;
}
