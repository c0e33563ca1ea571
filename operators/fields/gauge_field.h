/* What makes a field a gauge field. */
#ifndef LT_OPERATORS_FIELDS_GAUGE_FIELD_H
#define LT_OPERATORS_FIELDS_GAUGE_FIELD_H

#include <lattask/field.h>

/* A gauge field with no content yet. */
lattask_field *lt_gauge_new(lattask_lattice *lattice, lattask_precision precision);

/* `count` matrices at each site, with no content yet, on the lattice and in the precision of `gauge`. */
lattask_field *lt_matrices_new(const lattask_field *gauge, lattask_parity parity, int count);

/* For a field whose every link has just been written with its third row rebuilt. */
void lt_note_rebuilt_rows(lattask_field *gauge);

/* Fails, naming the argument, unless `field` is a gauge field. */
bool lt_require_gauge(const lattask_field *field, const char *name);

#endif
