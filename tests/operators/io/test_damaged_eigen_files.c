/* Files that hold no eigenpairs, damaged ones, or too many. */
#include "tests/operators/io/eigenpairs.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { TYPE_AT = 16, LIME_HEADER = 144, VECTOR_BYTES = 128 * 4 };
static const int SMALL[4] = {4, 4, 4, 4};

typedef struct sample {
    lattask_operator *a;
    blob file;
} sample;

static sample sample_of(int count)
{
    lattask_operator *a =
        identity_on(make_setting(SMALL, 1, 2, LATTASK_DOUBLE), LATTASK_SCALAR, LATTASK_EVEN);
    return (sample){a, file_of_pairs(sample_pairs(a, LATTASK_SINGLE, count), "pairs", "text")};
}

static size_t start_of(blob file, const char *type)
{
    return position(file, type) - TYPE_AT;
}

static blob tail(blob whole, size_t from)
{
    return (blob){whole.bytes + from, whole.size - from};
}

static void check_unread(lattask_operator *a, blob content, lattask_status status, const char *cause)
{
    const char *path = save("damaged", content);
    check_pairs_refused(path, a, status, cause);
    CHECK_FAILS(
        lattask_eigenpairs_inspect(path, &(lattask_eigen_header){.size = sizeof(lattask_eigen_header)}),
        status, cause);
}

static bool is_refused(const char *path, lattask_operator *a)
{
    lattask_eigenpairs *pairs = NULL;
    const lattask_status status = lattask_eigenpairs_read(path, a, &pairs);
    lattask_eigenpairs_free(pairs);
    return status == LATTASK_ERROR_FORMAT || status == LATTASK_ERROR_CHECKSUM;
}

static void no_changed_byte_and_no_cut_goes_unnoticed(void)
{
    const sample sound = sample_of(1);
    const char *path = scratch_path("pairs");
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    for (size_t at = 0; at < sound.file.size; at++) {
        const unsigned char changed = (unsigned char)(sound.file.bytes[at] ^ (1U << at % 8));
        CHECK(pwrite(descriptor, &changed, 1, (off_t)at) == 1);
        CHECK_THAT(is_refused(path, sound.a), "byte %zu", at);
        CHECK(pwrite(descriptor, sound.file.bytes + at, 1, (off_t)at) == 1);
    }
    CHECK(!is_refused(path, sound.a));
    for (size_t size = sound.file.size; size-- > 0;)
        CHECK_THAT(ftruncate(descriptor, (off_t)size) == 0 && is_refused(path, sound.a), "%zu bytes", size);
    close(descriptor);
}

static void damage_is_named(void)
{
    const sample sound = sample_of(14);
    const blob file = sound.file, flipped = copy_of(file.bytes, file.size);
    const size_t first = start_of(file, "scidac-private-record-xml"),
                 seal = start_of(file, "lattask-checksum"),
                 second = first + LIME_HEADER +
                          start_of(tail(file, first + LIME_HEADER), "scidac-private-record-xml");
    flipped.bytes[seal - VECTOR_BYTES] ^= 1;
    check_pairs_refused(save("flipped", flipped), sound.a, LATTASK_ERROR_CHECKSUM,
                        "eigenvector 13 has a wrong checksum");
    check_unread(sound.a, replace(file, "<eigVal>1.42", "<eigVal>1.43"), LATTASK_ERROR_CHECKSUM,
                 "the eigenvalues and descriptions have a wrong checksum");
    check_unread(sound.a, replace(file, "<sites>even</sites>", "<sites>odd </sites>"), LATTASK_ERROR_CHECKSUM,
                 "wrong checksum");
    check_unread(sound.a,
                 join(join(head(file, first), tail(head(file, seal), second)),
                      join(tail(head(file, second), first), tail(file, seal))),
                 LATTASK_ERROR_CHECKSUM, "wrong checksum");
    check_unread(sound.a, head(file, file.size / 2), LATTASK_ERROR_FORMAT, "truncated");
    check_unread(sound.a, head(file, second), LATTASK_ERROR_FORMAT, "truncated");
    check_unread(sound.a, head(file, seal), LATTASK_ERROR_FORMAT, "truncated");
    check_unread(sound.a, join(file, file), LATTASK_ERROR_FORMAT, "trailing data");
    check_unread(sound.a, join(file, text_blob("x")), LATTASK_ERROR_FORMAT, "trailing data");
    check_unread(sound.a, replace(file, "<resid>", "<resix>"), LATTASK_ERROR_FORMAT, "no <resid>");
    check_unread(sound.a, replace(file, "<suma>", "<sumx>"), LATTASK_ERROR_FORMAT, "no <suma>");
    put_integer(flipped.bytes + first + 8, INT64_MAX, 8, true);
    check_unread(sound.a, flipped, LATTASK_ERROR_FORMAT, "takes 9223372036854775807 bytes");
    check_pairs_refused(scratch_path("missing"), sound.a, LATTASK_ERROR_FILE, "cannot open");
}

