/* What an operation is, apart from its arguments. */
#ifndef LT_RUNTIME_OPERATIONS_CALL_H
#define LT_RUNTIME_OPERATIONS_CALL_H

#include "runtime/lattice/field.h"
#include <lattask/site/launch.h>

struct lt_call {
    const struct lattask_codelet *codelet;
    bool packed;                      /* run the half-precision kernel, whatever the first operand */
    lattask_parity parity;            /* where set, only these of the sites that its fields have */
    int parts;                        /* 0 is 1 */
    int t_begin, t_end;               /* where t_end is set, only these time slices, and no sums */
    const struct lt_halving *halving; /* of what it reads along the axes; may be NULL */
    lattask_result *sums;             /* gets the codelet's sums and maxima for each part; may be NULL */
    bool by_planes;              /* the kernel sums each plane itself, and needs no scratch for its blocks */
    bool on_slice;               /* it reads no neighbours along t */
    lattask_precision precision; /* of one that has no field */
};

#endif
