/* Import and export in every precision, order and basis, each against the formulas and not as a round trip.
 */
#include "tests/reference/host_array.h"
#include "tests/support/fixtures.h"

#include <math.h>
#include <string.h>

typedef struct trial {
    setting on;
    lattask_layout layout;
    lattask_parity parity; /* of the field */
    int batch, spins;      /* a batch of 0 is a gauge field */
    bool per_member;
    double tolerance;
} trial;

static int draw(uint64_t *state, int choices)
{
    return (int)((ref_random(state) + 1) / 2 * choices);
}

/* The number runs through the kinds of field, the orders and the bases, and seeds the rest. */
static trial make_trial(int number)
{
    uint64_t state = (uint64_t)number;
    const int kind = number % 3;
    trial made = {
        .layout = LATTASK_LAYOUT, .spins = kind == 2 ? 4 : 1, .batch = kind ? 1 + draw(&state, 4) : 0};
    made.layout.sites = (lattask_site_order)(number / 3 % 3);
    made.layout.indices = (lattask_index_order)(number / 9 % 3);
    made.layout.precision = (lattask_precision)(number / 27 % 3);
    made.layout.basis = (lattask_basis)(number / 81 % 3);
    made.layout.staggered_phases = draw(&state, 2);
    made.layout.time_boundary = (lattask_boundary)draw(&state, 2);
    made.layout.parity = draw(&state, 2) ? LATTASK_BOTH : (lattask_parity)(1 + draw(&state, 2));
    made.parity = kind ? (lattask_parity)(1 + draw(&state, 3)) : LATTASK_BOTH;
    if (!(made.parity & made.layout.parity))
        made.parity = made.layout.parity;
    made.per_member = draw(&state, 2);

    const int *dims = SHAPES[draw(&state, SHAPE_COUNT)];
    const int z_tiles = 1 + draw(&state, dims[2] / 2), t_tiles = 1 + draw(&state, dims[3] / 2);
    made.on = make_setting(dims, z_tiles, t_tiles, (lattask_precision)draw(&state, kind ? 3 : 2));
    made.tolerance = 3 * fmax(made.on.epsilon, in_precision(made.on, made.layout.precision).epsilon);
    test_context("trial %d", number);
    return made;
}

static lattask_field *field_holding(const trial *t, ref_field host)
{
    lattask_field *field = t->batch == 0
                               ? make_gauge(t->on)
                               : (t->spins == 4 ? make_spinor : make_vector)(t->on, t->parity, t->batch);
    REQUIRE_OK(lattask_field_import(field, host.values, host.count * sizeof(double), NULL));
    return field;
}

static void check_import(const trial *t, ref_field wanted, ref_field old)
{
    const ref_arrays arrays =
        ref_to_arrays(ref_as_host_sees(wanted, t->spins, t->layout), t->spins, t->layout, t->per_member);
    lattask_field *field = field_holding(t, old);
    REQUIRE_OK(t->per_member ? lattask_field_import_members(field, arrays.each, arrays.bytes, &t->layout)
                             : lattask_field_import(field, arrays.each[0], arrays.bytes, &t->layout));
    const ref_field kept = ref_combine(1, old, -1, restricted(old, t->layout.parity));
    CHECK_FIELDS_CLOSE(download(field, wanted.batch),
                       restricted(ref_combine(1, restricted(wanted, t->layout.parity), 1, kept), t->parity),
                       t->tolerance);
}

static void check_export(const trial *t, ref_field wanted, ref_field old)
{
    const ref_arrays arrays = ref_to_arrays(old, t->spins, t->layout, t->per_member);
    lattask_field *field = field_holding(t, wanted);
    REQUIRE_OK(t->per_member ? lattask_field_export_members(field, arrays.each, arrays.bytes, &t->layout)
                             : lattask_field_export(field, arrays.each[0], arrays.bytes, &t->layout));
    CHECK_FIELDS_CLOSE(
        ref_from_arrays(&arrays, wanted),
        restricted(ref_as_host_sees(wanted, t->spins, t->layout), t->parity & t->layout.parity),
        t->tolerance);
}

