#include "operators/multigrid/transfer.h"

#include "codelets/coarse/prolong.h"
#include "codelets/coarse/restrict.h"
#include "runtime/base/error.h"

#include <math.h>

static bool is_of_spinors(const struct lt_transfer *transfer)
{
    return transfer->blocking.fine.components == 1;
}

static void submit_layers(const struct lt_transfer *transfer, lattask_field *layers, lattask_field *in,
                          struct lt_selection selection)
{
    static const struct lattask_codelet *const codelets[2][LT_GROUP_SIZES] = {
        {&lt_restrict_coarse_x12_codelet, &lt_restrict_coarse_x4_codelet, &lt_restrict_coarse_x1_codelet},
        {&lt_restrict_spinors_x12_codelet, &lt_restrict_spinors_x4_codelet, &lt_restrict_spinors_x1_codelet}};
    const int batch = in->shape.batch, group = lt_group_for(batch);
    lt_submit(
        (struct lt_call){codelets[is_of_spinors(transfer)][group], .packed = true,
                         .parts = batch / lt_group_size(group)},
        &(struct lt_restrict){lattask_write(layers),
                              {lattask_read(in->shape.parity & LATTASK_EVEN ? transfer->transposed[0] : NULL),
                               lattask_read(in->shape.parity & LATTASK_ODD ? transfer->transposed[1] : NULL)},
                              lattask_read(in),
                              transfer->blocking,
                              selection,
                              lt_places_in_row(&transfer->blocking)});
}

void lt_restrict_selected(const struct lt_transfer *transfer, struct lt_members out, lattask_field *in,
                          struct lt_selection selection)
{
    if (!lt_ok())
        return;
    const int batch = in->shape.batch;
    lattask_field *layers =
        lt_field_of(lt_coarse_space(transfer->layered, LATTASK_BOTH), LATTASK_SINGLE, batch);
    const bool is_all = selection.axes == 0 && batch == out.field->shape.batch;
    submit_layers(transfer, layers, in, selection);
    lt_submit((struct lt_call){&lt_add_layers_codelet, .parts = batch},
              &(struct lt_add_layers){(is_all ? lattask_write : lattask_update)(out.field),
                                      lattask_read(layers), transfer->blocking, selection, out.first});
    lattask_field_free(layers);
}

void lt_restrict(const struct lt_transfer *transfer, lattask_field *out, lattask_field *in)
{
    lt_restrict_selected(transfer, (struct lt_members){out, 0}, in, (struct lt_selection){0});
}

void lt_prolong(const struct lt_transfer *transfer, lattask_field *out, lattask_field *even,
                lattask_field *odd)
{
    static const struct lattask_codelet *const codelets[2][2] = {
        {&lt_prolong_coarse_x1_codelet, &lt_prolong_coarse_x4_codelet},
        {&lt_prolong_spinors_x1_codelet, &lt_prolong_spinors_x4_codelet}};
    if (!lt_ok())
        return;
    const int batch = out->shape.batch, members = batch % 4 == 0 ? 4 : 1;
    lt_submit((struct lt_call){codelets[is_of_spinors(transfer)][members > 1], .packed = true,
                               .parts = batch / members},
              &(struct lt_prolong){lattask_write(out),
                                   lattask_read(transfer->vectors),
                                   {lattask_read(even), lattask_read(odd)},
                                   transfer->blocking});
}

static void transpose(const struct lt_transfer *transfer)
{
    const struct lt_blocking *blocking = &transfer->blocking;
    for (int parity = 0; parity < 2; parity++)
        lt_submit((struct lt_call){is_of_spinors(transfer) ? &lt_transpose_spinors_codelet
                                                           : &lt_transpose_coarse_codelet,
                                   .parts = lt_places_in_plane(blocking)},
                  &(struct lt_transpose_vectors){lattask_write(transfer->transposed[parity]),
                                                 lattask_read(transfer->vectors), *blocking,
                                                 lt_places_in_row(blocking), parity});
}

/* Within each block, P^dagger V is the vectors' Gram matrix, and P C is V C. A pass takes out a factor of up
 * to 100 between the directions' lengths, and rounding leaves none shorter than 1e-5, even where it was
 * missing. */
static void orthonormalize(struct lt_transfer *transfer)
{
    enum { PASSES = 3 };
    lattask_field *gram = lt_field_of(lt_coarse_space(transfer->coarse, LATTASK_BOTH), LATTASK_SINGLE,
                                      transfer->blocking.coarse.components / 2);
    for (int pass = 0; pass < PASSES; pass++) {
        transpose(transfer);
        lt_restrict(transfer, gram, transfer->vectors);
        lattask_field *factor = lt_inverse_cholesky(&transfer->blocking.coarse, gram),
                      *better = lt_field_like(transfer->vectors);
        lt_prolong(transfer, better, factor, factor);
        lt_field_swap(transfer->vectors, better);
        lattask_field_free(better);
        lattask_field_free(factor);
    }
    transpose(transfer);
    lattask_field_free(gram);
}

/* A tile should have at least an eighth of the work that one of the finest lattice has, or it costs more in
 * tasks and halos than it saves. */
static int most_tiles_for(const struct lt_grid *grid, const lattask_lattice *finest)
{
    const double fine_flops = 1824;
    double flops = 8.0 * LT_COARSE_LINKS * grid->components * grid->components;
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        flops *= (double)grid->extents[mu] / finest->dims[mu];
    return (int)(finest->tile_count * fmin(1, 8 * flops / fine_flops));
}

void lt_transfer_begin(struct lt_transfer *transfer, struct lt_blocking blocking, lattask_field *vectors)
{
    *transfer = (struct lt_transfer){blocking, .vectors = vectors};
    if (!lt_ok())
        return;
    const lattask_lattice *fine = vectors->lattice;
    struct lt_grid layered = blocking.coarse;
    layered.extents[LT_Z] = blocking.fine.extents[LT_Z];
    layered.extents[LT_T] = blocking.fine.extents[LT_T];
    transfer->coarse = lt_lattice_for(&blocking.coarse, fine, most_tiles_for(&blocking.coarse, fine->finest));
    transfer->layered = lt_lattice_for(&layered, fine, fine->tile_count);
    /* The places may outnumber a batch's members, so they are one member with as many rows. */
    const int rows = lt_places_in_plane(&blocking) *
                     (1 + (is_of_spinors(transfer) ? LT_SPINOR_REALS / 4 : blocking.fine.components / 2));
    for (int parity = 0; parity < 2; parity++)
        transfer->transposed[parity] = lt_stored_field(transfer->layered, LATTASK_HALF, 1, 2 * (rows - 1));
    orthonormalize(transfer);
}

void lt_transfer_drop_odd(struct lt_transfer *transfer)
{
    if (!lt_ok())
        return;
    lattask_field_free(transfer->transposed[1]);
    transfer->transposed[1] = NULL;
    lattask_field *even = lt_field_on(transfer->vectors, transfer->vectors->shape.precision, LATTASK_EVEN);
    lt_copy(even, transfer->vectors);
    lattask_field_free(transfer->vectors);
    transfer->vectors = even;
}

void lt_transfer_end(struct lt_transfer *transfer)
{
    lattask_field_free(transfer->vectors);
    lattask_field_free(transfer->transposed[0]);
    lattask_field_free(transfer->transposed[1]);
    lattask_lattice_free(transfer->layered);
    lattask_lattice_free(transfer->coarse);
}
