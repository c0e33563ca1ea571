/* A pass takes the time slices in a few windows, and has all the modes at hand on one window alone. A mode
 * then comes to a GPU about once, however many others it meets. */
#ifndef LT_OPERATORS_MEASURE_ALL_TO_ALL_WINDOWS_H
#define LT_OPERATORS_MEASURE_ALL_TO_ALL_WINDOWS_H

#include "operators/measure/all_to_all/plan.h"

/* A window has `thickness` slices in every `period`, so that each GPU, core or rank has a share of it. */
struct lt_windows {
    int count, thickness, period;
    int run_count;
    struct lt_slice_run *runs; /* in the order of time, for free() */
};

/* The same on all ranks. */
struct lt_windows lt_windows_for(const struct lt_all_to_all *all, const struct lt_pass_plan *plan);

static inline int lt_window_of(const struct lt_windows *windows, int t)
{
    return t % windows->period / windows->thickness;
}

/* With so many more on either side. */
static inline struct lt_window lt_slices_of(const struct lt_windows *windows, int window, int margin)
{
    return (struct lt_window){window * windows->thickness, windows->thickness, windows->period, margin};
}

#endif