static void every_layout_matches_the_formulas(void)
{
    for (int number = 0; number < 243; number++) {
        const size_t mark = defer_mark();
        const trial t = make_trial(number);
        const ref_field wanted = ref_noise(t.on.dims, t.batch * t.spins, 1),
                        old = ref_noise(t.on.dims, wanted.batch, 2);
        check_import(&t, wanted, old);
        check_export(&t, wanted, old);
        release_to(mark);
    }
}

static ref_field block_of(ref_field whole, const lattask_layout *layout)
{
    const ref_field block = ref_zero(layout->extent, whole.batch);
    const size_t each = whole.count / whole.volume;
    for (size_t n = 0; n < block.volume; n++) {
        ref_site site = ref_site_at(block.dims, n);
        for (int mu = 0; mu < 4; mu++)
            site.x[mu] += layout->origin[mu];
        memcpy(block.values + n * each, whole.values + ref_index(whole.dims, site) * each,
               each * sizeof(double));
    }
    return block;
}

static void a_block_is_laid_out_as_a_small_lattice(void)
{
    for (int number = 0; number < 243; number += 4) {
        const size_t mark = defer_mark();
        trial t = make_trial(number);
        memcpy(t.layout.origin, (const int[]){1, 0, 1, 2}, sizeof t.layout.origin);
        memcpy(t.layout.extent, (const int[]){2, 4, 2, 2}, sizeof t.layout.extent);
        const ref_field whole = ref_noise(t.on.dims, t.batch * t.spins, 1);
        const ref_field wanted = block_of(ref_as_host_sees(whole, t.spins, t.layout), &t.layout);
        const ref_arrays arrays =
            ref_to_arrays(ref_noise(wanted.dims, wanted.batch, 2), t.spins, t.layout, true);
        lattask_field *field = field_holding(&t, whole);
        REQUIRE_OK(lattask_field_export_members(field, arrays.each, arrays.bytes, &t.layout));
        CHECK_FIELDS_CLOSE(ref_from_arrays(&arrays, wanted), restricted(wanted, t.parity & t.layout.parity),
                           t.tolerance);
        CHECK_FAILS(lattask_field_import_members(field, arrays.each, arrays.bytes, &t.layout),
                    LATTASK_ERROR_ARGUMENT, "the blocks have 32 of");
        release_to(mark);
    }
}

static void a_nan_stays_one_in_16_bits_and_spoils_no_other_site(void)
{
    for (setting on = {.dims = SHAPES[2]}; next_setting(&on);) {
        const ref_field host = ref_noise(on.dims, 2, 3);
        lattask_layout half = LATTASK_LAYOUT;
        half.precision = LATTASK_HALF;
        const ref_arrays arrays = ref_to_arrays(host, 1, half, false);
        ref_colours(host, 7, 1)[2] = on.turn % 4 < 2 ? NAN : INFINITY;
        REQUIRE_OK(lattask_field_export(upload(on, host), arrays.each[0], arrays.bytes, &half));
        const ref_field found = ref_from_arrays(&arrays, host);
        for (int colour = 0; colour < 3; colour++) {
            CHECK(isnan(creal(ref_colours(found, 7, 1)[colour])));
            ref_colours(found, 7, 1)[colour] = ref_colours(host, 7, 1)[colour] = 0;
        }
        CHECK_FIELDS_CLOSE(found, host, 1.0 / INT16_MAX);
    }
}

