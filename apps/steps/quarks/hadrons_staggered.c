/* `lattask hadrons` for staggered quarks. A meson needs two quarks at once, so all links are held together.
 */
#include "hadron_actions.h"
#include "hadron_entries.h"
#include "solves.h"
#include "turns.h"

#include <stdlib.h>

struct run {
    struct job *job;
    const struct hadron_plan *plan;
    lattask_staggered_hadron_options options;
    json_t *report;
};

static int source_count(const struct hadron_plan *plan)
{
    return plan->staggered.time_count * plan->staggered.hits;
}

/* Appends an entry for a hadron of these quarks, and returns the correlators that follow its own. */
static const double *describe(const struct run *run, const char *channel, const int *places, int count,
                              ptrdiff_t momentum, struct particles particles, const double *correlators)
{
    const struct quark_plan *const quarks = &run->plan->quarks;
    double masses[3], epsilons[3];
    for (int i = 0; i < count; i++) {
        masses[i] = quarks->masses[places[i]];
        epsilons[i] = quarks->naik_epsilons[places[i]];
    }
    json_t *const entry =
        json_pack("{s:s, s:o, s:o, s:o, s:s?, s:s?, s:s?}", "channel", channel, "masses",
                  app_json_reals(masses, count), "naik_epsilons", app_json_reals(epsilons, count), "momentum",
                  app_json_integers(&run->plan->momenta[3 * momentum], 3), "particle", particles.steady,
                  "partner", particles.partner, "taste", particles.taste);
    app_note_twists(quarks, places, count, entry);
    const int extent = lattask_lattice_dims(run->job->lattice)[3];
    const struct by_source each = {correlators, (ptrdiff_t)2 * extent, source_count(run->plan), extent};
    app_enter_values(entry, each, (struct decay){!particles.taste, particles.partner || !particles.taste});
    json_array_append_new(json_object_get(run->report, "correlators"), entry);
    return correlators + each.stride * each.sources;
}

/* Only equal quarks at rest do, and it then keeps some states out of C(t). */
static bool have_conserved_charge(const struct hadron_plan *plan, int first, int second, ptrdiff_t momentum)
{
    const struct quark_plan *const quarks = &plan->quarks;
    const int *const p = &plan->momenta[3 * momentum];
    return quarks->masses[first] == quarks->masses[second] &&
           quarks->naik_epsilons[first] == quarks->naik_epsilons[second] &&
           app_same_twist(quarks->twists[first], quarks->twists[second]) && (p[0] | p[1] | p[2]) == 0;
}

static void describe_mesons(const struct run *run, const double *correlators)
{
    const struct quark_plan *const quarks = &run->plan->quarks;
    const struct channels *const channels = &run->plan->channels;
    for (int first = 0; first < quarks->count; first++) {
        for (int second = first; second < quarks->count; second++) {
            for (int i = 0; i < run->options.momentum_count * channels->meson_count; i++) {
                const int meson = i % channels->meson_count;
                const bool are_equal =
                    have_conserved_charge(run->plan, first, second, i / channels->meson_count);
                correlators = describe(run, channels->names[meson], (const int[]){first, second}, 2,
                                       i / channels->meson_count,
                                       app_particles_in(channels->mesons[meson], are_equal), correlators);
            }
        }
    }
}

static void describe_nucleons(const struct run *run, const double *correlators)
{
    const struct particles particles = {"nucleon", "nucleon-minus", NULL};
    for (int place = 0; run->options.nucleon && place < run->plan->quarks.count; place++)
        for (int momentum = 0; momentum < run->options.momentum_count; momentum++)
            correlators = describe(run, "nucleon", (const int[]){place, place, place}, 3, momentum, particles,
                                   correlators);
}

static void describe_solves(const struct run *run, const lattask_staggered_spectrum *spectrum)
{
    const struct quark_plan *const quarks = &run->plan->quarks;
    for (int place = 0; place < quarks->count; place++) {
        json_t *const solve = app_describe_solve(quarks, place, spectrum->reports[place], 0);
        if (quarks->links.action == LATTASK_HISQ)
            json_object_set_new(solve, "naik_epsilon", json_real(quarks->naik_epsilons[place]));
        json_object_set_new(solve, "vectors", json_integer(spectrum->vectors));
        json_array_append_new(json_object_get(run->report, "solves"), solve);
    }
}

