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

enum { LATTASK_FLOW_POINTS_KEPT = 16 };

/* Where a flow has got to. The smoother's field is that of this time. */
typedef struct lattask_flow_point {
    int step;
    bool is_last;
    double time;
    /* The result of lattask_topology_by_slice() with LATTASK_CLOVER_LEAF; NULL where the flow measures
     * nothing. The flow owns it, overwrites it LATTASK_FLOW_POINTS_KEPT points later, and frees it at the
     * end. */
    lattask_result *topology;
} lattask_flow_point;

typedef struct lattask_flow_options {
    size_t size;
    lattask_flow_action action;
    int max_steps;
    double time;      /* at the end; the last step is shortened to meet it */
    double dt;        /* with a tolerance, the first step */
    double tolerance; /* of lattask_flow_adaptive(); 0 is steps of `dt` */
    double stop_at;   /* unless 0, it ends at the first point where t^2 E is this or more */
    double reference; /* defines t0 and w0. With 0 here and in `stop_at`, the flow measures nothing. */
    /* Unless NULL, is shown the start and the end of each step, and may measure or copy the field. Any other
     * status than LATTASK_OK ends the flow. */
    lattask_status (*observe)(void *context, const lattask_flow_point *point);
    void *observe_context;
} lattask_flow_options;

#define LATTASK_FLOW_OPTIONS                                                                                 \
    {                                                                                                        \
        sizeof(lattask_flow_options), LATTASK_WILSON_FLOW, 100000, 1, 0.02, 0, 0, 0.3, NULL, NULL            \
    }

typedef struct lattask_flow_report {
    int steps;
    double time;
    double t0, w0;      /* NaN where they are not reached */
    double reserved[4]; /* zeros, where later releases may tell more */
} lattask_flow_report;

/* Flows from time 0, and waits for what it measures. `report`, which may be NULL, also tells how far a flow
 * has got that fails. Adaptive steps that run out are LATTASK_ERROR_NUMERIC. */
lattask_status lattask_flow_to(lattask_smoother *smoother, const lattask_flow_options *options,
                               lattask_flow_report *report);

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
