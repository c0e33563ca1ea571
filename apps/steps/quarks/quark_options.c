#include "quark_options.h"

#include "command/command.h"
#include "label.h"
#include "steps/step_kind.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TIME_BOUNDARY = PLACE_OPTION_COUNT,
    TWIST,
    TOLERANCE,
    RELATIVE_TOLERANCE,
    MAX_ITERATIONS,
    PRECISION,
    LINK_REALS,
    OPTION_COUNT
};

static const char *const precision_names[] = {
    [LATTASK_DOUBLE] = "double", [LATTASK_SINGLE] = "single", [LATTASK_HALF] = "half", NULL};
const char *const app_solver_names[] = {[LATTASK_BICGSTAB] = "bicgstab",
                                        [LATTASK_GCR] = "gcr",
                                        [LATTASK_CG] = "cg",
                                        [LATTASK_MULTIGRID] = "multigrid",
                                        NULL};

#define MOVE_OPTION                                                                                          \
    .type = OPTION_INTEGER, .min = 0, .max = INFINITY, .is_addition = true, .may_vary = true,                \
    .may_repeat = true

static const struct option_spec options[OPTION_COUNT + 1] = {
    [SOURCE_TIMES] = {.name = "source-times",
                      .type = OPTION_INTEGER,
                      .placeholder = "T[,T...]",
                      .separator = ',',
                      .fewest = 1,
                      .most = MAX_LIST,
                      .min = 0,
                      .max = LATTASK_MAX_EXTENT - 1,
                      .fallback = "0",
                      .selects_parts = true,
                      .varied_by = SOURCES_VARIED_BY,
                      .help = "the sources' time slices"},
    [SOURCE_SHIFT] = {.name = "source-shift",
                      MOVE_OPTION,
                      .placeholder = "N",
                      .help = "move all sources by so many strides, around the lattice"},
    [SOURCE_SEED] = {.name = "source-seed",
                     MOVE_OPTION,
                     .placeholder = "S",
                     .help = "or by a random number of strides along each axis, drawn from this"},
    [SOURCE_STRIDE] = {.name = "source-stride",
                       .type = OPTION_INTEGER,
                       .placeholder = "[X,Y,Z,]T",
                       .separator = ',',
                       .fewest = 1,
                       .most = 4,
                       .min = 0,
                       .max = LATTASK_MAX_EXTENT,
                       .is_addition = true,
                       .help = "if not 0,0,0,1 for a shift, or 1,1,1,1 for a seed"},
    [TIME_BOUNDARY] = {TIME_BOUNDARY_OPTION},
    [TWIST] = {TWIST_OPTION, .placeholder = "X,Y,Z[:X,Y,Z...]", .most = MAX_NUMBERS, .tuple = 3,
               .tuple_separator = ':', .selects_parts = true,
               .help = "of the boundaries in space, in units of pi: one, or one per quark"},
    [TOLERANCE] = {.name = "tolerance",
                   .type = OPTION_REAL,
                   .placeholder = "T",
                   .min = 0,
                   .max = 1,
                   .open_range = true,
                   .fallback = "1e-10",
                   .help = "on the true residual |b - Mx| / |b|"},
    [RELATIVE_TOLERANCE] = {.name = "relative-tolerance",
                            .type = OPTION_REAL,
                            .placeholder = "R",
                            .min = 0,
                            .max = 0.5,
                            .fallback = "0",
                            .help = "also on |r| / |x| site by site, as heavy quarks need; 0 is off"},
    [MAX_ITERATIONS] = {.name = "max-iterations",
                        .type = OPTION_INTEGER,
                        .placeholder = "N",
                        .min = 1,
                        .max = 1e9,
                        .fallback = "20000",
                        .help = "the most iterations of a solve"},
    [PRECISION] = {.name = "precision",
                   .type = OPTION_CHOICE,
                   .choices = precision_names,
                   .fallback = "single",
                   .help = "of the iteration; the answer meets the tolerance in double"},
    [LINK_REALS] = {LINK_REALS_OPTION},
};

const struct option_group app_solver_options = {"Solves", options};
const struct option_group app_volume_solver_options = {"Solves", &options[PLACE_OPTION_COUNT]};

const struct option_spec *const app_twist_option = &options[TWIST];

const char *app_quark_key(const struct quark_plan *plan)
{
    return plan->is_wilson ? "kappa" : "mass";
}

