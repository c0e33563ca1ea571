/* Members of a vector or spinor to and from a SciDAC file's binary records: one record each, big-endian, x
 * fastest. */
#ifndef LT_OPERATORS_IO_VECTOR_PAYLOAD_H
#define LT_OPERATORS_IO_VECTOR_PAYLOAD_H

#include "operators/io/lime.h"

#include <lattask/field.h>

struct lt_vector_record {
    struct lt_lime_record data;
    int bits;
    _Atomic uint32_t checksums[2]; /* of the data moved; they start as zero */
};

/* Both wait. Member `first` + k has record k `stride`, and reading takes all members. */
void lt_vectors_write(int descriptor, lattask_field *vector, int first, int count,
                      struct lt_vector_record *records, int stride);
void lt_vectors_read(int descriptor, lattask_field *vector, struct lt_vector_record *records, int stride);

#endif
