#include "makers.h"

#include "base/memory.h"
#include "ranks/ranks.h"
#include "steps/chain/checkpoint.h"
#include "steps/chain/making.h"
#include "steps/gauge/files.h"
#include "team.h"
#include "workflow/reading/chains.h"

#include <math.h>
#include <stdlib.h>

static bool check_start(const struct generator *generator)
{
    lattask_gauge_file *file = NULL;
    const bool fine = !generator->start || app_chain_length(&generator->chain) > 0 ||
                      app_job_open(generator->chain.job, generator->start, &file);
    lattask_gauge_file_close(file);
    return fine;
}

/* Whether it has no other chain, and nothing else in the way. While another job has the chain, its files come
 * sooner than they are seen in its record. */
static bool check_folder(struct generator *generator)
{
    struct chain *const chain = &generator->chain;
    const bool is_at_rest = app_chain_lock(chain);
    const bool fine = app_chain_read_record(chain) &&
                      (!is_at_rest || app_chain_check_room(chain, generator->options.count));
    app_chain_unlock(chain);
    return fine && check_start(generator);
}

static int updates_for(const struct maker *maker, int index)
{
    const struct generator *const generator = &maker->generator;
    const int resumed =
        index == app_chain_length(&generator->chain) ? app_generator_resumes_at(generator, index) : -1;
    const int before = index > 0 ? app_generator_updates_before(generator, index - 1) : 0;
    return app_generator_updates_before(generator, index) - (resumed >= 0 ? resumed : before);
}

static void find_lacking(struct maker *maker)
{
    for (int i = 0; i < maker->generator.options.count; i++) {
        bool lacks = !app_maker_has(maker, i);
        app_group_follow_first(app_team(maker->campaign), &lacks, sizeof lacks);
        if (!lacks)
            continue;
        maker->first[i].maker = maker;
        maker->first[i].is_awaited = true;
        maker->lacking++;
        maker->updates += updates_for(maker, i);
    }
}

static void open_maker(struct campaign *campaign, const struct listed_chain *listed, struct maker *maker)
{
    *maker = (struct maker){campaign, &campaign->configurations[listed->first],
                            .generator = app_listed_chain_open(&campaign->workflow, listed, campaign->job)};
    struct generator *const generator = &maker->generator;
    struct chain *const chain = &generator->chain;
    generator->remakes = true;
    maker->name = app_checkpoint_name(chain);
    if (!generator->checkpoint && campaign->folder)
        generator->checkpoint = app_path_within(campaign->folder, maker->name);
    if (!app_generator_plan(generator) ||
        !(app_rank() == 0 ? check_folder(generator) : app_chain_read_record(chain)) ||
        !app_generator_read_history(generator))
        app_listed_chain_blame(&campaign->workflow, chain->job, &campaign->job->failure);
    find_lacking(maker);
}

bool app_makers_open(struct campaign *campaign)
{
    const struct workflow *const workflow = &campaign->workflow;
    campaign->makers = app_new(workflow->chain_count, sizeof *campaign->makers);
    for (size_t i = 0; i < workflow->chain_count; i++)
        open_maker(campaign, &workflow->chains[i], &campaign->makers[i]);
    return app_group_share(app_all_ranks(), &campaign->job->failure);
}

void app_makers_free(struct campaign *campaign)
{
    for (size_t i = 0; campaign->makers && i < campaign->workflow.chain_count; i++) {
        struct maker *const maker = &campaign->makers[i];
        lattask_lattice *const lattice = maker->generator.chain.job->lattice;
        app_listed_chain_close(&maker->generator);
        lattask_lattice_free(lattice);
        free(maker->name);
    }
    free(campaign->makers);
}

/* Nothing runs beside its thermalization, so its lattice is cut for all the workers. */
static bool equip(struct maker *maker)
{
    const struct generator *const generator = &maker->generator;
    struct job *const whole = maker->campaign->job, *const own = generator->chain.job;
    own->runtime = whole->runtime;
    if (!app_job_make_lattice(whole, generator->dims, &own->lattice))
        return false;
    if (!generator->dynamics)
        return app_job_try(
            whole, lattask_chain_cost(own->lattice, &generator->options, maker->updates, &maker->cost));
    return app_job_try(whole, lattask_hmc_cost(own->lattice, &generator->dynamics->plan,
                                               &generator->dynamics->hmc, maker->updates, &maker->cost));
}

bool app_makers_equip(struct campaign *campaign)
{
    bool fine = true;
    for (size_t i = 0; fine && i < campaign->workflow.chain_count; i++)
        fine = campaign->makers[i].lacking == 0 || equip(&campaign->makers[i]);
    return fine;
}

double app_makers_bytes(const struct campaign *campaign)
{
    double most = 0;
    for (size_t i = 0; i < campaign->workflow.chain_count; i++)
        most = fmax(most, campaign->makers[i].cost.bytes);
    return most;
}
