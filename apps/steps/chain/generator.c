#include "generator.h"

#include "hmc/options.h"
#include "steps/gauge/files.h"

#include <math.h>
#include <stdlib.h>

void app_generator_unload(struct generator *generator)
{
    lattask_field_free(generator->gauge);
    lattask_integrator_free(generator->integrator);
    generator->gauge = NULL;
    generator->integrator = NULL;
}

void app_generator_free(struct generator *generator)
{
    app_generator_unload(generator);
    app_chain_unlock(&generator->chain);
    json_decref(generator->chain.settings);
    json_decref(generator->chain.plaquettes);
    json_decref(generator->chain.pseudofermions);
    app_trajectories_free(&generator->history);
    free(generator->dynamics);
    free(generator->checkpoint);
}

bool app_generator_plan(struct generator *generator)
{
    struct dynamics *const dynamics = generator->dynamics;
    if (!dynamics)
        return true;
    if (!app_dynamics_plan(dynamics, generator->chain.job))
        return false;
    json_object_update_new(generator->chain.settings, app_dynamics_settings(dynamics));
    generator->chain.pseudofermions = app_describe_pseudofermions(dynamics);
    return true;
}

bool app_generator_read_history(struct generator *generator)
{
    generator->is_logging = false;
    generator->history.count = 0;
    return !generator->dynamics || !generator->chain.has_record ||
           app_trajectories_read(&generator->history, &generator->chain.job->failure);
}

bool app_generator_goes_on(struct generator *generator)
{
    generator->has_stopped = generator->has_stopped || !generator->goes_on(generator->context);
    return !generator->has_stopped;
}

int app_generator_updates_before(const struct generator *generator, int index)
{
    return generator->options.thermalization + index * generator->options.separation;
}

static double recorded_plaquette(const struct generator *generator, int index)
{
    return json_number_value(json_array_get(generator->chain.plaquettes, (size_t)index));
}

static bool note_loaded(struct generator *generator, int updates)
{
    double planes[2] = {0};
    const bool done = app_job_measure(generator->chain.job, lattask_plaquette, generator->gauge, planes, 2);
    generator->updates = updates;
    generator->plaquette = (planes[0] + planes[1]) / 2;
    return done;
}

/* Reunitarizing would change the bits of an exact file. */
static bool load(struct generator *generator, const char *path, int updates, bool is_exact)
{
    struct job *const job = generator->chain.job;
    lattask_gauge_read_options reading = app_job_read_options(job);
    reading.reunitarize = !is_exact;
    return app_job_read_as(job, path, &reading, &generator->gauge, NULL) && note_loaded(generator, updates);
}

bool app_generator_load_exact(struct generator *generator, const char *path, int updates)
{
    app_generator_unload(generator);
    return load(generator, path, updates, true);
}

static bool load_file(struct generator *generator, int index)
{
    struct job *const job = generator->chain.job;
    const bool is_exact = generator->writing.bits == 64;
    char path[PATH_MAX];
    if (!app_chain_name_file(&generator->chain, index, path) ||
        !load(generator, path, app_generator_updates_before(generator, index), is_exact))
        return false;
    if (!(fabs(generator->plaquette - recorded_plaquette(generator, index)) <= (is_exact ? 0 : 1e-7)))
        return FAIL(&job->failure,
                    "%s is not the file that this chain wrote: its plaquette differs from the record's",
                    path);
    if (!is_exact)
        app_progress_warn(job->progress, path,
                          "it has 32 bits, so the chain goes on soundly, but not as an unbroken one would");
    return true;
}

bool app_generator_load_before(struct generator *generator, int index)
{
    struct job *const job = generator->chain.job;
    app_generator_unload(generator);
    if (index > 0)
        return load_file(generator, index - 1);
    return (generator->start
                ? app_job_read(job, generator->start, &generator->gauge, NULL)
                : app_job_try(job, lattask_gauge_create(job->lattice, LATTASK_DOUBLE, &generator->gauge))) &&
           note_loaded(generator, 0);
}

static lattask_status note_update(void *context, int updates, double plaquette)
{
    struct generator *const generator = context;
    generator->updates = updates;
    generator->plaquette = plaquette;
    return LATTASK_OK;
}

/* An update depends only on its number, so any stretch is a chain that goes on from its first configuration
 * to its second. */
bool app_generator_advance(struct generator *generator, int updates)
{
    lattask_chain_options stretch = generator->options;
    stretch.thermalization = generator->updates;
    stretch.separation = updates - generator->updates;
    stretch.first = 1;
    stretch.count = 2;
    stretch.progress = note_update;
    stretch.context = generator;
    return app_job_try(generator->chain.job, lattask_chain_run(generator->gauge, &stretch));
}

bool app_generator_save(struct generator *generator, int index, lattask_field *configuration,
                        double plaquette)
{
    struct chain *const chain = &generator->chain;
    const bool is_new = index == app_chain_length(chain);
    char path[PATH_MAX];
    if (!app_chain_name_file(chain, index, path))
        return false;
    if (!is_new && plaquette != recorded_plaquette(generator, index))
        return FAIL(&chain->job->failure,
                    "%s is missing, and making it again gives another plaquette than the record's", path);
    if (!app_job_write(chain->job, configuration, path, &generator->writing))
        return false;
    if (!is_new)
        return true;
    json_array_append_new(chain->plaquettes, app_json_real(plaquette));
    const bool is_recorded = app_chain_write_record(chain);
    if (!is_recorded)
        json_array_remove(chain->plaquettes, (size_t)index);
    return is_recorded;
}
