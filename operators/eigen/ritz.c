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

static double allowance_at(const struct lt_ritz *ritz, double value)
{
    return (-value - 1) * ritz->accuracy;
}

/* Of two eigenvectors of H. Only the last panel's product leaves the basis. */
static lt_complex product_of_residuals(const struct lt_ritz *ritz, int left, int right)
{
    const int last = ritz->vectors.rows - LATTASK_PANEL;
    const lt_complex *a = lt_element(ritz->vectors, last, left), *b = lt_element(ritz->vectors, last, right);
    lt_complex sum = {0};
    for (int k = 0; k < LATTASK_PANEL; k++)
        for (int j = 0; j < LATTASK_PANEL; j++)
            sum += lt_product(lt_conjugate(a[k]), lt_product(ritz->remainder[k][j], b[j]));
    return sum;
}

/* Vectors of one value come in any mixture, and so all share the residuals of the worst. But those span no
 * more than a panel, so another mixture leaves the rest with none. */
static void separate_residuals(struct lt_ritz *ritz, int first, int count)
{
    const int rows = ritz->vectors.rows;
    const struct lt_matrix gram = lt_matrix_new(count, count), mixed = lt_matrix_new(count, rows);
    double *squares = lt_allocate((size_t)count, sizeof *squares, "residuals"),
           *values = ritz->values + ritz->locked + first;
    for (int i = 0; i < count && lt_ok(); i++)
        for (int j = i; j < count; j++)
            *lt_element(gram, i, j) = product_of_residuals(ritz, first + i, first + j);
    const struct lt_matrix mixture = lt_diagonalize(ritz->basis->space.lattice, gram, squares, count);
    for (int j = 0; j < count && lt_ok(); j++)
        for (int i = 0; i < count; i++)
            lt_add_multiple(lt_element(mixed, j, 0), *lt_element(mixture, i, j),
                            lt_element(ritz->vectors, 0, first + i), rows);
    if (lt_ok())
        memcpy(lt_element(ritz->vectors, 0, first), mixed.first,
               (size_t)count * (size_t)rows * sizeof *mixed.first);
    const double middle = values[count / 2];
    for (int i = 0; i < count; i++)
        values[i] = middle;
    free(mixture.first);
    free(squares);
    free(mixed.first);
    free(gram.first);
}

static void separate_within_clusters(struct lt_ritz *ritz, int count)
{
    const double *values = ritz->values + ritz->locked;
    for (int first = 0, end = 0; first < count && lt_ok(); first = end) {
        end = first + 1;
        while (end < count && values[end] - values[first] <= 2 * allowance_at(ritz, values[first]))
            end++;
        if (end - first > LATTASK_PANEL)
            separate_residuals(ritz, first, end - first);
    }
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
    if (!is_whole_space)
        separate_within_clusters(ritz, found);
    for (int i = 0; i < locked + found && lt_ok(); i++) {
        const double allowance = allowance_at(ritz, ritz->values[i]);
        const bool has_converged =
            i < locked || is_whole_space ||
            sqrt(fabs(product_of_residuals(ritz, i - locked, i - locked)[0])) <= allowance;
        ritz->pairs[i] = (struct lt_ritz_pair){ritz->values[i], allowance, has_converged, i};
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
