/* Propagators in SciDAC files, as USQCD's pairs of source and solution. */
#ifndef LATTASK_PROPAGATOR_FILE_H
#define LATTASK_PROPAGATOR_FILE_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

/* `count` members of two vectors or spinors, from `first` on. Both are in double precision and on both
 * parities. */
typedef struct lattask_propagator {
    lattask_field *source, *solution;
    int first, count;
} lattask_propagator;

/* Waits until the file has been read back and is whole under its name; on failure, what was at `path` stays
 * as it was. `bits` is 32 or 64. `info`, which may be NULL, is text of up to 4096 bytes for the file's
 * description. */
lattask_status lattask_propagator_write(const lattask_propagator *propagator, const char *path, int bits,
                                        const char *info);

/* Waits while it reads and verifies a file into new fields, which the caller frees. A source that the file
 * holds in part is zero elsewhere. A SciDAC file of no USQCD type gives solutions alone, and a source of
 * NULL. */
lattask_status lattask_propagator_read(const char *path, lattask_lattice *lattice,
                                       lattask_propagator *propagator);

LATTASK_END_DECLARATIONS

#endif
