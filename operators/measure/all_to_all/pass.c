/* In each window, the modes are bundled one after another. Each bundle, once shifted, gives a column of
 * blocks with those that are there. The last window completes the blocks, and correlates them. */
#include "operators/measure/all_to_all/pass.h"

#include "operators/dirac/staggered/hop.h"
#include "operators/dirac/staggered/links.h"
#include "operators/measure/all_to_all/correlate.h"
#include "operators/measure/staggered/spin_taste.h"
#include "runtime/base/error.h"

#include <stdlib.h>

static const int AT_REST[3] = {0};

/* The lists have an entry for each run last, which is NULL while there is nothing. */
struct pass {
    const struct lt_all_to_all *all;
    const struct lt_pass_plan *plan;
    struct lt_windows windows;
    struct lt_bundle **left;   /* [bundle]: the modes */
    struct lt_bundle **right;  /* [product]: one bundle of them, shifted */
    struct lt_buffer **fields; /* [column][row][product] */
    struct lt_buffer **totals; /* [column], and no runs */

    int window;
    lattask_field *even, *odd;
    struct lt_shifted panel; /* a panel of modes on both parities, and its shifts */
};

static bool is_in_window(const struct pass *pass, int run)
{
    return lt_window_of(&pass->windows, pass->windows.runs[run].t_begin) == pass->window;
}

static ptrdiff_t entries_of(const struct pass *pass, ptrdiff_t count)
{
    return count * pass->windows.run_count;
}

/* D reads a copy, since halos of the modes themselves would stay with them. */
static void load_panel(struct pass *pass, int panel)
{
    const struct lt_all_to_all *all = pass->all;
    int shifts = 0;
    for (int k = 0; k < pass->plan->product_count; k++)
        shifts |= pass->plan->products[k].shifts;
    const int margin = shifts >> LT_T, reach = all->links->forms[all->links->ranges - 1].length;
    lt_confine(all->lattice, lt_slices_of(&pass->windows, pass->window, margin + reach));
    lt_copy(pass->even, all->modes->panels[panel]);
    lt_confine(all->lattice, lt_slices_of(&pass->windows, pass->window, margin));
    lt_staggered_hop(all->links, (struct lt_hopping){.out = pass->odd, .in = pass->even, .scale = 1});
    lt_copy(pass->panel.fields[0], pass->even);
    lt_copy(pass->panel.fields[0], pass->odd);
    pass->panel.are_made = 0;
}

static void put_panel(const struct pass *pass, struct lt_bundle **bundles, int panel, lattask_field *vectors,
                      const int momentum[3])
{
    const struct lt_all_to_all *all = pass->all;
    for (int run = 0; run < pass->windows.run_count; run++) {
        if (!is_in_window(pass, run))
            continue;
        if (bundles[run] == NULL)
            bundles[run] = lt_bundle_new(all->lattice, all->modes->precision, pass->windows.runs[run],
                                         lt_panels_in_bundle(all, 0));
        lt_bundle_set(bundles[run], panel % LT_BUNDLE_PANELS, vectors, momentum);
    }
}

static bool right_is_left(const struct pass *pass, int product)
{
    return pass->plan->is_hermitian && pass->plan->products[product].shifts == 0;
}

enum sides { LEFT = 1, RIGHT = 2 };

static void fill_bundles(struct pass *pass, int bundle, unsigned sides)
{
    const int first = bundle * LT_BUNDLE_PANELS;
    for (int panel = first; panel < first + lt_panels_in_bundle(pass->all, bundle) && lt_ok(); panel++) {
        load_panel(pass, panel);
        if (sides & LEFT)
            put_panel(pass, pass->left + entries_of(pass, bundle), panel, pass->panel.fields[0], AT_REST);
        for (int k = 0; sides & RIGHT && k < pass->plan->product_count; k++)
            if (!right_is_left(pass, k))
                put_panel(pass, pass->right + entries_of(pass, k), panel,
                          lt_shifted_along(&pass->panel, pass->plan->products[k].shifts),
                          pass->plan->momentum);
    }
}

static void free_bundles(const struct pass *pass, struct lt_bundle **bundles, int count)
{
    for (ptrdiff_t k = 0; bundles != NULL && k < entries_of(pass, count); k++) {
        lt_bundle_free(bundles[k]);
        bundles[k] = NULL;
    }
}

static void free_buffers(struct lt_buffer **buffers, ptrdiff_t count)
{
    for (ptrdiff_t k = 0; buffers != NULL && k < count; k++) {
        lt_buffer_free(buffers[k]);
        buffers[k] = NULL;
    }
}

