/* Smearing and gradient flow. docs/conventions.md defines the methods.
 *
 * A schedule is any sequence of these calls, with measurements and copies of the field in between. All of it
 * is one graph: a tile takes its next step as soon as its neighbours have taken the last. */
#ifndef LATTASK_SMOOTH_H
#define LATTASK_SMOOTH_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

/* Changes one gauge field in place, and keeps the scratch fields for that from step to step. The links must
 * be in SU(3): their third rows are not read. After a step that ran out of memory, the field is undefined. */
typedef struct lattask_smoother lattask_smoother;

lattask_status lattask_smoother_create(lattask_field *gauge, lattask_smoother **smoother);
void lattask_smoother_free(lattask_smoother *smoother);

typedef enum lattask_smearing {
    LATTASK_STOUT,
    LATTASK_OVERIMPROVED,
    LATTASK_APE,
    LATTASK_HYP
} lattask_smearing;
typedef enum lattask_projection { LATTASK_POLAR, LATTASK_MAX_TRACE } lattask_projection;

/* A method ignores the parameters of the others. */
typedef struct lattask_smear_options {
    size_t size;
    lattask_smearing method;
    int dims;        /* 4; or 3, which neither changes nor uses the time links */
    double rho;      /* of stout and over-improved stout, from 0 to 1 */
    double epsilon;  /* of over-improved stout, from -10 to 10 */
    double alpha[3]; /* from 0 to 1. APE takes the first, and HYP in three dimensions the last two. */
    lattask_projection projection; /* of APE and HYP */
    int reserved;
} lattask_smear_options;

/* With the method's customary parameters. */
#define LATTASK_SMEAR_OPTIONS(method)                                                                        \
    {                                                                                                        \
        sizeof(lattask_smear_options), (method), 4, (method) == LATTASK_STOUT ? 0.1 : 0.06, -0.25,           \
            {(method) == LATTASK_APE ? 0.5 : 0.75, 0.6, 0.3}, LATTASK_POLAR, 0                               \
    }

/* NULL options are stout's. */
lattask_status lattask_smear(lattask_smoother *smoother, const lattask_smear_options *options, int steps);

typedef enum lattask_flow_action { LATTASK_WILSON_FLOW, LATTASK_SYMANZIK_FLOW } lattask_flow_action;

/* Third-order Runge-Kutta steps of `dt`, which is above 0 and at most 1. */
lattask_status lattask_flow(lattask_smoother *smoother, lattask_flow_action action, double dt, int steps);

/* Waits while it takes one step that ends within `tolerance` of a second-order one, in the Frobenius norm of
 * every link. It tries `*dt`, and shorter ones if it must. `*taken` is the step, and `*dt` the one to try
 * next. */
lattask_status lattask_flow_adaptive(lattask_smoother *smoother, lattask_flow_action action, double tolerance,
                                     double *dt, double *taken);

/* The most by which one step multiplies a short wave on a smooth field. Above 1, repeated steps are unstable.
 */
lattask_status lattask_smear_growth(const lattask_smear_options *options, double *growth);
lattask_status lattask_flow_growth(lattask_flow_action action, double dt, double *growth);

/* Where t^2 E first reaches `reference`, and the root of where t d(t^2 E)/dt does; NaN if it does not. The
 * times rise. For an ensemble, give the mean energies. */
lattask_status lattask_flow_scales(const double *times, const double *energies, size_t count,
                                   double reference, double *t0, double *w0);

LATTASK_END_DECLARATIONS

#endif
