#include "codelets/algebra/host_order.h"

#define WITH_HALF_PRECISION
#include "codelets/algebra/reals.h"
#include "codelets/staggered/signs.h"
#include <lattask/site/define.h>
#include <lattask/site/matrix.h>

#include <stdalign.h>

/* Where one lane's member lies in the staged plane, or in the array. */
struct staged {
    void *plane;
    ptrdiff_t first_number;
    float *scale;
};

/* A GPU moves each in one access. */
struct double_pair {
    alignas(2 * sizeof(double)) double re;
    double im;
};

struct float_pair {
    alignas(2 * sizeof(float)) float re;
    float im;
};

SITE_FUNCTION struct staged find_staged(const struct lt_host_order *op, const struct site *site, int lane)
{
    (void)lane;
    const struct lt_tile *tile = &site->launch->tile;
    const ptrdiff_t planes_before =
        op->array != NULL ? global_t(site) * tile->dims[LT_Z] + global_z(site) : 0;
    const ptrdiff_t place =
        (planes_before * tile->dims[LT_Y] + LANE(site->y, lane)) * tile->dims[LT_X] + LANE(site->x, lane);
    const ptrdiff_t rank = op->interleaved ? place : op->first_site[site->block.parity] + place / 2;
    char *plane = op->array != NULL
                      ? (char *)op->array
                      : (char *)op->staging.view.own.base +
                            op->plane_bytes * (size_t)(site->block.z + site->block.t * tile->z_extent);
    const struct staged staged = {plane, rank * op->numbers.site + site->part * op->numbers.member,
                                  (float *)(plane + op->scales_offset) + rank * op->scales.site +
                                      site->part * op->scales.member};
    return staged;
}

SITE_FUNCTION ptrdiff_t component_offset(const struct lt_host_order *op, int k)
{
    return k / COLOURS * op->spin_stride + k % COLOURS * op->colour_stride;
}

SITE_FUNCTION number read_staged(struct staged from, int bits, ptrdiff_t offset)
{
    const ptrdiff_t at = from.first_number + offset;
    if (bits == 64)
        return (number)((const double *)from.plane)[at];
    return (number)(bits == 32 ? ((const float *)from.plane)[at]
                               : *from.scale * (float)((const int16_t *)from.plane)[at]);
}

SITE_FUNCTION void write_staged(struct staged to, int bits, ptrdiff_t offset, number value)
{
    const ptrdiff_t at = to.first_number + offset;
    if (bits == 64)
        ((double *)to.plane)[at] = (double)value;
    else if (bits == 32)
        ((float *)to.plane)[at] = (float)value;
    else
        ((int16_t *)to.plane)[at] = (int16_t)BY_PRECISION(rint, rintf)(value);
}

struct element {
    number re, im;
};

SITE_FUNCTION struct element read_element(const struct lt_host_order *op, struct staged from, int k)
{
    const ptrdiff_t offset = component_offset(op, k), pair = (from.first_number + offset) / 2;
    struct element found;
    if (op->imaginary_stride == 1 && op->bits == 64) {
        const struct double_pair both = ((const struct double_pair *)from.plane)[pair];
        found.re = (number)both.re, found.im = (number)both.im;
    } else {
        found.re = read_staged(from, op->bits, offset);
        found.im = read_staged(from, op->bits, offset + op->imaginary_stride);
    }
    return found;
}

SITE_FUNCTION void write_element(const struct lt_host_order *op, struct staged to, int k, number re,
                                 number im)
{
    const ptrdiff_t offset = component_offset(op, k), pair = (to.first_number + offset) / 2;
    if (op->imaginary_stride == 1 && op->bits == 64) {
        const struct double_pair both = {(double)re, (double)im};
        ((struct double_pair *)to.plane)[pair] = both;
    } else if (op->imaginary_stride == 1 && op->bits == 32) {
        const struct float_pair both = {(float)re, (float)im};
        ((struct float_pair *)to.plane)[pair] = both;
    } else {
        write_staged(to, op->bits, offset, re);
        write_staged(to, op->bits, offset + op->imaginary_stride, im);
    }
}

/* Between the application's gamma basis or signs and ours. */
SITE_FUNCTION void translate(cplx *value, const struct lt_host_order *op, const struct site *site,
                             int components)
{
    if (components == ELEMENTS && op->has_signs) {
        const real sign = hop_sign(site, site->part, 1, op->antiperiodic);
        for (int k = 0; k < components; k++)
            value[k] = scaled(sign, value[k]);
    }
    for (int colour = 0; components == SPIN_COLOURS && op->rotates && colour < COLOURS; colour++) {
        cplx spins[LT_SPINS];
        for (int spin = 0; spin < LT_SPINS; spin++) {
            spins[spin] = cplx_of(0);
            for (int old = 0; old < LT_SPINS; old++)
                spins[spin] =
                    scaled_plus(splat(op->rotation[spin][old]), value[old * COLOURS + colour], spins[spin]);
        }
        for (int spin = 0; spin < LT_SPINS; spin++)
            value[spin * COLOURS + colour] = spins[spin];
    }
}

