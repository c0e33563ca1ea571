/* Multigrid for Wilson and clover quarks: a preconditioner with which light quarks cost little more than
 * heavy ones. docs/multigrid.md says how it works, and when it pays.
 *
 * To use it, set a solve's `solver` to LATTASK_MULTIGRID. The calls here are for sharing one set-up between
 * several kappas, for choosing its sizes, and for solvers of your own. */
#ifndef LATTASK_MULTIGRID_H
#define LATTASK_MULTIGRID_H

#include <lattask/wilson.h>

LATTASK_BEGIN_DECLARATIONS

enum {
    LATTASK_MAX_LEVELS = 3,
    LATTASK_MIN_BLOCK = 2,
    LATTASK_MAX_BLOCK = 16,
    LATTASK_VECTOR_MULTIPLE = 8,
    LATTASK_MAX_NULL_VECTORS = 48,
    LATTASK_MAX_SETUP_ITERATIONS = 100000,
    LATTASK_MAX_SMOOTHING = 16,
    LATTASK_MAX_COARSE_ITERATIONS = 64
};

/* Level 0 is the lattice itself. Each 0 leaves the choice to lattask. */
typedef struct lattask_multigrid_level {
    /* How the next level is made from this one. Along each axis there is an even number of blocks, as near to
     * this size as can be, and at least 2 thick. */
    int blocks[4];
    int vectors;          /* null vectors: a multiple of 8, up to 48 */
    int setup_iterations; /* of CG, for each of them */
    int smoothing;        /* the degree of the polynomial that smooths here */
    /* A solve on a coarse level ends after so many iterations, or when its residual has fallen by this
     * factor. */
    int iterations;
    double tolerance;
} lattask_multigrid_level;

typedef struct lattask_multigrid_options {
    size_t size;
    lattask_multigrid_level level[LATTASK_MAX_LEVELS];
    /* Called now and then from the calling thread, with the share of the set-up that is done. */
    void (*progress)(void *context, double share);
    void *progress_context;
    int levels; /* up to 3, or 0 to choose */
    int reserved;
} lattask_multigrid_options;

#define LATTASK_MULTIGRID_OPTIONS                                                                            \
    {                                                                                                        \
        sizeof(lattask_multigrid_options), {{{0}, 0, 0, 0, 0, 0}}, NULL, NULL, 0, 0                          \
    }

typedef struct lattask_multigrid_info {
    size_t size;
    lattask_multigrid_level
        level[LATTASK_MAX_LEVELS]; /* as chosen, with the thickest blocks' sizes; 0 where unused */
    int extents[LATTASK_MAX_LEVELS][4];
    int levels; /* 1 where the lattice is too small to coarsen, which leaves only the smoother */
    int reserved;
} lattask_multigrid_info;

/* Checks the options, which may be NULL, and tells what they come to for these extents. Set `info->size`. */
lattask_status lattask_multigrid_plan(const int dims[4], const lattask_multigrid_options *options,
                                      lattask_multigrid_info *info);

/* Waits while it finds the null vectors and the coarse operators. The set-up serves every kappa with the same
 * gauge field, csw, time boundary and twist, and is best made at the largest. It does not keep `wilson`, and
 * never changes, so a graph's nodes may share it. */
lattask_status lattask_multigrid_create(lattask_wilson *wilson, const lattask_multigrid_options *options,
                                        lattask_multigrid **multigrid);
void lattask_multigrid_free(lattask_multigrid *multigrid);

/* Lives as long as the set-up. */
const lattask_multigrid_info *lattask_multigrid_describe(const lattask_multigrid *multigrid);

/* One cycle, as a preconditioner on the even sites for GCR on lattask_wilson_operator(). It keeps the set-up,
 * but `wilson` must outlive it. For another kappa than the set-up's, it waits while it adapts the coarse
 * operators. */
lattask_status lattask_multigrid_operator(const lattask_multigrid *multigrid, lattask_wilson *wilson,
                                          lattask_operator **cycle);

LATTASK_END_DECLARATIONS

#endif
