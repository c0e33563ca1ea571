/* Written files hold the right bytes, and never cost the user what was there before. */
#include "tests/operators/io/files.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const lattask_gauge_write_options KINDS[] = {
    {sizeof *KINDS, LATTASK_FORMAT_ILDG, 64, NULL},  {sizeof *KINDS, LATTASK_FORMAT_ILDG, 32, NULL},
    {sizeof *KINDS, LATTASK_FORMAT_NERSC, 64, NULL}, {sizeof *KINDS, LATTASK_FORMAT_NERSC, 32, NULL},
    {sizeof *KINDS, LATTASK_FORMAT_MILC, 32, NULL},
};

static lattask_field *whole_field(const double *links)
{
    return field_of(make_setting(DIMS, 1, 1, LATTASK_DOUBLE), links);
}

static blob written(lattask_field *gauge, lattask_format format, int bits)
{
    const char *path = scratch_path("output");
    test_context("%s in %d bits", lattask_format_name(format), bits);
    REQUIRE_OK(lattask_gauge_file_write(gauge, path,
                                        &(lattask_gauge_write_options){sizeof *KINDS, format, bits, NULL}));
    return load(path);
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    REQUIRE(lstat(path, &status) == 0);
    return status.st_mode;
}

static void files_read_back_and_do_not_depend_on_tiles(void)
{
    const double *links = sample_links();
    lattask_field *whole = whole_field(links);
    lattask_field *cut = field_of(make_setting(DIMS, 3, 4, LATTASK_DOUBLE), links);
    for (const lattask_gauge_write_options *kind = KINDS; kind < KINDS + COUNT_OF(KINDS); kind++) {
        const encoding as = {3, kind->bits, true};
        const blob file = written(whole, kind->format, kind->bits);
        const blob payload = encode_links(links, as);
        CHECK(memmem(file.bytes, file.size, payload.bytes, payload.size) != NULL);
        CHECK(check_reads(file, links, as, NULL).info.format == kind->format);
        CHECK(same_bytes(written(cut, kind->format, kind->bits), file));
    }
}

static void defaults_keep_the_most_bits(void)
{
    lattask_field *gauge = whole_field(sample_links());
    REQUIRE_OK(lattask_gauge_file_write(gauge, scratch_path("default"), NULL));
    CHECK(same_bytes(load(scratch_path("default")), written(gauge, LATTASK_FORMAT_ILDG, 64)));
    CHECK(same_bytes(written(gauge, LATTASK_FORMAT_NERSC, 0), written(gauge, LATTASK_FORMAT_NERSC, 64)));
    CHECK(same_bytes(written(gauge, LATTASK_FORMAT_MILC, 0), written(gauge, LATTASK_FORMAT_MILC, 32)));
}

static void single_precision_field(void)
{
    const double *links = sample_links();
    lattask_field *gauge = field_of(make_setting(DIMS, 2, 1, LATTASK_SINGLE), links);
    check_reads(written(gauge, LATTASK_FORMAT_NERSC, 32), links, (encoding){3, 32, true}, NULL);
    CHECK(read_blob(written(gauge, LATTASK_FORMAT_NERSC, 64), strict()).status == LATTASK_OK);
}

static void nersc_header_has_what_other_codes_need(void)
{
    static const char *const lines[] = {"BEGIN_HEADER\n",          "\nDATATYPE = 4D_SU3_GAUGE_3x3\n",
                                        "\nDIMENSION_4 = 10\n",    "\nCHECKSUM = ",
                                        "\nPLAQUETTE = 0.",        "\nLINK_TRACE = ",
                                        "\nSEQUENCE_NUMBER = 1\n", "\nFLOATING_POINT = IEEE64BIG\n"};
    const blob file = written(whole_field(sample_links()), LATTASK_FORMAT_NERSC, 64);
    const blob header = head(file, position(file, "END_HEADER\n"));
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        CHECK_CONTAINS((const char *)header.bytes, lines[i]);
}

