#include "moving.h"

#include <stdio.h>

enum { SUSPECT_REJECTIONS = 10 };

/* For a host, which shows the activity alone. */
static const char *describe_last(const struct generator *generator, char phrase[PHRASE_SIZE])
{
    if (generator->updates == 0)
        return "";
    snprintf(phrase, PHRASE_SIZE, ", after delta H %+.4g and plaquette %.6f",
             generator->history.each[generator->updates - 1].delta_h, generator->plaquette);
    return phrase;
}

/* A stop ends the trajectory here, on all ranks alike. Unlike lattask_interrupt(), that leaves a runtime
 * which can still save the field. Other ranks may need this one's halos before they come to answer. */
static lattask_status before_step(void *context, int step, int steps)
{
    struct generator *const generator = context;
    const struct job *const job = generator->chain.job;
    char last[PHRASE_SIZE];
    app_progress_announce(job->progress, "%s: trajectory %d of %d, step %d of %d%s",
                          generator->chain.directory, generator->updates + 1,
                          app_generator_updates_before(generator, generator->options.count - 1), step + 1,
                          steps, describe_last(generator, last));
    lattask_flush(job->runtime);
    return app_generator_goes_on(generator) ? LATTASK_OK : LATTASK_ERROR_INTERRUPTED;
}

static bool make_integrator(struct generator *generator)
{
    struct job *const job = generator->chain.job;
    if (generator->chain.had_others)
        app_progress_warn(job->progress, generator->chain.directory,
                          "its record has other pseudofermions, so the chain goes on soundly, but not as an "
                          "unbroken one would");
    generator->dynamics->hmc.progress = before_step;
    generator->dynamics->hmc.progress_context = generator;
    return app_job_try(
        job, lattask_dynamics_integrator(job->lattice, &generator->dynamics->plan, &generator->integrator));
}

/* It leaves out thermalization, once that is over. */
static double acceptance_so_far(const struct generator *generator)
{
    const int end = generator->updates, thermalization = generator->options.thermalization,
              first = end > thermalization ? thermalization : 0;
    int accepted = 0;
    for (int i = first; i < end; i++)
        accepted += generator->history.each[i].accepted;
    return (double)accepted / (end - first);
}

static int rejections_in_a_row(const struct generator *generator)
{
    int count = 0;
    while (count <= SUSPECT_REJECTIONS && count < generator->updates &&
           !generator->history.each[generator->updates - 1 - count].accepted)
        count++;
    return count;
}

static void show(const struct generator *generator, const lattask_trajectory *made)
{
    char line[256];
    snprintf(
        line, sizeof line, "trajectory %d%s: %d step%s, delta H %+.4g, %s, acceptance %.1f%%, plaquette %.6f",
        generator->updates, generator->updates <= generator->options.thermalization ? " (thermalizing)" : "",
        made->steps, made->steps == 1 ? "" : "s", made->delta_h, made->accepted ? "accepted" : "rejected",
        100 * acceptance_so_far(generator), made->plaquette);
    app_progress_log(generator->chain.job->progress, generator->chain.directory, line);
    if (rejections_in_a_row(generator) == SUSPECT_REJECTIONS)
        app_progress_warn(generator->chain.job->progress, generator->chain.directory,
                          "ten trajectories in a row are rejected: the steps may be too few");
}

bool app_generator_move(struct generator *generator)
{
    struct trajectories *const history = &generator->history;
    const int number = generator->updates;
    const bool is_new = number == history->count;
    if (!generator->integrator && !make_integrator(generator))
        return false;
    if (is_new)
        app_trajectories_grow(history);
    const lattask_trajectory known = is_new ? (lattask_trajectory){0} : history->each[number];
    const lattask_status status = lattask_hmc_update(generator->integrator, generator->gauge,
                                                     &generator->dynamics->hmc, history->each, number);
    if (generator->has_stopped || !app_job_try_on(generator->chain.job, generator->chain.directory, status))
        return false;
    const lattask_trajectory made = history->each[number];
    if (is_new)
        history->count++;
    else
        history->each[number] = known; /* making a lost file again changes no history */
    generator->updates++;
    generator->plaquette = made.plaquette;
    show(generator, &made);
    return true;
}
