#include "codelets/contraction/meson_fields.h"

#include "codelets/site/by_elements.h"
#include "codelets/subspace/block_rows.h"

SITE_FUNCTION cplx in_single_row(const float *row)
{
    cplx value = cplx_of(0);
    EACH_LANE (lane) {
        LANE(value.re, lane) = (number)row[lane];
        LANE(value.im, lane) = (number)row[LT_BUNDLE + lane];
    }
    return value;
}

SITE_FUNCTION void transform_slices_elements(const struct lt_transform_slices *op, int part, int first)
{
    const ptrdiff_t block = (ptrdiff_t)2 * op->elements, within = first + first / LT_BUNDLE * LT_BUNDLE;
    const int step = (part / 2 + op->offset) % op->extent;
    number *to = (number *)op->spectrum.values + part * block + within;
    cplx sum = op->t_begin > 0 ? in_row(to) : cplx_of(0);
    for (int run = 0, t = op->t_begin, turn = step * t % op->extent; run < op->run_count; run++) {
        const void *slices = op->runs[run].values;
        for (ptrdiff_t at = (2 * op->pattern + part % 2) * block + within; t < op->t_ends[run]; t++) {
            const double *phase = scalars_of(&op->phases) + (ptrdiff_t)2 * turn;
            sum = times_plus(make_cplx(splat(phase[0]), splat(phase[1])),
                             op->number_bytes == sizeof(float) ? in_single_row((const float *)slices + at)
                                                               : in_row((const number *)slices + at),
                             sum);
            at += 2 * block * op->pattern_count;
            turn += turn + step < op->extent ? step : step - op->extent;
        }
    }
    store_in_row(to, sum);
}

COST_FUNCTION transform_slices_cost(const struct lt_transform_slices *op)
{
    return cost(8.0 * op->elements * (op->t_ends[op->run_count - 1] - op->t_begin), 32.0 * op->elements);
}

ELEMENT_CODELET(transform_slices, lt_transform_slices, OPERANDS(spectrum, phases, runs))

SITE_FUNCTION const number *weights_of(const struct lt_weigh_spectra *op, int mass, int odd_halves)
{
    return (const number *)op->weights.values + (ptrdiff_t)(3 * mass + odd_halves) * op->modes;
}

/* In `sums`, and so in k, the sink's parity is the slower. */
SITE_FUNCTION void weigh_columns(const struct lt_weigh_spectra *op, const cplx sums[4], int part, int first)
{
    for (int mass = 0; mass < op->masses; mass++) {
        cplx total = cplx_of(0);
        UNROLL
        for (int k = 0; k < 4; k++) {
            const number *weights =
                weights_of(op, mass, (k / 2 ^ op->sink_flips) + (k % 2 ^ op->source_flips));
            total =
                scaled_plus(splat(op->factors[k / 2][k % 2]) * load_real(weights + op->first_column + first),
                            sums[k], total);
        }
        const ptrdiff_t row = (ptrdiff_t)mass * op->masses * op->extent + part;
        store_in_row((number *)op->columns.values + row * LT_BLOCK_ROW + first, total);
    }
}

SITE_FUNCTION void weigh_spectra_elements(const struct lt_weigh_spectra *op, int part, int first)
{
    const ptrdiff_t block = (ptrdiff_t)op->rows * LT_BLOCK_ROW, start = part % op->extent * 2 * block + first;
    const number *sink = (const number *)op->sink.values + start,
                 *source = (const number *)op->source.values + start;
    cplx sums[4] = {cplx_of(0), cplx_of(0), cplx_of(0), cplx_of(0)};
    for (int i = 0; i < op->rows; i++, sink += LT_BLOCK_ROW, source += LT_BLOCK_ROW) {
        UNROLL
        for (int k = 0; k < 4; k++) {
            const number weight = weights_of(op, part / op->extent, k / 2 + k % 2)[op->first_row + i];
            sums[k] = scaled_plus(
                splat((double)weight),
                conjugate_times(in_row(sink + k / 2 * block), in_row(source + k % 2 * block)), sums[k]);
        }
    }
    weigh_columns(op, sums, part, first);
}

COST_FUNCTION weigh_spectra_cost(const struct lt_weigh_spectra *op)
{
    return cost(40.0 * op->rows * op->elements, 64.0 * op->rows * op->elements);
}

ELEMENT_CODELET(weigh_spectra, lt_weigh_spectra, OPERANDS(columns, sink, source, weights))

SITE_FUNCTION void add_columns_elements(const struct lt_add_columns *op, int part, int first)
{
    const double *columns = scalars_of(&op->columns) + (ptrdiff_t)part * LT_BUNDLE;
    double *total = scalars_of(&op->totals) + op->first + part + first, sum = op->adds ? *total : 0;
    for (int j = 0; j < LT_BUNDLE; j++)
        sum += columns[j];
    *total = sum;
}

COST_FUNCTION add_columns_cost(const struct lt_add_columns *op)
{
    return cost(op->elements * LT_BUNDLE, 8.0 * op->elements * LT_BUNDLE);
}

ELEMENT_CODELET(add_columns, lt_add_columns, OPERANDS(totals, columns))
