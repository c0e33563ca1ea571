#include "dynamics.h"

bool app_dynamics_plan(struct dynamics *dynamics, struct job *job)
{
    int flavours = 0;
    for (int i = 0; i < dynamics->count; i++)
        flavours += dynamics->flavours[i];
    if (!app_job_try(
            job, lattask_symanzik_weights(dynamics->beta, dynamics->u0, flavours, &dynamics->plan.weights)))
        return false;
    if (dynamics->count == 0)
        return true;
    app_progress_say(job->progress, "fitting the rational functions");
    return app_job_try(job, lattask_rhmc_plan(dynamics->count, dynamics->masses, dynamics->flavours,
                                              dynamics->naik_epsilons, &dynamics->rhmc,
                                              dynamics->pseudofermions, &dynamics->plan.count));
}

/* Keeps the array ascending, and without repeats. */
static void insert_mass(json_t *masses, double mass)
{
    size_t place = 0;
    while (app_real_at(masses, place) < mass)
        place++;
    if (app_real_at(masses, place) != mass)
        json_array_insert_new(masses, place, json_real(mass));
}

json_t *app_describe_regulators(const struct dynamics *dynamics)
{
    json_t *const masses = json_array();
    for (int i = 0; i < dynamics->plan.count; i++)
        for (int k = 0; k < dynamics->pseudofermions[i].count; k++)
            if (dynamics->pseudofermions[i].flavours[k] < 0)
                insert_mass(masses, dynamics->pseudofermions[i].masses[k]);
    return masses;
}

static json_t *describe_function(const lattask_rational *function)
{
    return json_pack("{s:i, s:f, s:[f, f]}", "poles", function->poles, "error", function->error, "range",
                     function->low, function->high);
}

json_t *app_describe_pseudofermions(const struct dynamics *dynamics)
{
    json_t *const all = json_array();
    for (int i = 0; i < dynamics->plan.count; i++) {
        const lattask_pseudofermion *const one = &dynamics->pseudofermions[i];
        json_array_append_new(
            all, json_pack("{s:i, s:o, s:o, s:f, s:o, s:o, s:o}", "copies", one->copies, "masses",
                           app_json_reals(one->masses, one->count), "flavours",
                           app_json_reals(one->flavours, one->count), "naik_epsilon", one->naik_epsilon,
                           "heat_bath", describe_function(&one->heat_bath), "energy",
                           describe_function(&one->energy), "force", describe_function(&one->force)));
    }
    return all;
}
