#include "operators/eigen/ritz.h"

#include "operators/subspaces/diagonalize.h"
#include "runtime/base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct lt_ritz lt_ritz_new(const lattask_subspace *basis, int capacity, double accuracy)
{
    struct lt_ritz ritz = {basis, accuracy, .h = lt_matrix_new(capacity, capacity)};
    ritz.pairs = lt_allocate((size_t)capacity, sizeof *ritz.pairs, "eigenvalues");
    ritz.values = lt_allocate((size_t)capacity, sizeof *ritz.values, "eigenvalues");
    return ritz;
}

void lt_ritz_free(struct lt_ritz *ritz)
{
    free(ritz->h.first);
    free(ritz->vectors.first);
    free(ritz->pairs);
    free(ritz->values);
}

/* Only the last panel's product leaves the basis. */
static double residual_of(const struct lt_ritz *ritz, int column)
{
    const lt_complex *last = lt_element(ritz->vectors, ritz->vectors.rows - LATTASK_PANEL, column);
    double residual2 = 0;
    for (int k = 0; k < LATTASK_PANEL; k++)
        for (int j = 0; j < LATTASK_PANEL; j++)
            residual2 += lt_product(lt_conjugate(last[k]), lt_product(ritz->remainder[k][j], last[j]))[0];
    return sqrt(fabs(residual2));
}

static int by_rank(const void *left, const void *right)
{
    const struct lt_ritz_pair *a = left, *b = right;
    const double first = a->value - a->has_converged * a->allowance,
                 second = b->value - b->has_converged * b->allowance;
    if (first != second)
        return first > second ? 1 : -1;
    return a->place - b->place;
}

void lt_ritz_find(struct lt_ritz *ritz, int count)
{
    const int locked = ritz->locked, active = ritz->size - locked, found = count < active ? count : active;
    const bool is_whole_space = ritz->size == lt_dimension_of(ritz->basis->space);
    if (!lt_ok())
        return;
    free(ritz->vectors.first);
    ritz->vectors =
        lt_diagonalize(ritz->basis->space.lattice, lt_submatrix(ritz->h, locked, locked, active, active),
                       ritz->values + locked, found);
    for (int i = 0; i < locked + found && lt_ok(); i++) {
        const double value = ritz->values[i], allowance = (-value - 1) * ritz->accuracy;
        ritz->pairs[i] = (struct lt_ritz_pair){
            value, allowance, i < locked || is_whole_space || residual_of(ritz, i - locked) <= allowance, i};
    }
    if (lt_ok())
        qsort(ritz->pairs, (size_t)locked + (size_t)found, sizeof *ritz->pairs, by_rank);
}

static void take_pair(struct lt_ritz *ritz, struct lt_ritz_pair pair, struct lt_matrix rotation, int column)
{
    if (pair.place < ritz->locked)
        (*lt_element(rotation, pair.place, column))[0] = 1;
    for (int i = 0; pair.place >= ritz->locked && i < ritz->vectors.rows; i++)
        *lt_element(rotation, ritz->locked + i, column) =
            *lt_element(ritz->vectors, i, pair.place - ritz->locked);
    memset(lt_element(ritz->h, column, 0), 0, (size_t)rotation.columns * sizeof *ritz->h.first);
    (*lt_element(ritz->h, column, column))[0] = ritz->values[column] = pair.value;
}

void lt_ritz_keep(struct lt_ritz *ritz, int count)
{
    const struct lt_matrix rotation = lt_transposed(lt_matrix_new(count, ritz->size));
    if (rotation.first == NULL)
        return;
    int locked = 0;
    for (int i = 0; i < count; i++)
        if (ritz->pairs[i].has_converged)
            take_pair(ritz, ritz->pairs[i], rotation, locked++);
    for (int i = 0, column = locked; i < count; i++)
        if (!ritz->pairs[i].has_converged)
            take_pair(ritz, ritz->pairs[i], rotation, column++);
    const lattask_subspace all = lt_part_of(ritz->basis, 0, ritz->size);
    lt_subspace_rotate(&all, rotation);
    free(rotation.first);
    ritz->size = count;
    ritz->locked = locked;
}
