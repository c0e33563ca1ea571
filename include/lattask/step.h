/* Kinds of workflow step of your own. A plug-in is a shared library that defines lattask_steps; docs/steps.md
 * has an example. `lattask run` checks its options, schedules it, and stores and exports what it finds. */
#ifndef LATTASK_STEP_H
#define LATTASK_STEP_H

#include <lattask/multigrid.h>
#include <lattask/pion.h>

LATTASK_BEGIN_DECLARATIONS

enum { LATTASK_MAX_STEP_OPTIONS = 48, LATTASK_MAX_STEP_NUMBERS = 1 << 20 };

typedef enum lattask_option_type {
    LATTASK_OPTION_REAL,
    LATTASK_OPTION_INTEGER,
    LATTASK_OPTION_REALS, /* a list of up to 192 */
    LATTASK_OPTION_INTEGERS,
    LATTASK_OPTION_SEED, /* an integer that may be $configuration, and is warned of where it does not vary */
    LATTASK_OPTION_FLAG, /* the integer 0 or 1 */
    LATTASK_OPTION_TEXT,
} lattask_option_type;

typedef struct lattask_step_option {
    const char *name;
    /* The default as a user would type it, such as "0.5,1" or "true". NULL makes the option required, and ""
     * leaves it without a value. */
    const char *fallback;
    lattask_option_type type;
} lattask_step_option;

/* The member that suits the option's type holds it. */
typedef struct lattask_step_value {
    int count; /* 0 where it has no value */
    const double *reals;
    const int64_t *integers;
    const char *text;
} lattask_step_value;

/* The solutions for one quark and one source, from a step of `pion` or `hadrons`. All have converged. */
typedef struct lattask_step_propagator {
    /* In double precision, before any smearing of the sink. A random wall has one member; any other source
     * has one for each colour, or with Wilson quarks member 3 spin + colour. Other steps read it meanwhile.
     */
    lattask_field *solution;
    double mass; /* or kappa */
    /* With which to make its operator. One of them is NULL. */
    const lattask_staggered_options *staggered;
    const lattask_wilson_options *wilson;
    lattask_source_kind source;
    int site[4]; /* of the source: x, y, z and t */
    int hit;
    uint64_t seed;       /* of a random wall */
    double source_width; /* of its Gaussian smearing */
} lattask_step_propagator;

/* One step on one configuration. It lasts until `run` returns. */
typedef struct lattask_step {
    size_t size;
    void *context;             /* the kind's */
    const char *configuration; /* its name */
    lattask_runtime *runtime;
    /* In double precision. Other steps read it meanwhile, unless the kind leaves a field: it is then the
     * step's own, to change in place. */
    lattask_field *gauge;
    const lattask_eigenpairs *eigenvectors; /* of the step that the workflow names; else NULL */
    const lattask_step_value *values;       /* one for each option */

    /* Adds a number, a list or a matrix to the result, for a `rank` of 0, 1 or 2. `shape` has so many
     * extents. The name is of letters, digits and _.+-=, and starts with no dot. */
    lattask_status (*store)(struct lattask_step *step, const char *name, const double *numbers, int rank,
                            const size_t *shape);
    void (*warn)(struct lattask_step *step, const char *warning); /* which is stored with the result */
    /* Gives the cause of a failure that is not the library's, and a status to return. */
    lattask_status (*fail)(struct lattask_step *step, const char *cause);

    /* Of the steps that the workflow names; else NULL, and 0. The set-up is that of the step's first kappa.
     * The propagators are ordered [quark][time][hit]. */
    const lattask_multigrid *multigrid;
    const lattask_step_propagator *propagators;
    int propagator_count;
} lattask_step;

typedef struct lattask_step_kind {
    size_t size;
    const char *name; /* its key in a workflow */
    /* Is called on several threads at once, and under MPI on every rank that has a part of the lattice. It
     * frees what it makes. Any other status than LATTASK_OK fails the step. */
    lattask_status (*run)(lattask_step *step);
    const lattask_step_option *options; /* NULL, or ends with one that has no name */
    /* Results of another version are redone. NULL stands for the checksum of the plug-in's file. */
    const char *version;
    double gauge_fields; /* the most memory that it makes at once, in such fields of double precision */
    void *context;
    bool leaves_field; /* for the steps that start `from` it */
    char reserved[7];
} lattask_step_kind;

/* Ends with NULL. */
__attribute__((visibility("default"))) extern const lattask_step_kind *const lattask_steps[];

LATTASK_END_DECLARATIONS

#endif
