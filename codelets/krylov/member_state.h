/* What an iterative solver knows of one member of its batch. It is all doubles, to live in scalars. */
#ifndef LT_CODELETS_KRYLOV_MEMBER_STATE_H
#define LT_CODELETS_KRYLOV_MEMBER_STATE_H

/* In CG, a member that is neither running nor finished waits for the next reliable update. The other methods
 * have no updates, and only stop running. */
struct lt_member_state {
    double rr;         /* |r|^2 */
    double first_rr;   /* at the start */
    double target;     /* for rr */
    double trusted;    /* the factor by which rr may fall between reliable updates; 0 where there are none */
    double exact_rr;   /* CG: at the latest update */
    double misses;     /* CG: how many updates in a row have found the true residual lagging behind */
    double best_rr;    /* CG: the least that an update found; the others: after its latest large fall */
    double since_best; /* iterations */
    double iterations, max_iterations;
    double running, finished;
    double shifts; /* how many shifted systems, from the first on, still follow it */
};

enum { LT_MEMBER_STATE_VALUES = sizeof(struct lt_member_state) / sizeof(double) };

#endif
