/* `lattask hadrons` for staggered quarks, and `lattask lma`. A meson needs two quarks at once, so all links
 * are held together.
 */
#include "actions.h"
#include "base/memory.h"
#include "steps/quarks/solves.h"
#include "steps/quarks/turns.h"

/* The slots are those of the library's `skipped`, and the entries are in the order of its arrays. */
static int slot_of(const struct hadron_plan *plan, int momentum, int channel)
{
    return momentum * (plan->channels.meson_count + 1) + channel;
}

/* The channel after the mesons is the nucleon. */
static void add_entry(struct hadron_run *run, const int places[3], int momentum, int channel,
                      struct particles particles)
{
    const struct hadron_plan *const plan = &run->plan;
    const bool is_meson = channel < plan->channels.meson_count;
    const int count = is_meson ? 2 : 3;
    double masses[3], epsilons[3];
    for (int i = 0; i < count; i++) {
        masses[i] = plan->quarks.masses[places[i]];
        epsilons[i] = plan->quarks.naik_epsilons[places[i]];
    }
    json_t *const members =
        json_pack("{s:s, s:o, s:o, s:o, s:s?, s:s?, s:s?}", "channel",
                  is_meson ? plan->channels.names[channel] : "nucleon", "masses",
                  app_json_reals(masses, count), "naik_epsilons", app_json_reals(epsilons, count), "momentum",
                  app_json_integers(&plan->momenta[(ptrdiff_t)3 * momentum], 3), "particle", particles.steady,
                  "partner", particles.partner, "taste", particles.taste);
    app_note_twists(&plan->quarks, places, count, members);
    app_entries_add(&run->entries, (struct hadron_entry){
                                       members, places[0], places[1], slot_of(plan, momentum, channel),
                                       .decay = {!particles.taste, particles.partner || !particles.taste}});
}

/* Only equal quarks at rest do, and it then keeps some states out of C(t). */
static bool have_conserved_charge(const struct hadron_plan *plan, int first, int second, ptrdiff_t momentum)
{
    const struct quark_plan *const quarks = &plan->quarks;
    const int *const p = &plan->momenta[3 * momentum];
    return quarks->masses[first] == quarks->masses[second] && app_share_links(quarks, first, second) &&
           (p[0] | p[1] | p[2]) == 0;
}

static void add_mesons(struct hadron_run *run, int first, int second)
{
    const struct channels *const channels = &run->plan.channels;
    for (int momentum = 0; momentum < run->plan.staggered.momentum_count; momentum++)
        for (int meson = 0; meson < channels->meson_count; meson++)
            add_entry(run, (const int[]){first, second, second}, momentum, meson,
                      app_particles_in(channels->mesons[meson],
                                       have_conserved_charge(&run->plan, first, second, momentum)));
}

static bool list_entries(struct hadron_run *run)
{
    const struct hadron_plan *const plan = &run->plan;
    const int momenta = plan->staggered.momentum_count;
    for (int first = 0; first < plan->quarks.count; first++)
        for (int second = first; second < plan->quarks.count; second++)
            add_mesons(run, first, second);
    for (int place = 0; plan->channels.has_nucleon && place < plan->quarks.count; place++)
        for (int momentum = 0; momentum < momenta; momentum++)
            add_entry(run, (const int[]){place, place, place}, momentum, plan->channels.meson_count,
                      (struct particles){"nucleon", "nucleon-minus", NULL});
    return app_entries_complete(run->parts.job, &run->entries, slot_of(plan, momenta, 0));
}

static bool can_read(const struct parts *parts, struct solve_id id)
{
    bool can = app_is_source_itself(&id.variant);
    for (int place = 0; can && place < parts->plan->count; place++)
        can = app_parts_can_read(parts, place, id.source);
    return can;
}

static int64_t count_solves(struct hadron_run *run)
{
    struct quark_plan *const quarks = &run->plan.quarks;
    run->plan.staggered.skipped = run->entries.known;
    int64_t left = 0;
    for (int source = 0; source < run->entries.sources; source++) {
        lattask_source_variant variants[MAX_VARIANTS];
        int count = 0;
        app_require(lattask_source_variants(&run->plan.staggered, source, variants, &count));
        for (int i = 0; i < count; i++)
            left += !can_read(&run->parts, (struct solve_id){0, source, variants[i]});
    }
    for (int place = 0; place < quarks->count; place++)
        quarks->is_kept[place] = left == 0;
    return left * quarks->count;
}

struct lender {
    const struct parts *parts;
    lattask_field *read[MAX_LIST]; /* for each quark, from the last of its files */
};

