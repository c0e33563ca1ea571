#include "operators/solvers/groups.h"

#include "operators/fields/assign.h"
#include "operators/solvers/problem.h"
#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

#include <math.h>

/* The rest of the GPUs is for the operator and the caller's fields. Kernels like multiples of four. */
int lt_group_size_for(lattask_lattice *lattice, double member_bytes)
{
    const double share = 0.4;
    lattask_runtime *runtime = lattice->runtime;
    const double room = share * lt_gpu_capacity(&runtime->machine) * fmax(1, runtime->machine.gpus);
    int size = (int)fmax(1, fmin(LATTASK_MAX_BATCH, room / member_bytes));
    if (!lt_is_dry(lattice))
        size = (int)fmax(1, lt_least(&runtime->ranks, size));
    return size < 4 ? size : size / 4 * 4;
}

void lt_solve_in_groups(lattask_operator *solver, lattask_field *x, lattask_field *b,
                        lattask_solve_report *reports, int group_size)
{
    if (!lt_ok())
        return;
    const int batch = b->shape.batch;
    if (batch <= group_size) {
        lt_try(lattask_solve(solver, x, b, reports));
        return;
    }
    lt_measure_source(&(struct lt_problem){.b = b}); /* so that a message has a member's own number */
    lattask_field *some_x = NULL, *some_b = NULL;
    for (int first = 0; first < batch; first += group_size) {
        const int count = batch - first < group_size ? batch - first : group_size;
        const struct lt_members own_x = {lt_field_kept(&some_x, lattask_field_space(b), LATTASK_DOUBLE,
                                                       count),
                                         0},
                                own_b = {
                                    lt_field_kept(&some_b, lattask_field_space(b), LATTASK_DOUBLE, count), 0};
        lt_copy_members(own_x, (struct lt_members){x, first}, count); /* it may be a guess */
        lt_copy_members(own_b, (struct lt_members){b, first}, count);
        if (lt_ok())
            lt_try(lattask_solve(solver, some_x, some_b, reports + first));
        lt_copy_members((struct lt_members){x, first}, own_x, count);
    }
    lattask_field_free(some_x);
    lattask_field_free(some_b);
}
