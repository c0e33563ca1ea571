/* The pion of any action: C(t) is |M^-1 b|^2, summed over a time slice and over a source's vectors b. */
#ifndef LT_OPERATORS_MEASURE_PION_H
#define LT_OPERATORS_MEASURE_PION_H

#include <lattask/pion.h>

struct lt_quarks {
    lattask_lattice *lattice;
    lattask_kind kind;
    int mass_count;
    /* With an x for each mass, and the reports ordered [mass][member]. */
    void (*solve)(void *context, lattask_field *const *x, lattask_field *b,
                  const lattask_solve_options *options, lattask_solve_report *reports);
    /* Unless NULL, is shown each propagator with its source's time. */
    void (*inspect)(void *context, const lattask_propagator *propagator, int time);
    void *context;
};

/* Takes the rest as lattask_staggered_pion() does. */
void lt_measure_pion(const struct lt_quarks *quarks, const lattask_pion_options *options,
                     const lattask_solve_options *solver, double *correlators, lattask_solve_report *reports);

/* The second leaves out the times themselves. */
bool lt_check_sources(const lattask_pion_options *options, const lattask_lattice *lattice);
bool lt_check_source_counts(const lattask_pion_options *options, const lattask_lattice *lattice);

int lt_sources_per_batch(const lattask_pion_options *options, lattask_kind kind);

#endif
