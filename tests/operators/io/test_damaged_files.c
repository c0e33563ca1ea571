/* A damaged file is refused, and the message names the cause. */
#include "tests/operators/io/files.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const encoding SINGLE = {3, 32, true};

enum { MILC, NERSC, ILDG, FORMAT_COUNT };

static lime_parts ildg_records(const double *links)
{
    return lime_records(links, SINGLE, "ildg-binary-data");
}

/* In each, the links come last. */
static blob file_in(int format, const double *links)
{
    test_context("format %d", format);
    if (format == MILC)
        return milc_file(links, SINGLE, NULL);
    return format == NERSC ? nersc_file(links, SINGLE, "") : lime_file(ildg_records(links), "icd");
}

static void what_is_no_gauge_file(void)
{
    check_refused_at_open(text_blob(""), "empty");
    check_refused_at_open(text_blob("plaquette 0.59\n"), "unknown format");
    check_refused_at_open(text_blob("\x1f\x8b\x08"), "gzip");
    REQUIRE(mkfifo(scratch_path("pipe"), 0600) == 0);
    const char *const cases[][2] = {{scratch_folder(), "is a directory"},
                                    {scratch_path("pipe"), "is a pipe"},
                                    {scratch_path("absent"), "No such file"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const reading got = read_path(cases[i][0], strict());
        CHECK(got.status == LATTASK_ERROR_FILE);
        CHECK_CONTAINS(got.message, cases[i][1]);
    }
}

static void one_flipped_bit(void)
{
    const double *links = sample_links();
    for (int format = 0; format < FORMAT_COUNT; format++) {
        const blob file = file_in(format, links);
        file.bytes[file.size - 1] ^= 1;
        check_refused(file, strict(), LATTASK_ERROR_CHECKSUM, "wrong checksum");
        const reading forced = read_blob(file, lenient());
        CHECK(forced.status == LATTASK_OK);
        CHECK_CONTAINS(forced.message, "ignoring a wrong checksum");

        file.bytes[file.size - 4] ^= 0x40; /* in the exponent */
        check_refused(file, strict(), LATTASK_ERROR_CHECKSUM, "wrong checksum");
        check_refused(file, lenient(), LATTASK_ERROR_NUMERIC, "site (3, 5, 7, 9) in direction t");
    }
}

static void second_checksum_counts_too(void)
{
    const blob file = file_in(MILC, sample_links());
    file.bytes[95] ^= 1;
    check_refused(file, strict(), LATTASK_ERROR_CHECKSUM, "milc_sum31");
}

static void links_outside_su3(void)
{
    double *links = sample_links();
    double *link = links + (1 + 4 * (2 + 6 * (3 + 8 * 4))) * SITE_REALS + 18;
    for (size_t i = 12; i < 18; i++)
        link[i] = -link[i]; /* still unitary */
    for (int format = 0; format < FORMAT_COUNT; format++)
        check_refused(file_in(format, links), lenient(), LATTASK_ERROR_NUMERIC,
                      "site (1, 2, 3, 4) in direction y is far from SU(3)");
    link[SITE_REALS + 18] = NAN;
    for (int format = 0; format < FORMAT_COUNT; format++)
        check_refused(file_in(format, links), (lattask_gauge_read_options)LATTASK_GAUGE_READ_OPTIONS,
                      LATTASK_ERROR_NUMERIC, "site (2, 2, 3, 4) in direction z is not finite");
}

static void too_short_or_too_long(void)
{
    const double *links = sample_links();
    for (int format = 0; format < FORMAT_COUNT; format++) {
        const blob file = file_in(format, links);
        const size_t sizes[] = {14, 90, 200, file.size / 2, file.size - 1};
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            check_refused_at_open(head(file, sizes[i]), "truncated");
        check_refused_at_open(join(file, text_blob(format == ILDG ? "\nx" : "\n")), "trailing data");
    }
    const blob endless = file_in(ILDG, links);
    put_integer(endless.bytes + 8, UINT64_MAX - 143, 8, true);
    check_refused_at_open(endless, "truncated");
}

static void truncated_after_opening(void)
{
    const char *path = save("input", file_in(MILC, sample_links()));
    lattask_lattice *lattice = make_setting(DIMS, 2, 2, LATTASK_DOUBLE).lattice;
    lattask_gauge_file *file = NULL;
    lattask_field *gauge = NULL;
    REQUIRE_OK(lattask_gauge_file_open(path, &file));
    CHECK(truncate(path, 100000) == 0);
    CHECK_FAILS(lattask_gauge_file_read(file, lattice, NULL, &gauge), LATTASK_ERROR_FILE, "has shrunk");
    lattask_gauge_file_close(file);
}

static void lattice_of_other_extents(void)
{
    const char *path = save("input", file_in(MILC, sample_links()));
    lattask_lattice *lattice = make_setting((const int[]){6, 4, 8, 10}, 1, 1, LATTASK_DOUBLE).lattice;
    lattask_gauge_file *file = NULL;
    lattask_field *gauge = NULL;
    REQUIRE_OK(lattask_gauge_file_open(path, &file));
    CHECK_FAILS(lattask_gauge_file_read(file, lattice, NULL, &gauge), LATTASK_ERROR_ARGUMENT, "6x4x8x10");
    lattask_gauge_file_close(file);
}

static void impossible_extents(void)
{
    static const struct {
        int extent;
        const char *cause;
    } cases[] = {
        {0, "y extent, 0, is zero"}, {-6, "is negative"},       {7, "is odd"},
        {2, "is too small"},         {1 << 30, "is too large"}, {LATTASK_MAX_EXTENT + 2, "is too large"},
        {8, "extents are wrong"}};
    const double *links = sample_links();
    const blob milc = milc_file(links, SINGLE, NULL), nersc = nersc_file(links, SINGLE, "");
    const lime_parts sound = ildg_records(links);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const int extent = cases[i].extent;
        lime_parts parts = sound;
        parts.format = replace_in_record(sound.format, "<ly>6", test_format("<ly>%d", extent));
        parts.file = replace_in_record(sound.file, "4 6", test_format("4 %d", extent));
        put_integer(milc.bytes + 8, (uint64_t)extent, 4, true);
        check_refused_at_open(milc, cases[i].cause);
        check_refused_at_open(replace(nersc, "_2 = 6", test_format("_2 = %d", extent)), cases[i].cause);
        check_refused_at_open(lime_file(parts, "idc"), cases[i].cause);
        check_refused_at_open(lime_file(parts, "frdc"), cases[i].cause);
    }
    check_refused_at_open(replace(nersc, "_2 = 6", "_2 = 4294967302"), "is too large");
}