static bool plan_twists(struct job *job, struct quark_plan *plan)
{
    const int count = app_job_setting(job, &options[TWIST])->count / 3;
    if (count != 1 && count != plan->count)
        return MISUSE_OF(&job->failure, &options[TWIST],
                         " has %d triples and --%s has %d: give one, or one per %s", count,
                         app_quark_key(plan), plan->count, app_quark_key(plan));
    for (int place = 0; place < plan->count; place++)
        app_link_twist(job, &options[TWIST], place, plan->twists[place]);
    return true;
}

static bool plan_wilson(struct job *job, const struct wilson_entries *wilson, struct quark_plan *plan)
{
    const struct setting *const kappas = app_job_setting(job, wilson->kappa);
    plan->count = kappas->count;
    memcpy(plan->masses, kappas->reals, (size_t)kappas->count * sizeof *kappas->reals);
    plan->solver.solver = job->givers[WARE_SET_UP] && !app_job_given(job, wilson->solver)
                              ? LATTASK_MULTIGRID
                              : (lattask_solver)app_job_integer(job, wilson->solver);
    plan->wilson.csw = app_option_applies(&job->settings, wilson->csw) ? app_job_real(job, wilson->csw) : 0;
    plan->wilson.time_boundary = plan->time_boundary;
    plan->wilson.link_reals = app_link_reals(job, &options[LINK_REALS]);
    if (plan->wilson.link_reals == 13)
        return MISUSE_OF(&job->failure, &options[LINK_REALS], " 13: Wilson quarks take 12 or 18");
    return plan_twists(job, plan);
}

static bool plan_staggered(struct job *job, const struct staggered_entries *staggered,
                           struct quark_plan *plan)
{
    const struct setting *const masses = app_job_setting(job, staggered->mass);
    const struct setting *const epsilons = app_job_setting(job, staggered->naik_epsilon);
    if (epsilons->count != 1 && epsilons->count != masses->count)
        return MISUSE_OF(&job->failure, staggered->naik_epsilon,
                         " has %d values and --mass has %d: give one, or one per mass", epsilons->count,
                         masses->count);
    plan->count = masses->count;
    for (int i = 0; i < masses->count; i++) {
        plan->masses[i] = masses->reals[i];
        plan->naik_epsilons[i] = epsilons->reals[i % epsilons->count];
    }
    const struct link_entries entries = {staggered->action, staggered->u0, &options[TIME_BOUNDARY],
                                         &options[LINK_REALS], &options[TWIST]};
    return plan_twists(job, plan) && app_link_plan(job, &entries, &plan->links);
}

bool app_quark_plan(struct job *job, const struct wilson_entries *wilson,
                    const struct staggered_entries *staggered, struct quark_plan *plan)
{
    const bool is_wilson = wilson && app_option_applies(&job->settings, wilson->kappa);
    *plan = (struct quark_plan){
        .action = app_job_integer(job, staggered->action),
        .time_boundary = (lattask_boundary)app_job_integer(job, &options[TIME_BOUNDARY]),
        .solver = LATTASK_SOLVE_OPTIONS,
        .is_wilson = is_wilson,
        .wilson = LATTASK_WILSON_OPTIONS,
    };
    plan->solver.tolerance = app_job_real(job, &options[TOLERANCE]);
    plan->solver.relative_tolerance = app_job_real(job, &options[RELATIVE_TOLERANCE]);
    plan->solver.max_iterations = app_job_integer(job, &options[MAX_ITERATIONS]);
    plan->solver.precision = (lattask_precision)app_job_integer(job, &options[PRECISION]);
    return (is_wilson ? plan_wilson(job, wilson, plan) : plan_staggered(job, staggered, plan)) &&
           (!wilson || app_multigrid_plan(job, plan)) && app_deflation_plan(job, plan);
}

bool app_share_links(const struct quark_plan *plan, int first, int second)
{
    return !plan->is_wilson && plan->naik_epsilons[first] == plan->naik_epsilons[second] &&
           app_same_twist(plan->twists[first], plan->twists[second]);
}

int app_source_vectors(const struct quark_plan *plan)
{
    enum { COLOURS = 3, SPINS = 4 };
    return plan->sources.kind == LATTASK_RANDOM_WALL ? 1 : COLOURS * (plan->is_wilson ? SPINS : 1);
}

void app_step_quarks(struct job *job, struct quark_plan *plan)
{
    job->command->step->plan_quarks(job, plan);
}

