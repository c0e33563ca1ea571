#include "operators/measure/all_to_all/correlate.h"

#include "codelets/contraction/meson_fields.h"
#include "runtime/base/error.h"
#include "runtime/operations/submit.h"

static int rows_of(const struct lt_block *block)
{
    return lt_panels_in_bundle(block->all, block->row) * LATTASK_PANEL;
}

/* A new buffer with the field's Fourier transform in time, where (-1)^t is half a period. */
static struct lt_buffer *spectrum_of(const struct lt_block *block, struct lt_meson_end end, int tile)
{
    const struct lt_all_to_all *all = block->all;
    const struct lt_windows *windows = block->windows;
    const int extent = all->lattice->dims[LT_T];
    struct lt_buffer *spectrum = lt_buffer_new(
        all->lattice, tile, sizeof(double) * LT_BLOCK_ROW * (size_t)rows_of(block) * 2 * (size_t)extent);
    for (int run = 0; run < windows->run_count;) {
        struct lt_transform_slices op = {lt_buffer_operand(spectrum, LATTASK_UPDATE),
                                         lattask_scalars(all->phases, LATTASK_READ),
                                         .elements = rows_of(block) * LT_BUNDLE,
                                         .t_begin = windows->runs[run].t_begin,
                                         .pattern = end.pattern,
                                         .pattern_count = block->plan->products[end.product].patterns.count,
                                         .offset = end.signs_time ? extent / 2 : 0,
                                         .extent = extent,
                                         .number_bytes = lt_number_bytes(all->modes->precision)};
        for (; op.run_count < LT_RUNS_AT_ONCE && run < windows->run_count; op.run_count++, run++) {
            op.runs[op.run_count] =
                lt_buffer_operand(block->fields[end.product * windows->run_count + run], LATTASK_READ);
            op.t_ends[op.run_count] = windows->runs[run].t_end;
        }
        lt_submit_to_tile(tile, (struct lt_call){&lt_transform_slices_codelet, .parts = 2 * extent}, &op);
    }
    return spectrum;
}

static int flips_parity(const struct lt_block *block, struct lt_meson_end end)
{
    return __builtin_parity((unsigned)block->plan->products[end.product].shifts);
}

/* Of the term with these parities at the sink and the source. Each quark has -w v^+, and the first quark's
 * parities are those behind the shifts. */
static double factor_of(const struct lt_block *block, const struct lt_channel *channel, int sink, int source)
{
    const int first_sink = sink ^ flips_parity(block, channel->sink),
              first_source = source ^ flips_parity(block, channel->source),
              minuses = (sink > source) + (first_sink > first_source) + (sink && channel->sink.signs_parity) +
                        (source && channel->source.signs_parity);
    const double share = block->plan->is_hermitian && block->row == block->column ? 0.5 : 1;
    return share * (minuses % 2 ? -channel->factor : channel->factor);
}

/* A new buffer with the sums over the block's rows. */
static struct lt_buffer *weigh(const struct lt_block *block, const struct lt_channel *channel,
                               struct lt_buffer *sink, struct lt_buffer *source, int tile)
{
    const struct lt_all_to_all *all = block->all;
    const int extent = all->lattice->dims[LT_T];
    struct lt_buffer *columns =
        lt_buffer_new(all->lattice, tile, sizeof(double) * LT_BUNDLE * (size_t)lt_spectrum_length(all));
    struct lt_weigh_spectra op = {lt_buffer_operand(columns, LATTASK_WRITE),
                                  lt_buffer_operand(sink, LATTASK_READ),
                                  lt_buffer_operand(source, LATTASK_READ),
                                  lattask_scalars(all->weights, LATTASK_READ),
                                  .elements = LT_BUNDLE,
                                  .rows = rows_of(block),
                                  .first_row = block->row * LT_BUNDLE,
                                  .first_column = block->column * LT_BUNDLE,
                                  .modes = all->bundles * LT_BUNDLE,
                                  .masses = all->masses,
                                  .extent = extent,
                                  .sink_flips = flips_parity(block, channel->sink),
                                  .source_flips = flips_parity(block, channel->source)};
    for (int k = 0; k < 4; k++)
        op.factors[k / 2][k % 2] = factor_of(block, channel, k / 2, k % 2);
    lt_submit_to_tile(tile, (struct lt_call){&lt_weigh_spectra_codelet, .parts = all->masses * extent}, &op);
    return columns;
}

static void correlate_channel(const struct lt_block *block, int index, struct lt_buffer *totals)
{
    const struct lt_channel *channel = &block->plan->channels[index];
    const ptrdiff_t length = lt_spectrum_length(block->all);
    const bool is_one_field = channel->source.product == channel->sink.product &&
                              channel->source.pattern == channel->sink.pattern &&
                              channel->source.signs_time == channel->sink.signs_time;
    struct lt_buffer *sink = spectrum_of(block, channel->sink, totals->tile),
                     *source = is_one_field ? NULL : spectrum_of(block, channel->source, totals->tile),
                     *columns = weigh(block, channel, sink, is_one_field ? sink : source, totals->tile);
    lt_submit_to_tile(totals->tile, (struct lt_call){&lt_add_columns_codelet, .parts = (int)length},
                      &(struct lt_add_columns){lt_buffer_operand(totals, LATTASK_UPDATE),
                                               lt_buffer_operand(columns, LATTASK_READ), 1, index * length,
                                               block->row > 0});
    lt_buffer_free(columns);
    lt_buffer_free(source);
    lt_buffer_free(sink);
}

void lt_correlate_block(const struct lt_block *block, struct lt_buffer *totals)
{
    for (int k = 0; lt_ok() && k < block->plan->product_count * block->windows->run_count; k++)
        lt_buffer_move(block->fields[k], totals->tile);
    for (int channel = 0; lt_ok() && channel < block->plan->channel_count; channel++)
        correlate_channel(block, channel, totals);
}
