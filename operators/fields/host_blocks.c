/* Where a rank's block meets a tile, the sites travel as a parcel: site after site, with all their items. */
#include "operators/fields/host_blocks.h"

#include "runtime/base/error.h"
#include "runtime/lattice/planes.h"
#include "runtime/ranks/ranks.h"

#include <stdlib.h>
#include <string.h>

struct box {
    int origin[LT_DIRECTIONS], extent[LT_DIRECTIONS];
};

struct parcel {
    struct box box;
    int block_rank, tile;
    char *bytes;
};

struct shipment {
    const struct lt_exchange *exchange;
    size_t count;
    struct parcel *parcels; /* that start or end on this rank */
};

static size_t volume_of(struct box box)
{
    return (size_t)lt_volume_of(box.extent);
}

static struct box overlap(struct box a, struct box b)
{
    struct box both;
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        const int a_end = a.origin[mu] + a.extent[mu], b_end = b.origin[mu] + b.extent[mu],
                  end = a_end < b_end ? a_end : b_end;
        both.origin[mu] = a.origin[mu] > b.origin[mu] ? a.origin[mu] : b.origin[mu];
        both.extent[mu] = end > both.origin[mu] ? end - both.origin[mu] : 0;
    }
    return both;
}

static struct box box_of_tile(const lattask_lattice *lattice, int index)
{
    const struct lt_tile tile = lt_tile_of(lattice, index);
    return (struct box){{0, 0, tile.z_origin, tile.t_origin},
                        {tile.dims[LT_X], tile.dims[LT_Y], tile.z_extent, tile.t_extent}};
}

static size_t number_within(struct box box, const int site[LT_DIRECTIONS])
{
    size_t number = 0;
    for (int mu = LT_T; mu >= LT_X; mu--)
        number = number * (size_t)box.extent[mu] + (size_t)(site[mu] - box.origin[mu]);
    return number;
}

static size_t sites_of(const lattask_layout *layout, struct box box)
{
    return volume_of(box) / 2 * (size_t)lt_parity_count(layout->parity);
}

/* Among those of an array for the box. Whatever its extents, the sites 2 k and 2 k + 1 differ in parity. */
static size_t position_of(const lattask_layout *layout, struct box box, const int site[LT_DIRECTIONS],
                          bool odd)
{
    const size_t number = number_within(box, site);
    if (layout->parity != LATTASK_BOTH)
        return number / 2;
    if (layout->sites == LATTASK_LEXICOGRAPHIC)
        return number;
    return number / 2 + (odd == (layout->sites == LATTASK_EVEN_THEN_ODD) ? volume_of(box) / 2 : 0);
}

static size_t site_bytes(const struct lt_exchange *exchange)
{
    return (size_t)exchange->array_count *
           (lt_section_bytes(exchange, LT_NUMBERS) + lt_section_bytes(exchange, LT_SCALES));
}

static size_t parcel_bytes(const struct lt_exchange *exchange, const struct parcel *parcel)
{
    const size_t sites = volume_of(parcel->box);
    return site_bytes(exchange) * (exchange->layout.parity == LATTASK_BOTH ? sites : (sites + 1) / 2);
}

/* One side of a parcel's way: the application's arrays for a block, or else a staged plane. */
struct side {
    struct box box;
    char *staged;
    bool fills_parcel;
};

static void move_site(const struct lt_exchange *exchange, struct side side, size_t position, char *packed)
{
    const size_t sites = sites_of(&exchange->layout, side.box),
                 numbers = sites * lt_section_bytes(exchange, LT_NUMBERS);
    const bool site_fastest = exchange->layout.indices == LATTASK_SITE_FASTEST;
    char *staged = side.staged;
    const size_t stride = staged == NULL ? exchange->layout.site_stride : 0;
    for (int which = LT_NUMBERS; which < LT_SECTIONS && lt_section_bytes(exchange, which) > 0; which++) {
        const size_t runs = site_fastest ? exchange->sections[which].items : 1,
                     bytes = lt_section_bytes(exchange, which) / runs;
        for (int array = 0; array < exchange->array_count; array++) {
            char *start = staged != NULL
                              ? staged
                              : (char *)exchange->arrays[array] + (which == LT_SCALES ? numbers : 0);
            for (size_t run = 0; run < runs; run++, packed += bytes) {
                char *at = start + (run * sites + position) * (stride != 0 ? stride : bytes);
                memcpy(side.fills_parcel ? packed : at, side.fills_parcel ? at : packed, bytes);
            }
            staged = staged != NULL ? staged + sites * lt_section_bytes(exchange, which) : NULL;
        }
    }
}

static void move_parcel(const struct lt_exchange *exchange, const struct parcel *parcel, struct side side)
{
    const lattask_layout *layout = &exchange->layout;
    const struct box box = overlap(parcel->box, side.box);
    for (size_t n = 0; n < volume_of(box); n++) {
        int site[LT_DIRECTIONS];
        size_t rest = n;
        for (int mu = 0; mu < LT_DIRECTIONS; rest /= (size_t)box.extent[mu++])
            site[mu] = box.origin[mu] + (int)(rest % (size_t)box.extent[mu]);
        const bool odd = (site[LT_X] + site[LT_Y] + site[LT_Z] + site[LT_T]) % 2;
        const size_t number = number_within(parcel->box, site) >> (layout->parity != LATTASK_BOTH);
        if (layout->parity & (odd ? LATTASK_ODD : LATTASK_EVEN))
            move_site(exchange, side, position_of(layout, side.box, site, odd),
                      parcel->bytes + number * site_bytes(exchange));
    }
}

