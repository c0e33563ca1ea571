/* Files that MILC, Chroma and GLU wrote, against the checksums and plaquettes in the reference's values.tsv.
 */
#include "tests/operators/io/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct row {
    char file[64], quantity[64], parameters[256], value[64], tolerance[32];
} row;

static bool is_checksum(const row *entry)
{
    return strcmp(entry->tolerance, "exact") == 0 && strstr(entry->quantity, "sum") != NULL;
}

static bool is_plaquette(const row *entry)
{
    return strstr(entry->quantity, "plaq_") == entry->quantity &&
           (strcmp(entry->parameters, "links=stored") == 0 || strcmp(entry->parameters, "links=reunit") == 0);
}

static void check_checksum(const row *entry, const reading *got)
{
    const char *value = "absent";
    for (int i = 0; i < got->info.checksum_count; i++)
        if (strcmp(got->info.checksums[i].name, entry->quantity) == 0)
            value = test_format("%08x", got->info.checksums[i].value);
    CHECK_CONTAINS(value, entry->value);
}

static void check_plaquette(const row *entry, const reading *got)
{
    const setting on = {.lattice = lattask_field_lattice(got->gauge)};
    const double *plaquettes = measure(on, lattask_plaquette, got->gauge, 2);
    CHECK_CLOSE(plaquettes[strcmp(entry->quantity, "plaq_temporal") == 0], strtod(entry->value, NULL),
                strtod(entry->tolerance + strlen("abs"), NULL));
}

static void check_row(const row *entry)
{
    lattask_gauge_read_options options = LATTASK_GAUGE_READ_OPTIONS;
    options.reunitarize = strcmp(entry->parameters, "links=reunit") == 0;
    test_context("%s %s %s", entry->file, entry->quantity, entry->parameters);
    const reading got = read_path(reference_path(entry->file), options);

    /* These two pass their checksums, but are no gauge fields. */
    if (strcmp(entry->file, "fat.l8") == 0 || strcmp(entry->file, "long.l8") == 0)
        CHECK_CONTAINS(got.message, "far from SU(3)");
    else
        CHECK_THAT(got.status == LATTASK_OK && got.info.warning == NULL, "%s", got.message);
    if (is_checksum(entry))
        check_checksum(entry, &got);
    else if (got.gauge)
        check_plaquette(entry, &got);
}

static void checksums_and_plaquettes(void)
{
    char *rest = (char *)load(reference_path("values.tsv")).bytes;
    int checksums = 0, plaquettes = 0;
    for (const char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n")) {
        row entry;
        if (sscanf(line, "%63s %63s %255[^\t] %63s %31[^\t]", entry.file, entry.quantity, entry.parameters,
                   entry.value, entry.tolerance) != 5 ||
            !(is_checksum(&entry) || is_plaquette(&entry)))
            continue;
        const size_t mark = defer_mark();
        check_row(&entry);
        release_to(mark);
        checksums += is_checksum(&entry);
        plaquettes += is_plaquette(&entry);
    }
    CHECK(checksums > 0 && plaquettes > 0);
}

static void vector_file_is_named_as_such(void)
{
    check_refused_at_open(load(reference_path("ksvector.src.sample.l8")), "QDP_F3_ColorVector");
}

static void rewriting_gives_the_checksums_of_milc(void)
{
    const reading source = read_path(reference_path("lat.sample.l4444.scidac"), strict());
    REQUIRE(source.status == LATTASK_OK);
    const char *const names[] = {"lat.sample.l4444", "lat.sample.l4444.ildg"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const lattask_gauge_file_info theirs = read_path(reference_path(names[i]), strict()).info;
        const char *path = scratch_path(names[i]);
        REQUIRE_OK(lattask_gauge_file_write(
            source.gauge, path,
            &(lattask_gauge_write_options){sizeof(lattask_gauge_write_options), theirs.format, 32, NULL}));
        const reading ours = read_path(path, strict());
        CHECK(ours.status == LATTASK_OK);
        for (size_t k = 0; k < 2; k++)
            CHECK(ours.info.checksums[k].value == theirs.checksums[k].value);
    }
}

static void logical_names_are_those_that_were_written(void)
{
    CHECK(has_logical_name(read_path(reference_path("lat.sample.l4444.ildg"), strict()).info,
                           "lfn://USQCD/MILC/test/lat.sample.l4444"));
    CHECK(has_logical_name(read_path(reference_path("weak_field.lime"), strict()).info, NULL));
}

static const char *input_path(const char *name)
{
    return reference_path(test_format("../inputs/%s", name));
}

static void other_codes_files_hold_one_field(void)
{
    static const char *const cases[][2] = {
        {"openqcd", "openqcd"},        {"ddalphaamg", "ddalphaamg"},    {"links-record-only.lime", "ildg"},
        {"antiperiodic.ildg", "ildg"}, {"unclosed-quote.ildg", "ildg"}, {"newline-at-end.ildg", "ildg"}};
    const reading clean = read_path(input_path("clean.ildg"), strict());
    REQUIRE(clean.status == LATTASK_OK);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_context("%s", cases[i][0]);
        const int *dims = strstr(cases[i][0], "only") ? clean.info.dims : NULL;
        const reading got = read_as(input_path(cases[i][0]), dims, strict());
        REQUIRE(got.status == LATTASK_OK &&
                memcmp(got.info.dims, clean.info.dims, sizeof got.info.dims) == 0);
        CHECK(strcmp(lattask_format_name(got.info.format), cases[i][1]) == 0);
        CHECK_SAME_BITS(got.links, clean.links, 4 * 6 * 4 * 8 * SITE_REALS);
    }
    check_refused_at_open(load(input_path("links-record-only.lime")), "768 sites");
    check_refused_at_open(load(input_path("open-boundary.openqcd")), "open boundaries are not supported");

    const lattask_gauge_write_options openqcd = {sizeof openqcd, LATTASK_FORMAT_OPENQCD, 0, NULL};
    REQUIRE_OK(lattask_gauge_file_write(clean.gauge, scratch_path("output"), &openqcd));
    const blob ours = load(scratch_path("output")), theirs = load(input_path("openqcd"));
    ours.bytes[16] = theirs.bytes[16]; /* the plaquette's last bits */
    CHECK(same_bytes(ours, theirs));
}

TEST_SUITE(TEST(other_codes_files_hold_one_field), TEST(checksums_and_plaquettes),
           TEST(vector_file_is_named_as_such), TEST(rewriting_gives_the_checksums_of_milc),
           TEST(logical_names_are_those_that_were_written))
