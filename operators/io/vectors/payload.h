/* Members of a field to and from a SciDAC file's binary records, which are big-endian with x fastest. */
#ifndef LT_OPERATORS_IO_VECTORS_PAYLOAD_H
#define LT_OPERATORS_IO_VECTORS_PAYLOAD_H

#include "operators/io/sink.h"

#include <lattask/field.h>

enum { LT_SCALAR_REALS = 2 };

struct lt_site_box {
    int origin[4], extents[4];
};

/* At each site of its box, a record has `items` of `reals` numbers. Each is one member, from `member` on; or
 * the only one is a complex scalar, which is one component of that member. For a field of one
 * parity, the box is the whole lattice with half its x extent. A field in single precision has 32 bits. */
struct lt_vector_record {
    int64_t offset;
    struct lt_site_box box;
    int bits, reals, items;
    int member, component;
    _Atomic uint32_t checksums[2]; /* of the data moved; they start as zero */
};

struct lt_site_box lt_all_sites(const int dims[4]);
struct lt_site_box lt_sites_of_parity(const int dims[4], lattask_parity parity);
int64_t lt_vector_record_size(const struct lt_vector_record *record);

/* Both wait. Reading makes zero what no record covers. */
void lt_vectors_write(struct lt_sink *sink, lattask_field *vector, struct lt_vector_record *records,
                      int count);
void lt_vectors_read(int descriptor, lattask_field *vector, struct lt_vector_record *records, int count);

#endif
