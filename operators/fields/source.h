/* Sources whose members each have their own time slice, and noise. */
#ifndef LT_OPERATORS_FIELDS_SOURCE_H
#define LT_OPERATORS_FIELDS_SOURCE_H

#include "codelets/algebra/source.h"
#include "codelets/contraction/waves.h"

/* Both fill in `out`. */
void lt_point_source(lattask_field *vector, struct lt_point point);
void lt_wall_source(lattask_field *vector, struct lt_wall wall);

/* Fills in `field`. */
void lt_modulate(lattask_field *vector, struct lt_modulate wave);

/* The same wave, with each component from 0 to below its extent. */
void lt_reduce_momentum(const lattask_lattice *lattice, const int momentum[3], int reduced[3]);

void lt_noise(lattask_field *field, lattask_distribution distribution, uint64_t seed, uint32_t first_hit);

bool lt_require_source_coordinate(const lattask_lattice *lattice, int mu, int coordinate);
bool lt_require_source_site(const lattask_lattice *lattice, const int site[4]);

#endif