static void field_too_large_for_memory(void)
{
    const blob header = head(file_in(MILC, sample_links()), 96);
    for (size_t mu = 0; mu < 4; mu++)
        put_integer(header.bytes + 4 + 4 * mu, mu < 3 ? 256 : 1024, 4, true);
    check_refused_at_open(header, "take 4947802324992 bytes");

    const char *path = save("sparse", header);
    if (truncate(path, 96 + ((off_t)288 << 34)) != 0)
        skip_test("the file system holds no sparse file of 5 TB");
    const reading got = read_path(path, strict());
    CHECK(got.opened && got.status == LATTASK_ERROR_MEMORY);
    CHECK_CONTAINS(got.message, "memory: a field needs 9895.60 GB");
}

static void damaged_site_list(void)
{
    uint32_t order[VOLUME];
    for (uint32_t place = 0; place < VOLUME; place++)
        order[place] = place == 9 ? 8 : place;
    const blob file = milc_file(sample_links(), SINGLE, order);
    check_refused(file, lenient(), LATTASK_ERROR_FORMAT, "entry 9, site 8, is a repeat");
    put_integer(file.bytes + 88, VOLUME, 4, true);
    check_refused(file, lenient(), LATTASK_ERROR_FORMAT, "outside the lattice");
}

static void nersc_header_that_makes_no_sense(void)
{
    static const char *const edits[][3] = {
        {"IEEE32", "IEEE64", "type contradicts the size of the data"},
        {"_3x3", "", "would suit 3 rows in 32 bits"},
        {"SU3", "SU2", "DATATYPE is \"4D_SU2_GAUGE_3x3\""},
        {"IEEE32BIG", "VAX", "FLOATING_POINT is \"VAX\""},
        {"IEEE32BIG", "IEEE32MIDDLE", "FLOATING_POINT is"},
        {"DIMENSION_3 = 8\n", "", "no DIMENSION_3"},
        {"_3 = 8", "_3 = 8.5", "DIMENSION_3 is \"8.5\""},
        {"CHECKSUM = ", "CHECKSUM = z", "CHECKSUM is"},
        {"PLAQUETTE = 0.", "PLAQUETTE = 0,", "PLAQUETTE is"},
        {"END_HEADER", "", "no END_HEADER"},
    };
    const blob file = nersc_file(sample_links(), SINGLE, NULL);
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        check_refused_at_open(replace(file, edits[i][0], edits[i][1]), edits[i][2]);
    check_refused(replace(file, "BIG", "LITTLE"), strict(), LATTASK_ERROR_CHECKSUM, "nersc_checksum");
}

