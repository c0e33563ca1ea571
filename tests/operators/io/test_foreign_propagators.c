/* Propagator files as MILC and other users of QIO write them, built here byte by byte. */
#include "tests/operators/io/files.h"

#include <string.h>
#include <zlib.h>

static const int SMALL[4] = {4, 6, 4, 8};

typedef struct site_box {
    int lower[4], upper[4];
} site_box;

static const site_box SLICE = {{0, 0, 0, 5}, {3, 5, 3, 5}}, BRICK = {{1, 2, 1, 3}, {2, 4, 3, 4}};

typedef struct stored_field {
    ref_field host;
    int reals, items; /* the first numbers of each of the host's sites */
    int bits;
    const site_box *box; /* NULL for all sites */
    const char *label;
} stored_field;

static bool is_within(const site_box *box, size_t index)
{
    const ref_site site = ref_site_at(SMALL, index);
    for (int mu = 0; mu < 4 && box != NULL; mu++)
        if (site.x[mu] < box->lower[mu] || site.x[mu] > box->upper[mu])
            return false;
    return true;
}

/* Multiples of 1/1024, which 32 bits keep, and zero outside the box. */
static ref_field noise_in(const site_box *box, int batch, uint64_t seed)
{
    const ref_field host = ref_noise(SMALL, batch, seed);
    for (size_t i = 0; i < host.count; i++)
        host.values[i] = is_within(box, i / (6 * (size_t)batch)) ? (int)(1024 * host.values[i]) / 1024.0 : 0;
    return host;
}

static void put_real(unsigned char *bytes, double value, int bits)
{
    const union {
        double value;
        uint64_t bits;
    } wide = {value};
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)value};
    put_integer(bytes, bits == 64 ? wide.bits : narrow.bits, (size_t)bits / 8, true);
}

static blob description_of(stored_field field)
{
    const char *sites = "<recordtype>0</recordtype>";
    if (field.box != NULL) {
        const int *lower = field.box->lower, *upper = field.box->upper;
        sites = test_format(
            "<recordtype>2</recordtype><spacetime>4</spacetime><hyperlower>%d %d %d %d </hyperlower>"
            "<hyperupper>%d %d %d %d </hyperupper>",
            lower[0], lower[1], lower[2], lower[3], upper[0], upper[1], upper[2], upper[3]);
    }
    return xml_record("scidac-private-record-xml",
                      test_format("<scidacRecord>%s<datatype>Any</datatype><precision>%c</precision>"
                                  "<typesize>%d</typesize><datacount>%d</datacount></scidacRecord>",
                                  sites, field.bits == 64 ? 'D' : 'F', field.reals * field.bits / 8,
                                  field.items));
}

static blob records_of(stored_field field)
{
    const size_t reals = (size_t)field.reals * (size_t)field.items, width = (size_t)field.bits / 8;
    blob data = {test_alloc(field.host.volume, reals * width), 0};
    uint32_t a = 0, b = 0;
    for (size_t site = 0; site < field.host.volume; site++) {
        if (!is_within(field.box, site))
            continue;
        for (size_t k = 0; k < reals; k++)
            put_real(data.bytes + data.size + k * width,
                     field.host.values[site * 6 * (size_t)field.host.batch + k], field.bits);
        const uint32_t crc = (uint32_t)crc32_z(0, data.bytes + data.size, reals * width);
        a ^= rotate_left(crc, site % 29);
        b ^= rotate_left(crc, site % 31);
        data.size += reals * width;
    }
    const blob label = xml_record("scidac-record-xml", test_format("<usqcdInfo>%s</usqcdInfo>", field.label));
    const blob checksum =
        xml_record("scidac-checksum",
                   test_format("<scidacChecksum><suma>%x</suma><sumb>%x</sumb></scidacChecksum>", a, b));
    return join(join(description_of(field), label), join(lime_record("scidac-binary-data", data), checksum));
}

