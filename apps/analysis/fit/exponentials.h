/* Fits of one or two states to a function of time, on a given range. Column t of the data is time t. */
#ifndef APP_ANALYSIS_FIT_EXPONENTIALS_H
#define APP_ANALYSIS_FIT_EXPONENTIALS_H

#include "least_squares.h"

/* A state of mass M is exp(-M t) + echo exp(-M (extent - t)). */
struct shape {
    int extent;
    int echo;             /* 1, -1 or 0 */
    bool echo_alternates; /* it has a further (-1)^t, as in the staggered nucleon */
};

enum { MOST_STATES = 2 };

struct states {
    struct shape shape;
    int count;
    bool oscillates[MOST_STATES]; /* with (-1)^t */
};

struct state_fit {
    struct states states;
    struct quality quality;
    /* The masses, and then the amplitudes at the range's start: those do not diverge with a mass. */
    struct resamples parameters;
};

/* The factor of (-1)^t, or 1. */
static inline int app_alternation(bool alternates, int t)
{
    return alternates && t % 2 != 0 ? -1 : 1;
}

double app_shape_at(const struct shape *shape, double mass, int t);

/* The best fit on the whole ensemble. The range has as many points as parameters at least, which all vary. */
struct quality app_try_states(const struct fit_data *data, const struct states *states, int first, int last);

/* The same on every resample too. The parameters' values are for free(). */
struct state_fit app_fit_states(const struct fit_data *data, const struct states *states, int first,
                                int last);

/* On a row of the resamples. The amplitude multiplies the shape. */
double app_state_mass(const struct state_fit *fit, int state, size_t row);
double app_state_amplitude(const struct state_fit *fit, int state, size_t row);
double app_state_at(const struct state_fit *fit, int state, size_t row, int t);

/* Whether the data fix its mass. */
bool app_state_is_determined(const struct state_fit *fit, int state);

/* The amplitude of a fit's only state on a row, if it had this other mass. */
double app_amplitude_for(const struct window *window, const struct state_fit *fit, size_t row, double mass);

#endif
