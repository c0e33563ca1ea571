#include "tests/reference/host_array.h"

#include "tests/reference/staggered.h"
#include "tests/support/harness.h"

#include <math.h>

static void change_basis(double complex *spinor, lattask_basis basis)
{
    for (int colour = 0; colour < 3; colour++) {
        const double complex d[4] = {spinor[colour], spinor[3 + colour], spinor[6 + colour],
                                     spinor[9 + colour]};
        const double complex ukqcd[4] = {d[1] + d[3], -d[0] - d[2], d[1] - d[3], d[2] - d[0]},
                             chiral[4] = {-d[3], d[2], d[1], -d[0]};
        for (int spin = 0; spin < 4 && basis != LATTASK_DEGRAND_ROSSI; spin++)
            spinor[3 * spin + colour] = basis == LATTASK_UKQCD ? ukqcd[spin] / sqrt(2) : chiral[spin];
    }
}

ref_field ref_as_host_sees(ref_field field, int spins, lattask_layout layout)
{
    const ref_field seen = ref_copy(field);
    if (field.batch == 0 && layout.staggered_phases)
        ref_rephase((ref_links){seen, ref_zero(field.dims, 0)}, layout.time_boundary);
    for (size_t site = 0; spins == 4 && site < field.volume; site++)
        for (int member = 0; member < field.batch; member += 4)
            change_basis(ref_colours(seen, site, member), layout.basis);
    return seen;
}

typedef struct sizes {
    size_t sites;   /* in an array */
    size_t members; /* of the field */
    size_t rows;    /* spins, or a link's rows */
} sizes;

static sizes sizes_of(ref_field field, int spins, lattask_layout layout)
{
    return (sizes){field.volume / (layout.parity == LATTASK_BOTH ? 1 : 2),
                   field.batch ? (size_t)(field.batch / spins) : 4, field.batch ? (size_t)spins : 3};
}

/* The lattice's sites in the order of the arrays. */
static const size_t *list_sites(ref_field field, lattask_layout layout)
{
    size_t *list = test_alloc(field.volume, sizeof *list), count = 0;
    for (int turn = 0; turn < 2; turn++)
        for (size_t site = 0; site < field.volume; site++) {
            const int odd = ref_parity(ref_site_at(field.dims, site));
            const int its_turn[] = {
                [LATTASK_LEXICOGRAPHIC] = 0, [LATTASK_EVEN_THEN_ODD] = odd, [LATTASK_ODD_THEN_EVEN] = !odd};
            if (layout.parity & (odd ? LATTASK_ODD : LATTASK_EVEN) && its_turn[layout.sites] == turn)
                list[count++] = site;
        }
    return list;
}

static void move_number(void *array, size_t at, double *value, lattask_precision precision, float scale,
                        bool to_array)
{
    if (precision == LATTASK_DOUBLE && to_array)
        ((double *)array)[at] = *value;
    else if (precision == LATTASK_DOUBLE)
        *value = ((double *)array)[at];
    else if (precision == LATTASK_SINGLE && to_array)
        ((float *)array)[at] = (float)*value;
    else if (precision == LATTASK_SINGLE)
        *value = ((float *)array)[at];
    else if (to_array)
        ((int16_t *)array)[at] = (int16_t)lround(*value / scale);
    else
        *value = ((int16_t *)array)[at] * (double)scale;
}

static void move_member(const ref_arrays *arrays, sizes n, size_t rank, size_t member, double *values,
                        bool to_array)
{
    const lattask_layout layout = arrays->layout;
    const size_t members = n.members / (size_t)arrays->count, m = member % members, reals = 6 * n.rows;
    void *array = arrays->each[member / members];
    float scale = 0;
    if (layout.precision == LATTASK_HALF) {
        float *stored = (float *)((int16_t *)array + n.sites * members * reals) +
                        (layout.indices == LATTASK_SITE_FASTEST ? m * n.sites + rank : rank * members + m);
        for (size_t i = 0; i < reals; i++)
            scale = fmaxf(scale, (float)(fabs(values[i]) / INT16_MAX));
        scale = *stored = to_array ? scale : *stored;
    }
    for (size_t i = 0; i < reals; i++) {
        const size_t row = i / 6, colour = i / 2 % 3, part = i % 2;
        const bool spin_inside = n.rows == 4 && layout.indices != LATTASK_COLOUR_INSIDE_SPIN;
        const size_t component = spin_inside ? colour * 4 + row : row * 3 + colour;
        const size_t at = layout.indices == LATTASK_SITE_FASTEST
                              ? ((m * 2 + part) * 3 * n.rows + component) * n.sites + rank
                              : (rank * members + m) * reals + 2 * component + part;
        move_number(array, at, &values[i], layout.precision, scale, to_array);
    }
}

static void move_all(const ref_arrays *arrays, ref_field field, bool to_array)
{
    const sizes n = sizes_of(field, arrays->spins, arrays->layout);
    const size_t *sites = list_sites(field, arrays->layout);
    for (size_t rank = 0; rank < n.sites; rank++)
        for (size_t member = 0; member < n.members; member++)
            move_member(arrays, n, rank, member,
                        field.values + (sites[rank] * n.members + member) * 6 * n.rows, to_array);
}

ref_arrays ref_to_arrays(ref_field field, int spins, lattask_layout layout, bool per_member)
{
    const sizes n = sizes_of(field, spins, layout);
    const size_t member_bytes[] = {
        [LATTASK_DOUBLE] = 48 * n.rows, [LATTASK_SINGLE] = 24 * n.rows, [LATTASK_HALF] = 12 * n.rows + 4};
    ref_arrays arrays = {layout, spins, .count = per_member ? (int)n.members : 1,
                         .bytes = n.sites * (per_member ? 1 : n.members) * member_bytes[layout.precision]};
    for (int i = 0; i < arrays.count; i++)
        arrays.each[i] = test_alloc(arrays.bytes, 1);
    move_all(&arrays, field, true);
    return arrays;
}

ref_field ref_from_arrays(const ref_arrays *arrays, ref_field model)
{
    const ref_field field = ref_zero(model.dims, model.batch);
    move_all(arrays, field, false);
    return field;
}