static blob file_start(const char *type)
{
    return join(
        xml_record("scidac-private-file-xml",
                   "<scidacFile><dims>4 6 4 8 </dims><volfmt>0</volfmt></scidacFile>"),
        xml_record("scidac-file-xml", test_format("<usqcdPropFile><type>%s</type></usqcdPropFile>", type)));
}

static ref_field member_of(ref_field batch, int spins, int member)
{
    const ref_field one = ref_zero(SMALL, spins);
    for (size_t i = 0; i < batch.volume; i++)
        memcpy(ref_colours(one, i, 0), ref_colours(batch, i, spins * member),
               3 * (size_t)spins * sizeof(double complex));
    return one;
}

static blob member_records(ref_field batch, int spins, int member, const site_box *box, const char *label)
{
    return records_of(
        (stored_field){member_of(batch, spins, member), 6 * spins, 1, 32 << member % 2, box, label});
}

static const char *label_of(int spins, int component)
{
    return test_format("%s<color>%d</color>", spins == 4 ? test_format("<spin>%d</spin>", component / 3) : "",
                       component % 3);
}

static const char *type_of(int spins, const char *arrangement)
{
    return test_format("USQCD_%s_%s", spins == 4 ? "DiracFermion" : "ColorVector", arrangement);
}

/* `source` is NULL where the file has none. */
static void check_contents(blob file, int spins, const ref_field *source, ref_field sink)
{
    const lattask_propagator read =
        read_propagator(make_setting(SMALL, 2, 3, LATTASK_DOUBLE), save("input", file));
    REQUIRE(read.count == sink.batch / spins && (read.source == NULL) == (source == NULL));
    CHECK_FIELDS_SAME(download(read.solution, sink.batch), sink);
    if (source != NULL)
        CHECK_FIELDS_SAME(download(read.source, sink.batch), *source);
}

static void check_unread(blob file, const char *cause)
{
    lattask_propagator read;
    CHECK_FAILS(lattask_propagator_read(save("input", file),
                                        make_setting(SMALL, 1, 1, LATTASK_DOUBLE).lattice, &read),
                LATTASK_ERROR_FORMAT, cause);
    CHECK(read.source == NULL && read.solution == NULL && read.count == 0);
}

static void a_source_may_cover_a_slice_or_a_box(void)
{
    for (int k = 0; k < 4; k++) {
        const int spins = k % 2 == 0 ? 1 : 4;
        const site_box *box = k < 2 ? &SLICE : &BRICK;
        const ref_field source = noise_in(box, 2 * spins, 1), sink = noise_in(NULL, 2 * spins, 2);
        blob file = file_start(type_of(spins, "Source_Sink_Pairs"));
        for (int member = 0; member < 2; member++)
            file = join(file, join(member_records(source, spins, member, box, ""),
                                   member_records(sink, spins, member, NULL, "")));
        check_contents(file, spins, &source, sink);
    }
}

static void put_scalar(ref_field source, int spins, int member, int component, ref_field scalar)
{
    for (size_t i = 0; i < source.volume; i++)
        ref_colours(source, i, spins * member + component / 3)[component % 3] = *ref_colours(scalar, i, 0);
}

static void one_scalar_source_serves_every_component(void)
{
    for (int spins = 1; spins <= 4; spins += 3) {
        const int count = 3 * spins;
        const ref_field scalar = noise_in(&SLICE, 1, 3), sink = noise_in(NULL, count * spins, 4),
                        source = ref_zero(SMALL, count * spins);
        blob file = join(
            file_start(type_of(spins, spins == 4 ? "ScalarSource_TwelveSink" : "ScalarSource_ThreeSink")),
            records_of((stored_field){scalar, 2, 1, 32, &SLICE, ""}));
        for (int member = 0; member < count; member++) {
            if (member == 2)
                check_unread(file, test_format("has %d solutions, but there are 2", count));
            file = join(file, member_records(sink, spins, member, NULL, label_of(spins, member)));
            put_scalar(source, spins, member, member, scalar);
        }
        check_contents(file, spins, &source, sink);
    }
}

