/* The formats of openQCD and DDalphaAMG, which have one header and two orders of links. */
#include "tests/operators/io/files.h"

#include <math.h>
#include <string.h>

static const lattask_format FORMATS[] = {LATTASK_FORMAT_OPENQCD, LATTASK_FORMAT_DDALPHAAMG};
static const lattask_gauge_write_options OPENQCD = {sizeof OPENQCD, LATTASK_FORMAT_OPENQCD, 0, NULL};
static const int OBLONG[4] = {6, 4, 8, 4}, CUBIC[4] = {4, 4, 4, 6};

static void check_field(reading got, lattask_format format, ref_field gauge)
{
    if (!CHECK_THAT(got.status == LATTASK_OK && got.info.warning == NULL, "%s", got.message))
        return;
    CHECK(got.info.format == format && got.info.bits == 64 && got.info.checksum_count == 0);
    REQUIRE(memcmp(got.info.dims, gauge.dims, sizeof gauge.dims) == 0);
    CHECK_SAME_BITS(got.links, gauge.values, gauge.count);
}

static void check_both_formats(ref_field gauge, bool big_endian)
{
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        check_field(read_blob(headed_file(gauge, FORMATS[i], big_endian), strict()), FORMATS[i], gauge);
}

/* Independent links near 1, or far from it, have much the same plaquette in any order. Their gauge transform
 * has none in the wrong one. */
static void the_plaquette_tells_the_order_of_any_field(void)
{
    static const double roughnesses[] = {1e-3, 0.3, 100};
    for (size_t k = 0; k < 4 * COUNT_OF(roughnesses); k++) {
        const size_t mark = defer_mark();
        const ref_field gauge = ref_random_gauge(k & 1 ? CUBIC : OBLONG, k, roughnesses[k / 4]);
        test_context("case %zu", k);
        check_both_formats(k & 2 ? ref_transformed(gauge, 3) : gauge, k % 3 == 0);
        release_to(mark);
    }
}

/* Opening only guesses here, so one of the two files is read twice. */
static void reading_settles_the_order_on_a_large_lattice(void)
{
    check_both_formats(ref_random_gauge((int[]){12, 10, 12, 12}, 1, 1e-3), false);
}

static void unit_links_suit_both_formats(void)
{
    const ref_field cubic = ref_random_gauge(CUBIC, 1, 0), oblong = ref_random_gauge(OBLONG, 1, 0);
    check_field(read_blob(headed_file(cubic, FORMATS[1], false), strict()), FORMATS[0], cubic);
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        const char *path = save("input", headed_file(oblong, FORMATS[i], false));
        const reading guessed = read_path(path, strict());
        CHECK(guessed.status == LATTASK_OK && guessed.info.format == LATTASK_FORMAT_OPENQCD);
        CHECK_CONTAINS(guessed.message, "x and z extents exchanged");
        check_field(read_as(path, OBLONG, strict()), FORMATS[i], oblong);
    }
}

/* One changed link lowers six plaquettes, wherever it is taken to be. */
static void a_field_that_suits_both_orders_gets_a_warning(void)
{
    const ref_field gauge = ref_random_gauge(CUBIC, 1, 0);
    gauge.values[0] = gauge.values[8] = -1;
    CHECK_CONTAINS(read_blob(headed_file(gauge, FORMATS[1], false), strict()).message,
                   "also suits a DDalphaAMG");
}

/* The x and y links are diag(-1, -1, 1). */
static void constant_links_get_that_warning_too(void)
{
    static const int large[4] = {12, 10, 12, 12};
    for (int k = 0; k < 2; k++) {
        const ref_field gauge = ref_random_gauge(k == 0 ? CUBIC : large, 1, 0);
        for (size_t i = 0; i < gauge.count; i += SITE_REALS)
            gauge.values[i] = gauge.values[i + 8] = gauge.values[i + 18] = gauge.values[i + 26] = -1;
        CHECK_CONTAINS(read_blob(headed_file(gauge, FORMATS[1], false), strict()).message,
                       "also suits a DDalphaAMG");
    }
}

static void given_extents_do_not_overrule_the_plaquette(void)
{
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        const char *path = save("input", headed_file(ref_random_gauge(OBLONG, 1, 0.1), FORMATS[i], false));
        const reading got = read_as(path, (int[]){8, 4, 6, 4}, lenient());
        CHECK(got.status == LATTASK_ERROR_ARGUMENT);
        CHECK_CONTAINS(got.message, "the field is 6x4x8x4");
    }
}

