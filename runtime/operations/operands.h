/* The data that one operation touches, as a plain list, whichever struct or StarPU codelet has named them. */
#ifndef LT_RUNTIME_OPERATIONS_OPERANDS_H
#define LT_RUNTIME_OPERATIONS_OPERANDS_H

#include <lattask/site/launch.h>

/* An absent one has neither a field nor scalars. */
struct lt_operand {
    const struct lt_declaration *declared;
    size_t offset; /* within the arguments */
    lattask_field *field;
    lattask_result *scalars;
    enum lattask_access access;
    int reach;
    bool corners;
    bool on_slice; /* it reaches along x, y and z alone */
    enum lt_outlook { LT_ALL_AROUND, LT_ONLY_AHEAD, LT_ONLY_BEHIND } outlook; /* along z and t */
    bool is_foreign; /* its field is on another lattice than the first operand's (foreign.h) */
};

struct lt_operands {
    int count;
    struct lt_operand each[LT_MAX_OPERANDS];
};

void lt_list_operands(struct lt_operands *operands, const struct lattask_codelet *codelet,
                      const void *arguments);

/* Those that all the fields have, apart from foreign ones and those that are read at neighbours. May be none.
 */
unsigned lt_shared_parities(const struct lt_operands *operands);

/* Once the operation is submitted: its outputs, and its sums unless those are NULL, are newer than their
 * halos, and depend on all that the inputs did. */
void lt_mark_outputs(const struct lt_operands *operands, lattask_result *sums);

#endif
