/* Setting whole members. A part is a member. */
#ifndef LT_CODELETS_ALGEBRA_ASSIGN_H
#define LT_CODELETS_ALGEBRA_ASSIGN_H

#include <lattask/kernel.h>

/* out = in, from any precision; zero where `in` is absent. */
struct lt_assign {
    struct lattask_local out, in;
    int reals;               /* of a member */
    int first_out, first_in; /* the members of part 0 */
};

extern const struct lattask_codelet lt_assign_vector_codelet, lt_assign_matrix_codelet,
    lt_assign_spinor_codelet;

/* For any other kind, in double and single precision. */
extern const struct lattask_codelet lt_assign_reals_codelet;

#endif
