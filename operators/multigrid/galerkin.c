/* M is probed with vectors that vanish on every second block along an axis. What arrives in the blocks
 * between has come over their first or their last face, and so tells the two links along that axis apart. A
 * chequerboard of blocks leaves each block just its own share. */
#include "operators/multigrid/galerkin.h"

#include "operators/algebra/operator.h"
#include "runtime/base/error.h"

enum { ALL_AXES = (1 << LT_DIRECTIONS) - 1 };

struct probe {
    lattask_operator *m;
    const struct lt_transfer *transfer;
    lattask_field *unit, *in, *out;
    int first; /* column */
};

static void send(const struct probe *probe, int axes, int parity)
{
    lt_unit_columns(probe->unit, &probe->transfer->blocking.coarse, probe->first,
                    (struct lt_selection){axes, parity, 0});
    lt_prolong(probe->transfer, probe->in, probe->unit, probe->unit);
    lt_apply(probe->m, (lattask_product){.out = probe->out, .in = probe->in});
}

static void receive(const struct probe *probe, lattask_field *matrix, struct lt_selection where)
{
    lt_restrict_selected(probe->transfer, (struct lt_members){matrix, probe->first}, probe->out, where);
}

static void find_columns(const struct lt_galerkin *galerkin, const struct probe *probe)
{
    for (int parity = 0; parity < 2; parity++) {
        send(probe, ALL_AXES, parity);
        receive(probe, galerkin->diagonal, (struct lt_selection){ALL_AXES, parity, 0});
        for (int link = 0; link < LT_COARSE_LINKS; link += 2) {
            const int axis = 1 << link / 2;
            send(probe, axis, 1 - parity);
            receive(probe, galerkin->links[link], (struct lt_selection){axis, parity, 1});
            receive(probe, galerkin->links[link + 1], (struct lt_selection){axis, parity, -1});
        }
    }
}

struct lt_galerkin lt_galerkin_of(lattask_operator *m, const struct lt_transfer *transfer)
{
    struct lt_galerkin galerkin = {0};
    if (!lt_ok())
        return galerkin;
    const lattask_space fine = m->definition.space, coarse = lt_coarse_space(transfer->coarse, LATTASK_BOTH);
    const int columns = transfer->blocking.coarse.components,
              batch = columns % lt_group_size(0) == 0 ? lt_group_size(0) : LT_COMPONENT_CHUNK;
    galerkin.diagonal = lt_field_of(coarse, LATTASK_SINGLE, columns);
    for (int link = 0; link < LT_COARSE_LINKS; link++)
        galerkin.links[link] = lt_field_like(galerkin.diagonal);
    struct probe probe = {m, transfer, .unit = lt_field_of(coarse, LATTASK_SINGLE, batch),
                          .in = lt_field_of(fine, lt_lowest_precision(fine.kind), batch)};
    probe.out = lt_field_like(probe.in);
    for (; probe.first < columns; probe.first += batch)
        find_columns(&galerkin, &probe);
    lattask_field_free(probe.unit);
    lattask_field_free(probe.in);
    lattask_field_free(probe.out);
    return galerkin;
}

void lt_galerkin_free(struct lt_galerkin *galerkin)
{
    lattask_field_free(galerkin->diagonal);
    for (int link = 0; link < LT_COARSE_LINKS; link++)
        lattask_field_free(galerkin->links[link]);
}
