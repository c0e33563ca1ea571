/* Null vectors: random mixtures of the modes that M shrinks most, which no smoother can solve for. */
#ifndef LT_OPERATORS_MULTIGRID_NULL_VECTORS_H
#define LT_OPERATORS_MULTIGRID_NULL_VECTORS_H

#include <lattask/multigrid.h>

/* The caller's progress goes from one share to another meanwhile. */
struct lt_set_up_progress {
    const lattask_multigrid_options *options;
    double from, to;
};

/* Waits while it finds them. They are one batch on both parities, in the lowest precision of their kind. */
lattask_field *lt_find_null_vectors(lattask_operator *m, const lattask_multigrid_level *level,
                                    struct lt_set_up_progress progress);

#endif
