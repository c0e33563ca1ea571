/* How the commands on quarks follow, report and judge their solves. */
#ifndef APP_STEPS_QUARKS_SOLVES_H
#define APP_STEPS_QUARKS_SOLVES_H

#include "quark_options.h"

struct solve_watch {
    struct job *job;
    char subject[PHRASE_SIZE];
};

/* The plan's solver, which shows its progress on `count` masses from that place on. It points to `watch`. */
lattask_solve_options app_watched_solver(struct solve_watch *watch, struct job *job,
                                         const struct quark_plan *plan, int place, int count);

/* A new object. The PCAC mass applies to Wilson quarks. */
json_t *app_describe_solve(const struct quark_plan *plan, int place, lattask_solve_report solve,
                           double pcac_mass);

/* Takes an array of those. It fails the job where one has not converged, and warns of doubtful ones. */
void app_judge_solves(struct job *job, const struct quark_plan *plan, const json_t *solves);

void app_print_solve(const json_t *solve);

/* The lines for the lattice, the action and the source, of which the last is left open. */
void app_print_quarks(const json_t *report, const char *source);

#endif
