/* What the solvers of all quark actions take and give. */
#ifndef LATTASK_SOLVE_H
#define LATTASK_SOLVE_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

/* CG works on the normal equations. It is the slowest for most kappas, but solves all that are not singular.
 */
typedef enum lattask_solver { LATTASK_BICGSTAB, LATTASK_GCR, LATTASK_CG } lattask_solver;

typedef struct lattask_solve_options {
    size_t size;
    double tolerance; /* on |b - M x| / |b|, recomputed in double precision */
    /* For heavy quarks: on the root of the site average of |r|^2 / |x|^2 as well, where a site whose x is
     * zero counts as 1. Zero asks for nothing. */
    double relative_tolerance;
    int max_iterations;
    lattask_precision precision; /* of the iteration, raised where it stalls */
    bool use_guess;              /* start from x as it is, not from zero */
    /* Called now and then from the solving thread, with the worst member's estimated residual. */
    void (*progress)(void *context, int iterations, double residual);
    void *progress_context;
    lattask_solver solver; /* for Wilson quarks; staggered ones always take CG */
    int reserved;
} lattask_solve_options;

#define LATTASK_SOLVE_OPTIONS                                                                                \
    {                                                                                                        \
        sizeof(lattask_solve_options), 1e-10, 0, 20000, LATTASK_SINGLE, false, NULL, NULL, LATTASK_BICGSTAB, \
            0                                                                                                \
    }

typedef struct lattask_solve_report {
    int iterations;
    bool converged; /* falling short of the tolerance is told here, not by the status */
    bool fell_back; /* on CG, after another solver got nowhere */
    double true_residual;
    double relative_residual;
    double reserved[5]; /* zeros, where later releases may tell more */
} lattask_solve_report;

/* Sums up several solves: each member of `worst` becomes the worse of the two. */
void lattask_solve_report_merge(lattask_solve_report *worst, const lattask_solve_report *report);

LATTASK_END_DECLARATIONS

#endif
