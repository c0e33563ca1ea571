/* Every legal way to store a field gives that field. */
#include "tests/operators/io/files.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const encoding SINGLE = {3, 32, true};
static const encoding DOUBLE = {3, 64, true};

static encoding encoding_number(int number)
{
    const encoding as = {.bits = number & 1 ? 64 : 32, .big_endian = number & 2, .rows = number & 4 ? 2 : 3};
    test_context("%d rows, %d bits, %s-endian", as.rows, as.bits, as.big_endian ? "big" : "little");
    return as;
}

static void milc_in_both_byte_orders_and_widths(void)
{
    const double *links = sample_links();
    for (int number = 0; number < 4; number++) {
        const encoding as = encoding_number(number);
        CHECK(check_reads(milc_file(links, as, NULL), links, as, NULL).info.format == LATTASK_FORMAT_MILC);
    }
}

static void milc_with_a_site_list(void)
{
    const double *links = sample_links();
    uint32_t order[VOLUME];
    for (int number = 0; number < 4; number++) {
        const encoding as = encoding_number(number);
        const uint32_t run = number < 2 ? 1 : 5; /* of sites that stay together */
        for (uint32_t place = 0; place < VOLUME; place++)
            order[place] = (place / run * run * 7 + place % run + 10) % VOLUME;
        check_reads(milc_file(links, as, order), links, as, NULL);
    }
}

static void nersc_in_every_encoding(void)
{
    const double *links = sample_links();
    for (int number = 0; number < 8; number++) {
        const encoding as = encoding_number(number);
        const blob file = nersc_file(links, as, NULL);
        CHECK(check_reads(file, links, as, NULL).info.format == LATTASK_FORMAT_NERSC);
        const blob bare = replace(file, as.big_endian ? "BIG\n" : "LITTLE\n", "\n");
        check_reads(bare, links, as, NULL);
        check_reads(replace(bare, "CHECKSUM", "COMMENT"), links, as, "no checksum");
    }
}

static void third_row_is_rebuilt_in_double(void)
{
    const reading got = read_blob(nersc_file(sample_links(), (encoding){2, 32, true}, NULL), strict());
    REQUIRE(got.status == LATTASK_OK);
    for (const double *u = got.links; u < got.links + SITE_REALS; u += 18)
        CHECK_CLOSE(u[12], u[2] * u[10] - u[3] * u[11] - u[4] * u[8] + u[5] * u[9], 1e-15);
}

static void nersc_headers_as_writers_vary_them(void)
{
    static const char *const edits[][2] = {
        {"FLOATING_POINT = IEEE32BIG\n", ""},
        {"IEEE32BIG", ""},
        {"DIMENSION_2 = 6", " \tDIMENSION_2=6  "},
        {"CHECKSUM = ", "CHECKSUM   =\t0x"},
        {"_3x3", "_3X3"},
        {"END_HEADER", "\nno equals sign\nEMPTY =\n= 4\nNOTE = END_HEADER = soon\nEND_HEADER "},
        {"END_HEADER", "DIMENSION_1 = 4\nCHECKSUM =\nEND_HEADER"},
        {"DATATYPE", "DIMENSION_4 = 12\nDATATYPE"},
        {"BEGIN_HEADER", "\xef\xbb\xbf"
                         "BEGIN_HEADER"},
        {"PLAQUETTE", "OLD_PLAQUETTE = 3\nplaquette"},
    };
    const double *links = sample_links();
    const blob file = nersc_file(links, SINGLE, NULL);
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        test_context("%s", edits[i][1]);
        check_reads(replace(file, edits[i][0], edits[i][1]), links, SINGLE, NULL);
    }

    test_context("CRLF");
    const blob header = head(file, position(file, "END_HEADER") + strlen("END_HEADER\n"));
    blob crlf = text_blob("");
    for (size_t i = 0; i < header.size; i++)
        crlf = join(crlf, header.bytes[i] == '\n' ? text_blob("\r\n") : copy_of(header.bytes + i, 1));
    check_reads(join(crlf, encode_links(links, SINGLE)), links, SINGLE, NULL);
}

static void nersc_means_with_few_digits(void)
{
    const double *links = sample_links();
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    const double trace = *measure(on, lattask_link_trace, field_of(on, links), 1);
    for (int digits = 3; digits <= 17; digits += 2) {
        test_context("%d digits", digits);
        check_reads(nersc_file(links, DOUBLE, test_format("LINK_TRACE = %.*f\n", digits, trace)), links,
                    DOUBLE, NULL);
        check_reads(nersc_file(links, DOUBLE, test_format("LINK_TRACE = %.*E\n", digits, trace)), links,
                    DOUBLE, NULL);
    }
}

