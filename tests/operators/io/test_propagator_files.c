/* Propagator files: what is in their bytes, what comes back, and what is refused. */
#include "tests/operators/io/files.h"

#include <string.h>
#include <zlib.h>

enum { BATCH = 4, FIRST = 1, COUNT = 3 };

static blob written(setting on, int bits, const char *info)
{
    const lattask_propagator propagator = {upload(on, ref_noise(on.dims, BATCH, 1)),
                                           upload(on, ref_noise(on.dims, BATCH, 2)), FIRST, COUNT};
    REQUIRE_OK(lattask_propagator_write(&propagator, scratch_path("propagator"), bits, info));
    return load(scratch_path("propagator"));
}

static void members_come_back_from_any_tiling(void)
{
    for (int bits = 32; bits <= 64; bits += 32) {
        const setting on = make_setting(DIMS, 2, 3, LATTASK_DOUBLE),
                      whole = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
        CHECK(same_bytes(written(on, bits, NULL), written(whole, bits, NULL)));
        const lattask_propagator read = read_propagator(on, scratch_path("propagator"));
        REQUIRE(read.first == 0 && read.count == COUNT);
        for (int k = 0; k < COUNT; k++) {
            CHECK_FIELDS_CLOSE(ref_member(download(read.source, COUNT), k),
                               ref_member(ref_noise(DIMS, BATCH, 1), FIRST + k), bits == 32 ? 3e-8 : 0);
            CHECK_FIELDS_CLOSE(ref_member(download(read.solution, COUNT), k),
                               ref_member(ref_noise(DIMS, BATCH, 2), FIRST + k), bits == 32 ? 3e-8 : 0);
        }
    }
}

static void spinors_come_back_as_dirac_fermions(void)
{
    const setting on = make_setting(DIMS, 2, 2, LATTASK_DOUBLE);
    const ref_field source = ref_noise(DIMS, 20, 1), sink = ref_noise(DIMS, 20, 2);
    const lattask_propagator propagator = {upload_spinors(on, source, LATTASK_BOTH),
                                           upload_spinors(on, sink, LATTASK_BOTH), 0, 5};
    REQUIRE_OK(lattask_propagator_write(&propagator, scratch_path("propagator"), 64, NULL));
    const blob file = load(scratch_path("propagator"));
    CHECK(position(file, "<usqcdPropFile><version>1.0</version><type>USQCD_DiracFermion_Source_Sink_Pairs<") <
          position(file,
                   "USQCD_D3_DiracFermion</datatype><precision>D</precision><colors>3</colors><spins>4</"
                   "spins><typesize>192<"));
    CHECK(position(file, "<spin>0</spin><color>2</color>") <
          position(file, "<spin>1</spin><color>1</color>"));
    const lattask_propagator read = read_propagator(on, scratch_path("propagator"));
    CHECK_FIELDS_SAME(download(read.source, 20), source);
    CHECK_FIELDS_SAME(download(read.solution, 20), sink);
}

static void the_bytes_are_scidacs(void)
{
    enum { SITE_BYTES = 48, TYPE_BYTES = 128 };
    const blob file = written(make_setting(DIMS, 2, 2, LATTASK_DOUBLE), 64, "a <b> & \"c\"");
    CHECK(
        position(
            file,
            "<type>USQCD_ColorVector_Source_Sink_Pairs</type><info>a &lt;b&gt; &amp; &quot;c&quot;</info>") <
        position(file, "<datatype>USQCD_D3_ColorVector</datatype>"));
    CHECK(position(file, "<usqcdSourceInfo>") < position(file, "<color>0</color>"));

    const ref_field first = ref_member(ref_noise(DIMS, BATCH, 1), FIRST);
    unsigned char *expected = test_alloc(VOLUME, SITE_BYTES);
    for (size_t i = 0; i < first.count; i++) {
        uint64_t bits;
        memcpy(&bits, &first.values[i], sizeof bits);
        put_integer(expected + 8 * i, bits, 8, true);
    }
    CHECK(memcmp(file.bytes + position(file, "scidac-binary-data") + TYPE_BYTES, expected,
                 (size_t)VOLUME * SITE_BYTES) == 0);
    uint64_t suma = 0;
    for (size_t site = 0; site < VOLUME; site++)
        suma ^= crc32(0, expected + site * SITE_BYTES, SITE_BYTES) << site % 29;
    CHECK(position(file, test_format("<suma>%08x</suma>", (unsigned)(suma ^ suma >> 32))) <
          position(file, "<color>0</color>"));
}

