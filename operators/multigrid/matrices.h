/* A matrix at each site of a coarse lattice, in the forms of codelets/coarse/blocking.h. */
#ifndef LT_OPERATORS_MULTIGRID_MATRICES_H
#define LT_OPERATORS_MULTIGRID_MATRICES_H

#include "codelets/coarse/blocking.h"
#include "operators/fields/space.h"

#include <lattask/operator.h>

static inline lattask_space lt_coarse_space(lattask_lattice *lattice, lattask_parity parity)
{
    return (lattask_space){lattice, LATTASK_COMPLEX, parity};
}

/* The lattice that the runtime sees for this grid, with at most so many tiles. */
lattask_lattice *lt_lattice_for(const struct lt_grid *grid, const lattask_lattice *parent, int most_tiles);

/* The unit matrix's columns from `first` on at the selected sites, and zero at the others. */
void lt_unit_columns(lattask_field *out, const struct lt_grid *grid, int first,
                     struct lt_selection selection);

/* New columns: of the inverse; and of the triangular C that makes C^dagger gram C one, for a chiral matrix.
 */
lattask_field *lt_inverse_matrix(const struct lt_grid *grid, lattask_field *matrix);
lattask_field *lt_inverse_cholesky(const struct lt_grid *grid, lattask_field *gram);

/* Room for so many packed matrices at each site, and filling one. */
lattask_field *lt_packed_matrices(lattask_lattice *lattice, const struct lt_grid *grid, int count);
void lt_pack_matrix(lattask_field *packed, int member, lattask_field *columns);

/* out = scale Y in + x, where `x` may be NULL. One packed matrix acts at each site, and eight are a stencil.
 * With `dagger`, it is gamma_5 Y gamma_5. */
void lt_coarse_product(const struct lt_grid *grid, lattask_field *packed, lattask_product product,
                       double scale, lattask_field *x);

#endif
