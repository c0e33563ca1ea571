/* A field as the host sees it: x-y planes of doubles, ordered y, x, member, component. */
#ifndef LT_RUNTIME_PLANES_H
#define LT_RUNTIME_PLANES_H

#include <lattask/field.h>

/* `plane` is z + Z t. Calls come at once from several CPU workers and in no order, so a visitor keeps what it
 * finds, failures too, per plane. */
typedef void lt_plane_visitor(void *context, int64_t plane, double *values);

size_t lt_plane_values(const lattask_field *field);

/* Both wait, and take double or single precision. The first stores what the visitor leaves in `values`; the
 * second shows it the field. */
void lt_planes_write(lattask_field *field, lt_plane_visitor *visitor, void *context);
void lt_planes_read(lattask_field *field, lt_plane_visitor *visitor, void *context);

#endif