static void check_damage(ref_field gauge, lattask_format format)
{
    const blob sound = headed_file(gauge, format, false);
    check_refused_at_open(head(sound, 20), "truncated");
    check_refused_at_open(head(sound, sound.size - 1), "openQCD or DDalphaAMG file: truncated");
    check_refused_at_open(head(sound, 12 + sound.size / 2), "truncated"); /* the size of 32 bits */
    check_refused_at_open(join(sound, text_blob("\n")), "trailing data");

    blob file = head(sound, sound.size);
    file.bytes[0] = 5;
    check_refused_at_open(file, "t extent, 5, is odd");

    file = head(sound, sound.size);
    memset(file.bytes + 16, 0, 8);
    check_refused(file, strict(), LATTASK_ERROR_CHECKSUM, "wrong plaquette: the header gives 0,");
    const reading forced = read_blob(file, lenient());
    REQUIRE(forced.status == LATTASK_OK && forced.info.format == format);
    CHECK_CONTAINS(forced.message, "ignoring a wrong plaquette");
    CHECK_SAME_BITS(forced.links, gauge.values, gauge.count);

    memset(file.bytes + 24, 0, file.size - 24);
    check_refused_at_open(file, "do not start as the links");

    file = head(sound, sound.size);
    memset(file.bytes + file.size / 2, 0, file.size / 2);
    check_refused(file, lenient(), LATTASK_ERROR_NUMERIC, "far from SU(3)");

    /* Too slight for the check against SU(3). */
    const ref_field changed = ref_copy(gauge);
    changed.values[1000] += 2e-5;
    file = headed_file(changed, format, false);
    memcpy(file.bytes, sound.bytes, 24);
    check_refused(file, strict(), LATTASK_ERROR_CHECKSUM, "wrong plaquette");

    changed.values[SITE_REALS] = NAN;
    file = headed_file(changed, format, false);
    memcpy(file.bytes, sound.bytes, 24);
    check_refused(file, lenient(), LATTASK_ERROR_NUMERIC, "site (1, 0, 0, 0) in direction x is not finite");
}

static void damage_is_named(void)
{
    for (size_t k = 0; k < 4; k++) {
        test_context("case %zu", k);
        check_damage(ref_transformed(ref_random_gauge(k & 1 ? CUBIC : OBLONG, 1, 0.3), 2), FORMATS[k / 2]);
    }
}

static double plaquette_in(blob file)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < 8; i++)
        bits |= (uint64_t)file.bytes[16 + i] << 8 * i;
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void openqcd_files_are_written_from_any_tiling_and_precision(void)
{
    const ref_field gauge = ref_random_gauge(DIMS, 4, 0.3);
    for (setting on = {.dims = DIMS}; next_setting(&on);) {
        lattask_field *field = upload(on, gauge);
        REQUIRE_OK(lattask_gauge_file_write(field, scratch_path("output"), &OPENQCD));
        const ref_field held = download(field, 0);
        const blob file = load(scratch_path("output")), expected = headed_file(held, OPENQCD.format, false);
        check_field(read_path(scratch_path("output"), strict()), OPENQCD.format, held);
        CHECK_CLOSE(plaquette_in(file), plaquette_in(expected), 1e-13);
        memcpy(expected.bytes + 16, file.bytes + 16, 8);
        CHECK(same_bytes(file, expected));
    }
}

static void what_cannot_be_written_is_refused(void)
{
    lattask_field *gauge = make_gauge(make_setting(CUBIC, 1, 1, LATTASK_DOUBLE));
    lattask_gauge_write_options options = OPENQCD;
    lattask_checksum checksums[2];
    REQUIRE_OK(lattask_gauge_file_checksums(gauge, &options, checksums));
    CHECK(checksums[0].name == NULL && checksums[1].name == NULL);
    options.bits = 32;
    CHECK_FAILS(lattask_gauge_file_write(gauge, scratch_path("output"), &options), LATTASK_ERROR_ARGUMENT,
                "holds only 64 bits");
    options.format = LATTASK_FORMAT_DDALPHAAMG;
    CHECK_FAILS(lattask_gauge_file_write(gauge, scratch_path("output"), &options), LATTASK_ERROR_ARGUMENT,
                "only read");
    CHECK(files_in_scratch_folder() == 0);
}

TEST_SUITE(TEST(the_plaquette_tells_the_order_of_any_field),
           TEST(reading_settles_the_order_on_a_large_lattice), TEST(unit_links_suit_both_formats),
           TEST(a_field_that_suits_both_orders_gets_a_warning), TEST(constant_links_get_that_warning_too),
           TEST(given_extents_do_not_overrule_the_plaquette), TEST(damage_is_named),
           TEST(openqcd_files_are_written_from_any_tiling_and_precision),
           TEST(what_cannot_be_written_is_refused))
