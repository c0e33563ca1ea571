/* The options that the commands on quarks share, and what those ask of the library. */
#ifndef APP_STEPS_QUARKS_QUARK_OPTIONS_H
#define APP_STEPS_QUARKS_QUARK_OPTIONS_H

#include "link_options.h"
#include "source_plan.h"
#include "steps/quarks/eigen/deflation_options.h"
#include "steps/quarks/multigrid/options.h"

#include <math.h>

/* The second lacks the sources' places. */
extern const struct option_group app_solver_options, app_volume_solver_options;
extern const char *const app_solver_names[];
extern const struct option_spec *const app_twist_option;

#define KAPPA_RANGE .min = 1e-6, .max = 0.25

/* The entries for staggered quarks, but for when they apply. */
#define MASS_OPTION                                                                                          \
    .name = "mass", .type = OPTION_REAL, .placeholder = "M[,M...]", .separator = ',', .fewest = 1,           \
    .most = MAX_LIST, .min = 1e-12, .max = 1e6, .required = true, .selects_parts = true,                     \
    .help = "bare quark masses m, in the operator 2m + D"
#define NAIK_EPSILONS_OPTION(action)                                                                         \
    NAIK_EPSILON_OPTION(action), .placeholder = "E[,E...]", .separator = ',', .fewest = 1, .most = MAX_LIST, \
                                 .selects_parts = true,                                                      \
                                 .help = "the correction to the Naik term: one, or one per mass"

/* Entries for sources, but for when they apply. The last two lack their help, and the hits their default. */
#define NOISE_SEED_OPTION                                                                                    \
    .name = "seed", .type = OPTION_INTEGER, .placeholder = "S", .min = 0, .max = INFINITY, .fallback = "1",  \
    .may_vary = true, .help = "of the noise; give each gauge field its own"
#define HITS_OPTION                                                                                          \
    .name = "hits", .type = OPTION_INTEGER, .placeholder = "N", .min = 1, .max = LATTASK_MAX_HITS,           \
    .selects_parts = true
#define BATCH_OPTION                                                                                         \
    .name = "batch", .type = OPTION_INTEGER, .placeholder = "N", .min = 1, .max = LATTASK_MAX_BATCH,         \
    .fallback = "12", .spares_result = true

/* The entry for the kind of a gauge-invariant source. */
#define POINT_OR_WALL_OPTION                                                                                 \
    .name = "source", .type = OPTION_CHOICE, .choices = app_point_or_wall, .fallback = "point",              \
    .help = "a point, or a random wall"

/* The hits and the batch of sources on time slices. */
#define WALLS_OPTION HITS_OPTION, .fallback = "1", .help = "walls on each slice"
#define SOURCE_BATCH_OPTION                                                                                  \
    BATCH_OPTION, .help = "vectors solved at once, in whole sources: fewer take less memory"

/* Entries for Wilson quarks, but for when they apply. */
#define KAPPA_OPTION                                                                                         \
    .name = "kappa", .type = OPTION_REAL, .placeholder = "K[,K...]", .separator = ',', .fewest = 1,          \
    .most = MAX_LIST, KAPPA_RANGE, .required = true, .selects_parts = true,                                  \
    .help = "hopping parameters, in the operator A - kappa D"
#define CSW_OPTION                                                                                           \
    .name = "csw", .type = OPTION_REAL, .placeholder = "C", .min = -100, .max = 100, .fallback = "1",        \
    .help = "the clover coefficient"
#define SOLVER_OPTION                                                                                        \
    .name = "solver", .type = OPTION_CHOICE, .choices = app_solver_names, .fallback = "bicgstab",            \
    .help = "cg takes over where another fails"

/* Where a command's table has those. */
struct wilson_entries {
    const struct option_spec *kappa, *csw, *solver;
};

struct staggered_entries {
    const struct option_spec *action, *mass, *u0, *naik_epsilon;
};

struct quark_plan {
    int action; /* among app_action_names */
    int count;
    double masses[MAX_LIST]; /* or kappas */
    double twists[MAX_LIST][3];
    struct source_plan sources;
    bool is_kept[MAX_LIST]; /* for a group's first quark: the job's `earlier` spares it every solve */
    const char *folder;     /* for propagators; NULL where none are saved */
    int bits;               /* of those */
    lattask_boundary time_boundary;
    lattask_solve_options solver;
    bool is_wilson;
    lattask_wilson_options wilson; /* but for kappa and the twist */
    double kappa_bound;            /* which the gauge field's critical kappa lies below */
    struct multigrid_plan multigrid;

    /* For staggered quarks */
    lattask_staggered_options links; /* but for the Naik epsilon and the twist */
    double naik_epsilons[MAX_LIST];
    struct deflation_plan deflation;
};

/* All but the sources. The quarks are Wilson's where those entries apply. A command with such entries has
 * app_multigrid_options, and any other gives NULL. All have app_deflation_options. Finds wrong usage. */
bool app_quark_plan(struct job *job, const struct wilson_entries *wilson,
                    const struct staggered_entries *staggered, struct quark_plan *plan);

/* Quarks that share their links, and so their solves. */
struct mass_group {
    double naik_epsilon;
    int count;
    int places[MAX_LIST]; /* among all the plan's */
    double masses[MAX_LIST];
};

/* Each kappa alone, or the masses by their Naik epsilon and twist. Returns the number of groups. */
int app_quark_groups(const struct quark_plan *plan, struct mass_group groups[MAX_LIST]);

/* Whether two quarks are staggered, and on the same links. */
bool app_share_links(const struct quark_plan *plan, int first, int second);

/* Those that one solve of a source takes. */
int app_source_vectors(const struct quark_plan *plan);

/* The plan of any step that solves for quarks. */
void app_step_quarks(struct job *job, struct quark_plan *plan);

/* "kappa" or "mass" */
const char *app_quark_key(const struct quark_plan *plan);

/* For free(): as app_quark_label(), and with any twist, as in "m0.01.tw0.5_0_0". */
char *app_quark_name(const struct quark_plan *plan, int place);

/* Gives a result's entry `twists`, with a triple for each of its quarks, if any of them is twisted. */
void app_note_twists(const struct quark_plan *plan, const int *places, int count, json_t *entry);

/* Sets the plan's bound. */
bool app_quark_bound_kappa(struct job *job, struct quark_plan *plan, lattask_field *gauge);

/* Puts what the plan has chosen into a recipe's parameters. */
void app_quark_complete_recipe(const struct job *job, const struct quark_plan *plan, json_t *parameters);

/* A new report, with the settings that decide the results. The second adds only those of the solves. */
json_t *app_quark_describe(const struct job *job, const struct quark_plan *plan);
void app_describe_solver(const struct quark_plan *plan, json_t *members);

lattask_wilson_options app_wilson_options(const struct quark_plan *plan, int place);
lattask_staggered_options app_staggered_options(const struct quark_plan *plan,
                                                const struct mass_group *group);

#endif
