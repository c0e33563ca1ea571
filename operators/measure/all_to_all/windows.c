#include "operators/measure/all_to_all/windows.h"

#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

#include <math.h>
#include <stdlib.h>

/* Bundles of fewer bytes are not worth more and shorter kernels. */
static const double trifle = 1e9;

/* Of a GPU's memory. The rest is for links, shifted panels, and the modes that come next. */
static const double gpu_share = 0.7;

/* Of the meson fields, which all wait for the last window. */
static double bytes_of_fields(const struct lt_all_to_all *all, const struct lt_pass_plan *plan)
{
    int patterns = 0;
    for (int k = 0; k < plan->product_count; k++)
        patterns += plan->products[k].patterns.count;
    const double blocks = all->bundles * (plan->is_hermitian ? (all->bundles + 1) / 2.0 : all->bundles);
    return blocks * LT_BUNDLE * LT_BLOCK_ROW * lt_number_bytes(all->modes->precision) * 2 * patterns *
           all->lattice->dims[LT_T];
}

/* Of the bundles for all slices. */
static double bytes_of_bundles(const struct lt_all_to_all *all, const struct lt_pass_plan *plan)
{
    int panels = lt_panels_for(all->modes->count);
    for (int k = 0; k < plan->product_count; k++)
        panels += plan->is_hermitian && plan->products[k].shifts == 0 ? 0 : lt_panels_in_bundle(all, 0);
    return (double)lattask_lattice_volume(all->lattice) * panels * LT_BUNDLED_SITE *
           lt_number_bytes(all->modes->precision);
}

/* The bundles take a quarter of what they would for all slices, where that saves more than the meson fields
 * take, and no more than the GPUs hold. */
static int thickness_for(const struct lt_all_to_all *all, const struct lt_pass_plan *plan, int period)
{
    const lattask_runtime *runtime = all->lattice->runtime;
    const double whole = bytes_of_bundles(all, plan),
                 gpus = fmin(all->lattice->tile_count, runtime->info.ranks * fmax(1, runtime->machine.gpus)),
                 wanted = bytes_of_fields(all, plan) < whole / 2 ? fmax(trifle, whole / 4) : whole,
                 most = fmin(wanted, gpu_share * gpus * lt_gpu_capacity(&runtime->machine));
    int thickness = period;
    while (thickness > 1 && whole * thickness > most * period)
        thickness = (thickness + 1) / 2;
    return thickness;
}

static struct lt_windows own_choice(const struct lt_all_to_all *all, const struct lt_pass_plan *plan)
{
    const lattask_lattice *lattice = all->lattice;
    const int homes = lattice->runtime->info.ranks * lattice->runtime->machine.home_count,
              shares = (int)fmin(lattice->grid[1], ceil((double)homes / lattice->grid[0])),
              period = (lattice->dims[LT_T] + shares - 1) / shares,
              thickness = all->slices > 0 ? (int)fmin(all->slices, period) : thickness_for(all, plan, period);
    return (struct lt_windows){(period + thickness - 1) / thickness, thickness, .period = period};
}

struct lt_windows lt_windows_for(const struct lt_all_to_all *all, const struct lt_pass_plan *plan)
{
    const lattask_lattice *lattice = all->lattice;
    struct lt_windows windows = own_choice(all, plan),
                      *choices = lt_is_dry(lattice)
                                     ? NULL
                                     : lt_gather(&lattice->runtime->ranks, &windows, sizeof windows);
    if (choices != NULL)
        windows = choices[0];
    free(choices);
    windows.runs = lt_allocate((size_t)lattice->dims[LT_T], sizeof *windows.runs, "a list of time slices");
    for (int t = 0; windows.runs != NULL && t < lattice->dims[LT_T]; t++) {
        if (t == 0 || lt_window_of(&windows, t) != lt_window_of(&windows, t - 1) ||
            lt_tile_at(lattice, 0, t) != lt_tile_at(lattice, 0, t - 1))
            windows.runs[windows.run_count++].t_begin = t;
        windows.runs[windows.run_count - 1].t_end = t + 1;
    }
    return windows;
}
