/* Setting whole members. A part is a member. */
#ifndef LT_CODELETS_ALGEBRA_ASSIGN_H
#define LT_CODELETS_ALGEBRA_ASSIGN_H

#include <lattask/kernel.h>

/* out = in, from any precision; zero where `in` is absent. */
struct lt_assign {
    struct lattask_operand out, in;
};

extern const struct lattask_codelet lt_assign_vector_codelet, lt_assign_matrix_codelet,
    lt_assign_spinor_codelet;

#endif
