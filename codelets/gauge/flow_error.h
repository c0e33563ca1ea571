/* How far a step of the gradient flow ends from a step of lower order. A part is a direction. */
#ifndef LT_CODELETS_GAUGE_FLOW_ERROR_H
#define LT_CODELETS_GAUGE_FLOW_ERROR_H

#include <lattask/kernel.h>

/* The maximum is the squared distance of `end` from exp(first_weight first + second_weight second) start. */
struct lt_flow_error {
    struct lattask_local end, start, first, second;
    double first_weight, second_weight;
};

extern const struct lattask_codelet lt_flow_error_codelet;

#endif
