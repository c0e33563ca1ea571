/* The steps read a configuration from its file, as they read any other. So the chain holds one field however
 * far it is ahead, and a result cannot tell who has made the file. */
#include "maker.h"

#include "results.h"
#include "steps/gauge/checkpoint.h"
#include "team.h"

#include <math.h>
#include <unistd.h>

/* Checkpoints are at least so many seconds apart, and so many times as long as one takes to write. */
static const double least_patience = 1, patience_per_writing = 50;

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
    if (app_chain_lock(chain) && app_lock(&maker->campaign->locks, app_file_name(maker->checkpoint)))
        return true;
    app_chain_unlock(chain);
    return false;
}

void app_maker_rest(struct maker *maker)
{
    app_generator_unload(&maker->generator);
    app_chain_unlock(&maker->generator.chain);
    if (app_team_keeps_books(maker->campaign))
        app_unlock(&maker->campaign->locks, app_file_name(maker->checkpoint));
    if (maker->role != BROKEN)
        maker->role = UNDECIDED;
}

/* The record comes before any update, so that other settings are refused from then on. */
static bool begin_record(struct maker *maker)
{
    struct chain *const chain = &maker->generator.chain;
    if (app_team_keeps_books(maker->campaign))
        unlink(maker->checkpoint); /* of a chain that is gone */
    chain->has_record = app_chain_write_record(chain);
    return chain->has_record;
}

/* Reads the record anew, and takes the chain if no other job has it. */
static enum role take_role(struct maker *maker)
{
    const struct campaign *const campaign = maker->campaign;
    struct chain *const chain = &maker->generator.chain;
    bool is_locked =
        app_team_keeps_books(campaign) && app_job_make_directory(chain->job, chain->directory) && lock(maker);
    app_group_follow_first(app_team(campaign), &is_locked, sizeof is_locked);
    if (app_chain_read_record(chain) && is_locked)
        app_chain_check_room(chain, maker->generator.options.count);
    if (!app_group_share(app_team(campaign), &chain->job->failure))
        return BROKEN;
    if (!is_locked)
        return UNDECIDED;
    return chain->has_record || begin_record(maker) ? MAKING : BROKEN;
}

static bool leads_to(const struct generator *generator, int updates, int index)
{
    return updates >= (index > 0 ? app_generator_updates_before(generator, index - 1) : 0) &&
           updates <= app_generator_updates_before(generator, index);
}

int app_maker_resumes_at(const struct maker *maker, int index)
{
    const int updates = maker->checkpoint ? app_checkpoint_updates(&maker->generator, maker->checkpoint) : -1;
    return leads_to(&maker->generator, updates, index) ? updates : -1;
}

static bool load_before(struct maker *maker, int index)
{
    struct generator *const generator = &maker->generator;
    struct failure *const failure = &job_of(maker)->failure;
    if (generator->gauge && leads_to(generator, generator->updates, index))
        return true;
    const int updates = app_maker_resumes_at(maker, index);
    if (updates < 0 && index > 0 && index < app_chain_length(&generator->chain) &&
        generator->writing.bits != 64)
        return FAIL(failure,
                    "%s is missing, and the 32 bits of the file before cannot give it again: restore it, or "
                    "remove the earlier files too",
                    maker->first[index].path);
    if (updates >= 0 ? app_generator_load_exact(generator, maker->checkpoint, updates)
                     : app_generator_load_before(generator, index))
        return true;
    if (updates >= 0 || (index > 0 && app_maker_has(maker, index - 1)))
        app_failure_advise(failure, "the chain goes on from that file, or without it once it is removed");
    return false;
}

/* Making a lost file again leaves the checkpoint to the chain's end. */
static bool is_new(const struct maker *maker, int index)
{
    return index == app_chain_length(&maker->generator.chain);
}

static bool save_checkpoint(struct maker *maker)
{
    const double start = app_wall_seconds();
    const bool done = app_checkpoint_save(&maker->generator, maker->checkpoint);
    maker->patience = patience_per_writing * (app_wall_seconds() - start);
    return done;
}

/* The strides grow until one is worth a checkpoint. */
static bool advance_to(struct maker *maker, int index)
{
    struct campaign *const campaign = maker->campaign;
    struct generator *const generator = &maker->generator;
    const int goal = app_generator_updates_before(generator, index);
    while (generator->updates < goal) {
        app_progress_announce(campaign->job->progress, "making %s: update %d of %d", maker->first[index].path,
                              generator->updates, goal);
        const bool is_last = maker->stride >= goal - generator->updates;
        const double start = app_wall_seconds();
        if (!app_team_goes_on(campaign) ||
            !app_generator_advance(generator, is_last ? goal : generator->updates + maker->stride))
            return false;
        bool was_long = app_wall_seconds() - start > fmax(least_patience, maker->patience);
        app_group_follow_first(app_team(campaign), &was_long, sizeof was_long);
        if (!is_last && !was_long)
            maker->stride *= 2;
        if (!is_last && was_long && is_new(maker, index) && !save_checkpoint(maker))
            return false;
    }
    return true;
}

/* A file of 32 bits needs a checkpoint before the record counts it, and one of 64 takes the place of that. */
static bool make(struct maker *maker, int index)
{
    struct generator *const generator = &maker->generator;
    const bool extends = is_new(maker, index), is_exact = generator->writing.bits == 64;
    const bool done = load_before(maker, index) && advance_to(maker, index) &&
                      (!extends || is_exact || save_checkpoint(maker)) &&
                      app_generator_save(generator, index, generator->gauge, generator->plaquette);
    if (done && extends && is_exact && app_team_keeps_books(maker->campaign))
        unlink(maker->checkpoint);
    app_group_settle(app_team(maker->campaign), &job_of(maker)->failure, false);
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
