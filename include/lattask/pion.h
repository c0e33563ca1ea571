/* The pion, of staggered and of Wilson quarks. docs/conventions.md defines the quantities. */
#ifndef LATTASK_PION_H
#define LATTASK_PION_H

#include <lattask/propagator_file.h>
#include <lattask/staggered.h>
#include <lattask/wilson.h>

LATTASK_BEGIN_DECLARATIONS

/* The corner wall is for staggered_hadrons.h alone. */
typedef enum lattask_source_kind {
    LATTASK_POINT,
    LATTASK_RANDOM_WALL,
    LATTASK_CORNER_WALL
} lattask_source_kind;

enum { LATTASK_MAX_HITS = 1024 };

/* There is a source for each time and hit, numbered with the hit fastest. */
typedef struct lattask_pion_options {
    size_t size;
    lattask_source_kind source; /* a point is a vector for each component; a wall is one */
    int time_count;
    const int *times; /* NULL, with a count of 1, is slice 0 */
    int hits;         /* 1 for a point */
    uint64_t seed;    /* of the walls */
    int batch;        /* the most vectors in one solve, which changes no bit; a point's stay together */
    /* Unless NULL, is shown each propagator, with the numbers of its mass and source. Its fields may hold
     * other sources too, and last until it returns. Any other status than LATTASK_OK ends the measurement. */
    lattask_status (*keep)(void *context, int mass, int source, const lattask_propagator *propagator,
                           const lattask_solve_report *worst);
    void *keep_context;
    int site[3]; /* of a point */
    int reserved;
    const bool *skipped; /* unless NULL, for each source: it is not solved, and its correlators stay */
    /* Unless NULL, is asked for solutions that the caller has kept with lattask_propagator_copy(), and
     * returns that field or NULL. The field stays the caller's. A source that it has for all masses is not
     * solved again, and `keep` is then shown NULL for the report. */
    lattask_field *(*recall)(void *keep_context, int mass, int source);
} lattask_pion_options;

#define LATTASK_PION_OPTIONS                                                                                 \
    {                                                                                                        \
        sizeof(lattask_pion_options), LATTASK_POINT, 1, NULL, 1, 1, 12, NULL, NULL, {0, 0, 0}, 0, NULL, NULL \
    }

/* Waits for the correlators, ordered [mass][source][time from the source]. Each mass gets one report, the
 * worst over its sources. The solver's `use_guess` does not apply. */
lattask_status lattask_staggered_pion(lattask_staggered *links, int count, const double *masses,
                                      const lattask_pion_options *options,
                                      const lattask_solve_options *solver, double *correlators,
                                      lattask_solve_report *reports);

/* As lattask_staggered_pion(), for one mass; a point is twelve spinors. `pcac_mass`, which may be NULL, gets
 * the mean over the sources. It turns negative at the critical kappa, and positive again far past it. */
lattask_status lattask_wilson_pion(lattask_wilson *wilson, const lattask_pion_options *options,
                                   const lattask_solve_options *solver, double *correlators,
                                   lattask_solve_report *report, double *pcac_mass);

/* Waits for the PCAC mass from one source's Wilson propagator. The source is on the slice `time`. */
lattask_status lattask_pcac_mass(const lattask_propagator *propagator, int time, double *mass);

/* A new field, whose members are the propagator's solutions alone. */
lattask_status lattask_propagator_copy(const lattask_propagator *propagator, lattask_field **solutions);

/* The m for which cosh m (t - extent / 2) has the ratio C(t) / C(t + 1); NaN where there is none. */
double lattask_effective_mass(const double *correlator, int extent, int t);

LATTASK_END_DECLARATIONS

#endif