static void ildg_records_are_those_of_qio(void)
{
    static const struct {
        const char *type;
        unsigned char flags;
    } records[] = {
        {"scidac-private-file-xml", 0x80}, {"scidac-file-xml", 0x40}, {"scidac-private-record-xml", 0x80},
        {"scidac-record-xml", 0},          {"ildg-format", 0},        {"ildg-data-lfn", 0},
        {"ildg-binary-data", 0},           {"scidac-checksum", 0x40}};
    const double *links = sample_links();
    const blob file = written(whole_field(links), LATTASK_FORMAT_ILDG, 32);
    size_t at = 0;
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        const unsigned char start[] = {0x45, 0x67, 0x89, 0xab, 0, 1, records[i].flags, 0};
        REQUIRE(at + 144 <= file.size);
        CHECK(memcmp(file.bytes + at, start, sizeof start) == 0);
        CHECK(strcmp((const char *)file.bytes + at + 16, records[i].type) == 0);
        size_t size = 0;
        for (size_t k = 8; k < 16; k++)
            size = size << 8 | file.bytes[at + k];
        at += 144 + (size + 7) / 8 * 8;
    }
    CHECK(at == file.size);
    const reading scidac =
        check_reads(replace(file, "ildg-format", "left-unread"), links, (encoding){3, 32, true}, NULL);
    CHECK(scidac.info.format == LATTASK_FORMAT_SCIDAC);
}

static void wrong_arguments_write_nothing(void)
{
    static const struct {
        int format, bits;
        const char *cause;
    } cases[] = {{LATTASK_FORMAT_MILC, 64, "milc format holds only 32 bits"},
                 {LATTASK_FORMAT_ILDG, 16, "32 or 64"},
                 {LATTASK_FORMAT_SCIDAC, 0, "write ildg"},
                 {9, 0, "no format 9"}};
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    const char *path = scratch_path("output");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const lattask_gauge_write_options options = {sizeof options, (lattask_format)cases[i].format,
                                                     cases[i].bits, NULL};
        CHECK_FAILS(lattask_gauge_file_write(make_gauge(on), path, &options), LATTASK_ERROR_ARGUMENT,
                    cases[i].cause);
    }
    CHECK_FAILS(lattask_gauge_file_write(make_vector(on, LATTASK_BOTH, 12), path, NULL),
                LATTASK_ERROR_ARGUMENT, "gauge");
    CHECK(files_in_scratch_folder() == 0);
}

static void output_may_be_the_input(void)
{
    const double *links = sample_links();
    const char *path = save("both", nersc_file(links, (encoding){3, 64, false}, NULL));
    const reading got = read_path(path, strict());
    REQUIRE(got.status == LATTASK_OK);
    REQUIRE_OK(lattask_gauge_file_write(got.gauge, path, NULL));
    CHECK(files_in_scratch_folder() == 1);
    CHECK(check_reads(load(path), links, (encoding){3, 64, true}, NULL).info.format == LATTASK_FORMAT_ILDG);
}

static void full_disk_keeps_the_old_file(void)
{
    lattask_field *gauge = whole_field(sample_links());
    const blob old = text_blob("old");
    const lattask_gauge_write_options openqcd = {sizeof openqcd, LATTASK_FORMAT_OPENQCD, 64, NULL};
    for (size_t k = 0; k <= COUNT_OF(KINDS); k++) {
        const lattask_gauge_write_options *kind = k < COUNT_OF(KINDS) ? &KINDS[k] : &openqcd;
        const size_t size = written(gauge, kind->format, kind->bits).size;
        const size_t limits[] = {10, size / 2, size - 1};
        const char *path = save("output", old);
        for (size_t i = 0; i < COUNT_OF(limits); i++) {
            limit_file_size(limits[i]);
            const lattask_status status = lattask_gauge_file_write(gauge, path, kind);
            lift_file_size_limit();
            CHECK_FAILS(status, LATTASK_ERROR_FILE, test_format("%s: cannot write: File too large", path));
            CHECK(same_bytes(load(path), old));
            CHECK(files_in_scratch_folder() == 1);
        }
    }
}

