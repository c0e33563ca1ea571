/* The calls of paths.h that others build on, without their checks. */
#ifndef LT_OPERATORS_GAUGE_TRANSPORT_H
#define LT_OPERATORS_GAUGE_TRANSPORT_H

#include <lattask/paths.h>

void lt_transport(lattask_field *out, lattask_field *gauge, lattask_field *in, int length, const int *path,
                  lattask_boundary time_boundary);
void lt_transform(lattask_field *field, lattask_field *g);

bool lt_check_path(int length, const int *path);

/* Fails unless `g` could transform the field. */
bool lt_require_transformation(const lattask_field *g, const lattask_field *field);

#endif
