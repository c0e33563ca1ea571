#include "operators/subspaces/products.h"

#include "codelets/subspace/panels.h"
#include "runtime/base/error.h"
#include "runtime/operations/core_slices.h"

#include <math.h>
#include <stdlib.h>

/* The first so many. They get whole kernels' worth, since each kernel rounds its sum before it adds that to
 * x. */
static int panels_for_cores(const lattask_subspace *v, const lattask_field *x)
{
    if (!lt_ok())
        return 0;
    const double vector = lt_bytes_of(v->space, v->precision, 1), panel = LATTASK_PANEL * vector,
                 kernels = ceil(lt_bytes_left_to_cores(x->lattice) / (LT_PANELS_AT_ONCE * panel));
    if (!(kernels > 0))
        return 0;
    const double panels = fmin(LT_PANELS_AT_ONCE * kernels, lt_panels_for(v->count)),
                 flops = 4 * x->shape.batch * panels * panel * 8 / lt_bits(v->precision);
    return lt_cores_beat_bus(x->lattice, flops, panels * panel, v->precision, x->shape.batch * vector)
               ? (int)panels
               : 0;
}

static void submit(struct lt_call call, const void *arguments, struct lt_core_slices *on_cores)
{
    if (on_cores != NULL)
        lt_submit_on_cores(on_cores, call, arguments);
    else
        lt_submit(call, arguments);
}

/* Those from `first` on that one kernel takes, and their number. */
static int take_panels(struct lattask_local *operands, const lattask_subspace *v, int first)
{
    int count = 0;
    for (; count < LT_PANELS_AT_ONCE && first + count < lt_panels_for(v->count); count++)
        operands[count] = lattask_read(v->panels[first + count]);
    return count;
}

static int gram_columns(const lattask_field *x)
{
    return x->shape.batch % 3 == 0 && !lt_is_real(x->shape.kind) ? 3 : 1;
}

static lattask_result *submit_gram(const lattask_subspace *v, int first, lattask_field *x, bool on_cores)
{
    const lattask_field_info shape = x->shape;
    const struct lattask_codelet *codelet = gram_columns(x) > 1 ? &lt_gram_x3_codelet : &lt_gram_x1_codelet;
    if (lt_is_real(shape.kind))
        codelet = &lt_gram_real_codelet;
    struct lt_gram op = {lattask_read(x), .kind = shape.kind, .reals = shape.member_reals,
                         .batch = shape.batch};
    op.panels = take_panels(op.v, v, first);
    const int parts = op.panels * shape.batch / gram_columns(x);
    lattask_result *sums = lt_result_new(x->lattice, parts * codelet->sums);
    struct lt_core_slices *slices = on_cores ? lt_core_slices_new(x->lattice) : NULL;
    submit((struct lt_call){codelet, .parts = parts, .sums = sums, .by_planes = true}, &op, slices);
    lt_core_slices_free(slices);
    return sums;
}

static void collect_gram(lattask_result *result, int first, const lattask_field *x, struct lt_matrix out)
{
    const lt_complex *sums = (const lt_complex *)lt_result_wait(result);
    const int columns = gram_columns(x), tiles = x->shape.batch / columns, begin = first * LATTASK_PANEL;
    for (int i = 0; sums != NULL && i < LT_PANELS_AT_ONCE * LATTASK_PANEL && begin + i < out.rows; i++) {
        for (int j = 0; j < out.columns; j++) {
            const int part = i / LATTASK_PANEL * tiles + j / columns;
            *lt_element(out, begin + i, j) =
                sums[(part * LATTASK_PANEL + i % LATTASK_PANEL) * columns + j % columns];
        }
    }
    lattask_result_free(result);
}

/* The planes' sums of a kernel can weigh as much as a panel, so only a few kernels are under way. */
static void dots(const lattask_subspace *v, lattask_field *x, struct lt_matrix out, int for_cores)
{
    enum { UNDER_WAY = 8 };
    if (!lt_ok())
        return;
    const int kernels = (lt_panels_for(v->count) + LT_PANELS_AT_ONCE - 1) / LT_PANELS_AT_ONCE;
    for (int done = 0; done < kernels; done += UNDER_WAY) {
        const int count = kernels - done < UNDER_WAY ? kernels - done : UNDER_WAY;
        lattask_result *results[UNDER_WAY];
        for (int k = 0; k < count; k++)
            results[k] =
                submit_gram(v, (done + k) * LT_PANELS_AT_ONCE, x, (done + k) * LT_PANELS_AT_ONCE < for_cores);
        for (int k = 0; k < count; k++)
            collect_gram(results[k], (done + k) * LT_PANELS_AT_ONCE, x, out);
    }
}

void lt_subspace_dots(const lattask_subspace *v, lattask_field *x, struct lt_matrix out)
{
    dots(v, x, out, 0);
}

void lt_shared_dots(const lattask_subspace *v, lattask_field *x, struct lt_matrix out)
{
    dots(v, x, out, panels_for_cores(v, x));
}

