#include "turns.h"

#include "operators.h"
#include "solves.h"
#include "steps/quarks/eigen/eigenpairs.h"

#include <math.h>

enum { FIRST_OPERATOR = FIELD + 1 };

void app_declare_turns(const struct quark_plan *plan, struct declaration *declaration)
{
    struct mass_group groups[MAX_LIST];
    const int count = app_quark_groups(plan, groups);
    for (const struct mass_group *group = groups; group < groups + count; group++)
        declaration->inputs[declaration->count++] =
            plan->is_wilson ? app_wilson_operator(app_wilson_options(plan, group->places[0]))
                            : app_staggered_links(app_staggered_options(plan, group));
    if (plan->deflation.pairs.type) {
        struct product_key *const pairs = &declaration->inputs[declaration->count++];
        *pairs = plan->deflation.pairs;
        pairs->source = FIRST_OPERATOR + plan->deflation.group;
    }
}

/* The group that has the modes goes first, so that whatever is wrong with them shows before any solve. */
struct rota {
    struct job *job;
    const struct quark_plan *plan;
    struct inputs *inputs;
    bool keeps_field;
    int count, first;
    struct mass_group groups[MAX_LIST];
    const lattask_eigenpairs *outside; /* modes that are no product */
    lattask_eigenpairs *read;          /* those, if they are from a file */
};

static void draw_up(struct rota *rota)
{
    rota->count = app_quark_groups(rota->plan, rota->groups);
    rota->first = rota->plan->deflation.group;
}

static int group_of(const struct rota *rota, int turn)
{
    return (rota->first + turn) % rota->count;
}

static struct input *operator_of(const struct rota *rota, int turn)
{
    return &rota->inputs->each[FIRST_OPERATOR + group_of(rota, turn)];
}

/* NULL unless the turn's modes are a product. */
static struct input *pairs_of(const struct rota *rota, int turn)
{
    return turn == 0 && rota->plan->deflation.pairs.type ? &rota->inputs->each[FIRST_OPERATOR + rota->count]
                                                         : NULL;
}

/* The gauge field goes as soon as the last links are submitted, so that the solvers have its memory. */
static void *get_operator(const struct rota *rota, int turn)
{
    void *const dirac = app_input_get(rota->job, operator_of(rota, turn));
    if (turn == rota->count - 1 && !rota->keeps_field)
        app_input_drop(&rota->inputs->each[FIELD]);
    return dirac;
}

/* Offers the modes of the plan's file, or those that are lent, to each group, and leaves the one that takes
 * them first. */
static bool take_outside_modes(struct rota *rota)
{
    struct job *const job = rota->job;
    const char *const path = rota->plan->deflation.path;
    rota->outside = rota->plan->deflation.lent;
    if (!path && !rota->outside)
        return true;
    for (int left = rota->count - 1;; left--, rota->first++) {
        lattask_staggered *const links = get_operator(rota, 0);
        lattask_operator *const squared = links ? app_squared_hopping(job, links) : NULL;
        if (!squared)
            return false;
        if (path)
            app_progress_say(job->progress, "reading %s", path);
        const lattask_status status = path ? lattask_eigenpairs_read(path, squared, &rota->read)
                                           : lattask_eigenpairs_match(rota->outside, squared, NULL);
        rota->outside = path ? rota->read : rota->outside;
        const bool goes_on = status == LATTASK_ERROR_ARGUMENT && left > 0;
        const bool done = !goes_on && app_job_try(job, status);
        lattask_operator_free(squared);
        if (!goes_on)
            return done;
        app_input_set_aside(operator_of(rota, 0));
    }
}

/* Gives the turn these modes if they are its operator's. */
static bool try_modes(struct job *job, const lattask_eigenpairs *modes, struct turn *turn)
{
    lattask_operator *const squared = app_squared_hopping(job, turn->dirac);
    if (!squared)
        return false;
    const lattask_status status = lattask_eigenpairs_match(modes, squared, NULL);
    const bool fine = status == LATTASK_ERROR_ARGUMENT || app_job_try_on(job, job->operands[0], status);
    lattask_operator_free(squared);
    turn->modes = status == LATTASK_OK ? modes : NULL;
    return fine;
}

static bool equip_turn(const struct rota *rota, int number, struct turn *turn)
{
    turn->dirac = get_operator(rota, number);
    turn->modes = rota->outside;
    if (!turn->dirac)
        return false;
    if (pairs_of(rota, number)) {
        turn->modes = app_input_get(rota->job, pairs_of(rota, number));
        return turn->modes != NULL;
    }
    return !rota->outside || number == 0 || try_modes(rota->job, rota->outside, turn);
}

/* A group that is kept gets no operator, unless that must tell whether outside modes are its own. */
static bool begin_turn(const struct rota *rota, int number, struct turn *turn, json_t *report)
{
    *turn = (struct turn){.group = &rota->groups[group_of(rota, number)]};
    if ((rota->outside || !rota->plan->is_kept[turn->group->places[0]]) && !equip_turn(rota, number, turn))
        return false;
    if (turn->modes || pairs_of(rota, number))
        app_note_deflation(rota->job, turn->modes, turn->group, report);
    return true;
}