static void move_plane(void *context, int64_t plane, char *staged) // NOLINT(readability-non-const-parameter)
{
    const struct shipment *shipment = context;
    const int *dims = shipment->exchange->field->lattice->dims;
    const struct box box = {{0, 0, (int)(plane % dims[LT_Z]), (int)(plane / dims[LT_Z])},
                            {dims[LT_X], dims[LT_Y], 1, 1}};
    for (size_t i = 0; i < shipment->count; i++)
        move_parcel(shipment->exchange, &shipment->parcels[i],
                    (struct side){box, staged, shipment->exchange->access == LATTASK_READ});
}

static void move_block(const struct shipment *shipment, struct box block)
{
    const struct lt_exchange *exchange = shipment->exchange;
    for (const struct parcel *parcel = shipment->parcels; parcel < shipment->parcels + shipment->count;
         parcel++)
        if (parcel->block_rank == exchange->field->lattice->runtime->info.rank)
            move_parcel(exchange, parcel, (struct side){block, NULL, exchange->access == LATTASK_WRITE});
}

static void list_parcels(struct shipment *shipment, const struct box *blocks)
{
    const lattask_lattice *lattice = shipment->exchange->field->lattice;
    const lattask_runtime_info *info = &lattice->runtime->info;
    const size_t most =
        (size_t)lattice->tile_count + (size_t)info->ranks * (size_t)(lattice->end_tile - lattice->first_tile);
    shipment->parcels = lt_allocate(most, sizeof *shipment->parcels, "a list of messages");
    for (int rank = 0; shipment->parcels != NULL && rank < info->ranks; rank++) {
        for (int tile = 0; tile < lattice->tile_count; tile++) {
            struct parcel parcel = {overlap(blocks[rank], box_of_tile(lattice, tile)), rank, tile, NULL};
            if (volume_of(parcel.box) > 0 && (rank == info->rank || lt_is_local(lattice, tile))) {
                parcel.bytes =
                    lt_allocate(parcel_bytes(shipment->exchange, &parcel), 1, "a part of an array");
                shipment->parcels[shipment->count++] = parcel;
            }
        }
    }
}

static void ship(const struct shipment *shipment)
{
    const lattask_lattice *lattice = shipment->exchange->field->lattice;
    struct lt_ranks *ranks = &lattice->runtime->ranks;
    for (const struct parcel *parcel = shipment->parcels; parcel < shipment->parcels + shipment->count;
         parcel++) {
        const int tile_rank = lt_rank_of(lattice, parcel->tile);
        const bool inwards = shipment->exchange->access == LATTASK_WRITE;
        const int from = inwards ? parcel->block_rank : tile_rank,
                  to = inwards ? tile_rank : parcel->block_rank;
        if (from != to && from == ranks->own)
            lt_send_bytes(ranks, parcel->bytes, parcel_bytes(shipment->exchange, parcel), to);
        else if (from != to)
            lt_receive_bytes(ranks, parcel->bytes, parcel_bytes(shipment->exchange, parcel), from);
    }
    lt_finish_messages(ranks);
}

static void require_cover(const struct box *blocks, int ranks, size_t volume)
{
    size_t covered = 0;
    for (int rank = 0; rank < ranks && lt_ok(); rank++) {
        covered += volume_of(blocks[rank]);
        for (int other = 0; other < rank; other++)
            LT_REQUIRE(volume_of(overlap(blocks[rank], blocks[other])) == 0,
                       "the blocks of ranks %d and %d overlap", other, rank);
    }
    LT_REQUIRE(covered == volume, "the blocks have %zu of the lattice's %zu sites", covered, volume);
}

static void exchange_parcels(const struct lt_exchange *exchange, lattask_field *staging,
                             const struct box *blocks)
{
    struct lt_ranks *ranks = &exchange->field->lattice->runtime->ranks;
    const bool inwards = exchange->access == LATTASK_WRITE;
    struct shipment shipment = {.exchange = exchange};
    list_parcels(&shipment, blocks);
    if (!inwards)
        lt_planes_lend(staging, LATTASK_READ, move_plane, &shipment);
    if (lt_agree(ranks)) {
        if (inwards)
            move_block(&shipment, blocks[ranks->own]);
        ship(&shipment);
        if (inwards)
            lt_planes_lend(staging, LATTASK_WRITE, move_plane, &shipment);
        else
            move_block(&shipment, blocks[ranks->own]);
    }
    for (size_t i = 0; i < shipment.count; i++)
        free(shipment.parcels[i].bytes);
    free(shipment.parcels);
}

bool lt_exchange_blocks(const struct lt_exchange *exchange, lattask_field *staging)
{
    const lattask_lattice *lattice = exchange->field->lattice;
    const int ranks = lattice->runtime->info.ranks;
    const size_t volume = (size_t)lattask_lattice_volume(lattice);
    struct box own;
    memcpy(own.origin, exchange->layout.origin, sizeof own.origin);
    memcpy(own.extent, exchange->layout.extent, sizeof own.extent);
    struct box *blocks = lt_gather(&lattice->runtime->ranks, &own, sizeof own);
    bool whole = blocks != NULL && (exchange->access == LATTASK_WRITE || ranks == 1);
    for (int rank = 0; whole && rank < ranks; rank++)
        whole = volume_of(blocks[rank]) == volume;
    if (blocks != NULL && !whole && exchange->access == LATTASK_WRITE)
        require_cover(blocks, ranks, volume);
    if (blocks != NULL && !whole && lt_ok())
        exchange_parcels(exchange, staging, blocks);
    free(blocks);
    return !whole;
}