static void nersc_means_that_contradict_the_links(void)
{
    const double *links = sample_links();
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    const double trace = *measure(on, lattask_link_trace, field_of(on, links), 1);
    const char *const cases[][2] = {
        {"PLAQUETTE = 1\n", "wrong plaquette"},
        {"PLAQUETTE = nan\n", "wrong plaquette"},
        {test_format("LINK_TRACE = %.10f\n", trace + 2e-5), "wrong link trace"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const blob file = nersc_file(links, SINGLE, cases[i][0]);
        check_refused(file, strict(), LATTASK_ERROR_CHECKSUM, cases[i][1]);
        const reading forced = read_blob(file, lenient());
        CHECK(forced.status == LATTASK_OK);
        CHECK_CONTAINS(forced.message, cases[i][1]);
    }
    const blob swapped =
        replace(replace(nersc_file(links, SINGLE, NULL), "_1 = 4", "_1 = 6"), "_2 = 6", "_2 = 4");
    check_refused(swapped, strict(), LATTASK_ERROR_CHECKSUM, "wrong plaquette");
}

static void lime_records_that_make_no_sense(void)
{
    static const char *const edits[][3] = {
        {"su3gauge", "su2gauge", "\"su2gauge\", not su3gauge"},
        {"<precision>32", "<precision>64", "type contradicts the size of the data"},
        {"<precision>32", "<precision>16", "not 32 or 64"},
        {"<precision>", "<rows>1</rows><precision>", "<rows> in the ildg-format record is \"1\", not 2 or 3"},
        {"<lt>10</lt>", "", "has no <lt>"},
        {"4</lx><ly>6", "6</lx><ly>4", "not the extents in the ildg-format record"},
    };
    const lime_parts sound = ildg_records(sample_links());
    lime_parts parts = sound;
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        parts.format = replace_in_record(sound.format, edits[i][0], edits[i][1]);
        check_refused_at_open(lime_file(parts, "fridc"), edits[i][2]);
    }
    check_refused_at_open(lime_file(sound, "fri"), "holds no gauge field");
    check_refused_at_open(lime_file(sound, "dc"), "nothing describes the data");

    parts.field = replace_in_record(replace_in_record(sound.field, "Matrix", "Vector"), ">72<", ">24<");
    check_refused_at_open(lime_file(parts, "frdc"),
                          "no gauge field, but SciDAC data of type \"ColorVector\"");
}

static void xml_entities_are_not_expanded(void)
{
    lime_parts parts = ildg_records(sample_links());
    const char *declaration =
        test_format("?><!DOCTYPE a [<!ENTITY x SYSTEM \"%s\">]>", save("extent", text_blob("4")));
    parts.format = replace_in_record(replace_in_record(parts.format, "?>", declaration), "<lx>4", "<lx>&x;");
    check_refused_at_open(lime_file(parts, "idc"), "has no <lx>");
}

/* Whatever one changed byte of a header does, it never gives other links. */
static void no_header_byte_changes_the_links(void)
{
    const double *links = sample_links();
    for (int format = 0; format < FORMAT_COUNT; format++) {
        const blob file = file_in(format, links);
        const reading sound = read_blob(file, strict());
        REQUIRE(sound.status == LATTASK_OK);
        for (size_t at = 0; at < file.size - REALS * sizeof(float); at += 3) {
            const size_t mark = defer_mark();
            const blob changed = head(file, file.size);
            changed.bytes[at] ^= (unsigned char)(1U << (at % 8));
            test_context("format %d, byte %zu", format, at);
            const reading got = read_blob(changed, strict());
            if (got.status == LATTASK_OK)
                CHECK_SAME_BITS(got.links, sound.links, REALS);
            release_to(mark);
        }
    }
}

static void a_part_of_a_set_is_named_as_such(void)
{
    const double *links = sample_links();
    const lime_parts whole = ildg_records(links);
    lime_parts part = whole;
    part.data = lime_record("ildg-binary-data", head(encode_links(links, SINGLE), REALS * sizeof(float) / 2));
    for (int volume_format = 1; volume_format <= 3; volume_format++) {
        part.file = replace_in_record(whole.file, "<volfmt>0", test_format("<volfmt>%d", volume_format));
        check_refused_at_open(lime_file(part, "frdc"), "one part of a SciDAC part-file or multi-file set");
        check_refused_at_open(lime_file(part, "fridc"), "one part of");
    }
    const blob sites = lime_record("scidac-sitelist", head(encode_links(links, SINGLE), 2 * VOLUME));
    check_refused_at_open(join(sites, lime_file(part, "d")), "one part of");
    check_refused_at_open(join(sites, lime_file(part, "dd")), "one part of");

    part.data = whole.data;
    check_reads(lime_file(part, "fridc"), links, SINGLE, NULL);
}

TEST_SUITE(TEST(what_is_no_gauge_file), TEST(one_flipped_bit), TEST(second_checksum_counts_too),
           TEST(links_outside_su3), TEST(too_short_or_too_long), TEST(truncated_after_opening),
           TEST(lattice_of_other_extents), TEST(impossible_extents), TEST(field_too_large_for_memory),
           TEST(damaged_site_list), TEST(nersc_header_that_makes_no_sense),
           TEST(nersc_means_that_contradict_the_links), TEST(lime_records_that_make_no_sense),
           TEST(xml_entities_are_not_expanded), TEST(no_header_byte_changes_the_links),
           TEST(a_part_of_a_set_is_named_as_such))
