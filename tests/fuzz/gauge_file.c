/* Fuzzes the readers of gauge files, from a unit field in each format. */
#include "tests/fuzz/input.h"

#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv) // NOLINT(readability-non-const-parameter)
{
    (void)argc, (void)argv;
    lattask_field *gauge = NULL;
    expect(lattask_gauge_create(fuzzed_lattice(), LATTASK_DOUBLE, &gauge) == LATTASK_OK);
    lattask_gauge_write_options options = LATTASK_GAUGE_WRITE_OPTIONS;
    for (options.format = LATTASK_FORMAT_ILDG; options.format <= LATTASK_FORMAT_NERSC; options.format++) {
        for (options.bits = 32; options.bits >= 0; options.bits -= 32) {
            expect(lattask_gauge_file_write(gauge, FUZZED_FILE, &options) == LATTASK_OK);
            add_seed();
        }
    }
    lattask_field_free(gauge);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unfold(data, size);
    lattask_gauge_file *file = NULL;
    expect_read_or_refused(lattask_gauge_file_open(FUZZED_FILE, &file));
    if (file == NULL)
        return 0;
    lattask_gauge_read_options options = LATTASK_GAUGE_READ_OPTIONS;
    options.ignore_checksum = size % 2;
    lattask_field *gauge = NULL;
    expect_read_or_refused(lattask_gauge_file_read(file, fuzzed_lattice(), &options, &gauge));
    const char *const warning = lattask_gauge_file_describe(file)->warning;
    expect(warning == NULL || strlen(warning) > 0);
    lattask_field_free(gauge);
    lattask_gauge_file_close(file);
    return 0;
}