static bool write_and_die(FILE *file, void *context)
{
    return fputs(context, file) >= 0 && fflush(file) == 0 && raise(SIGKILL) == 0;
}

static void kill_keeps_the_old_file(void)
{
    const blob old = text_blob("old");
    const char *path = save("output", old);
    const pid_t child = fork();
    if (child == 0)
        _exit((int)lattask_output_write(path, write_and_die, "half"));
    int status = 0;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    CHECK(same_bytes(load(path), old));

    const int unnamed = open(scratch_folder(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0600);
    CHECK(files_in_scratch_folder() == (unnamed >= 0 ? 1 : 2));
    if (unnamed >= 0)
        close(unnamed);
}

static void unreadable_field_keeps_the_old_file(void)
{
    double *links = sample_links();
    links[SITE_REALS] = NAN;
    const char *path = save("output", text_blob("old"));
    CHECK_FAILS(lattask_gauge_file_write(whole_field(links), path, NULL), LATTASK_ERROR_NUMERIC,
                "site (1, 0, 0, 0) in direction x is not finite");
    CHECK(same_bytes(load(path), text_blob("old")));
    CHECK(files_in_scratch_folder() == 1);
}

static void only_regular_files_are_replaced(void)
{
    lattask_field *gauge = make_gauge(make_setting(DIMS, 1, 1, LATTASK_DOUBLE));
    const char *fifo = scratch_path("pipe"), *link = scratch_path("link");
    REQUIRE(mkfifo(fifo, 0600) == 0 && symlink("target", link) == 0);
    CHECK_FAILS(lattask_gauge_file_write(gauge, scratch_folder(), NULL), LATTASK_ERROR_FILE, "a directory");
    CHECK_FAILS(lattask_gauge_file_write(gauge, fifo, NULL), LATTASK_ERROR_FILE, "not a regular file");
    CHECK_FAILS(lattask_gauge_file_write(gauge, link, NULL), LATTASK_ERROR_FILE, "leads nowhere");
    CHECK_FAILS(lattask_gauge_file_write(gauge, scratch_path("absent/"), NULL), LATTASK_ERROR_FILE,
                "No such");
    CHECK_FAILS(lattask_gauge_file_write(gauge, scratch_path("absent/file"), NULL), LATTASK_ERROR_FILE,
                "No such");
    CHECK(S_ISFIFO(mode_of(fifo)) && files_in_scratch_folder() == 2);

    const char *target = save("target", text_blob("old"));
    REQUIRE_OK(lattask_gauge_file_write(gauge, link, NULL));
    CHECK(S_ISLNK(mode_of(link)));
    CHECK(read_path(target, strict()).status == LATTASK_OK);
}

static void permissions_follow_the_umask_or_the_old_file(void)
{
    lattask_field *gauge = make_gauge(make_setting(DIMS, 1, 1, LATTASK_DOUBLE));
    const char *path = scratch_path("output");
    const mode_t usual = umask(027);
    CHECK(lattask_gauge_file_write(gauge, path, NULL) == LATTASK_OK);
    umask(usual);
    CHECK((mode_of(path) & ACCESSPERMS) == 0640);
    REQUIRE(chmod(path, 0606) == 0);
    REQUIRE_OK(lattask_gauge_file_write(gauge, path, NULL));
    CHECK((mode_of(path) & ACCESSPERMS) == 0606);
}

static void read_only_file_is_not_replaced(void)
{
    const char *path = save("output", text_blob("old"));
    REQUIRE(chmod(path, 0444) == 0);
    if (access(path, W_OK) == 0)
        skip_test("this user may write any file");
    CHECK_FAILS(lattask_gauge_file_write(whole_field(sample_links()), path, NULL), LATTASK_ERROR_FILE,
                "Permission");
    CHECK(same_bytes(load(path), text_blob("old")));
}

/* Gives up on a text that asks for it, and overlooks a failed write. */
static bool write_text(FILE *file, void *context)
{
    fputs(context, file);
    return strcmp(context, "give up") != 0;
}

static void a_stream_is_written_whole_or_not_at_all(void)
{
    const char *path = save("output", text_blob("old"));
    CHECK_FAILS(lattask_output_write(path, write_text, "give up"), LATTASK_ERROR_FILE, "could not be made");
    limit_file_size(2);
    const lattask_status status = lattask_output_write(path, write_text, "new");
    lift_file_size_limit();
    CHECK_FAILS(status, LATTASK_ERROR_FILE, "File too large");
    REQUIRE_OK(lattask_output_check(path));
    CHECK(same_bytes(load(path), text_blob("old")));
    REQUIRE_OK(lattask_output_write(path, write_text, "new"));
    CHECK(same_bytes(load(path), text_blob("new")));
    CHECK(files_in_scratch_folder() == 1);
}

static void only_ildg_keeps_a_logical_name(void)
{
    lattask_field *gauge = make_gauge(make_setting(DIMS, 1, 1, LATTASK_DOUBLE));
    const char *path = scratch_path("output");
    const char *const names[] = {NULL, "lfn://group/a b&<c>.100", test_format("%01024d", 7)};
    lattask_gauge_write_options options = LATTASK_GAUGE_WRITE_OPTIONS;
    for (options.format = LATTASK_FORMAT_ILDG; options.format <= LATTASK_FORMAT_NERSC; options.format++) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            test_context("%s, name %zu", lattask_format_name(options.format), i);
            const char *kept = options.format == LATTASK_FORMAT_ILDG ? names[i] : NULL;
            lattask_checksum foreseen[2];
            options.logical_name = names[i];
            REQUIRE_OK(lattask_gauge_file_checksums(gauge, &options, foreseen));
            REQUIRE_OK(lattask_gauge_file_write(gauge, path, &options));
            const reading got = read_path(path, strict());
            CHECK(got.status == LATTASK_OK && got.info.warning == NULL);
            CHECK(has_logical_name(got.info, kept));
            CHECK(foreseen[0].value == got.info.checksums[0].value &&
                  (foreseen[1].name != NULL) == (got.info.checksum_count == 2));
        }
    }
}

