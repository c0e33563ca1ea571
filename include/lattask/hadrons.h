/* Mesons and the nucleon from Wilson quarks. docs/conventions.md defines the quantities. */
#ifndef LATTASK_HADRONS_H
#define LATTASK_HADRONS_H

#include <lattask/contraction.h>
#include <lattask/pion.h>

LATTASK_BEGIN_DECLARATIONS

enum { LATTASK_MAX_GAUSSIAN_STEPS = 100000 };

/* Smears vectors or spinors in place, along x, y and z: `steps` times (1 + width^2 / (4 steps) Laplacian).
 * That needs 1.5 width^2 steps at least; 0 is 2 width^2. The field has both parities, and the gauge field's
 * precision. */
lattask_status lattask_gaussian_smear(lattask_field *field, lattask_field *gauge, double width, int steps);

/* Meson n has the product of gamma_x, _y, _z and _t for the bits 1, 2, 4 and 8 of n. The nucleon follows,
 * with the projectors (1 + gamma_t) / 2 and (1 - gamma_t) / 2. Their number is final, so it may size an
 * array. */
enum { LATTASK_PION = 15, LATTASK_NUCLEON = 16, LATTASK_CHANNELS = 18 };

/* Such as "g5", "gxgt" or "nucleon"; NULL past the last. */
const char *lattask_channel_name(int channel);

/* As lattask_effective_mass() for a meson. For the nucleon, which is not symmetric in time, log C(t) / C(t +
 * 1); past the middle, where a state may come backwards, its absolute value. */
double lattask_hadron_effective_mass(int channel, const double *correlator, int extent, int t);

typedef struct lattask_hadron_options {
    size_t size;
    int time; /* of the source */
    int momentum_count;
    const int
        *momenta; /* x, y and z of each, in units of 2 pi over the extent; NULL, with a count of 1, is zero */
    double source_width, sink_width; /* 0 is a point */
    int steps;                       /* of each smearing */
    lattask_field *gauge; /* for smearing, in double precision; usually with smeared links itself */
    int site[3];          /* x, y and z of the source */
    int reserved;
} lattask_hadron_options;

#define LATTASK_HADRON_OPTIONS                                                                               \
    {                                                                                                        \
        sizeof(lattask_hadron_options), 0, 1, NULL, 0, 0, 0, NULL, {0, 0, 0}, 0                              \
    }

/* Waits for the correlators, ordered [momentum][channel][time from the source][real, imaginary]. The report
 * is the worst of the twelve solves. `pcac_mass` may be NULL. */
lattask_status lattask_hadrons(lattask_wilson *wilson, const lattask_hadron_options *options,
                               const lattask_solve_options *solver, double *correlators,
                               lattask_solve_report *report, double *pcac_mass);

/* The first step of lattask_hadrons(): waits for the twelve solves. The propagator gets new fields, which the
 * caller frees. */
lattask_status lattask_wilson_propagator(lattask_wilson *wilson, const lattask_hadron_options *options,
                                         const lattask_solve_options *solver, lattask_propagator *propagator,
                                         lattask_solve_report *report, double *pcac_mass);

/* The second step: smears a solution in place by the sink's width. It waits, and fails with
 * LATTASK_ERROR_NUMERIC where rough links leave next to nothing of it. */
lattask_status lattask_smear_sink(lattask_field *propagator, const lattask_hadron_options *options);

/* The contractions alone, of a propagator in double precision whose member 3 spin + colour has that source.
 * Of the options it takes the time, the site and the momenta. */
lattask_status lattask_contract(lattask_field *propagator, lattask_boundary time_boundary,
                                const lattask_hadron_options *options, double *correlators);

LATTASK_END_DECLARATIONS

#endif
