#include "deflation.h"

#include "arrays.h"
#include "ranks.h"

#include <lattask/algebra.h>

#include <stdlib.h>

static int mode_count;

/* For each parity. They outlast new links, since MILC calls links new whenever it changes Naik's epsilon. */
static lattask_eigenpairs *kept[2];

/* mpirun may hand the variable to some of the ranks alone. */
void milc_read_mode_count(void)
{
    const char *const text = getenv("LATTASK_MILC_MODES");
    char *end = NULL;
    const long count = text != NULL ? strtol(text, &end, 10) : 0;
    MILC_REQUIRE(text == NULL || (*end == '\0' && count >= 0 && count <= LATTASK_MAX_EIGENPAIRS),
                 "LATTASK_MILC_MODES is \"%s\", but must be a whole number from 0 to %d", text,
                 LATTASK_MAX_EIGENPAIRS);
    mode_count = milc_largest_on_any_rank((int)count);
}

void milc_forget_modes(void)
{
    for (int odd = 0; odd < 2; odd++) {
        lattask_eigenpairs_free(kept[odd]);
        kept[odd] = NULL;
    }
}

/* MILC finds the odd sites from the even ones, and then only polishes them. */
static bool is_nearly_solved(lattask_operator *a, lattask_field *x, lattask_field *b)
{
    const double near = 1e-3;
    const lattask_field_info *shape = lattask_field_describe(b);
    lattask_field *r = milc_new_vectors(shape->parity, shape->batch);
    milc_check(lattask_operator_apply(a, r, x, false));
    milc_check(lattask_axpy(-1, b, r));
    const bool is_near = milc_norm2(r) <= near * near * milc_norm2(b);
    lattask_field_free(r);
    return is_near;
}

const lattask_eigenpairs *milc_modes(lattask_operator *a, double mass, lattask_field *x, lattask_field *b)
{
    const double heaviest = 0.1;
    if (mode_count == 0 || mass > heaviest)
        return NULL;
    lattask_eigenpairs **modes = &kept[lattask_operator_space(a).parity == LATTASK_ODD];
    if (*modes != NULL && lattask_eigenpairs_match(*modes, a, NULL) == LATTASK_OK)
        return *modes;
    if (x != NULL && is_nearly_solved(a, x, b))
        return NULL;
    lattask_eigenpairs_free(*modes);
    milc_check(lattask_eigensolve(a, mode_count, NULL, modes));
    milc_say(QUDA_SUMMARIZE, "found %d of %d low modes", lattask_eigenpairs_describe(*modes)->converged,
             mode_count);
    return *modes;
}