/* In the precision of x, and with zeros up to whole panels and its batch. */
static lattask_result *coefficients_for(const lattask_field *x, double factor, struct lt_matrix c)
{
    const bool is_single = x->shape.precision == LATTASK_SINGLE;
    const size_t count = (size_t)lt_panels_for(c.rows) * LATTASK_PANEL * (size_t)x->shape.batch,
                 each = is_single ? 2 * sizeof(float) : sizeof(lt_complex);
    void *numbers = lt_allocate(count, each, "coefficients");
    for (int i = 0; numbers != NULL && i < c.rows; i++) {
        for (int j = 0; j < c.columns; j++) {
            const ptrdiff_t at = (ptrdiff_t)i * x->shape.batch + j;
            lt_complex value = factor * *lt_element(c, i, j);
            value[1] = lt_is_real(x->shape.kind) ? 0 : value[1];
            if (is_single) {
                ((float *)numbers)[2 * at] = (float)value[0];
                ((float *)numbers)[2 * at + 1] = (float)value[1];
            } else {
                ((lt_complex *)numbers)[at] = value;
            }
        }
    }
    lattask_result *result = lt_result_holding(x->lattice, numbers, count * each);
    free(numbers);
    return result;
}

static struct lt_call mix_call(lattask_field_info shape)
{
    if (shape.member_reals % LT_VECTOR_REALS != 0)
        return (struct lt_call){shape.member_reals % 2 ? &lt_mix_real_codelet : &lt_mix_any_codelet,
                                .parts = shape.batch};
    return shape.batch % 6 == 0 ? (struct lt_call){&lt_mix_x6_codelet, .parts = shape.batch / 6}
                                : (struct lt_call){&lt_mix_x1_codelet, .parts = shape.batch};
}

/* With slices, the cores do it all. */
static void mix(const lattask_subspace *v, double factor, struct lt_matrix c, lattask_field *x, bool adds,
                struct lt_core_slices *on_cores)
{
    if (!lt_ok())
        return;
    lattask_result *coefficients = coefficients_for(x, factor, c);
    for (int first = 0; first < lt_panels_for(v->count); first += LT_PANELS_AT_ONCE) {
        struct lt_mix op = {adds || first > 0 ? lattask_update(x) : lattask_write(x),
                            .coefficients = lattask_scalars(coefficients, LATTASK_READ),
                            .first_row = first * LATTASK_PANEL, .reals = x->shape.member_reals,
                            .batch = x->shape.batch};
        op.panels = take_panels(op.v, v, first);
        submit(mix_call(x->shape), &op, on_cores);
    }
    lattask_result_free(coefficients);
}

void lt_subspace_add(const lattask_subspace *v, double factor, struct lt_matrix c, lattask_field *x)
{
    mix(v, factor, c, x, true, NULL);
}

void lt_subspace_expand(const lattask_subspace *v, struct lt_matrix c, lattask_field *x)
{
    mix(v, 1, c, x, false, NULL);
}

void lt_shared_expand(const lattask_subspace *v, struct lt_matrix c, lattask_field *x)
{
    const int for_cores = LATTASK_PANEL * panels_for_cores(v, x),
              cut = for_cores < v->count ? for_cores : v->count;
    if (cut > 0) {
        const lattask_subspace on_host = lt_part_of(v, 0, cut);
        struct lt_core_slices *slices = lt_core_slices_new(x->lattice);
        mix(&on_host, 1, lt_submatrix(c, 0, 0, cut, c.columns), x, false, slices);
        lt_core_slices_return(slices, x);
        lt_core_slices_free(slices);
    }
    if (lt_ok() && cut < v->count) {
        const lattask_subspace resident = lt_part_of(v, cut, v->count);
        mix(&resident, 1, lt_submatrix(c, cut, 0, resident.count, c.columns), x, cut > 0, NULL);
    }
}

static bool check_partner(const lattask_subspace *v, const lattask_field *x, const char *name)
{
    return lt_require_in_space_of(x, name, v->space, "the subspace") &&
           LT_REQUIRE(x->shape.precision == v->precision, "%s and the subspace differ in precision", name);
}

lattask_status lattask_subspace_gram(const lattask_subspace *v, const lattask_subspace *w, double *matrix)
{
    if (!LT_GIVEN(v) || !LT_GIVEN(w) || !LT_GIVEN(matrix) || !check_partner(v, w->panels[0], "w"))
        return lt_finish();
    const struct lt_matrix all = lt_matrix_at((lt_complex *)matrix, v->count, w->count);
    for (int first = 0; first < w->count; first += LATTASK_PANEL)
        lt_subspace_dots(v, w->panels[first / LATTASK_PANEL],
                         lt_submatrix(all, 0, first, v->count, lt_panel_width(w->count, first)));
    return lt_finish();
}

lattask_status lattask_subspace_dots(const lattask_subspace *v, lattask_field *x, double *matrix)
{
    if (LT_GIVEN(v) && LT_GIVEN(matrix) && check_partner(v, x, "x"))
        lt_subspace_dots(v, x, lt_matrix_at((lt_complex *)matrix, v->count, x->shape.batch));
    return lt_finish();
}

lattask_status lattask_subspace_combine(const lattask_subspace *v, const double *matrix, lattask_field *x)
{
    if (LT_GIVEN(v) && LT_GIVEN(matrix) && check_partner(v, x, "x") && lt_require_outside(v, x))
        lt_subspace_add(v, 1, lt_matrix_at((lt_complex *)matrix, v->count, x->shape.batch), x);
    return lt_finish();
}
