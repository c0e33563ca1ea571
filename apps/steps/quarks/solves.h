/* How the commands on quarks follow, report and judge their solves. */
#ifndef APP_STEPS_QUARKS_SOLVES_H
#define APP_STEPS_QUARKS_SOLVES_H

#include "quark_options.h"

struct solve_watch {
    struct job *job;
    char subject[PHRASE_SIZE];
};

/* The plan's solver, with any multigrid set-up for that place. It shows its progress on `count` masses from
 * there on, and points to `watch`. */
lattask_solve_options app_watched_solver(struct solve_watch *watch, struct job *job,
                                         const struct quark_plan *plan, int place, int count);

/* A new object. The PCAC mass applies to Wilson quarks. */
json_t *app_describe_solve(const struct quark_plan *plan, int place, lattask_solve_report solve,
                           double pcac_mass);

/* Takes an array of those. It fails the job where one has not converged, and warns of doubtful ones. */
void app_judge_solves(struct job *job, const struct quark_plan *plan, const json_t *solves);

/* Enters a group's masses in the report's `deflation`, and warns once of modes that have not converged. NULL
 * stands for those of the job's `earlier`. */
void app_note_deflation(struct job *job, const lattask_eigenpairs *modes, const struct mass_group *group,
                        json_t *report);

/* Its line, if the report has one. */
void app_print_deflation(const json_t *report);

void app_print_solve(const json_t *solve);

/* Prints nothing where there are none. */
void app_print_list(const char *before, const char *between, const json_t *numbers);

/* The lines for the lattice and the action. */
void app_print_action(const json_t *report);

/* Those and the line for the source, which is left open. */
void app_print_quarks(const json_t *report, const char *source);

#endif
