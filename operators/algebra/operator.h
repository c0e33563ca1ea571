/* Operators as the library's own code makes and applies them. */
#ifndef LT_OPERATORS_ALGEBRA_OPERATOR_H
#define LT_OPERATORS_ALGEBRA_OPERATOR_H

#include "operators/algebra/combine.h"

#include <lattask/operator.h>

/* A vector r and A^-1 r, of which an operator reads the one that suits it. Both are NULL for zero. */
struct lt_dividend {
    lattask_field *r, *divided;
};

/* How M d = r becomes a system on the even sites. The functions take M's context, and double precision. */
struct lt_even_odd {
    lattask_operator *reduced; /* NULL where the odd sites cannot be eliminated */
    double residual_factor;    /* by which that system's residual is larger than M's */
    void (*reduce)(const void *context, lattask_field *source, lattask_field *r);
    void (*complete)(const void *context, lattask_field *odd, lattask_field *even, lattask_field *r);

    /* For multigrid, and in any precision. M is A (1 - J), where A acts within a site and J between the
     * parities. These give out = A^-1 r, and out = scale J in + A^-1 r, on the sites of `out`. */
    void (*divide)(const void *context, lattask_field *out, lattask_field *r);
    void (*jump)(const void *context, lattask_field *out, double scale, lattask_field *in,
                 struct lt_dividend source);
};

/* To a solver, from a preconditioner that leaves it few iterations, and long ones. Others have zeros. */
struct lt_advice {
    int patience;               /* give up after so many iterations that have not halved the residual */
    int directions;             /* for GCR, unless the options say; 0 is the usual number */
    lattask_operator *stronger; /* to turn to then, or NULL; it is kept */
};

struct lattask_operator {
    lattask_operator_definition definition;
    struct lt_even_odd even_odd;
    struct lt_advice advice;
    double least, largest; /* rough bounds on a positive one's eigenvalues, or zeros */
    int references;
    bool is_busy;
    /* Whether the next product in that precision must not be submitted ahead of its gate. That holds for an
     * application's first, which may set things up, and after one that has waited: it would wait for the
     * outputs of skipped kernels. */
    bool heeds_gate[LT_PRECISIONS];
};

/* On an error the context, which may then be NULL, is released. */
lattask_operator *lt_operator_new(lattask_operator_definition definition);

/* Returns it with one more reference, which lattask_operator_free() gives up. NULL stays NULL. */
lattask_operator *lt_operator_keep(lattask_operator *a);

/* Ends a public call: `*place` gets the operator, or NULL on an error. */
lattask_status lt_hand_over(lattask_operator *made, lattask_operator **place);

static inline bool lt_is(const lattask_operator *a, unsigned flag)
{
    return (a->definition.flags & flag) != 0;
}

/* Gives the sums that the operator does not offer too. */
void lt_apply(lattask_operator *a, lattask_product product);

/* The pass, which ends in the product's `out`, with any sums that the product asks for. */
struct lt_pass lt_with_sums(lattask_product product, struct lt_pass pass);

/* Between these, the operator's scratch is in use, and it cannot be entered again. */
bool lt_operator_enter(lattask_operator *a);
void lt_operator_leave(lattask_operator *a);

/* A field for each precision, made on first use. */
struct lt_scratch {
    lattask_field *fields[LT_PRECISIONS];
};

lattask_field *lt_scratch_for(struct lt_scratch *scratch, const lattask_field *model, lattask_parity parity);
void lt_scratch_free(struct lt_scratch *scratch);

#endif
