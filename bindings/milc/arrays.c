#include "arrays.h"

#include <lattask/momenta.h>

#include <stdatomic.h>
#include <stdlib.h>

enum { VECTOR_REALS = 6, LINK_REALS = 18, MOMENTUM_REALS = 10, ALGEBRA_REALS = 8 };

/* Where a momentum has the reals of lattask's Lie algebra, and the two that this lacks. */
static const int momentum_places[ALGEBRA_REALS] = {4, 5, 2, 3, 0, 1, 6, 7};
enum { FIRST_DIAGONAL = 6, SECOND_DIAGONAL, THIRD_DIAGONAL, UNUSED };

static size_t bytes_of(size_t reals)
{
    return reals * (milc.block.precision == LATTASK_SINGLE ? sizeof(float) : sizeof(double));
}

lattask_field *milc_new_vectors(lattask_parity parity, int count)
{
    lattask_field *vectors = NULL;
    milc_check(lattask_vector_create(milc.lattice, LATTASK_DOUBLE, parity, count, &vectors));
    return vectors;
}

typedef lattask_status member_exchange(lattask_field *field, void *const *arrays, size_t bytes,
                                       const lattask_layout *layout);

static size_t parity_bytes(void)
{
    return milc.sites / 2 * bytes_of(VECTOR_REALS);
}

static char *half_of(void *array, lattask_parity parity)
{
    MILC_REQUIRE(array != NULL, "a vector is NULL");
    return (char *)array + (parity == LATTASK_ODD ? parity_bytes() : 0);
}

static void exchange_vectors(member_exchange *exchange, lattask_field *vectors, void *const *arrays)
{
    const lattask_field_info *shape = lattask_field_describe(vectors);
    lattask_layout layout = milc.block;
    layout.parity = shape->parity;
    void *halves[LATTASK_MAX_BATCH];
    for (int k = 0; k < shape->batch; k++)
        halves[k] = half_of(arrays[k], shape->parity);
    milc_check(exchange(vectors, halves, parity_bytes(), &layout));
}

lattask_field *milc_import_vectors(lattask_parity parity, int count, void *const *arrays)
{
    lattask_field *vectors = milc_new_vectors(parity, count);
    exchange_vectors(lattask_field_import_members, vectors, arrays);
    return vectors;
}

/* A guess of zero is often memory that nobody has touched. If the workers read it first, each page's first
 * write interrupts all of them, which at 32^4 adds 80 ms to a solve. So each page is written first, with what
 * it has. */
lattask_field *milc_import_guesses(lattask_parity parity, int count, void *const *arrays)
{
    const size_t page = 4096;
    for (int k = 0; k < count; k++)
        for (size_t at = 0; at < parity_bytes(); at += page)
            atomic_fetch_or((volatile atomic_char *)half_of(arrays[k], parity) + at, 0);
    return milc_import_vectors(parity, count, arrays);
}

void milc_export_vectors(lattask_field *vectors, void *const *arrays)
{
    exchange_vectors(lattask_field_export_members, vectors, arrays);
}

static size_t site_link_bytes(void)
{
    return MILC_DIRECTIONS * bytes_of(LINK_REALS);
}

static size_t offset_of(size_t site, size_t stride, size_t own_bytes)
{
    return site * (stride != 0 ? stride : own_bytes);
}

static lattask_layout link_layout(size_t stride, bool phased)
{
    lattask_layout layout = milc.block;
    layout.site_stride = stride;
    layout.staggered_phases = phased;
    return layout;
}

lattask_field *milc_new_links(void)
{
    lattask_field *field = NULL;
    milc_check(lattask_gauge_create(milc.lattice, LATTASK_DOUBLE, &field));
    return field;
}

lattask_field *milc_import_links(const void *links, size_t stride, bool phased)
{
    const lattask_layout layout = link_layout(stride, phased);
    lattask_field *field = milc_new_links();
    milc_check(lattask_field_import(field, links, offset_of(milc.sites, stride, site_link_bytes()), &layout));
    return field;
}

