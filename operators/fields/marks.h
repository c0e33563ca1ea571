/* Finds the site that a kernel has marked with contribute_first(). */
#ifndef LT_OPERATORS_FIELDS_MARKS_H
#define LT_OPERATORS_FIELDS_MARKS_H

#include <lattask/runtime.h>

#include <stddef.h>
#include <stdint.h>

struct lt_marked {
    int64_t site; /* its number with x fastest, or -1 where there is none */
    int part;     /* the first that marked it */
};

/* `marks` has that maximum for each part, `stride` values apart. */
struct lt_marked lt_first_marked(const lattask_lattice *lattice, const double *marks, int parts,
                                 ptrdiff_t stride);

#endif
