/* A file that appears under its name whole or not at all. */
#ifndef LT_OPERATORS_IO_OUTPUT_H
#define LT_OPERATORS_IO_OUTPUT_H

#include "operators/io/sink.h"
#include "operators/io/unfinished.h"

#include <limits.h>

struct lt_output {
    struct lt_sink sink;
    struct lt_sink *describing; /* the same on the first rank, which writes the headers, and NULL on others */
    int folder;                 /* that holds both the new file and its final name */
    char path[PATH_MAX];        /* holds `name` */
    const char *name;           /* within the folder */
    char temporary[LT_UNFINISHED_NAME_SIZE]; /* the new file's name meanwhile; empty while it has none */
};

/* Starts a new file for `path`, or for the file that a symbolic link there leads to. Only a regular file that
 * the user may write is replaced, and it passes its permissions on. */
bool lt_output_begin(struct lt_output *output, const char *path, struct lt_ranks *ranks);

/* Follows every lt_output_begin. Reads the file back and puts it in place or, on an error, discards it. */
void lt_output_end(struct lt_output *output);

#endif
