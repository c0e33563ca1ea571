/* Staggered mesons and nucleons, straight from docs/conventions.md, for a source at the origin. */
#ifndef LATTASK_TESTS_REFERENCE_SPIN_TASTE_H
#define LATTASK_TESTS_REFERENCE_SPIN_TASTE_H

#include "tests/reference/field.h"

#include <lattask/spin_taste.h>

/* O in, antiperiodic in time. */
ref_field ref_spin_taste(ref_field gauge, lattask_spin_taste o, ref_field in);

/* The field times exp(i p x). */
ref_field ref_plane_wave(ref_field in, const int momentum[3]);

/* One value per time slice: the sums of exp(-i p x) first^dagger second, and of det x on the corners. */
double complex *ref_meson(ref_field first, ref_field second, const int momentum[3]);
double complex *ref_corner_nucleon(ref_field x, const int momentum[3]);

#endif
