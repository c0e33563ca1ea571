/* The history on disk is never behind a checkpoint or a file. Its lines beyond those are made again. */
#include "making.h"

#include "base/paths.h"
#include "checkpoint.h"
#include "hmc/moving.h"

#include <math.h>
#include <unistd.h>

/* Checkpoints are at least so many seconds apart, and so many times as long as one takes to write. */
static const double least_patience = 1, patience_per_writing = 50;

static struct failure *failure_of(const struct generator *generator)
{
    return &generator->chain.job->failure;
}

static void remove_checkpoint(const struct generator *generator)
{
    if (generator->checkpoint && app_chain_is_kept_here(&generator->chain))
        unlink(generator->checkpoint);
}

/* Waits for the rank that keeps the file. */
static bool store_history(struct generator *generator,
                          bool (*store)(const struct trajectories *, struct failure *))
{
    if (app_chain_is_kept_here(&generator->chain))
        store(&generator->history, failure_of(generator));
    return app_group_share(generator->chain.group, failure_of(generator));
}

bool app_generator_begin_record(struct generator *generator)
{
    struct chain *const chain = &generator->chain;
    if (chain->has_record)
        return true;
    remove_checkpoint(generator);
    chain->has_record = app_chain_begin_record(chain);
    return chain->has_record;
}

static bool leads_to(const struct generator *generator, int updates, int index)
{
    return updates >= (index > 0 ? app_generator_updates_before(generator, index - 1) : 0) &&
           updates <= app_generator_updates_before(generator, index);
}

int app_generator_resumes_at(const struct generator *generator, int index)
{
    const int updates = generator->checkpoint ? app_checkpoint_updates(generator) : -1;
    return leads_to(generator, updates, index) ? updates : -1;
}

/* Making a lost file again leaves the checkpoint and the history to the chain's end. */
static bool is_new(const struct generator *generator, int index)
{
    return index == app_chain_length(&generator->chain);
}

/* Trajectories are too costly to be made again unasked. A checkpoint that does not lead on is one that a kill
 * has left behind the last file. */
static bool pass_over_checkpoint(const struct generator *generator)
{
    if (!generator->dynamics || !generator->chain.has_record)
        return true;
    if (app_checkpoint_updates(generator) < 0 && app_path_is_taken(generator->checkpoint))
        app_failure_set(failure_of(generator), STATUS_FAILED,
                        "%s is damaged, or of another chain; this one goes on without it once it is removed",
                        generator->checkpoint);
    if (!app_group_share(generator->chain.group, failure_of(generator)))
        return false;
    remove_checkpoint(generator);
    return true;
}

static bool check_remakeable(const struct generator *generator, int index)
{
    char path[PATH_MAX];
    return index == 0 || generator->writing.bits == 64 ||
           (app_chain_name_file(&generator->chain, index, path) &&
            FAIL(failure_of(generator),
                 "%s is missing, and the 32 bits of the file before cannot give it again: restore it, or "
                 "remove the earlier files too",
                 path));
}

static bool could_remake(const struct generator *generator, int index)
{
    char path[PATH_MAX];
    return generator->remakes && index >= 0 && app_chain_name_file(&generator->chain, index, path) &&
           app_path_is_taken(path);
}

static bool load(struct generator *generator, int index)
{
    const int updates = app_generator_resumes_at(generator, index);
    if (updates < 0 &&
        !(is_new(generator, index) ? pass_over_checkpoint(generator) : check_remakeable(generator, index)))
        return false;
    if (updates >= 0 ? app_generator_load_exact(generator, generator->checkpoint, updates)
                     : app_generator_load_before(generator, index))
        return true;
    if (updates >= 0 || could_remake(generator, index - 1))
        app_failure_advise(failure_of(generator),
                           "the chain goes on from that file, or without it once it is removed");
    return false;
}

static bool check_history(struct generator *generator, int index)
{
    const int needed =
        is_new(generator, index) ? generator->updates : app_generator_updates_before(generator, index);
    if (app_trajectories_check_length(&generator->history, needed, failure_of(generator)))
        return true;
    app_failure_advise(failure_of(generator),
                       "restore that file, or start a new chain from this one's last field");
    return false;
}

