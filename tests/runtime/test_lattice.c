/* Extents and tilings: every legal cut gives the uncut bits, and the rest is refused. */
#include "tests/support/fixtures.h"

enum { HISQ_OUTPUTS = 3 };

static void compute_hisq(setting on, ref_field outputs[HISQ_OUTPUTS])
{
    lattask_staggered *links =
        make_links(upload(on, ref_random_gauge(on.dims, 1, 0.4)), action_options(LATTASK_HISQ));
    lattask_field *out = make_vector(on, LATTASK_BOTH, 2);
    REQUIRE_OK(lattask_staggered_apply(links, out, 1, upload(on, ref_noise(on.dims, 2, 2)), 0, NULL));
    const ref_links host = download_links(on, links);
    outputs[0] = host.fat;
    outputs[1] = host.naik;
    outputs[2] = download(out, 2);
}

static void check_every_tiling(const int dims[4], lattask_precision precision)
{
    ref_field uncut[HISQ_OUTPUTS], cut[HISQ_OUTPUTS];
    compute_hisq(make_setting(dims, 1, 1, precision), uncut);
    const size_t mark = defer_mark();
    for (int z_tiles = 1; z_tiles <= dims[2] / LATTASK_MIN_TILE; z_tiles++)
        for (int t_tiles = 1; t_tiles <= dims[3] / LATTASK_MIN_TILE; t_tiles++) {
            const setting on = make_setting(dims, z_tiles, t_tiles, precision);
            CHECK(lattask_lattice_tiles(on.lattice)[0] == z_tiles &&
                  lattask_lattice_tiles(on.lattice)[1] == t_tiles);
            compute_hisq(on, cut);
            for (int i = 0; i < HISQ_OUTPUTS; i++)
                CHECK_FIELDS_SAME(cut[i], uncut[i]);
            release_to(mark);
        }
}

static void every_tiling_gives_the_uncut_bits(void)
{
    const int shapes[][4] = {{4, 4, 4, 4}, {6, 6, 6, 6}, {4, 4, 4, 12}, {4, 4, 10, 4}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        check_every_tiling(shapes[i], LATTASK_DOUBLE);
        check_every_tiling(shapes[i], LATTASK_SINGLE);
    }
}

static void check_refused(const int dims[4], const int tiles[2], const char *cause)
{
    lattask_lattice *lattice = NULL;
    CHECK_FAILS(lattask_lattice_create(test_runtime(), dims, tiles, &lattice), LATTASK_ERROR_ARGUMENT, cause);
    CHECK(lattice == NULL);
}

static void thin_tiles_are_refused(void)
{
    const int dims[4] = {4, 4, 6, 12}, tilings[][2] = {{4, 1}, {1, 7}, {6, 12}, {1, 1 << 30}};
    for (size_t i = 0; i < COUNT_OF(tilings); i++)
        check_refused(dims, tilings[i], "smallest tile is 2");
    check_refused(dims, (const int[]){-1, 1}, "tile");
    check_refused((const int[]){4, 4, 256, 256}, (const int[]){128, 128}, "4096");
}

static void bad_extents_are_refused(void)
{
    const int extents[] = {-4, 0, 2, 5, LATTASK_MAX_EXTENT + 2, 1 << 30};
    for (size_t i = 0; i < COUNT_OF(extents); i++)
        for (int mu = 0; mu < 4; mu++) {
            int dims[4] = {4, 4, 4, 4};
            dims[mu] = extents[i];
            check_refused(dims, NULL, test_format("%d", extents[i]));
        }
    check_refused(NULL, NULL, "NULL");
}

static void the_default_tiling_is_a_legal_one(void)
{
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++) {
        const setting on = make_setting(SHAPES[shape], 0, 0, LATTASK_DOUBLE);
        const int *tiles = lattask_lattice_tiles(on.lattice);
        for (int k = 0; k < 2; k++)
            CHECK(tiles[k] >= 1 && tiles[k] * LATTASK_MIN_TILE <= on.dims[2 + k]);
    }
}

/* Its gauge field has 576 bytes on each of 2.7e9 sites. */
static void a_huge_lattice_is_planned_and_its_fields_refused(void)
{
    const int dims[4] = {192, 192, 192, 384};
    const setting on = make_setting(dims, 1, 1, LATTASK_DOUBLE);
    CHECK(lattask_lattice_volume(on.lattice) == INT64_C(2717908992));
    lattask_field *field = NULL;
    CHECK_FAILS(lattask_gauge_create(on.lattice, LATTASK_DOUBLE, &field), LATTASK_ERROR_MEMORY, "1565.52 GB");
    CHECK_FAILS(lattask_vector_create(on.lattice, LATTASK_DOUBLE, LATTASK_BOTH, LATTASK_MAX_BATCH, &field),
                LATTASK_ERROR_MEMORY, "12524");
    CHECK(field == NULL);

    const setting small = make_setting(SHAPES[2], 1, 2, LATTASK_DOUBLE);
    CHECK(*measure(small, lattask_link_trace, make_gauge(small), 1) == 1);
}

static void the_largest_lattice_has_its_volume(void)
{
    const int dims[4] = {LATTASK_MAX_EXTENT, LATTASK_MAX_EXTENT, LATTASK_MAX_EXTENT, LATTASK_MAX_EXTENT};
    const setting on = make_setting(dims, 0, 0, LATTASK_DOUBLE);
    CHECK(lattask_lattice_volume(on.lattice) == INT64_C(1) << 48);
    lattask_field *field = NULL;
    CHECK_FAILS(lattask_vector_create(on.lattice, LATTASK_DOUBLE, LATTASK_BOTH, LATTASK_MAX_BATCH, &field),
                LATTASK_ERROR_MEMORY, "");
}

TEST_SUITE(TEST(every_tiling_gives_the_uncut_bits), TEST(thin_tiles_are_refused),
           TEST(bad_extents_are_refused), TEST(the_default_tiling_is_a_legal_one),
           TEST(a_huge_lattice_is_planned_and_its_fields_refused), TEST(the_largest_lattice_has_its_volume))
