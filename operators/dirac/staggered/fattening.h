/* Sums the paths of fat links, and takes a gradient back through them (codelets/staggered/fatten.h). */
#ifndef LT_OPERATORS_DIRAC_STAGGERED_FATTENING_H
#define LT_OPERATORS_DIRAC_STAGGERED_FATTENING_H

#include "operators/fields/assign.h"

#include <lattask/fattening.h>

/* Room for the two inner levels of brackets. */
struct lt_brackets {
    lattask_field *inner, *middle;
};

struct lt_brackets lt_brackets_new(const lattask_field *gauge);
void lt_brackets_free(struct lt_brackets brackets);

/* Sets one member to the fat links along mu. It may be one of the inner brackets. */
void lt_fatten(struct lt_members out, lattask_field *gauge, int mu, lattask_path_weights weights,
               struct lt_brackets brackets);

/* The same for each direction of a gauge field. */
void lt_fatten_all(lattask_field *out, lattask_field *gauge, lattask_path_weights weights,
                   struct lt_brackets brackets);

/* Adds to `gradient` what follows for `gauge` from the gradient for its fat links. Lepage terms are taken as
 * S_nu[S_nu[U]] - 2 U, which costs no product, and is right for links that are and stay unitary. */
void lt_add_path_gradient(lattask_field *gradient, lattask_field *gauge, lattask_field *fat_gradient,
                          lattask_path_weights weights);

#endif