/* The last solution has no label, so its place in the file counts. */
static void a_scalar_source_has_the_component_of_its_solution(void)
{
    for (int spins = 1; spins <= 4; spins += 3) {
        const int components[] = {3 * spins - 1, 1};
        const ref_field sink = noise_in(NULL, 2 * spins, 5), source = ref_zero(SMALL, 2 * spins);
        blob file = file_start(type_of(spins, "ScalarSource_Sink_Pairs"));
        for (int member = 0; member < 2; member++) {
            const site_box *box = member == 0 ? &SLICE : NULL;
            const ref_field scalar = noise_in(box, 1, 6 + (uint64_t)member);
            file = join(file, records_of((stored_field){scalar, 2, 1, 64, box, ""}));
            file = join(file, member_records(sink, spins, member, NULL,
                                             member == 0 ? label_of(spins, components[0]) : ""));
            put_scalar(source, spins, member, components[member], scalar);
        }
        check_contents(file, spins, &source, sink);
    }
}

static void a_points_solutions_come_with_colour_fastest(void)
{
    const ref_field source = noise_in(&SLICE, 48, 8), sink = noise_in(NULL, 48, 9);
    blob file = file_start(type_of(4, "Source_Sink_Pairs"));
    for (int place = 0; place < 12; place++) {
        const int member = 3 * (place % 4) + place / 4;
        file = join(file, join(member_records(source, 4, member, &SLICE, ""),
                               member_records(sink, 4, member, NULL, label_of(4, member))));
    }
    check_contents(file, 4, &source, sink);
}

/* Four colour vectors take the bytes of one spinor. */
static void typesize_and_datacount_tell_vectors_from_spinors(void)
{
    const ref_field host = noise_in(NULL, 5, 10), four = member_of(host, 4, 0);
    const blob start = file_start("none"), vectors = records_of((stored_field){host, 6, 4, 32, NULL, ""});
    check_contents(join(start, vectors), 1, NULL, four);
    check_contents(join(start, records_of((stored_field){host, 24, 1, 32, NULL, ""})), 4, NULL, four);
    check_contents(join(join(start, vectors), member_records(host, 1, 4, NULL, "")), 1, NULL, host);

    const char grids_type[sizeof "scidac-binary-data"] = "ildg-binary-data";
    memcpy(vectors.bytes + position(vectors, "scidac-binary-data"), grids_type, sizeof grids_type);
    check_contents(join(start, vectors), 1, NULL, four);
}

static void a_plain_vector_may_cover_one_slice(void)
{
    const ref_field host = noise_in(&SLICE, 1, 11);
    check_contents(join(file_start("none"), member_records(host, 1, 0, &SLICE, "")), 1, NULL, host);
}

static void other_records_are_refused_with_their_cause(void)
{
    const ref_field host = noise_in(NULL, 4, 12);
    const blob plain = file_start("none"), pairs = file_start(type_of(1, "Source_Sink_Pairs"));
    const blob vector = member_records(host, 1, 0, NULL, ""), slice = member_records(host, 1, 0, &SLICE, "");
    const blob four = records_of((stored_field){host, 6, 4, 32, NULL, ""});
    const site_box half = {{0, 0, 0, 0}, {3, 5, 3, 3}};
    check_unread(join(plain, records_of((stored_field){host, 12, 2, 32, NULL, ""})),
                 "typesize of colour vectors or spinors");
    check_unread(join(plain, records_of((stored_field){host, 2, 3, 32, NULL, ""})),
                 "typesize of colour vectors or spinors");
    check_unread(join(join(plain, vector), member_records(host, 4, 0, NULL, "")), "field 1, of type \"Any\"");
    check_unread(join(join(pairs, vector), records_of((stored_field){host, 2, 1, 32, NULL, ""})),
                 "field 1, of type");
    check_unread(join(join(pairs, four), four), "datacount of 4, not 1");
    check_unread(join(plain, replace(vector, "<datacount>1", "<datacount>0")), "datacount of 0");
    check_unread(join(plain, replace(vector, "<datacount>1", "<datacount>2")),
                 "takes 36864 bytes by its description, but there are 18432");
    check_unread(join(plain, replace(vector, "<typesize>", "<typesizx>")), "no typesize");
    check_unread(join(plain, replace(vector, "<recordtype>0", "<recordtype>1")), "global data");
    check_unread(join(pairs, replace(slice, "3 5 3 5", "3 5 3 8")), "within the lattice");
    check_unread(join(pairs, replace(slice, "3 5 3 5", "3 5 3 4")), "within the lattice");
    check_unread(join(plain, member_records(host, 1, 0, &half, "")), "covers 4 of 8 time slices");
    check_unread(join(replace(plain, "<volfmt>0", "<volfmt>2"), slice), "one part of");
    check_unread(join(lime_record("scidac-sitelist", text_blob("list")), slice), "one part of");
}

