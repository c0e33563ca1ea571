#include "options.h"

#include "steps/quarks/quark_options.h"

#include <math.h>

enum {
    LEVELS,
    BLOCKS,
    VECTORS,
    SETUP_ITERATIONS,
    SMOOTHING,
    COARSE_ITERATIONS,
    COARSE_TOLERANCE,
    KAPPA,
    OPTION_COUNT
};

enum { COARSE_LEVELS = LATTASK_MAX_LEVELS - 1 };

#define PER_COARSE_LEVEL .separator = ',', .fewest = 1, .most = COARSE_LEVELS
#define COUNT_PER_COARSE_LEVEL .type = OPTION_INTEGER, .placeholder = "N[,N]", PER_COARSE_LEVEL

static const struct option_spec options[OPTION_COUNT + 1] = {
    [LEVELS] = {.name = "multigrid-levels",
                .type = OPTION_INTEGER,
                .placeholder = "N",
                .min = 1,
                .max = LATTASK_MAX_LEVELS,
                .help = "counting the lattice itself"},
    [BLOCKS] = {.name = "multigrid-blocks",
                .type = OPTION_INTEGER,
                .placeholder = "XxYxZxT[,XxYxZxT]",
                .separator = 'x',
                .fewest = 4,
                .most = 4 * COARSE_LEVELS,
                .tuple = 4,
                .tuple_separator = ',',
                .min = LATTASK_MIN_BLOCK,
                .max = LATTASK_MAX_BLOCK,
                .help = "the sites that become one of the next level"},
    [VECTORS] = {.name = "multigrid-vectors",
                 COUNT_PER_COARSE_LEVEL,
                 .min = LATTASK_VECTOR_MULTIPLE,
                 .max = LATTASK_MAX_NULL_VECTORS,
                 .help = "null vectors for each coarse level, in multiples of 8"},
    [SETUP_ITERATIONS] = {.name = "multigrid-setup-iterations",
                          COUNT_PER_COARSE_LEVEL,
                          .min = 1,
                          .max = LATTASK_MAX_SETUP_ITERATIONS,
                          .help = "of CG, for each of those vectors"},
    [SMOOTHING] = {.name = "multigrid-smoothing",
                   .type = OPTION_INTEGER,
                   .placeholder = "N[,N[,N]]",
                   .separator = ',',
                   .fewest = 1,
                   .most = LATTASK_MAX_LEVELS,
                   .min = 1,
                   .max = LATTASK_MAX_SMOOTHING,
                   .help = "the degree of each level's smoother"},
    [COARSE_ITERATIONS] = {.name = "multigrid-coarse-iterations",
                           COUNT_PER_COARSE_LEVEL,
                           .min = 1,
                           .max = LATTASK_MAX_COARSE_ITERATIONS,
                           .help = "the most for a solve on each coarse level"},
    [COARSE_TOLERANCE] = {.name = "multigrid-coarse-tolerance",
                          .type = OPTION_REAL,
                          .placeholder = "T[,T]",
                          PER_COARSE_LEVEL,
                          .min = 0,
                          .max = 1,
                          .open_range = true,
                          .help = "at which such a solve ends sooner"},
    [KAPPA] = {.name = "multigrid-kappa",
               .type = OPTION_REAL,
               .placeholder = "K",
               KAPPA_RANGE,
               .help = "of the set-up, if not the largest --kappa"},
};

const struct option_group app_multigrid_options = {
    "For --solver multigrid, in place of its own choices; lists start at the finest level", options};

/* Past the end of a list it is 0, which leaves the choice to the library. */
static int integer_at(const struct job *job, int option, int place)
{
    const struct setting *const setting = app_job_setting(job, &options[option]);
    return place < setting->count ? (int)setting->integers[place] : 0;
}

static double real_at(const struct job *job, int option, int place)
{
    const struct setting *const setting = app_job_setting(job, &options[option]);
    return place < setting->count ? setting->reals[place] : 0;
}

static lattask_multigrid_level level_of(const struct job *job, int number)
{
    lattask_multigrid_level level = {
        .vectors = integer_at(job, VECTORS, number),
        .setup_iterations = integer_at(job, SETUP_ITERATIONS, number),
        .smoothing = integer_at(job, SMOOTHING, number),
        .iterations = number > 0 ? integer_at(job, COARSE_ITERATIONS, number - 1) : 0,
        .tolerance = number > 0 ? real_at(job, COARSE_TOLERANCE, number - 1) : 0,
    };
    for (int mu = 0; mu < 4; mu++)
        level.blocks[mu] = integer_at(job, BLOCKS, 4 * number + mu);
    return level;
}

/* Refuses the values for a level that is not there, of which the library would ignore most. */
static bool check_lists(struct job *job, const lattask_multigrid_options *chosen, int levels)
{
    const lattask_multigrid_level *const last = &chosen->level[levels - 1];
    const lattask_multigrid_level beyond =
        levels < LATTASK_MAX_LEVELS ? chosen->level[levels] : (lattask_multigrid_level){0};
    const bool is_too_long[OPTION_COUNT] = {
        [BLOCKS] = last->blocks[0] > 0,
        [VECTORS] = last->vectors > 0,
        [SETUP_ITERATIONS] = last->setup_iterations > 0,
        [SMOOTHING] = beyond.smoothing > 0,
        [COARSE_ITERATIONS] = beyond.iterations > 0,
        [COARSE_TOLERANCE] = beyond.tolerance > 0,
    };
    for (int i = 0; i < OPTION_COUNT; i++)
        if (is_too_long[i])
            return MISUSE_OF(&job->failure, &options[i], " has too many values for %d level%s; see --%s",
                             levels, levels > 1 ? "s" : "", options[LEVELS].name);
    return true;
}