static void lime_records_in_any_order(void)
{
    static const struct {
        const char *letters;
        lattask_format format;
        const char *warning;
    } cases[] = {
        {"fridc", LATTASK_FORMAT_ILDG, NULL},       {"idc", LATTASK_FORMAT_ILDG, NULL},
        {"ucudurufuiu", LATTASK_FORMAT_ILDG, NULL}, {"id", LATTASK_FORMAT_ILDG, "no checksum"},
        {"frdc", LATTASK_FORMAT_SCIDAC, NULL},      {"drf", LATTASK_FORMAT_SCIDAC, "no checksum"},
    };
    const double *links = sample_links();
    for (int number = 0; number < 4; number++) {
        const encoding as = number & 1 ? DOUBLE : SINGLE;
        const lime_parts parts =
            lime_records(links, as, number & 2 ? "scidac-binary-data" : "ildg-binary-data");
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            const size_t mark = defer_mark();
            test_context("%s, variant %d", cases[i].letters, number);
            const reading got = check_reads(lime_file(parts, cases[i].letters), links, as, cases[i].warning);
            CHECK(got.info.format == cases[i].format);
            release_to(mark);
        }
    }
}

static void ildg_with_two_rows(void)
{
    const double *links = sample_links();
    const encoding as = {2, 64, true};
    check_reads(lime_file(lime_records(links, as, "ildg-binary-data"), "idc"), links, as, NULL);
}

static void ildg_with_untidy_xml(void)
{
    static const char *const edits[][2] = {
        {"<?xml", "\n   <?xml"},
        {"<?xml version=\"1.0\"?>", "format: "},
        {"?>", " encoding=\"no-such\"?>"},
        {"<lx>4", "<!-- <lx>8</lx> -->\n <lx>\n  4 "},
        {"su3gauge", " su3gauge "},
        {"su3gauge", "su3<!-- -->ga<![CDATA[u]]>&#103;e"},
        {"<precision>", "<rows>3</rows><precision>"},
        {"<field>", "<note>R & D &nbsp; \xe9\xff</note><field>"},
        {"<ildgFormat>", "<ildgFormat xmlns=\"http://www.lqcd.org/ildg\" xsi:undeclared=\"prefix\">"},
        {"<ildgFormat>", "<ildgFormat xmlns=\"urn:example>"},
        {"<ildgFormat>", "<ildgFormat a=\"1\"\n b='2 c=\"3\">\n"},
        {"<ildgFormat>", "<ildgFormat a=\"1 b=\"2>"},
        {"<ildgFormat>", "<ildgFormat a=1\"><empty b=\"/>"},
        {"1.0\"?>", "1.0?>"},
        {"<lx>4", "<!-- <a b --><lx unit=\"a>0\">4"},
        {"<lx>4</lx>", "<i:lx xmlns:i=\"urn:example\">4</i:lx>"},
        {"</ly>", ""},
        {"</ildgFormat>", ""},
        {"</ildgFormat>", "</ildgFormat>   \n more"},
    };
    const double *links = sample_links();
    const lime_parts tidy = lime_records(links, SINGLE, "ildg-binary-data");
    lime_parts parts = tidy;
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        test_context("%s for %s", edits[i][1], edits[i][0]);
        parts.format = replace_in_record(tidy.format, edits[i][0], edits[i][1]);
        check_reads(lime_file(parts, "idc"), links, SINGLE, NULL);
    }

    test_context("NUL and stale bytes");
    parts.format = replace_in_record(tidy.format, "</ildgFormat>", "</ildgFormat>#<lx>8</lx>");
    parts.format.bytes[position(parts.format, "#<lx>")] = '\0';
    check_reads(lime_file(parts, "idc"), links, SINGLE, NULL);

    test_context("last record unpadded");
    const blob file = lime_file(tidy, "idcu");
    check_reads(head(file, file.size - 6), links, SINGLE, NULL);

    test_context("blanks after the last record");
    check_reads(join(file, text_blob("\n")), links, SINGLE, NULL);
    check_reads(join(lime_file(tidy, "icd"), text_blob(" \r\n")), links, SINGLE, NULL);

    test_context("open quotes in SciDAC's records");
    parts.file = replace_in_record(tidy.file, "<scidacFile", "<scidacFile a=\"");
    parts.field = replace_in_record(tidy.field, "<scidacRecord", "<scidacRecord a=\"");
    parts.checksum = replace_in_record(tidy.checksum, "<scidacChecksum", "<scidacChecksum a=\"");
    check_reads(lime_file(parts, "frdc"), links, SINGLE, NULL);

    test_context("unreadable checksum");
    parts.checksum = replace_in_record(tidy.checksum, "<suma>", "<suma>?");
    check_reads(lime_file(parts, "idc"), links, SINGLE, "unreadable; no checksum");
}

