/* The lowest eigenvalues of a hermitian operator, and their vectors. A solver deflates with them (solve.h).
 */
#ifndef LATTASK_EIGEN_H
#define LATTASK_EIGEN_H

#include <lattask/operator.h>
#include <lattask/subspace.h>

LATTASK_BEGIN_DECLARATIONS

/* They never change, so a graph's nodes may share them. They do not keep their operator. */
typedef struct lattask_eigenpairs lattask_eigenpairs;

enum { LATTASK_MAX_EIGENPAIRS = 4096 };

typedef struct lattask_eigen_options {
    size_t size;
    double tolerance; /* on |A v - lambda v| for |v| = 1; 0 suits the precision and the operator's size */
    lattask_precision precision; /* double or single; raised to what the operator takes */
    int max_restarts;
    /* Called now and then from the solving thread, with the products of A and a vector so far. */
    void (*progress)(void *context, int64_t products, int converged);
    void *progress_context;
} lattask_eigen_options;

#define LATTASK_EIGEN_OPTIONS                                                                                \
    {                                                                                                        \
        sizeof(lattask_eigen_options), 0, LATTASK_SINGLE, 100, NULL, NULL                                    \
    }

typedef struct lattask_eigen_info {
    int count;
    int converged;           /* how many meet the tolerance, with none missing below them */
    const double *values;    /* ascending, each as often as its multiplicity */
    const double *residuals; /* |A v - lambda v|, recomputed in double precision */
    double tolerance;        /* that was asked for, or chosen */
    double largest;          /* a little above the operator's largest eigenvalue */
    int64_t products;
    lattask_precision precision;
} lattask_eigen_info;

/* Waits while it finds the `count` lowest eigenpairs. A count that exceeds the space or the memory is refused
 * before any work. Falling short is told by `converged`, not by the status. */
lattask_status lattask_eigensolve(lattask_operator *a, int count, const lattask_eigen_options *options,
                                  lattask_eigenpairs **pairs);
void lattask_eigenpairs_free(lattask_eigenpairs *pairs);

/* Both live as long as the pairs. The vectors are orthonormal, and must not be changed. */
const lattask_eigen_info *lattask_eigenpairs_describe(const lattask_eigenpairs *pairs);
const lattask_subspace *lattask_eigenpairs_vectors(const lattask_eigenpairs *pairs);

/* Waits while it tests, with one product, that `a` is the pairs' operator plus a multiple of the identity.
 * That goes to `shift`, which may be NULL. Any other operator is LATTASK_ERROR_ARGUMENT. */
lattask_status lattask_eigenpairs_match(const lattask_eigenpairs *pairs, lattask_operator *a, double *shift);

LATTASK_END_DECLARATIONS

#endif