static bool check_none_given(struct job *job)
{
    for (const struct option_spec *option = options; option->name; option++)
        if (app_job_given(job, option))
            return MISUSE_OF(&job->failure, option, " applies only with --solver multigrid");
    return true;
}

static double largest_kappa(const struct quark_plan *plan)
{
    double largest = 0;
    for (int place = 0; place < plan->count; place++)
        largest = fmax(largest, plan->masses[place]);
    return largest;
}

bool app_multigrid_of_giver(struct job *job, struct quark_plan *plan)
{
    app_step_quarks(job->givers[WARE_SET_UP]->job, plan);
    return plan->solver.solver == LATTASK_MULTIGRID ||
           MISUSE(&job->failure, "'%s' has no multigrid set-up, since its solver is not multigrid",
                  job->givers[WARE_SET_UP]->name);
}

static bool has_twist(const struct quark_plan *plan, const double twist[3])
{
    int place = 0;
    while (place < plan->count && !app_same_twist(plan->twists[place], twist))
        place++;
    return place < plan->count;
}

/* The option in which they differ beyond what a set-up can serve, or NULL. */
static const char *difference(const struct quark_plan *ours, const struct quark_plan *theirs)
{
    if (ours->wilson.csw != theirs->wilson.csw)
        return "action and csw";
    if (ours->time_boundary != theirs->time_boundary)
        return "time-boundary";
    for (int place = 0; place < ours->count; place++)
        if (!has_twist(theirs, ours->twists[place]))
            return "twist";
    return ours->wilson.link_reals != theirs->wilson.link_reals ? "link-reals" : NULL;
}

/* The step then declares the very keys that the other has, and so they share the making. */
static bool take_set_up(struct job *job, struct quark_plan *plan)
{
    const char *const name = job->givers[WARE_SET_UP]->name;
    if (plan->solver.solver != LATTASK_MULTIGRID)
        return MISUSE(&job->failure,
                      "the set-up of '%s' applies only to Wilson quarks whose solver is multigrid", name);
    for (const struct option_spec *option = options; option->name; option++)
        if (app_job_given(job, option))
            return MISUSE_OF(&job->failure, option, " cannot go with the set-up of '%s'", name);
    struct quark_plan theirs;
    if (!app_multigrid_of_giver(job, &theirs))
        return false;
    plan->multigrid = theirs.multigrid;
    return !difference(plan, &theirs) ||
           MISUSE(&job->failure, "the set-up of '%s' is for other quarks: give both steps the same %s", name,
                  difference(plan, &theirs));
}

bool app_multigrid_plan(struct job *job, struct quark_plan *plan)
{
    if (job->givers[WARE_SET_UP])
        return take_set_up(job, plan);
    if (plan->solver.solver != LATTASK_MULTIGRID)
        return check_none_given(job);
    plan->multigrid =
        (struct multigrid_plan){LATTASK_MULTIGRID_OPTIONS, .kappa = app_job_given(job, &options[KAPPA])
                                                                        ? app_job_real(job, &options[KAPPA])
                                                                        : largest_kappa(plan)};
    lattask_multigrid_options *const chosen = &plan->multigrid.options;
    chosen->levels = integer_at(job, LEVELS, 0);
    for (int number = 0; number < LATTASK_MAX_LEVELS; number++) {
        chosen->level[number] = level_of(job, number);
        if (chosen->level[number].vectors % LATTASK_VECTOR_MULTIPLE != 0)
            return MISUSE_OF(&job->failure, &options[VECTORS], ": %d must be a multiple of %d",
                             chosen->level[number].vectors, LATTASK_VECTOR_MULTIPLE);
    }
    return chosen->levels == 0 || check_lists(job, chosen, chosen->levels);
}

bool app_multigrid_check(struct job *job, const lattask_multigrid_options *chosen)
{
    lattask_multigrid_info info = {.size = sizeof info};
    if (lattask_multigrid_plan(lattask_lattice_dims(job->lattice), chosen, &info) != LATTASK_OK)
        return MISUSE(&job->failure, "%s", lattask_error_message());
    return check_lists(job, chosen, info.levels);
}

void app_multigrid_complete_recipe(const struct job *job, const struct quark_plan *plan, json_t *parameters)
{
    app_parameters_keep_given(parameters, &app_multigrid_options, job);
    if (plan->solver.solver == LATTASK_MULTIGRID)
        app_parameter_set(parameters, &options[KAPPA], json_real(plan->multigrid.kappa));
    const struct giver *const giver = job->givers[WARE_SET_UP];
    if (!giver)
        return;
    char key[PHRASE_SIZE];
    json_object_set_new(parameters, "solver", json_string(app_solver_names[LATTASK_MULTIGRID]));
    for (const struct option_spec *option = options; option->name; option++)
        app_parameter_set(parameters, option,
                          json_deep_copy(json_object_get(giver->parameters, app_option_key(option, key))));
}
