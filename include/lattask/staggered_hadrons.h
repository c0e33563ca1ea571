/* Mesons of any spin and taste, and the nucleon, from staggered quarks. docs/conventions.md defines them. */
#ifndef LATTASK_STAGGERED_HADRONS_H
#define LATTASK_STAGGERED_HADRONS_H

#include <lattask/contraction.h>
#include <lattask/pion.h>
#include <lattask/spin_taste.h>

LATTASK_BEGIN_DECLARATIONS

/* Quarks with the same links are solved together, with the first one's `deflation`. */
typedef struct lattask_staggered_quark {
    lattask_staggered *links;
    double mass;
    const lattask_eigenpairs *deflation; /* the low modes to deflate, or NULL */
} lattask_staggered_quark;

typedef struct lattask_staggered_meson {
    lattask_spin_taste source, sink;
} lattask_staggered_meson;

/* What is solved in a source's place: the source times a wave, or shifted along the axes x, y, z and t that
 * are the bits of `shifts`, with signs that alternate along those of `signs`. All zero is the source itself.
 */
typedef struct lattask_source_variant {
    int shifts, signs;
    int momentum[3];
} lattask_source_variant;

/* There is a source for each time and hit, numbered with the hit fastest. */
typedef struct lattask_staggered_hadron_options {
    size_t size;
    lattask_source_kind source;
    int site[3]; /* of a point or a corner wall */
    int time_count;
    int hits;         /* 1 but for a random wall */
    const int *times; /* NULL, with a count of 1, is slice 0 */
    uint64_t seed;    /* of random walls */
    int batch;        /* the most vectors in one solve, which changes no bit; a source's stay together */
    int momentum_count;
    const int *momenta; /* as a lattask_slice_options's. With a random wall, each takes a solve. */
    const lattask_staggered_meson *mesons;
    int meson_count;
    bool nucleon; /* not with a random wall */
    char reserved[3];
    lattask_field *gauge; /* in double precision, for the mesons that have shifts */

    /* Unless NULL, the correlators that are not wanted, ordered [source][momentum][the mesons, and one more
     * for the nucleon]. What only those need is not solved. They stay as they are, or get their values. */
    const bool *skipped;
    /* As in lattask_pion_options, but for each variant of a source. */
    lattask_status (*keep)(void *context, int quark, int source, const lattask_source_variant *variant,
                           const lattask_propagator *propagator, const lattask_solve_report *worst);
    lattask_field *(*recall)(void *context, int quark, int source, const lattask_source_variant *variant);
    void *keep_context;
} lattask_staggered_hadron_options;

#define LATTASK_STAGGERED_HADRON_OPTIONS                                                                     \
    {                                                                                                        \
        sizeof(lattask_staggered_hadron_options), LATTASK_POINT, {0, 0, 0}, 1, 1, NULL, 1, 12, 1, NULL,      \
            NULL, 0, false, {0}, NULL, NULL, NULL, NULL, NULL                                                \
    }

/* The caller gives the arrays that the options ask for. A correlator is [time from the source][real,
 * imaginary]. The pairs of n quarks are (0, 0), (0, 1) ... (0, n - 1), (1, 1) and so on. */
typedef struct lattask_staggered_spectrum {
    double *mesons;                /* correlators, ordered [pair][momentum][meson][source] */
    double *nucleons;              /* likewise [quark][momentum][source] */
    lattask_solve_report *reports; /* each quark's worst */
    int64_t vectors;               /* that were solved for each quark */
    double solving_seconds;
} lattask_staggered_spectrum;

/* Waits for the correlators. Mesons whose source operators make the same vectors, but for a sign, share their
 * solves. The solver's `use_guess` does not apply, and its `deflation` gives way to each quark's, even to
 * NULL. */
lattask_status lattask_staggered_hadrons(int count, const lattask_staggered_quark *quarks,
                                         const lattask_staggered_hadron_options *options,
                                         const lattask_solve_options *solver,
                                         lattask_staggered_spectrum *spectrum);

/* The variants of one source that it solves for each quark. There are at most as many as momenta and mesons.
 */
lattask_status lattask_source_variants(const lattask_staggered_hadron_options *options, int source,
                                       lattask_source_variant *variants, int *count);

/* As lattask_effective_mass(), from C(t) / C(t + 2), in which a factor (-1)^t cancels. The nucleon's is half
 * the logarithm of that, and past the middle its absolute value. */
double lattask_staggered_effective_mass(bool is_nucleon, const double *correlator, int extent, int t);

LATTASK_END_DECLARATIONS

#endif
