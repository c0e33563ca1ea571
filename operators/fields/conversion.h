/* The one pass that turns an application's order, precision and basis into a field's, or back. */
#ifndef LT_OPERATORS_FIELDS_CONVERSION_H
#define LT_OPERATORS_FIELDS_CONVERSION_H

#include "operators/fields/host_blocks.h"

bool lt_is_interleaved(const lattask_layout *layout);

/* The other kinds are just so many reals. */
bool lt_has_indices(lattask_kind kind);

/* The sites that the arrays have in one x-y plane, and the number of those planes. */
size_t lt_plane_sites(const struct lt_exchange *exchange);
size_t lt_plane_count(const struct lt_exchange *exchange);

/* Submits it for a field of staged planes (host_blocks.h). Without one it converts the one array itself,
 * which the tiles' workers must be able to reach, and waits for them, even after an error. */
void lt_convert(const struct lt_exchange *exchange, lattask_field *staging);

#endif