static void check_unread(setting on, blob content, lattask_status status, const char *cause)
{
    lattask_propagator read;
    const char *path = save("damaged", content);
    CHECK_FAILS(lattask_propagator_read(path, on.lattice, &read), status, cause);
    CHECK_CONTAINS(lattask_error_message(), path);
    CHECK(read.source == NULL && read.solution == NULL);
}

static void damaged_files_are_refused(void)
{
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    const blob file = written(on, 32, NULL), flipped = copy_of(file.bytes, file.size);
    flipped.bytes[file.size - 1000] ^= 1;
    const size_t header = 16, first_checksum = position(file, "scidac-checksum") - header;
    check_unread(on, flipped, LATTASK_ERROR_CHECKSUM, "field 5 has a wrong checksum");
    check_unread(on, head(file, file.size / 2), LATTASK_ERROR_FORMAT, "truncated");
    check_unread(on, head(file, first_checksum), LATTASK_ERROR_FORMAT, "has no solution");
    check_unread(on, replace(file, "<suma>", "<sumx>"), LATTASK_ERROR_FORMAT, "field 0 has no checksum");
    check_unread(on, replace(file, "<dims>", "<dimx>"), LATTASK_ERROR_FORMAT, "extents");
    check_unread(on, replace(file, "<precision>F", "<precision>D"), LATTASK_ERROR_FORMAT,
                 "has not the precision and typesize of colour vectors");
    check_unread(on, head(file, 0), LATTASK_ERROR_FORMAT, "no SciDAC colour vector");
    check_unread(on, text_blob("some notes"), LATTASK_ERROR_FORMAT, "no LIME record");
    check_unread(make_setting(SHAPES[1], 1, 1, LATTASK_DOUBLE), file, LATTASK_ERROR_ARGUMENT,
                 "4x6x8x10, but the lattice is 6x6x6x6");
}

static void a_refused_write_keeps_the_old_file(void)
{
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    const char *path = save("kept", text_blob("old"));
    lattask_field *x = make_vector(on, LATTASK_BOTH, 2),
                  *single = make_vector(in_precision(on, LATTASK_SINGLE), LATTASK_BOTH, 2);
    const struct {
        lattask_propagator propagator;
        int bits;
        const char *info, *cause;
    } cases[] = {
        {{NULL, x, 0, 1}, 64, NULL, "NULL"},
        {{single, single, 0, 1}, 64, NULL, "double precision"},
        {{x, make_vector(on, LATTASK_ODD, 2), 0, 1}, 64, NULL, "both parities"},
        {{x, x, 1, 2}, 64, NULL, "batch of 2"},
        {{x, x, 0, 1}, 16, NULL, "not 16"},
        {{x, x, 0, 1}, 64, "\a", "control character"},
        {{x, x, 0, 1}, 64, "\xff", "UTF-8"},
        {{x, x, 0, 1}, 64, test_format("%4097s", ""), "longer than 4096"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_FAILS(lattask_propagator_write(&cases[i].propagator, path, cases[i].bits, cases[i].info),
                    LATTASK_ERROR_ARGUMENT, cases[i].cause);
    CHECK(same_bytes(load(path), text_blob("old")));
    CHECK_FAILS(
        lattask_propagator_write(&(lattask_propagator){x, x, 0, 1}, scratch_path("no/folder"), 64, NULL),
        LATTASK_ERROR_FILE, "no/folder");
}

static void full_disk_keeps_the_old_file(void)
{
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    lattask_field *const fields[] = {make_vector(on, LATTASK_BOTH, 2), make_spinor(on, LATTASK_BOTH, 2)};
    for (size_t kind = 0; kind < COUNT_OF(fields); kind++) {
        const lattask_propagator propagator = {fields[kind], fields[kind], 0, 2};
        REQUIRE_OK(lattask_propagator_write(&propagator, scratch_path("output"), 32, NULL));
        const size_t size = load(scratch_path("output")).size, limits[] = {10, size / 2, size - 1};
        const char *path = save("output", text_blob("old"));
        for (size_t i = 0; i < COUNT_OF(limits); i++) {
            limit_file_size(limits[i]);
            const lattask_status status = lattask_propagator_write(&propagator, path, 32, NULL);
            lift_file_size_limit();
            CHECK_FAILS(status, LATTASK_ERROR_FILE, test_format("%s: cannot write: File too large", path));
            CHECK(same_bytes(load(path), text_blob("old")));
            CHECK(files_in_scratch_folder() == 1);
        }
    }
}

TEST_SUITE(TEST(members_come_back_from_any_tiling), TEST(spinors_come_back_as_dirac_fermions),
           TEST(the_bytes_are_scidacs), TEST(damaged_files_are_refused),
           TEST(a_refused_write_keeps_the_old_file), TEST(full_disk_keeps_the_old_file))
