/* The caller's extents serve a file that lacks them, and must be those of any other. */
#include "tests/operators/io/files.h"

static const encoding DOUBLE = {3, 64, true};

static double *unit_links(void)
{
    return ref_random_gauge(DIMS, 1, 0).values;
}

static void check_misfit(blob content, const int dims[4], const char *cause)
{
    const reading got = read_as(save("input", content), dims, lenient());
    CHECK(!got.opened && got.status == LATTASK_ERROR_ARGUMENT);
    CHECK_CONTAINS(got.message, cause);
}

static void a_lone_record_shows_its_encoding(void)
{
    const double *const fields[] = {sample_links(), unit_links()};
    for (int number = 0; number < 16; number++) {
        const size_t mark = defer_mark();
        const encoding as = {number & 4 ? 2 : 3, number & 1 ? 64 : 32, number & 2};
        const double *links = fields[number / 8];
        const blob file = lime_file(lime_records(links, as, "ildg-binary-data"), "d");
        test_context("variant %d", number);
        const reading got = read_as(save("input", file), DIMS, strict());
        CHECK(check_reading(got, links, as, "no checksum").info.format == LATTASK_FORMAT_ILDG);
        check_refused_at_open(file, test_format("1920 sites in %d bits, but no extents", as.bits));

        /* In the other precision, the bytes would suit one of these. */
        check_misfit(file, (int[]){4, 6, 8, 20}, "1920 sites, but the extents given, 4x6x8x20, make 3840");
        check_misfit(file, (int[]){4, 6, 4, 10}, "make 960");
        release_to(mark);
    }
}

static void the_records_that_are_there_count(void)
{
    const double *links = sample_links();
    const lime_parts parts = lime_records(links, DOUBLE, "scidac-binary-data");
    check_reading(read_as(save("input", lime_file(parts, "urdc")), DIMS, strict()), links, DOUBLE, NULL);
    check_reads(lime_file(parts, "fdc"), links, DOUBLE, NULL);

    const blob damaged = lime_file(parts, "cd");
    damaged.bytes[damaged.size - 1] ^= 1;
    CHECK(read_as(save("input", damaged), DIMS, strict()).status == LATTASK_ERROR_CHECKSUM);
}

static void a_header_may_lack_an_extent(void)
{
    const double *links = sample_links();
    lime_parts parts = lime_records(links, DOUBLE, "ildg-binary-data");
    parts.format = replace_in_record(parts.format, "<lt>10</lt>", "");
    const blob files[] = {lime_file(parts, "idc"),
                          replace(nersc_file(links, DOUBLE, NULL), "DIMENSION_3 = 8\n", "")};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        check_reading(read_as(save("input", files[i]), DIMS, strict()), links, DOUBLE, NULL);
}

static void a_file_with_extents_must_agree(void)
{
    const double *links = sample_links();
    const lime_parts parts = lime_records(links, DOUBLE, "ildg-binary-data");
    const blob files[] = {lime_file(parts, "idc"), lime_file(parts, "frdc"), milc_file(links, DOUBLE, NULL),
                          nersc_file(links, DOUBLE, NULL)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        check_reading(read_as(save("input", files[i]), DIMS, strict()), links, DOUBLE, NULL);
        check_misfit(files[i], (int[]){6, 4, 8, 10}, "is 4x6x8x10, but the extents given are 6x4x8x10");
    }
    lattask_gauge_file *file = NULL;
    CHECK_FAILS(lattask_gauge_file_open_as(scratch_path("input"), (int[]){4, 3, 16, 10}, &file),
                LATTASK_ERROR_ARGUMENT, "extent along y is 3");
}

static void a_lone_record_must_hold_whole_sites_of_links(void)
{
    const blob links = encode_links(sample_links(), DOUBLE);
    const blob noise = encode_links(ref_noise(DIMS, 12, 1).values, DOUBLE);
    check_refused_at_open(lime_record("ildg-binary-data", head(links, links.size - 8)), "no whole number");
    check_refused_at_open(lime_record("ildg-binary-data", head(links, 576)), "nothing describes the data");
    check_refused_at_open(lime_record("scidac-binary-data", noise), "do not start as the links");
}

TEST_SUITE(TEST(a_lone_record_shows_its_encoding), TEST(the_records_that_are_there_count),
           TEST(a_header_may_lack_an_extent), TEST(a_file_with_extents_must_agree),
           TEST(a_lone_record_must_hold_whole_sites_of_links))
