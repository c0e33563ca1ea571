/* Fuzzes the readers of gauge files, from a unit field in each format. */
#include "tests/fuzz/input.h"

#include <string.h>

enum { SITES = 4 * 4 * 4 * 4, LINK_BYTES = 144, LIME_HEADER = 144 };

static uint8_t bytes[2 * 4 * SITES * LINK_BYTES];

static size_t write_and_load(lattask_field *gauge, lattask_format format, int bits)
{
    const lattask_gauge_write_options options = {sizeof options, format, bits, NULL};
    expect(lattask_gauge_file_write(gauge, FUZZED_FILE, &options) == LATTASK_OK);
    add_seed();
    FILE *const file = fopen(FUZZED_FILE, "rb");
    expect(file != NULL);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return size;
}

static void add_bytes(const uint8_t *start, size_t size)
{
    unfold(start, size);
    add_seed();
}

/* The links' record alone, and then with a newline after it. */
static void add_lone_records(lattask_field *gauge)
{
    const char type[] = "ildg-binary-data";
    const size_t size = LIME_HEADER + 4 * SITES * LINK_BYTES, type_at = 16;
    uint8_t *found = memmem(bytes, write_and_load(gauge, LATTASK_FORMAT_ILDG, 64), type, sizeof type);
    expect(found != NULL);
    const size_t start = (size_t)(found - bytes) - type_at;
    bytes[start + size] = '\n';
    add_bytes(bytes + start, size);
    add_bytes(bytes + start, size + 1);
}

/* Unit links in openQCD's format are also DDalphaAMG's, until the last slice's first links change. */
static void add_boundaries(lattask_field *gauge)
{
    const size_t size = write_and_load(gauge, LATTASK_FORMAT_OPENQCD, 64);
    for (int is_open = 0; is_open < 2; is_open++) {
        for (size_t site = 1; site <= SITES / 4; site++) {
            uint8_t *link = bytes + size - site * 4 * LINK_BYTES;
            for (size_t i = 7; i < LINK_BYTES; i += 8)
                link[i] ^= 0x80;
            memset(link, 0, is_open ? LINK_BYTES : 0);
        }
        add_bytes(bytes, size);
    }
}

/* Two rows of each link, whose last in time carry the boundary's sign. */
static void add_two_rows(void)
{
    enum { ROW_FLOATS = 6, LINK_FLOATS = 2 * ROW_FLOATS };
    static const char header[] =
        "BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE\nFLOATING_POINT = IEEE32LITTLE\nDIMENSION_1 = 4\n"
        "DIMENSION_2 = 4\nDIMENSION_3 = 4\nDIMENSION_4 = 4\nEND_HEADER\n";
    static float links[SITES][4][LINK_FLOATS];
    for (int site = 0; site < SITES; site++)
        for (int mu = 0; mu < 4; mu++)
            links[site][mu][0] = links[site][mu][ROW_FLOATS + 2] = mu == 3 && site >= SITES * 3 / 4 ? -1 : 1;
    memcpy(bytes, header, sizeof header);
    memcpy(bytes + strlen(header), links, sizeof links);
    add_bytes(bytes, strlen(header) + sizeof links);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) // NOLINT(readability-non-const-parameter)
{
    (void)argc, (void)argv;
    lattask_field *gauge = NULL;
    expect(lattask_gauge_create(fuzzed_lattice(), LATTASK_DOUBLE, &gauge) == LATTASK_OK);
    for (lattask_format format = LATTASK_FORMAT_ILDG; format <= LATTASK_FORMAT_NERSC; format++)
        write_and_load(gauge, format, 32);
    write_and_load(gauge, LATTASK_FORMAT_NERSC, 64);
    add_lone_records(gauge);
    add_boundaries(gauge);
    add_two_rows();
    lattask_field_free(gauge);
    return 0;
}

static void open_and_read(const int *dims, bool ignore_checksum)
{
    lattask_gauge_file *file = NULL;
    expect_read_or_refused(lattask_gauge_file_open_as(FUZZED_FILE, dims, &file));
    if (file == NULL)
        return;
    lattask_gauge_read_options options = LATTASK_GAUGE_READ_OPTIONS;
    options.ignore_checksum = ignore_checksum;
    lattask_field *gauge = NULL;
    expect_read_or_refused(lattask_gauge_file_read(file, fuzzed_lattice(), &options, &gauge));
    const char *const warning = lattask_gauge_file_describe(file)->warning;
    expect(warning == NULL || strlen(warning) > 0);
    lattask_field_free(gauge);
    lattask_gauge_file_close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unfold(data, size);
    open_and_read(size % 3 > 0 ? lattask_lattice_dims(fuzzed_lattice()) : NULL, size % 2);
    return 0;
}
