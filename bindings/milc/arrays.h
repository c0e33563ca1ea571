/* MILC's arrays of vectors, links and momenta, to and from fields in double precision. The imports return new
 * fields. */
#ifndef LATTASK_MILC_ARRAYS_H
#define LATTASK_MILC_ARRAYS_H

#include "call.h"

/* Each site's links or momenta start `stride` bytes after the last one's. 0 is an array of them alone. */
struct milc_array {
    char *first;
    size_t stride;
};

lattask_field *milc_new_vectors(lattask_parity parity, int count);

/* An array for each member, of which they touch just that parity. */
lattask_field *milc_import_vectors(lattask_parity parity, int count, void *const *arrays);

/* The same for arrays that are to take the result too. */
lattask_field *milc_import_guesses(lattask_parity parity, int count, void *const *arrays);

void milc_export_vectors(lattask_field *vectors, void *const *arrays);

lattask_field *milc_new_links(void);

/* With `phased`, the array has staggered phases and the boundary's sign, and the field has not. A `stride` is
 * as above. */
lattask_field *milc_import_links(const void *links, size_t stride, bool phased);
void milc_export_links(lattask_field *field, void *links, size_t stride, bool phased);

size_t milc_momenta_bytes(void);
lattask_field *milc_import_momenta(struct milc_array momenta);
void milc_export_momenta(lattask_field *field, struct milc_array momenta);

/* A hash of the links on a diagonal of this rank's block, which crosses every plane. It shows what MILC does
 * to a whole field or to a boundary, but no change to single links. */
uint64_t milc_sample_links(const void *links, size_t stride);

#endif