static void bad_layouts_and_sizes_are_refused(void)
{
    const setting on = make_setting(SHAPES[2], 1, 2, LATTASK_DOUBLE);
    const ref_field host = ref_noise(on.dims, 2, 4), other = ref_noise(on.dims, 2, 5);
    lattask_field *field = upload_parity(on, host, LATTASK_EVEN);
    const size_t bytes = host.count * sizeof(double), size = sizeof(lattask_layout);
    const struct {
        lattask_layout layout;
        const char *cause;
    } cases[] = {
        {{0, .parity = LATTASK_BOTH}, "initialiser"},
        {{size, .parity = (lattask_parity)0}, "parity"},
        {{size, .parity = LATTASK_ODD}, "no parity in common"},
        {{size, .parity = LATTASK_EVEN}, test_format("takes %zu", bytes / 2)},
        {{size, (lattask_precision)7, .parity = LATTASK_BOTH}, "precision"},
        {{size, .parity = LATTASK_BOTH, .sites = (lattask_site_order)7}, "sites"},
        {{size, .parity = LATTASK_BOTH, .indices = (lattask_index_order)7}, "indices"},
        {{size, .parity = LATTASK_BOTH, .basis = (lattask_basis)7}, "basis"},
        {{size, .parity = LATTASK_BOTH, .time_boundary = (lattask_boundary)7}, "boundary"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK_FAILS(lattask_field_import(field, other.values, bytes, &cases[i].layout),
                    LATTASK_ERROR_ARGUMENT, cases[i].cause);
        CHECK_FAILS(lattask_field_export(field, other.values, bytes, &cases[i].layout),
                    LATTASK_ERROR_ARGUMENT, cases[i].cause);
    }
    CHECK_FAILS(lattask_field_import(field, NULL, bytes, NULL), LATTASK_ERROR_ARGUMENT, "NULL");
    CHECK_FAILS(lattask_field_export(NULL, other.values, bytes, NULL), LATTASK_ERROR_ARGUMENT, "NULL");
    CHECK_FAILS(lattask_field_import_members(field, NULL, bytes / 2, NULL), LATTASK_ERROR_ARGUMENT, "NULL");
    CHECK_FAILS(lattask_field_export_members(field, (void *[]){other.values, NULL}, bytes / 2, NULL),
                LATTASK_ERROR_ARGUMENT, "array 1 is NULL");
    CHECK_FIELDS_CLOSE(download(field, 2), restricted(host, LATTASK_EVEN), 1e-300);
    CHECK_FIELDS_SAME(other, ref_noise(on.dims, 2, 5));
}

static void site_structs_keep_their_other_members(void)
{
    typedef struct site {
        double before, colours[6], after[2];
    } site;
    const setting on = make_setting(SHAPES[0], 2, 2, LATTASK_DOUBLE);
    const ref_field host = ref_noise(on.dims, 1, 1);
    const size_t bytes = host.volume * sizeof(site);
    site *sites = test_alloc(host.volume, sizeof *sites);
    lattask_layout layout = LATTASK_LAYOUT;
    layout.site_stride = sizeof(site);
    REQUIRE_OK(lattask_field_export(upload(on, host), sites->colours, bytes, &layout));
    for (size_t i = 0; i < host.volume; i++) {
        CHECK_SAME_BITS(sites[i].colours, host.values + 6 * i, 6);
        CHECK(sites[i].before == 0 && sites[i].after[0] == 0 && sites[i].after[1] == 0);
    }
    lattask_field *field = make_vector(on, LATTASK_BOTH, 1);
    REQUIRE_OK(lattask_field_import(field, sites->colours, bytes, &layout));
    CHECK_FIELDS_SAME(download(field, 1), host);

    CHECK_FAILS(lattask_field_import(field, sites, bytes - 8, &layout), LATTASK_ERROR_ARGUMENT, "bytes");
    layout.site_stride = 40;
    CHECK_FAILS(lattask_field_import(field, sites, host.volume * 40, &layout), LATTASK_ERROR_ARGUMENT,
                "site_stride is 40");
    layout.precision = LATTASK_HALF;
    CHECK_FAILS(lattask_field_import(field, sites, host.volume * 40, &layout), LATTASK_ERROR_ARGUMENT,
                "half precision");
}

TEST_SUITE(TEST(site_structs_keep_their_other_members), TEST(a_block_is_laid_out_as_a_small_lattice),
           TEST(every_layout_matches_the_formulas), TEST(a_nan_stays_one_in_16_bits_and_spoils_no_other_site),
           TEST(bad_layouts_and_sizes_are_refused))
