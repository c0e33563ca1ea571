/* Solvers: x = A^-1 b for any operator, to a residual that is recomputed in double precision. */
#ifndef LATTASK_SOLVE_H
#define LATTASK_SOLVE_H

#include <lattask/eigen.h>

LATTASK_BEGIN_DECLARATIONS

/* CG is the method for a positive operator. For any other it works on the normal equations, which is slow,
 * but solves all that are not singular. Multigrid is GCR with that preconditioner, for the calls that take
 * Wilson quarks. */
typedef enum lattask_solver { LATTASK_BICGSTAB, LATTASK_GCR, LATTASK_CG, LATTASK_MULTIGRID } lattask_solver;

/* A set-up of multigrid.h. */
typedef struct lattask_multigrid lattask_multigrid;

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
    lattask_solver solver; /* the calls of staggered.h and pion.h take CG for staggered quarks */
    int reserved;
    /* Above zero, the solver is a preconditioner that makes at most so many iterations from x = 0, and never
     * waits. It works in its fields' precision, or in half for single if `precision` says so. */
    int steps;
    int directions; /* after which GCR starts afresh, up to 64; 0 is 8, and 1 the minimal residual method */
    /* Unless NULL, the low modes to deflate, which must outlive the solver. They are of the system that it
     * solves, or of that plus any constant: for staggered quarks of every mass, of -D^2 on the even sites. */
    const lattask_eigenpairs *deflation;
    /* For LATTASK_MULTIGRID. With NULL, the Wilson operator makes a set-up on first use, and keeps it. */
    const lattask_multigrid *multigrid;
} lattask_solve_options;

#define LATTASK_SOLVE_OPTIONS                                                                                \
    {                                                                                                        \
        sizeof(lattask_solve_options), 1e-10, 0, 20000, LATTASK_SINGLE, false, NULL, NULL, LATTASK_BICGSTAB, \
            0, 0, 0, NULL, NULL                                                                              \
    }

typedef struct lattask_solve_report {
    int iterations;
    bool converged; /* falling short of the tolerance is told here, not by the status */
    bool fell_back; /* on plain CG, after the chosen method got nowhere */
    double true_residual;
    double relative_residual;
    double reserved[5]; /* zeros, where later releases may tell more */
} lattask_solve_report;

/* A solver is the operator A^-1, so it can precondition another, and lattask_operator_free() frees it. It
 * keeps its workspace from one solve to the next. The precision is raised to what both operators take.
 *
 * `preconditioner` is NULL, or an approximation to A^-1 that may differ from one use to the next. A quark
 * operator on all sites is solved on the even ones, unless the preconditioner acts on all or `steps` is set.
 * CG takes a preconditioner only where the system is positive. */
lattask_status lattask_solver_create(lattask_operator *a, lattask_operator *preconditioner,
                                     const lattask_solve_options *options, lattask_operator **solver);

/* Waits while it solves A x = b, with one report per member. Both are in double precision. A method that
 * breaks down starts again; one that gets nowhere gives way to a higher precision, or to plain CG. A member's
 * bits do not depend on the others. */
lattask_status lattask_solve(lattask_operator *solver, lattask_field *x, lattask_field *b,
                             lattask_solve_report *reports);

enum { LATTASK_MAX_SHIFTS = 64 };

/* The same for (A + shifts[i]) x[i] = b, with the reports ordered [shift][member]. Where A is positive, no
 * shift negative and no guess used, they share a multi-shift CG, and the solver only refines each. */
lattask_status lattask_solve_shifts(lattask_operator *solver, int count, const double *shifts,
                                    lattask_field *const *x, lattask_field *b, lattask_solve_report *reports);

/* The same with a tolerance for each shift. One of 0 is the solver's, but that shift goes on improving for as
 * long as the shared CG runs. */
lattask_status lattask_solve_shifts_to(lattask_operator *solver, int count, const double *shifts,
                                       const double *tolerances, lattask_field *const *x, lattask_field *b,
                                       lattask_solve_report *reports);

/* Sums up several solves: each member of `worst` becomes the worse of the two. */
void lattask_solve_report_merge(lattask_solve_report *worst, const lattask_solve_report *report);

LATTASK_END_DECLARATIONS

#endif
