/* Twisted boundaries, as a constant phase on each link along x, y and z. */
#ifndef LT_OPERATORS_DIRAC_TWIST_H
#define LT_OPERATORS_DIRAC_TWIST_H

#include <lattask/runtime.h>

enum { LT_TWIST_ANGLES = 3 };

bool lt_check_twist(const double twist[LT_TWIST_ANGLES]);
bool lt_is_twisted(const double twist[LT_TWIST_ANGLES]);

/* The real and imaginary part of exp(i pi twist[mu] steps / extent), which is 1 along t. */
void lt_twist_phase(const lattask_lattice *lattice, const double twist[LT_TWIST_ANGLES], int mu, int steps,
                    double phase[2]);

#endif