static blob with_header(blob file, const char *old_text, const char *new_text)
{
    const size_t start = start_of(file, "scidac-file-xml"), end = start_of(file, "scidac-private-record-xml");
    return join(join(head(file, start), replace_in_record(tail(head(file, end), start), old_text, new_text)),
                tail(file, end));
}

static void a_header_past_the_limits_is_refused(void)
{
    const sample sound = sample_of(2);
    const struct {
        const char *old_text, *new_text, *cause;
    } edits[] = {
        {"<version>1<", "<version>2<", "version 2 of the format"},
        {"<Nvecs>2", "<Nvecs>4097", "<Nvecs> is 4097, but must be from 1 to 4096"},
        {"<Nvecs>2", "<Nvecs>0", "<Nvecs> is 0"},
        {"<Nvecs>2", "<Nvecs>99999999999999999999", "no <Nvecs>"},
        {"<Nvecs>2", "<Nvecs>3", "is no scidac-private-record-xml record"},
        {"<Nvecs>2", "<Nvecs>1", "is no lattask-checksum record"},
        {"<converged>1", "<converged>3", "<converged> is 3"},
        {"<lattice>4 ", "<lattice>4098 ", "too large"},
        {"4 4 4 4", "4096 4096 4096 4096", "has 512 bytes, not 562949953421312"},
        {">scalar<", ">links<", "no <kind>"},
        {">even<", ">some<", "no <sites>"},
        {">F<", ">H<", "no <precision>"},
        {">text<", ">\a<", "<info> is not text"},
        {">text<", test_format(">%4097s<", ""), "up to 4096 bytes"},
        {">text<", test_format(">%40000s<", ""), "the limit is 32768"},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        check_unread(sound.a, with_header(sound.file, edits[i].old_text, edits[i].new_text),
                     LATTASK_ERROR_FORMAT, edits[i].cause);
}

static void append(FILE *file, blob bytes, uLong *crc)
{
    CHECK(fwrite(bytes.bytes, 1, bytes.size, file) == bytes.size);
    *crc = crc32(*crc, bytes.bytes, (uInt)bytes.size);
}

/* The file is sealed as docs/formats.md says, and its 4.4 TB of vectors are holes. */
static void a_count_that_cannot_fit_is_refused(void)
{
    static const int dims[4] = {128, 128, 128, 256};
    const off_t vector_bytes = (off_t)VECTOR_BYTES << 21;
    const blob small =
        with_header(with_header(sample_of(1).file, "<Nvecs>1", "<Nvecs>4096"), "4 4 4 4", "128 128 128 256");
    const size_t first = start_of(small, "scidac-private-record-xml"),
                 seal = start_of(small, "lattask-checksum"),
                 data = start_of(small, "scidac-binary-data") + LIME_HEADER;
    put_integer(small.bytes + data - LIME_HEADER + 8, (uint64_t)vector_bytes, 8, true);
    const char *path = scratch_path("huge");
    FILE *file = fopen(path, "wb");
    REQUIRE(file != NULL);
    if (ftruncate(fileno(file), LATTASK_MAX_EIGENPAIRS * vector_bytes) != 0) {
        fclose(file);
        skip_test("the file system has no files of 4 TB");
    }
    uLong crc = 0;
    append(file, head(small, first), &crc);
    for (int i = 0; i < LATTASK_MAX_EIGENPAIRS; i++) {
        append(file, (blob){small.bytes + first, data - first}, &crc);
        CHECK(fseeko(file, vector_bytes, SEEK_CUR) == 0);
        append(file, (blob){small.bytes + data + VECTOR_BYTES, seal - data - VECTOR_BYTES}, &crc);
    }
    append(file, (blob){small.bytes + seal, LIME_HEADER}, &crc);
    append(file, text_blob(test_format("%08lx", crc)), &crc);
    REQUIRE(fclose(file) == 0);
    check_pairs_refused(path,
                        identity_on(make_setting(dims, 1, 1, LATTASK_DOUBLE), LATTASK_SCALAR, LATTASK_EVEN),
                        LATTASK_ERROR_MEMORY, "reading 4096 eigenvectors needs");
}

static void other_files_are_named(void)
{
    lattask_operator *a = sample_of(1).a;
    const encoding usual = {3, 32, true};
    const lime_parts gauge = lime_records(sample_links(), usual, "scidac-binary-data");
    lattask_field *x = make_vector(make_setting(SMALL, 1, 1, LATTASK_DOUBLE), LATTASK_BOTH, 1);
    REQUIRE_OK(lattask_propagator_write(&(lattask_propagator){x, x, 0, 1}, scratch_path("other"), 32, NULL));
    const blob milcs_title = xml_record("scidac-file-xml", "<info><Nvecs>1</Nvecs></info>");
    const struct {
        blob content;
        const char *cause;
    } others[] = {
        {lime_file(gauge, "fridc"), "holds a gauge field"},
        {lime_file(gauge, "frdc"), "but SciDAC data of type"},
        {milc_file(sample_links(), usual, NULL), "holds a gauge field"},
        {nersc_file(sample_links(), usual, NULL), "holds a gauge field"},
        {load(scratch_path("other")), "holds a propagator"},
        {join(join(gauge.file, milcs_title), lime_file(gauge, "rdc")), "MILC's format"},
        {text_blob("\x1f\x8b and more"), "gzip"},
        {text_blob("some notes"), "no LIME record"},
        {text_blob(""), "empty"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        check_unread(a, others[i].content, LATTASK_ERROR_FORMAT, others[i].cause);
}

static void other_readers_name_eigenvectors(void)
{
    const setting on = make_setting(SMALL, 1, 1, LATTASK_DOUBLE);
    for (lattask_parity parity = LATTASK_ODD; parity <= LATTASK_BOTH; parity++) {
        const lattask_eigenpairs *pairs =
            sample_pairs(identity_on(on, LATTASK_VECTOR, parity), LATTASK_DOUBLE, 2);
        check_refused_at_open(file_of_pairs(pairs, "pairs", NULL), "holds eigenvectors, not a gauge field");
        CHECK_FAILS(lattask_propagator_read(scratch_path("pairs"), on.lattice, &(lattask_propagator){0}),
                    LATTASK_ERROR_FORMAT, "holds eigenvectors, not a propagator");
    }
}

TEST_SUITE(TEST(no_changed_byte_and_no_cut_goes_unnoticed), TEST(damage_is_named),
           TEST(a_header_past_the_limits_is_refused), TEST(a_count_that_cannot_fit_is_refused),
           TEST(other_files_are_named), TEST(other_readers_name_eigenvectors))