SITE_FUNCTION void import_member(const struct lt_host_order *op, const struct site *site, int components)
{
    cplx value[SPIN_COLOURS] = {cplx_of(0)};
    NO_UNROLL
    EACH_LANE (lane) {
        const struct staged from = find_staged(op, site, lane);
        UNROLL_ON_GPU
        for (int k = 0; k < components; k++) {
            const struct element element = read_element(op, from, k);
            LANE(value[k].re, lane) = element.re;
            LANE(value[k].im, lane) = element.im;
        }
    }
    translate(value, op, site, components);
    store(value, one_member(components, site->part), site, &op->field);
}

/* Turns the values into multiples of the scale that it returns. */
SITE_FUNCTION real count_in_steps(cplx *value, int components)
{
    const struct fixed_point fixed = fixed_point_for(value, components);
    for (int k = 0; k < components; k++)
        value[k] = choose_cplx(fixed.scale >= 0, scaled(fixed.steps_per_unit, value[k]), cplx_of(0));
    return fixed.scale;
}

#ifdef __CUDACC__
/* A GPU writes scattered pieces at a fifth of its rate. So a warp's lanes take consecutive elements of the
 * array, each from the lane that holds it. */
SITE_FUNCTION void write_by_warp(const struct lt_host_order *op, const struct site *site, const cplx *value,
                                 int components)
{
    const struct staged own = find_staged(op, site, 0);
    NO_UNROLL
    for (int step = 0; step < components; step++) {
        const int element = step * LT_BLOCK + (int)threadIdx.x % LT_BLOCK, holder = element / components,
                  wanted = element % components;
        struct element found = {0, 0};
        UNROLL
        for (int k = 0; k < components; k++) {
            const struct element offered = {__shfl_sync(~0U, value[k].re, holder),
                                            __shfl_sync(~0U, value[k].im, holder)};
            found = k == wanted ? offered : found;
        }
        const struct staged to = {own.plane, __shfl_sync(~0U, own.first_number, holder), NULL};
        if (__shfl_sync(~0U, (int)site->is_real, holder))
            write_element(op, to, wanted, found.re, found.im);
    }
}
#endif

SITE_FUNCTION void export_member(const struct lt_host_order *op, const struct site *site, int components)
{
    const int bits = op->bits;
    cplx value[SPIN_COLOURS] = {cplx_of(0)};
    load(value, one_member(components, site->part), site, &op->field);
    translate(value, op, site, components);
#ifdef __CUDACC__
    if (bits != 16 && op->imaginary_stride == 1) {
        write_by_warp(op, site, value, components);
        return;
    }
#endif
    const real scale = bits == 16 ? count_in_steps(value, components) : splat(1);
    NO_UNROLL
    EACH_LANE (lane) {
        if (!LANE(site->is_real, lane))
            continue;
        const struct staged to = find_staged(op, site, lane);
        if (bits == 16)
            *to.scale = (float)LANE(scale, lane);
        UNROLL_ON_GPU
        for (int k = 0; k < components; k++)
            write_element(op, to, k, LANE(value[k].re, lane), LANE(value[k].im, lane));
    }
}

SITE_FUNCTION void move_reals(const struct lt_host_order *op, const struct site *site, bool inwards)
{
    NO_UNROLL
    EACH_LANE (lane) {
        const struct staged staged = find_staged(op, site, lane);
        for (int k = 0; k < op->reals; k++) {
            number *own = own_real(site, &op->field, k) + lane;
            if (inwards)
                *own = read_staged(staged, op->bits, k * op->imaginary_stride);
            else if (LANE(site->is_real, lane))
                write_staged(staged, op->bits, k * op->imaginary_stride, *own);
        }
    }
}

SITE_FUNCTION void host_order(const struct lt_host_order *op, const struct site *site, int components,
                              bool inwards)
{
    if (components == 0)
        move_reals(op, site, inwards);
    else if (inwards)
        import_member(op, site, components);
    else
        export_member(op, site, components);
}

COST_FUNCTION host_order_cost(const struct lt_host_order *op, int components, bool inwards)
{
    (void)inwards;
    components = (op->reals + 1) / 2;
    return cost(op->rotates ? 4 * LT_SPINS * components : 0,
                member_bytes(&op->field, components) + op->reals * op->bits / 8.0);
}

CODELET_VARIANT(import_vector, host_order, OPERANDS(field, staging), SUMS(0), COLOURS, true)
CODELET_VARIANT(import_matrix, host_order, OPERANDS(field, staging), SUMS(0), ELEMENTS, true)
CODELET_VARIANT(import_spinor, host_order, OPERANDS(field, staging), SUMS(0), SPIN_COLOURS, true)
CODELET_VARIANT(export_vector, host_order, OPERANDS(field, staging), SUMS(0), COLOURS, false)
CODELET_VARIANT(export_matrix, host_order, OPERANDS(field, staging), SUMS(0), ELEMENTS, false)
CODELET_VARIANT(export_spinor, host_order, OPERANDS(field, staging), SUMS(0), SPIN_COLOURS, false)
CODELET_VARIANT(import_reals, host_order, OPERANDS(field, staging), SUMS(0), 0, true)
CODELET_VARIANT(export_reals, host_order, OPERANDS(field, staging), SUMS(0), 0, false)