static void a_file_may_fill_a_batch_and_no_more(void)
{
    const ref_field host = noise_in(&SLICE, LATTASK_MAX_BATCH, 13);
    const blob full =
        join(file_start("none"), records_of((stored_field){host, 6, LATTASK_MAX_BATCH, 32, &SLICE, ""}));
    check_contents(full, 1, NULL, host);
    check_unread(join(full, member_records(host, 1, 0, &SLICE, "")), "more solutions than a batch can");
}

/* Whether it is taken for a propagator or for a gauge field. */
static void check_named(blob file, const char *format)
{
    check_unread(file, format);
    check_refused_at_open(file, format);
    CHECK_CONTAINS(read_as(scratch_path("input"), SMALL, strict()).message, format);
}

static void the_etmc_format_is_named(void)
{
    const ref_field host = noise_in(NULL, 4, 14);
    const blob type = lime_record("propagator-type", text_blob("DiracFermion_Sink"));
    const blob data = lime_record("scidac-binary-data", copy_of(host.values, host.count * sizeof(double)));
    const char *const xml = "<etmcFormat><field>diracFermion</field><precision>64</precision></etmcFormat>";
    const blob field = join(xml_record("etmc-propagator-format", xml), data);
    check_named(join(type, field), "propagator in the ETMC format");
    check_named(join(join(type, field), field), "etmc-propagator-format");
    check_named(join(xml_record("etmc-source-format", xml), data), "source in the ETMC format");

    /* Beside SciDAC's records it does no harm, and nor does a newline. */
    const blob both = join(join(file_start("none"), xml_record("etmc-propagator-format", xml)),
                           member_records(host, 4, 0, NULL, ""));
    check_contents(join(both, text_blob("\n")), 4, NULL, host);
}

static void milcs_own_formats_are_named(void)
{
    static const struct {
        uint32_t magic;
        const char *name;
    } cases[] = {{0x5aa9, "staggered propagator in MILC's own format"},
                 {0x38339, "staggered propagator in MILC's own format"},
                 {0x31ed, "Wilson propagator in MILC's own format"},
                 {0xbca3, "Wilson propagator in MILC's own format"},
                 {0x71626434, "MILC's Fermilab format"}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const blob file = {test_alloc(1000, 1), 1000};
        put_integer(file.bytes, cases[i / 2].magic, 4, i % 2 == 0);
        check_named(file, cases[i / 2].name);
    }
    check_named(text_blob("23209\n\"Thu Jan  1\"\n4\t6\t4\t8\n"), cases[0].name);
    check_named(text_blob("\x1f\x8b\x08"), "gzip");
    check_named(text_blob("correlator\n"), "unknown format");
}

TEST_SUITE(TEST(the_etmc_format_is_named), TEST(milcs_own_formats_are_named),
           TEST(a_source_may_cover_a_slice_or_a_box), TEST(one_scalar_source_serves_every_component),
           TEST(a_scalar_source_has_the_component_of_its_solution),
           TEST(a_points_solutions_come_with_colour_fastest),
           TEST(typesize_and_datacount_tell_vectors_from_spinors), TEST(a_plain_vector_may_cover_one_slice),
           TEST(other_records_are_refused_with_their_cause), TEST(a_file_may_fill_a_batch_and_no_more))