static void multiply_block(const struct pass *pass, int row, int column)
{
    const struct lt_pass_plan *plan = pass->plan;
    struct lt_bundle *const *left = pass->left + entries_of(pass, row);
    struct lt_buffer **fields =
        pass->fields + entries_of(pass, (ptrdiff_t)(column * pass->all->bundles + row) * plan->product_count);
    for (int k = 0; k < plan->product_count; k++) {
        struct lt_bundle *const *right = right_is_left(pass, k) ? pass->left + entries_of(pass, column)
                                                                : pass->right + entries_of(pass, k);
        for (int run = 0; run < pass->windows.run_count; run++)
            if (is_in_window(pass, run))
                fields[entries_of(pass, k) + run] =
                    lt_sliced_gram(left[run], right[run], plan->products[k].patterns);
    }
    if (pass->window < pass->windows.count - 1)
        return;
    lt_correlate_block(&(struct lt_block){pass->all, plan, &pass->windows, row, column, fields},
                       pass->totals[column]);
    free_buffers(fields, entries_of(pass, plan->product_count));
}

static void free_panels(struct pass *pass)
{
    lt_shifted_free(&pass->panel);
    lattask_field_free(pass->panel.fields[0]);
    lattask_field_free(pass->odd);
    lattask_field_free(pass->even);
}

/* Each window has fresh fields, or a full GPU would save what the last has left in them. */
static void run_window(struct pass *pass)
{
    const struct lt_all_to_all *all = pass->all;
    const lattask_field *model = all->modes->panels[0];
    const bool is_hermitian = pass->plan->is_hermitian;
    pass->even = lt_field_like(model);
    pass->odd = lt_field_on(model, all->modes->precision, LATTASK_ODD);
    pass->panel = (struct lt_shifted){{lt_field_on(model, all->modes->precision, LATTASK_BOTH)},
                                      all->gauge,
                                      .options = lt_shifting_like(all->links)};
    for (int row = 0; !is_hermitian && row < all->bundles; row++)
        fill_bundles(pass, row, LEFT);
    for (int column = 0; column < all->bundles; column++) {
        fill_bundles(pass, column, is_hermitian ? LEFT | RIGHT : RIGHT);
        if (column == all->bundles - 1)
            free_panels(pass);
        for (int row = 0; row < (is_hermitian ? column + 1 : all->bundles) && lt_ok(); row++)
            multiply_block(pass, row, column);
    }
    free_bundles(pass, pass->right, pass->plan->product_count);
    free_bundles(pass, pass->left, all->bundles);
}

static void add_totals(const struct pass *pass, size_t length, double *spectra)
{
    double *found = lt_allocate(length, sizeof *found, "correlators");
    for (int column = 0; column < pass->all->bundles && lt_ok(); column++) {
        lt_buffer_read(pass->totals[column], found);
        for (size_t k = 0; k < length; k++)
            spectra[k] += found[k];
    }
    free(found);
}

static void *new_list(ptrdiff_t count)
{
    return lt_allocate((size_t)count, sizeof(void *), "a list of blocks");
}

void lt_run_pass(const struct lt_all_to_all *all, const struct lt_pass_plan *plan, double *spectra)
{
    lattask_lattice *lattice = all->lattice;
    struct pass pass = {all, plan, .windows = lt_windows_for(all, plan)};
    const ptrdiff_t fields = entries_of(&pass, (ptrdiff_t)all->bundles * all->bundles * plan->product_count);
    const size_t length = (size_t)(plan->channel_count * lt_spectrum_length(all));
    pass.left = (struct lt_bundle **)new_list(entries_of(&pass, all->bundles));
    pass.right = (struct lt_bundle **)new_list(entries_of(&pass, plan->product_count));
    pass.fields = (struct lt_buffer **)new_list(fields);
    pass.totals = (struct lt_buffer **)new_list(all->bundles);
    for (int column = 0; column < all->bundles && lt_ok(); column++)
        pass.totals[column] =
            lt_buffer_new(lattice, column * lattice->tile_count / all->bundles, length * sizeof(double));
    const struct lt_scope outer = lt_enter_scope(lattice, NULL);
    for (; pass.window < pass.windows.count && lt_ok(); pass.window++)
        run_window(&pass);
    lt_leave_scope(lattice, outer);
    add_totals(&pass, length, spectra);
    free_buffers(pass.totals, all->bundles);
    free_buffers(pass.fields, fields);
    free((void *)pass.totals);
    free((void *)pass.fields);
    free((void *)pass.right);
    free((void *)pass.left);
    free(pass.windows.runs);
}
