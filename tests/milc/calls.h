/* Each call of the back end against the reference, for any precision and grid of the caller. */
#ifndef LATTASK_TESTS_MILC_CALLS_H
#define LATTASK_TESTS_MILC_CALLS_H

/* In quark_calls.c. */
void check_fat_links(void);
void check_dslash(void);
void check_solves(void);
void check_shifts(void);
void check_renewal(void);

/* In gauge_calls.c. */
void check_observables(void);
void check_gauge_dynamics(void);
void check_hisq_force(void);

#endif