static void gauge_field_among_other_fields(void)
{
    const double *links = sample_links();
    const lime_parts gauge = lime_records(links, SINGLE, "scidac-binary-data");
    lime_parts other = lime_records(links, DOUBLE, "scidac-binary-data");
    check_reads(join(lime_file(gauge, "frdc"), lime_file(other, "rdc")), links, SINGLE, "2 gauge fields");

    other.field = replace_in_record(other.field, "<datacount>4", "<datacount>3");
    const blob before = lime_file(other, "frdc"), after = lime_file(other, "rdc");
    check_reads(join(join(before, lime_file(gauge, "rdc")), after), links, SINGLE, NULL);
    check_reads(join(join(before, lime_file(gauge, "rd")), after), links, SINGLE, "no checksum");

    other.field = replace_in_record(gauge.field, "<datatype>", "<globaldata>1</globaldata><datatype>");
    check_reads(join(lime_file(other, "frdc"), lime_file(gauge, "rdc")), links, SINGLE, NULL);
}

static void links_past_four_gigabytes(void)
{
    const double *links = sample_links();
    const blob rest = lime_file(lime_records(links, DOUBLE, "ildg-binary-data"), "idc");
    const blob hole = lime_record("hole", text_blob(""));
    const off_t hole_size = ((off_t)1 << 32) + 8;
    put_integer(hole.bytes + 8, (uint64_t)hole_size, 8, true);
    const char *path = save("sparse", hole);
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    CHECK(pwrite(descriptor, rest.bytes, rest.size, (off_t)hole.size + hole_size) == (ssize_t)rest.size);
    close(descriptor);

    const reading got = read_path(path, strict());
    REQUIRE(got.status == LATTASK_OK);
    CHECK_SAME_BITS(got.links, links, REALS);
}

static void links_are_reunitarized_by_default(void)
{
    const blob file = milc_file(sample_links(), SINGLE, NULL);
    const reading stored = read_blob(file, strict());
    const reading projected = read_blob(file, (lattask_gauge_read_options)LATTASK_GAUGE_READ_OPTIONS);
    REQUIRE(stored.status == LATTASK_OK && projected.status == LATTASK_OK);
    REQUIRE_OK(lattask_reunitarize(stored.gauge));
    double *expected = test_alloc(REALS, sizeof *expected);
    REQUIRE_OK(lattask_field_export(stored.gauge, expected, REALS * sizeof(double), NULL));
    CHECK_SAME_BITS(projected.links, expected, REALS);
    CHECK(projected.links[0] != stored.links[0]);
}

static void ildg_fields_of_other_groups_are_skipped(void)
{
    const double *links = sample_links();
    const lime_parts gauge = lime_records(links, SINGLE, "ildg-binary-data");
    lime_parts other = lime_records(links, DOUBLE, "ildg-binary-data");
    other.format = replace_in_record(other.format, "su3gauge", "u1phase");
    const blob foreign = lime_file(other, "idc");
    check_reads(join(join(foreign, lime_file(gauge, "idc")), foreign), links, SINGLE, NULL);
    check_refused_at_open(join(foreign, foreign), "\"u1phase\", not su3gauge");
}

static blob name_record(const char *bytes, size_t size)
{
    return lime_record("ildg-data-lfn", copy_of(bytes, size));
}

static void the_logical_name_may_be_anywhere(void)
{
    const double *links = sample_links();
    const blob field = lime_file(lime_records(links, SINGLE, "ildg-binary-data"), "idc");
    const blob bare = name_record("lfn://a", 7), padded = name_record(" lfn://b\n\0old", 13);
    const struct {
        blob file;
        const char *name, *warning;
    } cases[] = {
        {field, NULL, NULL},
        {join(bare, field), "lfn://a", NULL},
        {join(field, padded), "lfn://b", NULL},
        {join(join(padded, field), bare), "lfn://a", NULL},
        {join(field, name_record("", 1)), NULL, NULL},
        {join(field, name_record("a\xff", 2)), NULL, "ildg-data-lfn record is unreadable"},
        {join(field, name_record(test_format("%01025d", 7), 1025)), NULL, "unreadable"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_context("case %zu", i);
        CHECK(has_logical_name(check_reads(cases[i].file, links, SINGLE, cases[i].warning).info,
                               cases[i].name));
    }
}

TEST_SUITE(TEST(milc_in_both_byte_orders_and_widths), TEST(milc_with_a_site_list),
           TEST(nersc_in_every_encoding), TEST(third_row_is_rebuilt_in_double),
           TEST(nersc_headers_as_writers_vary_them), TEST(nersc_means_with_few_digits),
           TEST(lime_records_in_any_order), TEST(ildg_with_two_rows), TEST(ildg_with_untidy_xml),
           TEST(gauge_field_among_other_fields), TEST(links_past_four_gigabytes),
           TEST(links_are_reunitarized_by_default), TEST(ildg_fields_of_other_groups_are_skipped),
           TEST(the_logical_name_may_be_anywhere))
