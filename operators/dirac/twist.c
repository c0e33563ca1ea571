#include "operators/dirac/twist.h"

#include "operators/algebra/elementary.h"
#include "runtime/base/error.h"

bool lt_check_twist(const double twist[LT_TWIST_ANGLES])
{
    for (int mu = 0; mu < LT_TWIST_ANGLES; mu++)
        lt_require_range("an angle of the twist", twist[mu], -LATTASK_MAX_EXTENT, LATTASK_MAX_EXTENT);
    return lt_ok();
}

bool lt_is_twisted(const double twist[LT_TWIST_ANGLES])
{
    return twist[0] != 0 || twist[1] != 0 || twist[2] != 0;
}

void lt_twist_phase(const lattask_lattice *lattice, const double twist[LT_TWIST_ANGLES], int mu, int steps,
                    double phase[2])
{
    lt_phase_of_quarters(mu < LT_TWIST_ANGLES ? 2 * twist[mu] * steps / lattask_lattice_dims(lattice)[mu] : 0,
                         phase);
}