/* From another step, or else from its own file. */
static lattask_field *borrow(void *context, int quark, int source, const lattask_source_variant *variant)
{
    struct lender *const lender = context;
    const struct solve_id id = {quark, source, *variant};
    lattask_field *const lent = app_parts_borrow(lender->parts, id);
    if (lent || !can_read(lender->parts, id))
        return lent;
    lattask_field_free(lender->read[quark]);
    app_parts_read(lender->parts, quark, source, &lender->read[quark]);
    return lender->read[quark];
}

static lattask_status note(void *context, int quark, int source, const lattask_source_variant *variant,
                           const lattask_propagator *propagator, const lattask_solve_report *worst)
{
    const struct lender *const lender = context;
    return app_parts_note(lender->parts, (struct solve_id){quark, source, *variant}, propagator, worst);
}

static bool measure_with(void *context, const struct turn *turns, int turn_count)
{
    struct hadron_run *const run = context;
    struct job *const job = run->parts.job;
    const int count = run->plan.quarks.count;
    lattask_staggered_quark quarks[MAX_LIST];
    for (const struct turn *turn = turns; turn < turns + turn_count; turn++)
        for (int i = 0; i < turn->group->count; i++)
            quarks[turn->group->places[i]] =
                (lattask_staggered_quark){turn->dirac, turn->group->masses[i], turn->modes};
    struct solve_watch watch;
    const lattask_solve_options solver = app_watched_solver(&watch, job, &run->plan.quarks, 0, count);
    lattask_staggered_hadron_options options = run->plan.staggered;
    options.recall = borrow;
    options.keep = note;
    struct lender lender = {&run->parts, {0}};
    options.keep_context = &lender;
    const size_t mesons = run->entries.count - (size_t)(options.nucleon * count * options.momentum_count);
    lattask_solve_report reports[MAX_LIST];
    lattask_staggered_spectrum spectrum = {run->entries.values, app_entry_values(&run->entries, mesons, 0),
                                           .reports = reports};
    const bool done = app_job_try_on(
        job, job->operands[0],
        run->plan.is_averaged
            ? lattask_low_mode_average(count, quarks, &options, &solver, &spectrum, run->entries.low)
            : lattask_staggered_hadrons(count, quarks, &options, &solver, &spectrum));
    job->solving_seconds = spectrum.solving_seconds;
    for (int quark = 0; quark < count; quark++)
        lattask_field_free(lender.read[quark]);
    return done && job->failure.status == STATUS_DONE;
}

static void describe_solves(const struct hadron_run *run, json_t *solves)
{
    const struct quark_plan *const quarks = &run->plan.quarks;
    const json_int_t vectors =
        (json_int_t)run->entries.sources * quarks->sources.variant_count * app_source_vectors(quarks);
    for (int place = 0; place < quarks->count; place++) {
        json_t *const solve = app_parts_describe(&run->parts, place);
        if (quarks->links.action == LATTASK_HISQ)
            json_object_set_new(solve, "naik_epsilon", json_real(quarks->naik_epsilons[place]));
        json_object_set_new(solve, "vectors", json_integer(vectors));
        app_parts_list_files(&run->parts, place, solve);
        json_array_append_new(solves, solve);
    }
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

static bool measure(struct hadron_run *run, struct inputs *inputs, json_t *report)
{
    struct job *const job = run->parts.job;
    lattask_staggered_hadron_options *const options = &run->plan.staggered;
    options->gauge = inputs->each[FIELD].product->value;
    if ((options->source == LATTASK_CORNER_WALL && !warn_unless_fixed(job, options->gauge)) ||
        !app_take_turns_at_once(job, &run->plan.quarks, inputs, measure_with, run, report))
        return false;
    describe_solves(run, json_object_get(report, "solves"));
    return true;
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
    /* A file of modes that will not do counts for nothing, and is refused elsewhere. */
    const bool has_low_part = plan->is_averaged && turns->modes > 0;
    return app_job_try(
        job, (has_low_part ? lattask_low_mode_average_cost : lattask_staggered_hadrons_cost)(
                 job->lattice, plan->quarks.count, quarks, &plan->staggered, &plan->quarks.solver, cost));
}

static bool estimate(struct job *job, const struct hadron_plan *plan, struct inputs *inputs,
                     lattask_cost *cost)
{
    const struct quark_plan *const quarks = &plan->quarks;
    lattask_cost read = {0};
    const bool fine = app_estimate_turns_at_once(job, quarks, inputs, estimate_with, plan, cost) &&
                      (!quarks->folder || app_solution_cost(job, quarks, &read));
    cost->bytes += quarks->count * read.bytes;
    return fine;
}

static void declare_inputs(const struct hadron_plan *plan, struct declaration *declaration)
{
    app_declare_turns(&plan->quarks, declaration);
}

const struct hadron_action app_staggered_hadrons = {declare_inputs, estimate, list_entries, count_solves,
                                                    measure};