static bool measure_with(void *context, const struct turn *turns, int turn_count)
{
    const struct run *const run = context;
    struct job *const job = run->job;
    const int count = run->plan->quarks.count;
    lattask_staggered_quark quarks[MAX_LIST];
    for (const struct turn *turn = turns; turn < turns + turn_count; turn++)
        for (int i = 0; i < turn->group->count; i++)
            quarks[turn->group->places[i]] =
                (lattask_staggered_quark){turn->dirac, turn->group->masses[i], turn->modes};
    struct solve_watch watch;
    const lattask_solve_options solver = app_watched_solver(&watch, job, &run->plan->quarks, 0, count);
    const double each = (double)count * run->options.momentum_count * source_count(run->plan);
    lattask_solve_report reports[MAX_LIST];
    lattask_staggered_spectrum spectrum = {
        app_new_correlators(job, each * (count + 1) / 2 * run->options.meson_count),
        app_new_correlators(job, each * run->options.nucleon), .reports = reports};
    const bool done =
        spectrum.mesons && spectrum.nucleons &&
        app_job_try_on(job, job->operands[0],
                       lattask_staggered_hadrons(count, quarks, &run->options, &solver, &spectrum));
    if (done) {
        job->solving_seconds = spectrum.solving_seconds;
        describe_solves(run, &spectrum);
        describe_mesons(run, spectrum.mesons);
        describe_nucleons(run, spectrum.nucleons);
    }
    free(spectrum.mesons);
    free(spectrum.nucleons);
    return done;
}

static lattask_status measure_landau(lattask_field *gauge, lattask_result *result)
{
    return lattask_gauge_theta(gauge, LATTASK_LANDAU, result);
}

static lattask_status measure_coulomb(lattask_field *gauge, lattask_result *result)
{
    return lattask_gauge_theta(gauge, LATTASK_COULOMB, result);
}

static bool warn_unless_fixed(struct job *job, lattask_field *gauge)
{
    enum { THETA = 1, VALUES = 3 };
    const double loosest_theta =
        1e-2; /* a field in no gauge has about 10, and one that MILC has fixed 1e-4 */
    double coulomb[VALUES], landau[VALUES];
    if (!app_job_measure(job, measure_coulomb, gauge, coulomb, VALUES) ||
        !app_job_measure(job, measure_landau, gauge, landau, VALUES))
        return false;
    if (coulomb[THETA] > loosest_theta && landau[THETA] > loosest_theta)
        app_progress_warn(
            job->progress, job->operands[0],
            "the field is in neither Coulomb nor Landau gauge, so a corner wall gives mostly noise; "
            "fix the gauge first, as 'lattask fix --gauge coulomb' does");
    return true;
}

static bool measure(struct job *job, struct hadron_plan *plan, struct inputs *inputs, json_t *report)
{
    struct run run = {job, plan, plan->staggered, report};
    run.options.gauge = inputs->each[FIELD].product->value;
    return (run.options.source != LATTASK_CORNER_WALL || warn_unless_fixed(job, run.options.gauge)) &&
           app_take_turns_at_once(job, &plan->quarks, inputs, measure_with, &run, report);
}

static bool estimate_with(struct job *job, const void *context, const struct planned_turn *turns,
                          int turn_count, lattask_cost *cost)
{
    const struct hadron_plan *const plan = context;
    lattask_planned_quark quarks[MAX_LIST];
    for (const struct planned_turn *turn = turns; turn < turns + turn_count; turn++)
        for (int i = 0; i < turn->group->count; i++)
            quarks[turn->group->places[i]] = (lattask_planned_quark){
                &turn->dirac->key->options.staggered, turn->group->masses[i], turn->modes, turn->of_modes};
    return app_job_try(job, lattask_staggered_hadrons_cost(job->lattice, plan->quarks.count, quarks,
                                                           &plan->staggered, &plan->quarks.solver, cost));
}

static bool estimate(struct job *job, const struct hadron_plan *plan, struct inputs *inputs,
                     lattask_cost *cost)
{
    return app_estimate_turns_at_once(job, &plan->quarks, inputs, estimate_with, plan, cost);
}

static void declare_inputs(const struct hadron_plan *plan, struct declaration *declaration)
{
    app_declare_turns(&plan->quarks, declaration);
}

const struct hadron_action app_staggered_hadrons = {declare_inputs, estimate, measure};
