/* Files that appear under their names whole or not at all, as lattask's own do. */
#ifndef LATTASK_OUTPUT_H
#define LATTASK_OUTPUT_H

#include <lattask/status.h>

#include <stdbool.h>
#include <stdio.h>

LATTASK_BEGIN_DECLARATIONS

/* A shell pattern for what a killed process may leave beside its output. The next process that writes in that
 * folder removes it. */
#define LATTASK_UNFINISHED_FILES ".lattask-*.tmp"

/* `fill` writes the content, and returns false to give up. Then, and on any failure, what was at `path` stays
 * as it was. A failed write is found without its help. */
lattask_status lattask_output_write(const char *path, bool (*fill)(FILE *file, void *context), void *context);

/* Tries all but the writing, so that no work need be done for an output that cannot be kept. */
lattask_status lattask_output_check(const char *path);

LATTASK_END_DECLARATIONS

#endif