bool app_generator_resume(struct generator *generator, int index)
{
    const struct chain *const chain = &generator->chain;
    if (!generator->gauge || !leads_to(generator, generator->updates, index)) {
        if (!app_trajectories_check_own(&generator->history, chain->settings, chain->plaquettes,
                                        failure_of(generator)) ||
            !load(generator, index))
            return false;
        generator->saved = generator->updates;
    }
    if (!generator->dynamics)
        return true;
    if (!check_history(generator, index))
        return false;
    if (is_new(generator, index) && !generator->is_logging)
        generator->history.count = generator->updates;
    return true;
}

/* A new chain leaves nothing until it has got somewhere, so that other options may be tried in its folder. */
static bool log_trajectory(struct generator *generator)
{
    generator->is_logging =
        app_generator_begin_record(generator) &&
        store_history(generator, generator->is_logging ? app_trajectories_append : app_trajectories_write);
    return generator->is_logging;
}

/* Before a field is saved, which needs the history up to there. */
static bool secure_history(struct generator *generator)
{
    return generator->is_logging ? store_history(generator, app_trajectories_sync)
                                 : app_generator_begin_record(generator);
}

static bool save_checkpoint(struct generator *generator)
{
    const double start = app_wall_seconds();
    const bool done = secure_history(generator) && app_checkpoint_save(generator);
    generator->patience = patience_per_writing * (app_wall_seconds() - start);
    if (done)
        generator->saved = generator->updates;
    return done;
}

/* After a trajectory that has failed or was stopped. The failure that is reported stays the first. */
static void save_last_good_state(struct generator *generator)
{
    struct failure *const failure = failure_of(generator);
    app_group_settle(generator->chain.group, failure, false);
    const struct failure cause = *failure;
    failure->status = STATUS_DONE;
    if (generator->updates > generator->saved)
        save_checkpoint(generator);
    if (cause.status != STATUS_DONE)
        *failure = cause;
}

static bool take_trajectory(struct generator *generator, int index)
{
    if (app_generator_move(generator))
        return !is_new(generator, index) || log_trajectory(generator);
    if (is_new(generator, index))
        save_last_good_state(generator);
    return false;
}

/* The heat bath's updates are too short to wait for each, so its strides grow until one is worth a
 * checkpoint. */
static bool take_stride(struct generator *generator, int index)
{
    const int goal = app_generator_updates_before(generator, index), left = goal - generator->updates;
    char path[PATH_MAX];
    if (!app_chain_name_file(&generator->chain, index, path))
        return false;
    app_progress_announce(generator->chain.job->progress, "making %s: update %d of %d", path,
                          generator->updates, goal);
    return app_generator_goes_on(generator) &&
           app_generator_advance(generator,
                                 generator->stride >= left ? goal : generator->updates + generator->stride);
}

static bool advance_to(struct generator *generator, int index)
{
    const int goal = app_generator_updates_before(generator, index);
    for (double since = app_wall_seconds(); generator->updates < goal;) {
        if (!(generator->dynamics ? take_trajectory(generator, index) : take_stride(generator, index)))
            return false;
        if (generator->updates == goal)
            break;
        bool is_due = app_wall_seconds() - since > fmax(least_patience, generator->patience);
        app_group_follow_first(generator->chain.group, &is_due, sizeof is_due);
        if (is_due && is_new(generator, index) && !save_checkpoint(generator))
            return false;
        if (is_due)
            since = app_wall_seconds();
        else if (!generator->dynamics)
            generator->stride *= 2;
    }
    return true;
}

/* A file of 32 bits needs a checkpoint before the record counts it, and one of 64 takes the place of that. */
bool app_generator_make(struct generator *generator, int index)
{
    const bool extends = is_new(generator, index), is_exact = generator->writing.bits == 64;
    const bool done = app_generator_resume(generator, index) && advance_to(generator, index) &&
                      (!extends || (is_exact ? secure_history(generator) : save_checkpoint(generator))) &&
                      app_generator_save(generator, index, generator->gauge, generator->plaquette);
    if (done)
        generator->saved = generator->updates;
    if (done && extends && is_exact)
        remove_checkpoint(generator);
    return done;
}
