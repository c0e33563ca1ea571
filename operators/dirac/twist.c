#include "operators/dirac/twist.h"

#include "runtime/base/error.h"

#include <math.h>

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

/* By Taylor's series about the nearest quarter turn, since libm's bits differ between machines. */
void lt_phase_of_quarters(double quarters, double phase[2])
{
    const double whole = round(quarters), angle = (quarters - whole) * M_PI_2;
    double cosine = 1, sine = 1;
    for (int k = 18; k > 0; k -= 2) {
        cosine = 1 - cosine * angle * angle / (k * (k - 1));
        sine = 1 - sine * angle * angle / (k * (k + 1));
    }
    sine *= angle;
    const double cosines[4] = {cosine, -sine, -cosine, sine}; /* after 0 to 3 further quarters */
    phase[0] = cosines[(int)whole & 3];
    phase[1] = cosines[((int)whole + 3) & 3];
}

void lt_twist_phase(const lattask_lattice *lattice, const double twist[LT_TWIST_ANGLES], int mu, int steps,
                    double phase[2])
{
    lt_phase_of_quarters(mu < LT_TWIST_ANGLES ? 2 * twist[mu] * steps / lattask_lattice_dims(lattice)[mu] : 0,
                         phase);
}