int app_quark_groups(const struct quark_plan *plan, struct mass_group groups[MAX_LIST])
{
    int count = 0;
    for (int place = 0; place < plan->count; place++) {
        struct mass_group *group = groups;
        while (group < groups + count && !app_share_links(plan, place, group->places[0]))
            group++;
        if (group == groups + count)
            groups[count++] = (struct mass_group){.naik_epsilon = plan->naik_epsilons[place]};
        group->places[group->count] = place;
        group->masses[group->count++] = plan->masses[place];
    }
    return count;
}

char *app_quark_name(const struct quark_plan *plan, int place)
{
    return app_quark_label(plan->is_wilson, plan->masses[place], plan->naik_epsilons[place],
                           plan->twists[place]);
}

void app_note_twists(const struct quark_plan *plan, const int *places, int count, json_t *entry)
{
    json_t *const twists = json_array();
    for (const int *place = places; place < places + count; place++) {
        json_array_append_new(twists, app_json_reals(plan->twists[*place], 3));
        if (app_is_twist(plan->twists[*place]))
            json_object_set(entry, "twists", twists);
    }
    json_decref(twists);
}

/* The PCAC mass is positive again halfway to the first doublers, which the mean field puts at 1 / (6 u0). */
bool app_quark_bound_kappa(struct job *job, struct quark_plan *plan, lattask_field *gauge)
{
    double planes[2];
    if (!plan->is_wilson)
        return true;
    if (!app_job_measure(job, lattask_plaquette, gauge, planes, 2))
        return false;
    plan->kappa_bound = 1 / (6 * sqrt(sqrt((planes[0] + planes[1]) / 2)));
    return true;
}

static int link_reals_of(const struct quark_plan *plan)
{
    return plan->is_wilson ? plan->wilson.link_reals : plan->links.link_reals;
}

void app_quark_complete_recipe(const struct job *job, const struct quark_plan *plan, json_t *parameters)
{
    app_parameter_set(parameters, &options[LINK_REALS], json_integer(link_reals_of(plan)));
    if (plan->action == LATTASK_HISQ)
        json_object_set_new(parameters, "naik_epsilon", app_json_reals(plan->naik_epsilons, plan->count));
    app_parameters_keep_given(parameters, &app_deflation_options, job);
    if (app_settings_have(&job->settings, app_multigrid_options.options))
        app_multigrid_complete_recipe(job, plan, parameters);
}

void app_describe_solver(const struct quark_plan *plan, json_t *members)
{
    json_object_update_new(members, json_pack("{s:s*, s:s, s:s, s:f, s:f}", "solver",
                                              plan->is_wilson ? app_solver_names[plan->solver.solver] : NULL,
                                              "time_boundary", app_boundary_names[plan->time_boundary],
                                              "precision", precision_names[plan->solver.precision],
                                              "tolerance", plan->solver.tolerance, "relative_tolerance",
                                              plan->solver.relative_tolerance));
}

json_t *app_quark_describe(const struct job *job, const struct quark_plan *plan)
{
    const struct source_plan *const sources = &plan->sources;
    json_t *const report =
        json_pack("{s:o, s:s}", "dims", app_json_integers(lattask_lattice_dims(job->lattice), 4), "action",
                  app_action_names[plan->action]);
    if (plan->action == LATTASK_ASQTAD)
        json_object_set_new(report, "u0", json_real(plan->links.u0));
    if (plan->is_wilson)
        json_object_set_new(report, "csw", json_real(plan->wilson.csw));
    json_object_set_new(report, "link_reals", json_integer(link_reals_of(plan)));
    app_describe_solver(plan, report);
    if (sources->time_count > 0)
        json_object_set_new(report, "source_times", app_json_integers(sources->times, sources->time_count));
    return report;
}

lattask_wilson_options app_wilson_options(const struct quark_plan *plan, int place)
{
    lattask_wilson_options chosen = plan->wilson;
    chosen.kappa = plan->masses[place];
    memcpy(chosen.twist, plan->twists[place], sizeof chosen.twist);
    return chosen;
}

lattask_staggered_options app_staggered_options(const struct quark_plan *plan, const struct mass_group *group)
{
    lattask_staggered_options chosen = plan->links;
    chosen.naik_epsilon = group->naik_epsilon;
    memcpy(chosen.twist, plan->twists[group->places[0]], sizeof chosen.twist);
    return chosen;
}
