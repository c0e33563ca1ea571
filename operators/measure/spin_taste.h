/* Any spin-taste operator is a sign at each site, times the mean over all orders of some symmetric shifts. */
#ifndef LT_OPERATORS_MEASURE_SPIN_TASTE_H
#define LT_OPERATORS_MEASURE_SPIN_TASTE_H

#include <lattask/spin_taste.h>

/* The sets of axes have the bit 1 << mu for each. */
struct lt_signed_shift {
    int shifts;
    int signs; /* the axes that give (-1)^x_mu, counted from the origin, after the shifts */
    int factor;
};

bool lt_check_spin_taste(lattask_spin_taste o);

struct lt_signed_shift lt_signed_shift_of(lattask_spin_taste o, const int origin[4]);

void lt_apply_signed_shift(lattask_field *out, lattask_field *gauge, lattask_field *in,
                           struct lt_signed_shift o, const lattask_spin_taste_options *options);

/* -1 for an odd number of them, and otherwise 1. */
static inline int lt_sign_of_axes(int axes)
{
    return __builtin_parity((unsigned)axes) ? -1 : 1;
}

#endif