bool app_take_turns(struct job *job, const struct quark_plan *plan, struct inputs *inputs, turn_work *work,
                    void *context, json_t *report)
{
    struct rota rota = {job, plan, .inputs = inputs};
    draw_up(&rota);
    bool done = take_outside_modes(&rota);
    for (int number = 0; done && number < rota.count; number++) {
        struct turn turn;
        done = begin_turn(&rota, number, &turn, report) &&
               (plan->is_kept[turn.group->places[0]] || work(context, &turn));
        if (pairs_of(&rota, number))
            app_input_drop(pairs_of(&rota, number));
        app_input_drop(operator_of(&rota, number));
    }
    lattask_eigenpairs_free(rota.read);
    return done;
}

bool app_take_turns_at_once(struct job *job, const struct quark_plan *plan, struct inputs *inputs,
                            joint_work *work, void *context, json_t *report)
{
    struct rota rota = {job, plan, inputs, .keeps_field = true};
    draw_up(&rota);
    struct turn turns[MAX_LIST];
    bool done = take_outside_modes(&rota);
    for (int number = 0; done && number < rota.count; number++)
        done = begin_turn(&rota, number, &turns[number], report);
    /* Quarks that are only contracted need their links too. */
    for (int number = 0; done && number < rota.count; number++) {
        turns[number].dirac = app_input_get(job, operator_of(&rota, number));
        done = turns[number].dirac != NULL;
    }
    done = done && work(context, turns, rota.count);
    lattask_eigenpairs_free(rota.read);
    return done;
}

/* Gives the first turn its modes, and says what getting them takes. A file that will not do counts for
 * nothing: that is for the step's `check_inputs` to say, and a step that has finished needs its file no more.
 */
static bool estimate_modes(const struct rota *rota, struct planned_turn *turn, lattask_cost *getting)
{
    struct input *const pairs = pairs_of(rota, 0);
    if (pairs) {
        turn->modes = pairs->key->options.eigen.count;
        turn->of_modes = pairs->key->precision;
        return app_input_estimate(rota->job, pairs, getting);
    }
    lattask_eigen_header header;
    if (!rota->plan->deflation.path ||
        !app_deflation_inspect(rota->plan, lattask_lattice_dims(rota->job->lattice), &header,
                               &(struct failure){0}))
        return true;
    turn->modes = header.count;
    turn->of_modes = header.precision;
    const bool fine =
        app_estimate_kept_pairs(rota->job, turn->dirac, header.count, header.precision, &getting->bytes);
    getting->kept_bytes = getting->bytes;
    return fine;
}

bool app_estimate_turns(struct job *job, const struct quark_plan *plan, struct inputs *inputs,
                        turn_estimate *estimate, const void *context, lattask_cost *cost)
{
    struct rota rota = {job, plan, .inputs = inputs};
    draw_up(&rota);
    *cost = (lattask_cost){0};
    double stored_bytes = 0; /* of a file's modes, which stay for all turns */
    for (int number = 0; number < rota.count; number++) {
        struct input *const dirac = operator_of(&rota, number);
        struct planned_turn turn = {&rota.groups[group_of(&rota, number)], .dirac = dirac};
        const double freed_bytes = number == rota.count - 1 ? inputs->each[FIELD].freed_bytes : 0;
        lattask_cost getting = {0}, solves, whole = {0};
        if ((number == 0 && !estimate_modes(&rota, &turn, &getting)) ||
            !estimate(job, context, &turn, &solves))
            return false;
        app_add_cost_of_pairs(dirac, getting, &solves);
        if (!app_estimate_turn(job, dirac, freed_bytes, solves, &whole))
            return false;
        cost->bytes = fmax(cost->bytes, stored_bytes + whole.bytes);
        cost->seconds += whole.seconds;
        stored_bytes += plan->deflation.path ? getting.kept_bytes : 0;
    }
    return true;
}

bool app_estimate_turns_at_once(struct job *job, const struct quark_plan *plan, struct inputs *inputs,
                                joint_estimate *estimate, const void *context, lattask_cost *cost)
{
    struct rota rota = {job, plan, .inputs = inputs};
    draw_up(&rota);
    struct planned_turn turns[MAX_LIST] = {0};
    for (int number = 0; number < rota.count; number++)
        turns[number] =
            (struct planned_turn){&rota.groups[group_of(&rota, number)], .dirac = operator_of(&rota, number)};
    lattask_cost getting = {0};
    if (!estimate_modes(&rota, turns, &getting) || !estimate(job, context, turns, rota.count, cost))
        return false;
    app_add_cost_of_pairs(operator_of(&rota, 0), getting, cost);
    const double copies = cost->kept_bytes / rota.count;
    for (int number = rota.count - 1; number >= 0; number--) {
        struct input *const dirac = operator_of(&rota, number);
        lattask_cost making;
        if (!app_input_estimate(job, dirac, &making))
            return false;
        dirac->added_bytes = dirac->source ? 0 : copies;
        cost->bytes -= dirac->added_bytes;
        *cost = app_cost_with_input(making, *cost);
    }
    cost->kept_bytes = 0;
    return true;
}
