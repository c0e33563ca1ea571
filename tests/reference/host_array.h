/* An application's arrays, spelled out index by index from docs/api.md and docs/conventions.md. */
#ifndef LATTASK_TESTS_REFERENCE_HOST_ARRAY_H
#define LATTASK_TESTS_REFERENCE_HOST_ARRAY_H

#include "tests/reference/field.h"

#include <lattask/host_array.h>

/* One array for all members, or one for each. */
typedef struct ref_arrays {
    lattask_layout layout;
    int spins; /* 1 or 4; a spinor's spins count as members of its ref_field */
    int count;
    size_t bytes; /* of each */
    void *each[LATTASK_MAX_BATCH];
} ref_arrays;

/* The field in the layout's gamma basis, or with its signs. */
ref_field ref_as_host_sees(ref_field field, int spins, lattask_layout layout);

/* Both move numbers as they are, and round only to the layout's precision. Sites that the arrays lack are
 * zero in the field, which has the shape of `model`. */
ref_arrays ref_to_arrays(ref_field field, int spins, lattask_layout layout, bool per_member);
ref_field ref_from_arrays(const ref_arrays *arrays, ref_field model);

#endif
