/* The public calls that write gauge files. Errors about a file start with its path. */
#include <lattask/gauge_file.h>

#include "operators/fields/gauge_field.h"
#include "operators/gauge/observables.h"
#include "operators/io/gauge/formats.h"
#include "operators/io/gauge/payload.h"
#include "operators/io/gauge/verify.h"
#include "operators/io/output.h"
#include "runtime/base/error.h"
#include "runtime/lattice/field.h"

static bool require_writable(const lattask_gauge_write_options *options)
{
    const struct lt_gauge_format *format = lt_format_of(options->format);
    const char *name = lattask_format_name(options->format);
    const int bits = options->bits;
    return LT_REQUIRE(format != NULL, "there is no format %d", (int)options->format) &&
           LT_REQUIRE(options->format != LATTASK_FORMAT_SCIDAC,
                      "the scidac format is only read: write ildg, which SciDAC readers take too") &&
           LT_REQUIRE(options->format != LATTASK_FORMAT_DDALPHAAMG, "the ddalphaamg format is only read") &&
           LT_REQUIRE(bits == 0 || bits == 32 || bits == 64, "a file has 32 or 64 bits, not %d", bits) &&
           LT_REQUIRE(bits == 0 || (bits >= format->fewest_bits && bits <= format->most_bits),
                      "the %s format holds only %d bits: use ildg or nersc for %d", name, format->most_bits,
                      bits) &&
           LT_REQUIRE(options->logical_name == NULL || lt_is_logical_name(options->logical_name),
                      "a logical name has 1 to %d printable ASCII characters, and no blank at either end",
                      LT_LONGEST_LOGICAL_NAME);
}

static struct lt_gauge_header header_for(const lattask_field *gauge,
                                         const lattask_gauge_write_options *options)
{
    struct lt_gauge_header header = {.format = options->format,
                                     .bits = options->bits != 0 ? options->bits
                                                                : lt_format_of(options->format)->most_bits,
                                     .rows = 3,
                                     .big_endian = options->format != LATTASK_FORMAT_OPENQCD};
    memcpy(header.dims, gauge->lattice->dims, sizeof header.dims);
    if (options->logical_name != NULL)
        strncpy(header.logical_name, options->logical_name, LT_LONGEST_LOGICAL_NAME);
    return header;
}

/* Readers of openQCD files hold the plaquette to double precision, whatever the field had. */
static void measure_means(lattask_field *gauge, struct lt_gauge_header *header)
{
    lattask_field *wide = NULL;
    if (header->format == LATTASK_FORMAT_OPENQCD && gauge->shape.precision != LATTASK_DOUBLE)
        wide = lt_gauge_new(gauge->lattice, LATTASK_DOUBLE);
    if (wide != NULL)
        lt_try(lattask_field_copy(wide, gauge));
    header->plaquette.value = lt_mean_plaquette(wide != NULL ? wide : gauge);
    header->link_trace.value = lt_mean_link_trace(gauge);
    lattask_field_free(wide);
}

static void write_file(struct lt_output *output, lattask_field *gauge, struct lt_gauge_header *header)
{
    const struct lt_gauge_format *format = lt_format_of(header->format);
    header->payload_offset = format->write_header(NULL, header);
    lt_payload_write(&output->sink, header, gauge, header->checksums);
    if (lt_ok())
        format->write_header(output->describing, header);
}

lattask_status lattask_gauge_file_write(lattask_field *gauge, const char *path,
                                        const lattask_gauge_write_options *options)
{
    lattask_gauge_write_options chosen = LATTASK_GAUGE_WRITE_OPTIONS;
    if (!LT_GIVEN(gauge) || !LT_GIVEN(path) || !lt_require_gauge(gauge, "gauge") ||
        !lt_take_options(&chosen, options) || !require_writable(&chosen))
        return lt_finish();

    /* A file that reading would refuse must not replace one that it takes. */
    lt_verify_links(gauge);
    struct lt_gauge_header header = header_for(gauge, &chosen);
    if (lt_format_of(chosen.format)->states_means)
        measure_means(gauge, &header);

    struct lt_output output;
    if (lt_output_begin(&output, path, &gauge->lattice->runtime->ranks))
        write_file(&output, gauge, &header);
    lt_output_end(&output);
    lt_blame(path);
    return lt_finish();
}

lattask_status lattask_gauge_file_checksums(lattask_field *gauge, const lattask_gauge_write_options *options,
                                            lattask_checksum checksums[2])
{
    lattask_gauge_write_options chosen = LATTASK_GAUGE_WRITE_OPTIONS;
    if (!LT_GIVEN(checksums) || !lt_require_gauge(gauge, "gauge") || !lt_take_options(&chosen, options) ||
        !require_writable(&chosen))
        return lt_finish();
    struct lt_gauge_header header = header_for(gauge, &chosen);
    lt_verify_links(gauge);
    lt_payload_write(NULL, &header, gauge, header.checksums);
    lt_name_checksums(chosen.format, header.checksums, checksums);
    return lt_finish();
}
