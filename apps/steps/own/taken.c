#include "taken.h"

#include "base/memory.h"
#include "steps/quarks/eigen/eigenpairs.h"
#include "steps/quarks/multigrid/multigrid.h"
#include "steps/quarks/reuse/handed.h"

static bool check_propagators(struct job *job, const struct giver *giver)
{
    struct quark_plan plan;
    app_step_quarks(giver->job, &plan);
    return app_solves_source_itself(&plan.sources) ||
           MISUSE(&job->failure, "'%s' solves for no plain wall: give it the momentum 0,0,0 too",
                  giver->name);
}

bool app_taken_check(struct job *job)
{
    struct quark_plan plan;
    return (!job->givers[WARE_SET_UP] || app_multigrid_of_giver(job, &plan)) &&
           (!job->givers[WARE_PROPAGATORS] || check_propagators(job, job->givers[WARE_PROPAGATORS]));
}

void app_taken_declare(struct job *job, struct declaration *declaration)
{
    if (job->givers[WARE_MODES])
        app_declare_modes(job->givers[WARE_MODES]->job, declaration);
    struct quark_plan plan;
    if (job->givers[WARE_SET_UP] && app_multigrid_of_giver(job, &plan))
        app_declare_multigrid(&plan, declaration);
}

static bool get_modes(struct job *job, struct inputs *inputs, struct taken *taken)
{
    taken->modes = app_input_get(job, &inputs->each[MODES_PAIRS]);
    app_input_drop(&inputs->each[MODES_LINKS]);
    return taken->modes != NULL;
}

static bool get_set_up(struct job *job, struct inputs *inputs, struct taken *taken)
{
    struct quark_plan plan;
    const bool done = app_multigrid_of_giver(job, &plan) && app_get_set_ups(job, &plan, inputs);
    taken->multigrid = plan.multigrid.set_ups[0];
    return done;
}

static lattask_step_propagator describe(const struct quark_plan *plan, int place, int source,
                                        struct taken *taken)
{
    const struct source_plan *const sources = &plan->sources;
    const struct mass_group alone = {.naik_epsilon = plan->naik_epsilons[place], .places = {place}};
    taken->staggered[place] = app_staggered_options(plan, &alone);
    taken->wilson[place] = app_wilson_options(plan, place);
    return (lattask_step_propagator){
        .mass = plan->masses[place],
        .staggered = plan->is_wilson ? NULL : &taken->staggered[place],
        .wilson = plan->is_wilson ? &taken->wilson[place] : NULL,
        .source = sources->kind,
        .site = {sources->site[0], sources->site[1], sources->site[2], app_source_time(sources, source)},
        .hit = source % sources->hits,
        .seed = sources->seed,
        .source_width = sources->width,
    };
}

/* The giver has solved them all, since this step extends nothing. */
static bool get_propagators(struct job *job, const struct propagators *given, struct taken *taken)
{
    const int sources = app_source_count(&given->plan.sources);
    taken->propagator_count = given->plan.count * sources;
    taken->propagators = app_new((size_t)taken->propagator_count, sizeof *taken->propagators);
    for (int i = 0; i < taken->propagator_count; i++) {
        const struct solve_id id = {i / sources, .source = i % sources};
        const struct solution *const solution = app_handed_solution(given, id);
        if (!solution->outcome.worst.converged)
            return FAIL(&job->failure, "%s: the propagators of '%s' have not converged for %s %.15g",
                        job->operands[0], job->givers[WARE_PROPAGATORS]->name, app_quark_key(&given->plan),
                        given->plan.masses[id.place]);
        taken->propagators[i] = describe(&given->plan, id.place, id.source, taken);
        taken->propagators[i].solution = solution->field;
    }
    return true;
}

bool app_taken_get(struct job *job, struct inputs *inputs, struct taken *taken)
{
    return (!job->givers[WARE_MODES] || get_modes(job, inputs, taken)) &&
           (!job->givers[WARE_SET_UP] || get_set_up(job, inputs, taken)) &&
           (!job->givers[WARE_PROPAGATORS] || get_propagators(job, inputs->taken, taken));
}
