/* A file that appears under its name whole or not at all. */
#ifndef LT_OPERATORS_IO_OUTPUT_H
#define LT_OPERATORS_IO_OUTPUT_H

#include <lattask/runtime.h>

#include <limits.h>

struct lt_output {
    int descriptor; /* of the new file, for writing */
    int describing; /* the same on the first rank, which writes the headers, and LT_NOWHERE on others */
    lattask_runtime *runtime; /* whose ranks all write it; NULL for one process */
    int folder;               /* that holds both the new file and its final name */
    char path[PATH_MAX];      /* holds `name` */
    const char *name;         /* within the folder */
    char temporary[64];       /* the new file's name meanwhile; empty while it has none */
};

/* Starts a new file for `path`, or for the file that a symbolic link there leads to. Only a regular file that
 * the user may write is replaced, and it passes its permissions on. */
bool lt_output_begin(struct lt_output *output, const char *path, lattask_runtime *runtime);

/* Follows every lt_output_begin. Puts the file in place or, if an error is pending, discards it. */
void lt_output_end(struct lt_output *output);

#endif
