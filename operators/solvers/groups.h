/* Solves a batch a few members at a time, where a workspace for all would not fit a GPU. A member's bits do
 * not depend on its batch, so this changes none. */
#ifndef LT_OPERATORS_SOLVERS_GROUPS_H
#define LT_OPERATORS_SOLVERS_GROUPS_H

#include <lattask/solve.h>

/* How many members to take, if each needs so many bytes of this rank. All ranks get one answer. */
int lt_group_size_for(lattask_lattice *lattice, double member_bytes);

/* As lattask_solve(), for fields that are checked already. */
void lt_solve_in_groups(lattask_operator *solver, lattask_field *x, lattask_field *b,
                        lattask_solve_report *reports, int group_size);

#endif
