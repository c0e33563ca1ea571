/* This rank's x-y planes of a field, on the host. All of these wait.
 *
 * `plane` is z + Z t. Calls come at once from several CPU workers and in no order, so a visitor keeps what it
 * finds, failures too, per plane. */
#ifndef LT_RUNTIME_LATTICE_PLANES_H
#define LT_RUNTIME_LATTICE_PLANES_H

#include <lattask/site/launch.h>

#include <lattask/field.h>

/* Lends each plane's bytes as they are, to read or to write. */
typedef void lt_plane_borrower(void *context, int64_t plane, char *bytes);
void lt_planes_lend(lattask_field *field, enum lattask_access access, lt_plane_borrower *borrower,
                    void *context);

/* For files, which need no second copy of the field this way: planes of doubles, ordered y, x, member,
 * component, from a field in double or single precision. The first stores what the visitor leaves in
 * `values`; the second shows it the field. */
typedef void lt_plane_visitor(void *context, int64_t plane, double *values);
void lt_planes_write(lattask_field *field, lt_plane_visitor *visitor, void *context);
void lt_planes_read(lattask_field *field, lt_plane_visitor *visitor, void *context);

#endif
