/* Any spin-taste operator is a sign at each site, times the mean over all orders of some symmetric shifts. */
#ifndef LT_OPERATORS_MEASURE_STAGGERED_SPIN_TASTE_H
#define LT_OPERATORS_MEASURE_STAGGERED_SPIN_TASTE_H

#include <lattask/site/layout.h>
#include <lattask/staggered_hadrons.h>

/* The sets of axes have the bit 1 << mu for each. */
struct lt_signed_shift {
    int shifts;
    int signs; /* the axes that give (-1)^x_mu, counted from the origin, after the shifts */
    int factor;
};

bool lt_check_spin_taste(lattask_spin_taste o);

struct lt_signed_shift lt_signed_shift_of(lattask_spin_taste o, const int origin[4]);

/* With the links' boundaries, and the origin at 0. */
lattask_spin_taste_options lt_shifting_like(const lattask_staggered *links);

bool lt_have_shifts(int count, const lattask_staggered_meson *mesons);

/* Fails where the mesons have shifts, and no gauge field that suits quarks on this lattice. */
bool lt_check_shifting_gauge(const lattask_lattice *lattice, const lattask_staggered_hadron_options *options);

/* Some vectors, and their shifts along those sets of axes that have been needed. */
struct lt_shifted {
    lattask_field *fields[1 << LT_DIRECTIONS]; /* the first are the vectors, which it does not own */
    lattask_field *gauge;
    lattask_spin_taste_options options;
    unsigned are_made; /* a bit for each, which is to be cleared when the vectors change */
};

lattask_field *lt_shifted_along(struct lt_shifted *shifted, int axes);
void lt_shifted_free(struct lt_shifted *shifted);

void lt_apply_signed_shift(lattask_field *out, lattask_field *gauge, lattask_field *in,
                           struct lt_signed_shift o, const lattask_spin_taste_options *options);

/* -1 for an odd number of them, and otherwise 1. */
static inline int lt_sign_of_axes(int axes)
{
    return __builtin_parity((unsigned)axes) ? -1 : 1;
}

#endif
