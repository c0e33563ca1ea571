/* Noise in every real of a field. A part is a member. */
#ifndef LT_CODELETS_ALGEBRA_NOISE_H
#define LT_CODELETS_ALGEBRA_NOISE_H

#include <lattask/field.h>
#include <lattask/kernel.h>

/* Member k is hit `first_hit` + k, as lattask_noise() describes it. */
struct lt_noise {
    struct lattask_local out;
    uint64_t seed;
    uint32_t first_hit;
    lattask_distribution distribution;
    lattask_kind kind;
    int reals; /* of a member */
};

extern const struct lattask_codelet lt_noise_codelet;

#endif
