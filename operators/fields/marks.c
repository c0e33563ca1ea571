#include "operators/fields/marks.h"

struct lt_marked lt_first_marked(const lattask_lattice *lattice, const double *marks, int parts,
                                 ptrdiff_t stride)
{
    int first = 0;
    for (int part = 1; part < parts; part++)
        if (marks[part * stride] > marks[first * stride])
            first = part;
    const int64_t mark = (int64_t)marks[first * stride];
    return (struct lt_marked){.site = mark > 0 ? lattask_lattice_volume(lattice) - mark : -1, .part = first};
}
