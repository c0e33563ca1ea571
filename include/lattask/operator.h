/* Linear operators: what solvers take. They come from the quark actions (staggered.h, wilson.h), from each
 * other, from solvers (solve.h), and from your own functions.
 *
 * An operator keeps those that it is made from, so they may be freed in any order. It has scratch fields, and
 * so belongs to one thread at a time; making one for each thread costs next to nothing. */
#ifndef LATTASK_OPERATOR_H
#define LATTASK_OPERATOR_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

typedef struct lattask_operator lattask_operator;

/* Each of the first three implies those before it. */
enum {
    LATTASK_HAS_DAGGER = 1,
    LATTASK_HERMITIAN = 2,
    LATTASK_POSITIVE = 4, /* no eigenvalue is negative */
    LATTASK_GIVES_DOT = 8,
    LATTASK_GIVES_OVERLAP = 16,
};

/* out = A in, or A^dagger in. The fields are in the operator's space, differ, and agree in precision and
 * batch size.
 *
 * A solver needs sums of `out` too, and a kernel that gives them saves a pass over memory. They are asked
 * only of an operator whose flags offer them, one at a time, and are otherwise NULL. */
typedef struct lattask_product {
    lattask_field *out, *in;
    bool dagger;
    lattask_result *dot; /* for each member, the real part of (in, out) */
    lattask_field *with;
    lattask_result *overlap; /* for each member, both parts of (with, out), and then |out|^2 */
} lattask_product;

typedef struct lattask_operator_definition {
    size_t size;
    lattask_space space; /* of any kind but links */
    unsigned flags;
    lattask_precision precision; /* the lowest that it takes; it takes all above that too */
    /* Submits the product. A solver calls it ahead of time, and the kernels of an iteration that proves
     * needless are skipped, though never those of the first product in each precision. So later ones should
     * not compute a field for other calls. One that waits for a result should do so every time. */
    lattask_status (*apply)(void *context, const lattask_product *product);
    void (*release)(void *context); /* called once nothing uses the operator; may be NULL */
    void *context;
} lattask_operator_definition;

#define LATTASK_OPERATOR_DEFINITION                                                                          \
    {                                                                                                        \
        sizeof(lattask_operator_definition), {NULL, LATTASK_VECTOR, LATTASK_BOTH}, 0, LATTASK_DOUBLE, NULL,  \
            NULL, NULL                                                                                       \
    }

lattask_status lattask_operator_create(const lattask_operator_definition *definition,
                                       lattask_operator **made);
void lattask_operator_free(lattask_operator *a);

/* A^dagger; A^dagger A; and scale A + shift. */
lattask_status lattask_adjoint_operator(lattask_operator *a, lattask_operator **adjoint);
lattask_status lattask_normal_operator(lattask_operator *a, lattask_operator **normal);
lattask_status lattask_shifted_operator(lattask_operator *a, double scale, double shift,
                                        lattask_operator **shifted);

/* T_degree((high + low - 2 A) / (high - low)) of a hermitian A. It is between -1 and 1 for the eigenvalues
 * from `low` to `high`, and grows below them as fast as a polynomial can. */
lattask_status lattask_chebyshev_operator(lattask_operator *a, double low, double high, int degree,
                                          lattask_operator **filter);

lattask_space lattask_operator_space(const lattask_operator *a);
unsigned lattask_operator_flags(const lattask_operator *a);

/* out = A in, or A^dagger in. */
lattask_status lattask_operator_apply(lattask_operator *a, lattask_field *out, lattask_field *in,
                                      bool dagger);

LATTASK_END_DECLARATIONS

#endif
