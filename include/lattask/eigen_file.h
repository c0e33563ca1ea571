/* Eigenpairs in SciDAC files, which load on any tiling and any number of ranks. */
#ifndef LATTASK_EIGEN_FILE_H
#define LATTASK_EIGEN_FILE_H

#include <lattask/eigen.h>

LATTASK_BEGIN_DECLARATIONS

enum { LATTASK_MAX_EIGEN_INFO = 4096 };

/* Waits until the file has been read back and is whole under its name; on failure, what was at `path` stays
 * as it was. `info`, which may be NULL, says in words what the operator is: UTF-8 of up to
 * LATTASK_MAX_EIGEN_INFO bytes. */
lattask_status lattask_eigenpairs_write(const lattask_eigenpairs *pairs, const char *path, const char *info);

/* Waits while it reads and verifies a file. One that lattask_eigenpairs_match() would not take for `a` is
 * refused before its vectors are read, with LATTASK_ERROR_ARGUMENT and its `info` in the message. The values
 * stay those of the operator that was solved. */
lattask_status lattask_eigenpairs_read(const char *path, lattask_operator *a, lattask_eigenpairs **pairs);

typedef struct lattask_eigen_header {
    size_t size; /* set by the caller, to the struct's */
    int dims[4];
    lattask_kind kind;
    lattask_parity parity;
    lattask_precision precision;
    int count;
    char info[LATTASK_MAX_EIGEN_INFO + 1];
} lattask_eigen_header;

/* What a file holds, without a runtime and without reading its vectors. A file that is cut short, or damaged
 * anywhere but in its vectors, fails. */
lattask_status lattask_eigenpairs_inspect(const char *path, lattask_eigen_header *header);

LATTASK_END_DECLARATIONS

#endif
