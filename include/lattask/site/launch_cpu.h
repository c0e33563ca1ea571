/* Runs a site function over a tile on one CPU core. */
#ifndef LATTASK_SITE_LAUNCH_CPU_H
#define LATTASK_SITE_LAUNCH_CPU_H

#include <lattask/site/access.h>
#include <lattask/site/fold.h>

/* A plane's blocks go in the order in which their sums are folded. */
SITE_FUNCTION struct block block_after(const struct lt_launch *launch, struct block block)
{
    if (++block.parity < launch->first_parity + launch->parities)
        return block;
    block.parity = launch->first_parity;
    if (++block.index < launch->tile.blocks)
        return block;
    block.index = 0;

    const struct lt_planes *planes = &launch->planes;
    const int slab = 1 << launch->shape.slab_bits, slab_begin = block.z - (block.z - planes->z_begin) % slab;
    if (++block.z < slab_begin + slab && block.z < planes->z_end)
        return block;
    if (++block.t < planes->t_end)
        block.z = slab_begin;
    else
        block.t = planes->t_begin;
    return block;
}

SITE_FUNCTION double fold_terms(double *terms, bool maximum)
{
    UNROLL
    for (int half = LT_BLOCK / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            terms[i] = lt_accumulate(terms[i], terms[i + half], maximum);
    return terms[0];
}

SITE_FUNCTION void add_to_plane(const struct site *site, int sums, int values)
{
    const struct lt_launch *launch = site->launch;
    const ptrdiff_t plane = site->block.z + (ptrdiff_t)site->block.t * launch->tile.z_extent;
    double *totals = (double *)launch->plane_sums + (plane * launch->parts + site->part) * values;
    const bool first = site->block.index == 0 && site->block.parity == launch->first_parity;
    for (int k = 0; k < values; k++) {
        double *terms = site->sums + (ptrdiff_t)k * LT_BLOCK;
        totals[k] = k < sums ? (first ? 0 : totals[k]) + fold_terms(terms, false)
                             : lt_accumulate(first ? 0 : totals[k], fold_terms(terms, true), true);
        memset(terms, 0, LT_BLOCK * sizeof *terms);
    }
}

typedef void site_function(const void *arguments, const struct site *site);

SITE_FUNCTION void run_tile(const struct lattask_codelet *codelet, const struct lt_launch *launch,
                            const void *arguments, site_function *function, double *terms, int sums,
                            int values)
{
    (void)codelet;
    if (lt_is_gated_off(launch))
        return;
    struct site site = {.launch = launch,
                        .block = {launch->planes.z_begin, launch->planes.t_begin, launch->first_parity, 0}};
    site.sums = terms;
    LT_IF_CHECKED(site.codelet = codelet; site.arguments = arguments;)
    for (; site.block.z < launch->planes.z_end; site.block = site.next) {
        site.next = block_after(launch, site.block);
        const int remaining = launch->tile.plane_sites - site.block.index * LT_BLOCK;
        const int lanes = remaining < LT_BLOCK ? remaining : LT_BLOCK;
        for (site.part = 0; site.part < launch->parts; site.part++) {
            for (site.first_lane = 0; site.first_lane < lanes; site.first_lane += LANES) {
                locate(&site);
                function(arguments, &site);
            }
            if (values > 0 && launch->plane_sums != NULL)
                add_to_plane(&site, sums, values);
        }
    }
    if (launch->totals != NULL)
        lt_fold_on_cpu(launch, &(struct lt_fold_shape){launch->parts, sums, values - sums});
}

#define SITE_KERNEL(codelet, kernel, function, type, sums, maxima)                                           \
    SITE_FUNCTION void function##_untyped(const void *arguments, const struct site *site)                    \
    {                                                                                                        \
        function((const struct type *)arguments, site);                                                      \
    }                                                                                                        \
    void kernel(const struct lt_launch *launch, const void *arguments)                                       \
    {                                                                                                        \
        double terms[((sums) + (maxima)) * LT_BLOCK + 1] = {0};                                              \
        run_tile(&(codelet), launch, arguments, function##_untyped, terms, sums, (sums) + (maxima));         \
    }

#define SCALAR_KERNEL(kernel, function, type)                                                                \
    void kernel(const struct lt_launch *launch, const void *arguments)                                       \
    {                                                                                                        \
        (void)launch;                                                                                        \
        function((const struct type *)arguments);                                                            \
    }

#endif
