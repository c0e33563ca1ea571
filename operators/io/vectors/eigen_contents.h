/* All that a file of eigenpairs holds but the vectors: what its writer and its reader share. */
#ifndef LT_OPERATORS_IO_VECTORS_EIGEN_CONTENTS_H
#define LT_OPERATORS_IO_VECTORS_EIGEN_CONTENTS_H

#include "operators/eigen/pairs.h"
#include "operators/io/bytes.h"
#include "operators/io/vectors/payload.h"

#include <lattask/eigen_file.h>

/* The last record: the CRC-32 of all bytes before its data but the vectors', in hexadecimal. */
#define LT_SEAL_RECORD "lattask-checksum"

enum { LT_EIGEN_FILE_VERSION = 1 };

struct lt_seal {
    char digits[8];
};

struct lt_eigen_contents {
    lattask_eigen_header header;
    int converged;
    int64_t products;
    double tolerance, largest;
    struct lt_signature signature;
    struct lt_eigen_entry {
        double value, residual;
        int64_t offset; /* of the vector */
        uint32_t checksums[2];
    } entries[LATTASK_MAX_EIGENPAIRS];
};

/* The file's words. A kind that it cannot hold has none. */
struct lt_stored_kind {
    const char *name, *family, *type;
    int reals;
};

extern const struct lt_stored_kind lt_stored_kinds[LT_KINDS];
extern const char *const lt_stored_parities[LATTASK_BOTH + 1];

/* The same for each vector. */
int64_t lt_eigenvector_size(const lattask_eigen_header *header);

/* Makes the records of a panel's vectors, with checksums of zero, and says how many there are. */
int lt_panel_records(const struct lt_eigen_contents *contents, int panel,
                     struct lt_vector_record records[LATTASK_PANEL]);

/* Fails with that status unless every real number is finite. */
bool lt_check_eigen_numbers(const struct lt_eigen_contents *contents, lattask_status status);

/* From a file whose seal lies at `offset`. */
struct lt_seal lt_seal_of(int descriptor, const struct lt_eigen_contents *contents, int64_t offset);

#endif
