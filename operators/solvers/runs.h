/* How a solver keeps ahead of its data.
 *
 * The members' state lives in a data handle, so iterations are submitted without waiting. They come in runs,
 * and the host keeps one run queued while it looks at the state after the one before. Each member stops on
 * its own, at the iteration that its data decide; once none runs, the iterations still queued do nothing. The
 * runs' lengths therefore change no result. */
#ifndef LT_OPERATORS_SOLVERS_RUNS_H
#define LT_OPERATORS_SOLVERS_RUNS_H

#include "operators/solvers/attempt.h"
#include "runtime/lattice/submit.h"

enum { LT_SHORTEST_RUN = 8, LT_LONGEST_RUN = 96 };

enum lt_sight { LT_SOME_RUNNING, LT_NONE_RUNNING, LT_ALL_FINISHED };

struct lt_runs {
    lattask_lattice *lattice;
    struct lt_scope outer;
    struct lt_attempt *attempt; /* whose members are the state as the host last saw it */
    enum lt_sight sight;        /* what that amounts to */
    int count, iterations;      /* submitted so far */
    lattask_result *state, *snapshots[2];
    lattask_result *running, *any_running; /* 1 or 0, which the solver sets: for each member, and for all */
};

typedef void lt_iteration(const void *solver, int iteration);

/* The state starts as the attempt's members. */
void lt_runs_begin(struct lt_runs *runs, lattask_lattice *lattice, struct lt_attempt *attempt);
void lt_runs_end(struct lt_runs *runs);

/* Starts a run with so many iterations. What is submitted before it is closed belongs to it too. */
void lt_runs_open(struct lt_runs *runs, int length, lt_iteration *submit, const void *solver);

/* Ends the run. Then it waits for the one before, if any, and tells the attempt's progress. */
void lt_runs_close(struct lt_runs *runs);

/* For the next run, from the residuals' fall so far. */
int lt_runs_best_length(const struct lt_runs *runs);

#endif
