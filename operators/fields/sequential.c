#include <lattask/sequential.h>

#include "codelets/algebra/sequential.h"
#include "operators/fields/source.h"
#include "operators/fields/space.h"
#include "runtime/base/error.h"

lattask_status lattask_sequential_source(lattask_field *out, lattask_field *in, int t, int gamma,
                                         const int momentum[3])
{
    if (!lt_require_fermion(out, "out") ||
        !lt_require_in_space_of(in, "in", lattask_field_space(out), "out") ||
        !lt_require_alike(out, "out", in, "in") ||
        !LT_REQUIRE(out->shape.precision != LATTASK_HALF,
                    "a sequential source has double or single precision") ||
        !lt_require_source_coordinate(out->lattice, LT_T, t) ||
        !lt_require_range("gamma", gamma, 0, LATTASK_GAMMA_5))
        return lt_finish();
    struct lt_sequential op = {lattask_write(out), lattask_read(in), t, .gamma = gamma};
    if (momentum != NULL)
        lt_reduce_momentum(out->lattice, momentum, op.momentum);
    lt_submit((struct lt_call){out->shape.kind == LATTASK_SPINOR ? &lt_sequential_spinor_codelet
                                                                 : &lt_sequential_vector_codelet,
                               .parts = out->shape.batch},
              &op);
    return lt_finish();
}
