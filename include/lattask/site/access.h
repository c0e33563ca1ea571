/* How a site function reads and writes its operands at its own site. */
#ifndef LATTASK_SITE_ACCESS_H
#define LATTASK_SITE_ACCESS_H

#include <lattask/site/prefetch.h>
#include <lattask/site/site.h>
#include <lattask/site/storage.h>

SITE_FUNCTION bool is_present(const struct lattask_local *operand)
{
    return operand->view.own.base != NULL;
}

/* NULL for an absent operand. */
SITE_FUNCTION double *scalars_of(const struct lattask_scalars *operand)
{
    return (double *)operand->values;
}

SITE_FUNCTION void check_access(enum lattask_access access, struct span span, const struct site *site,
                                const struct lattask_local *operand, struct shift by)
{
#ifdef LT_CHECKED
    lt_check_touch(&(struct lt_touch){site->codelet,
                                      site->arguments,
                                      operand,
                                      access,
                                      site->block.parity,
                                      {by.x, by.y, by.z, by.t},
                                      span.first * member_rows(span),
                                      row_count(span)});
#else
    (void)access, (void)span, (void)site, (void)operand, (void)by;
#endif
}

/* How many numbers into its region a block starts. */
SITE_FUNCTION ptrdiff_t block_offset(const struct site *site, const struct lt_view *view,
                                     const struct lt_region *region, struct block block)
{
    const int plane = block.z + block.t * region->row + region->shift;
    const int half_plane = plane * view->parities + (block.parity & (view->parities - 1));
    return ((ptrdiff_t)half_plane * site->launch->tile.blocks + block.index) * (view->rows * LT_BLOCK);
}

SITE_FUNCTION number *numbers_of(const struct lt_region *region)
{
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(region->base));
#endif
    return (number *)region->base;
}

SITE_FUNCTION ptrdiff_t own_offset(struct span span, const struct site *site, const struct lt_view *view)
{
    return block_offset(site, view, &view->own, site->block) + site->first_lane + first_row_offset(span);
}

SITE_FUNCTION number *own_numbers(struct span span, const struct site *site,
                                  const struct lattask_local *operand)
{
    check_access(LATTASK_READ, span, site, operand, here());
    return numbers_of(&operand->view.own) + own_offset(span, site, &operand->view);
}

SITE_FUNCTION number *numbers_to_write(struct span span, const struct site *site,
                                       const struct lattask_local *operand)
{
    check_access(LATTASK_WRITE, span, site, operand, here());
    return own_numbers(span, site, operand);
}

SITE_FUNCTION void load_rows(cplx *out, struct span span, const number *from)
{
    real rows[MAX_ROWS] = {splat(0)};
    UNROLL
    for (ptrdiff_t k = 0; k < row_count(span); k++)
        rows[k] = load_real(from + k * LT_BLOCK);
    decode(out, span, rows);
}

SITE_FUNCTION void load(cplx *out, struct span span, const struct site *site,
                        const struct lattask_local *operand)
{
    load_rows(out, span, own_numbers(span, site, operand));
}

/* A CPU's vector reads its block with gaps, which the prefetcher follows badly. So a kernel that reads all of
 * an operand asks, with each load, for a share of the next block, in the order of memory. */
SITE_FUNCTION struct lines rows_ahead(int first_row, int rows, const struct site *site,
                                      const struct lattask_local *operand)
{
    const struct lt_view *view = &operand->view;
    return lines_from((const number *)view->own.base + block_offset(site, view, &view->own, site->next) +
                          (ptrdiff_t)site->first_lane * view->rows + (ptrdiff_t)first_row * LANES,
                      rows);
}

SITE_FUNCTION struct lines members_ahead(struct span span, const struct site *site,
                                         const struct lattask_local *operand)
{
    return rows_ahead(span.first * member_rows(span), row_count(span), site, operand);
}

SITE_FUNCTION void read_rows_ahead(int first_row, int rows, const struct site *site,
                                   const struct lattask_local *operand)
{
    prefetch(rows_ahead(first_row, rows, site, operand));
}

SITE_FUNCTION void read_ahead(struct span span, const struct site *site, const struct lattask_local *operand)
{
    prefetch(members_ahead(span, site, operand));
}

SITE_FUNCTION void store(const cplx *in, struct span span, const struct site *site,
                         const struct lattask_local *operand)
{
    read_ahead(span, site, operand); /* a CPU reads a line before it writes there */
    number *to = numbers_to_write(span, site, operand);
    real rows[MAX_ROWS] = {splat(0)};
    encode(rows, span, in);
    UNROLL
    for (ptrdiff_t k = 0; k < row_count(span); k++)
        store_real(to + k * LT_BLOCK, rows[k]);
}

SITE_FUNCTION void load_stored_as(cplx *out, struct span span, const struct site *site,
                                  const struct lt_view *view, int bits)
{
    span.packed = bits == 16;
    const ptrdiff_t size = bits == 64 ? sizeof(double) : sizeof(float);
    const char *member = (const char *)view->own.base + size * own_offset(span, site, view);
    UNROLL_ON_GPU
    for (int k = 0; k < span.components; k++) {
        out[k] = cplx_of(0);
        EACH_LANE (lane) {
            LANE(out[k].re, lane) = stored_number(member + size * lane, bits, 2 * k);
            LANE(out[k].im, lane) = stored_number(member + size * lane, bits, 2 * k + 1);
        }
    }
}

/* As load(), for one member of a field in any precision. */
SITE_FUNCTION void load_converted(cplx *out, struct span span, const struct site *site,
                                  const struct lattask_local *operand)
{
    if (operand->view.bits == 64)
        load_stored_as(out, span, site, &operand->view, 64);
    else if (operand->view.bits == 32)
        load_stored_as(out, span, site, &operand->view, 32);
    else
        load_stored_as(out, span, site, &operand->view, 16);
}

#endif
