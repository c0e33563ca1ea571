/* The operators that give a staggered meson its spin and taste. docs/conventions.md defines them. */
#ifndef LATTASK_SPIN_TASTE_H
#define LATTASK_SPIN_TASTE_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

typedef struct lattask_spin_taste {
    int spin, taste; /* sets of axes, with the bits 1, 2, 4 and 8 for x, y, z and t */
    int sign;        /* 1 or -1 */
} lattask_spin_taste;

/* Half a label, such as "G5X" for y, z and t; NULL for what is no set of axes. */
const char *lattask_spin_taste_label(int axes);

/* Takes a label such as "G5-G5X", or one of MILC's names such as "pion05". */
lattask_status lattask_spin_taste_named(const char *name, lattask_spin_taste *found);

typedef struct lattask_spin_taste_options {
    size_t size;
    int origin[4]; /* the source's site, from which the signs count */
    lattask_boundary time_boundary;
    int reserved;
    double twist[3]; /* as the quark's links have it */
} lattask_spin_taste_options;

#define LATTASK_SPIN_TASTE_OPTIONS                                                                           \
    {                                                                                                        \
        sizeof(lattask_spin_taste_options), {0, 0, 0, 0}, LATTASK_ANTIPERIODIC, 0,                           \
        {                                                                                                    \
            0, 0, 0                                                                                          \
        }                                                                                                    \
    }

/* out = O in, for two vectors on both parities and in the gauge field's precision. Its links carry the
 * shifts, so it may be NULL where spin and taste are equal. */
lattask_status lattask_spin_taste_apply(lattask_field *out, lattask_field *gauge, lattask_field *in,
                                        lattask_spin_taste o, const lattask_spin_taste_options *options);

LATTASK_END_DECLARATIONS

#endif
