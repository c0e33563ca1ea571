/* Sets whole fields: to zero, or to a copy. */
#ifndef LT_OPERATORS_FIELDS_ASSIGN_H
#define LT_OPERATORS_FIELDS_ASSIGN_H

#include "operators/fields/space.h"

/* Copying covers the sites that both fields have, and may change the precision. */
void lt_zero(lattask_field *field);
void lt_copy(lattask_field *out, lattask_field *in);

/* The same for so many members from `first` on. */
struct lt_members {
    lattask_field *field;
    int first;
};

void lt_copy_members(struct lt_members out, struct lt_members in, int count);

/* For a copy in that precision of a field of segments: a new result with its largest real, or NULL where none
 * is needed. */
lattask_result *lt_scale_for(lattask_field *segments, lattask_precision precision);

#endif