static void a_logical_name_that_would_not_come_back_is_refused(void)
{
    lattask_field *gauge = make_gauge(make_setting(DIMS, 1, 1, LATTASK_DOUBLE));
    const char *const names[] = {"", " a", "a ", "a\nb", "caf\xc3\xa9", test_format("%01025d", 7)};
    lattask_gauge_write_options options = LATTASK_GAUGE_WRITE_OPTIONS;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        options.logical_name = names[i];
        CHECK_FAILS(lattask_gauge_file_write(gauge, scratch_path("output"), &options), LATTASK_ERROR_ARGUMENT,
                    "a logical name has");
    }
    CHECK(files_in_scratch_folder() == 0);
}

TEST_SUITE(TEST(files_read_back_and_do_not_depend_on_tiles), TEST(defaults_keep_the_most_bits),
           TEST(single_precision_field), TEST(nersc_header_has_what_other_codes_need),
           TEST(ildg_records_are_those_of_qio), TEST(wrong_arguments_write_nothing),
           TEST(output_may_be_the_input), TEST(full_disk_keeps_the_old_file), TEST(kill_keeps_the_old_file),
           TEST(unreadable_field_keeps_the_old_file), TEST(only_regular_files_are_replaced),
           TEST(permissions_follow_the_umask_or_the_old_file), TEST(read_only_file_is_not_replaced),
           TEST(a_stream_is_written_whole_or_not_at_all), TEST(only_ildg_keeps_a_logical_name),
           TEST(a_logical_name_that_would_not_come_back_is_refused))