void milc_export_links(lattask_field *field, void *links, size_t stride, bool phased)
{
    const lattask_layout layout = link_layout(stride, phased);
    milc_check(lattask_field_export(field, links, offset_of(milc.sites, stride, site_link_bytes()), &layout));
}

size_t milc_momenta_bytes(void)
{
    return milc.sites * MILC_DIRECTIONS * bytes_of(MOMENTUM_REALS);
}

static void *momentum_of(struct milc_array momenta, size_t link)
{
    const size_t bytes = bytes_of(MOMENTUM_REALS);
    return momenta.first + offset_of(link / MILC_DIRECTIONS, momenta.stride, MILC_DIRECTIONS * bytes) +
           link % MILC_DIRECTIONS * bytes;
}

static double real_at(const void *reals, int place)
{
    return milc.block.precision == LATTASK_SINGLE ? (double)((const float *)reals)[place]
                                                  : ((const double *)reals)[place];
}

static void set_real(void *reals, int place, double value)
{
    if (milc.block.precision == LATTASK_SINGLE)
        ((float *)reals)[place] = (float)value;
    else
        ((double *)reals)[place] = value;
}

static lattask_layout in_doubles(void)
{
    lattask_layout layout = milc.block;
    layout.precision = LATTASK_DOUBLE;
    return layout;
}

lattask_field *milc_import_momenta(struct milc_array momenta)
{
    const size_t links = milc.sites * MILC_DIRECTIONS, bytes = links * ALGEBRA_REALS * sizeof(double);
    double(*packed)[ALGEBRA_REALS] = milc_allocate(bytes);
    for (size_t link = 0; link < links; link++) {
        const void *momentum = momentum_of(momenta, link);
        for (int k = 0; k < ALGEBRA_REALS; k++)
            packed[link][k] = real_at(momentum, momentum_places[k]);
    }
    const lattask_layout layout = in_doubles();
    lattask_field *field = NULL;
    milc_check(lattask_momenta_create(milc.lattice, &field));
    milc_check(lattask_field_import(field, packed, bytes, &layout));
    free(packed);
    return field;
}

void milc_export_momenta(lattask_field *field, struct milc_array momenta)
{
    const size_t links = milc.sites * MILC_DIRECTIONS, bytes = links * ALGEBRA_REALS * sizeof(double);
    double(*packed)[ALGEBRA_REALS] = milc_allocate(bytes);
    const lattask_layout layout = in_doubles();
    milc_check(lattask_field_export(field, packed, bytes, &layout));
    for (size_t link = 0; link < links; link++) {
        void *momentum = momentum_of(momenta, link);
        for (int k = 0; k < ALGEBRA_REALS; k++)
            set_real(momentum, momentum_places[k], packed[link][k]);
        set_real(momentum, THIRD_DIAGONAL, -packed[link][FIRST_DIAGONAL] - packed[link][SECOND_DIAGONAL]);
        set_real(momentum, UNUSED, 0);
    }
    free(packed);
}

/* With x fastest, and halved: the site's place among those of its parity. */
static size_t diagonal_site(int distance)
{
    size_t site = 0;
    for (int mu = MILC_DIRECTIONS - 1; mu >= 0; mu--)
        site = site * (size_t)milc.block.extent[mu] + (size_t)(distance % milc.block.extent[mu]);
    return site / 2;
}

uint64_t milc_sample_links(const void *links, size_t stride)
{
    const uint64_t multiplier = 0x100000001b3;
    const int *extent = milc.block.extent;
    const size_t bytes = site_link_bytes();
    int longest = 0;
    for (int mu = 0; mu < MILC_DIRECTIONS; mu++)
        longest = extent[mu] > longest ? extent[mu] : longest;
    uint64_t hash = 1;
    for (int distance = 0; distance < longest; distance++) {
        for (size_t site = diagonal_site(distance); site < milc.sites; site += milc.sites / 2) {
            const unsigned char *byte = (const unsigned char *)links + offset_of(site, stride, bytes);
            for (size_t k = 0; k < bytes; k++)
                hash = (hash ^ byte[k]) * multiplier;
        }
    }
    return hash;
}
