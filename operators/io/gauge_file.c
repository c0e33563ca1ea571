/* The public calls on gauge files, over a table of formats. Errors about a file start with its path. */
#include <lattask/gauge_file.h>

#include "operators/gauge_field.h"
#include "operators/io/foreign.h"
#include "operators/io/header.h"
#include "operators/io/output.h"
#include "operators/io/payload.h"
#include "operators/io/verify.h"
#include "runtime/error.h"
#include "runtime/field.h"
#include "runtime/ranks.h"

#include <lattask/gauge.h>

#include <stdlib.h>

struct lattask_gauge_file {
    struct lt_input input;
    struct lt_gauge_header header;
    lattask_gauge_file_info info;
    struct lt_warnings warnings; /* the header's, and those of the latest reading */
    char path[];
};

static const struct {
    const char *name;
    const struct lt_gauge_format *format;
} formats[] = {
    [LATTASK_FORMAT_ILDG] = {"ildg", &lt_scidac_format},
    [LATTASK_FORMAT_MILC] = {"milc", &lt_milc_format},
    [LATTASK_FORMAT_NERSC] = {"nersc", &lt_nersc_format},
    [LATTASK_FORMAT_SCIDAC] = {"scidac", &lt_scidac_format},
};

enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

const char *lattask_format_name(lattask_format format)
{
    return (unsigned)format < FORMAT_COUNT ? formats[format].name : "unknown";
}

static lattask_status finish_with(const char *path)
{
    if (!lt_ok())
        lt_blame(path);
    return lt_finish();
}

static void read_header(const struct lt_input *input, struct lt_gauge_header *header)
{
    const struct lt_signature start = lt_input_signature(input);
    for (size_t i = 0; i < FORMAT_COUNT && lt_ok(); i++) {
        if (formats[i].format->recognizes(start.bytes)) {
            formats[i].format->read_header(input, header);
            return;
        }
    }
    if (input->size == 0)
        lt_fail(LATTASK_ERROR_FORMAT, "the file is empty");
    lt_refuse_foreign(input);
    lt_fail(LATTASK_ERROR_FORMAT, "unknown format: not a MILC, NERSC, ILDG or SciDAC gauge file");
}

static bool require_extents(const int *found, const char *others, const int *given)
{
    return LT_REQUIRE(memcmp(found, given, 4 * sizeof *given) == 0,
                      "the field is %dx%dx%dx%d, but %s %dx%dx%dx%d", found[0], found[1], found[2], found[3],
                      others, given[0], given[1], given[2], given[3]);
}

static bool require_possible(const int dims[4])
{
    for (int mu = 0; mu < 4; mu++)
        LT_REQUIRE(dims[mu] >= LATTASK_MIN_EXTENT && dims[mu] <= LATTASK_MAX_EXTENT && dims[mu] % 2 == 0,
                   "the %c extent given is %d, but must be even and from %d to %d", "xyzt"[mu], dims[mu],
                   LATTASK_MIN_EXTENT, LATTASK_MAX_EXTENT);
    return lt_ok();
}

static void show_warnings(lattask_gauge_file *file)
{
    file->info.warning = file->warnings.text[0] != '\0' ? file->warnings.text : NULL;
}

/* As the file is before its links are read. */
static void describe_header(lattask_gauge_file *file)
{
    file->info = (lattask_gauge_file_info){.format = file->header.format, .bits = file->header.bits};
    memcpy(file->info.dims, file->header.dims, sizeof file->info.dims);
    if (file->header.logical_name[0] != '\0')
        file->info.logical_name = file->header.logical_name;
    file->warnings = file->header.warnings;
    show_warnings(file);
}

lattask_status lattask_gauge_file_open_as(const char *path, const int dims[4], lattask_gauge_file **file)
{
    if (!LT_GIVEN(file))
        return lt_finish();
    *file = NULL;
    if (!LT_GIVEN(path) || (dims != NULL && !require_possible(dims)))
        return lt_finish();
    const size_t path_size = strlen(path) + 1;
    lattask_gauge_file *opened = lt_allocate(1, sizeof *opened + path_size, "an open gauge file");
    if (opened == NULL)
        return finish_with(path);
    memcpy(opened->path, path, path_size);
    if (dims != NULL)
        memcpy(opened->header.given_dims, dims, sizeof opened->header.given_dims);
    if (lt_input_open(&opened->input, path))
        read_header(&opened->input, &opened->header);
    if (lt_ok() && (dims == NULL || require_extents(opened->header.dims, "the extents given are", dims))) {
        describe_header(opened);
        *file = opened;
    } else {
        lattask_gauge_file_close(opened);
    }
    return finish_with(path);
}

/* For a caller that cannot give extents, their lack is the file's fault. */
lattask_status lattask_gauge_file_open(const char *path, lattask_gauge_file **file)
{
    if (file != NULL)
        *file = NULL;
    if (!LT_GIVEN(file) || !LT_GIVEN(path))
        return lt_finish();
    const lattask_status status = lattask_gauge_file_open_as(path, NULL, file);
    return status == LATTASK_ERROR_ARGUMENT ? LATTASK_ERROR_FORMAT : status;
}

void lattask_gauge_file_close(lattask_gauge_file *file)
{
    if (file != NULL)
        lt_input_close(&file->input);
    free(file);
}

const lattask_gauge_file_info *lattask_gauge_file_describe(const lattask_gauge_file *file)
{
    return file != NULL ? &file->info : NULL;
}

static void name_checksums(lattask_checksum named[2], const struct lt_gauge_format *format,
                           const uint32_t values[2])
{
    for (size_t i = 0; i < 2; i++)
        named[i] = (lattask_checksum){format->checksum_names[i], values[i]};
}

static void read_links(lattask_gauge_file *file, lattask_field *gauge,
                       const lattask_gauge_read_options *options)
{
    const struct lt_gauge_format *format = formats[file->header.format].format;
    uint32_t checksums[2];
    describe_header(file);
    lt_payload_read(&file->input, &file->header, format->checksum_kind, gauge, checksums);
    if (!lt_ok())
        return;
    file->info.checksum_count = format->checksum_count;
    name_checksums(file->info.checksums, format, checksums);
    lt_verify_field(gauge, &file->header, &file->info, options->ignore_checksum, &file->warnings);
    show_warnings(file);
    if (lt_ok() && options->reunitarize)
        lt_try(lattask_reunitarize(gauge));
}

lattask_status lattask_gauge_file_read(lattask_gauge_file *file, lattask_lattice *lattice,
                                       const lattask_gauge_read_options *options, lattask_field **gauge)
{
    lattask_gauge_read_options chosen = LATTASK_GAUGE_READ_OPTIONS;
    if (!LT_GIVEN(gauge))
        return lt_finish();
    *gauge = NULL;
    if (!LT_GIVEN(file) || !LT_GIVEN(lattice) || !lt_take_options(&chosen, options))
        return lt_finish();
    if (!require_extents(file->header.dims, "the lattice is", lattask_lattice_dims(lattice)))
        return finish_with(file->path);

    lattask_field *field = lt_gauge_new(lattice, LATTASK_DOUBLE);
    if (lt_agree(lattice->runtime))
        read_links(file, field, &chosen);
    if (lt_ok())
        *gauge = field;
    else
        lattask_field_free(field);
    return finish_with(file->path);
}

static bool require_writable(const lattask_gauge_write_options *options)
{
    if (!LT_REQUIRE((unsigned)options->format < FORMAT_COUNT, "there is no format %d", (int)options->format))
        return false;
    const int bits = options->bits;
    const int most = formats[options->format].format->most_bits;
    return LT_REQUIRE(options->format != LATTASK_FORMAT_SCIDAC,
                      "the scidac format is only read: write ildg, which SciDAC readers take too") &&
           LT_REQUIRE(bits == 0 || bits == 32 || bits == 64, "a file has 32 or 64 bits, not %d", bits) &&
           LT_REQUIRE(bits <= most, "the %s format holds only %d bits: use ildg or nersc for %d",
                      formats[options->format].name, most, bits) &&
           LT_REQUIRE(options->logical_name == NULL || lt_is_logical_name(options->logical_name),
                      "a logical name has 1 to %d printable ASCII characters, and no blank at either end",
                      LT_LONGEST_LOGICAL_NAME);
}

static struct lt_gauge_header header_for(const lattask_field *gauge,
                                         const lattask_gauge_write_options *options)
{
    const int most_bits = formats[options->format].format->most_bits;
    struct lt_gauge_header header = {.bits = options->bits != 0 ? options->bits : most_bits, .rows = 3};
    memcpy(header.dims, lattask_lattice_dims(lattask_field_lattice(gauge)), sizeof header.dims);
    if (options->logical_name != NULL)
        strncpy(header.logical_name, options->logical_name, LT_LONGEST_LOGICAL_NAME);
    return header;
}

static void write_file(struct lt_output *output, lattask_field *gauge,
                       const lattask_gauge_write_options *options)
{
    const struct lt_gauge_format *format = formats[options->format].format;
    struct lt_gauge_header header = header_for(gauge, options);

    /* A file that could not be read back must not replace one that can. */
    lt_verify_links(gauge);
    if (format->states_means) {
        header.plaquette.value = lt_mean_plaquette(gauge);
        header.link_trace.value = lt_mean_link_trace(gauge);
    }
    if (!lt_agree(gauge->lattice->runtime))
        return;
    header.payload_offset = format->write_header(NULL, &header);
    lt_payload_write(&output->sink, &header, format->checksum_kind, gauge, header.checksums);
    if (lt_ok())
        format->write_header(output->describing, &header);
}

lattask_status lattask_gauge_file_write(lattask_field *gauge, const char *path,
                                        const lattask_gauge_write_options *options)
{
    lattask_gauge_write_options chosen = LATTASK_GAUGE_WRITE_OPTIONS;
    if (!LT_GIVEN(gauge) || !LT_GIVEN(path) || !lt_require_gauge(gauge, "gauge") ||
        !lt_take_options(&chosen, options) || !require_writable(&chosen))
        return lt_finish();
    struct lt_output output;
    if (lt_output_begin(&output, path, gauge->lattice->runtime))
        write_file(&output, gauge, &chosen);
    lt_output_end(&output);
    return finish_with(path);
}

lattask_status lattask_gauge_file_checksums(lattask_field *gauge, const lattask_gauge_write_options *options,
                                            lattask_checksum checksums[2])
{
    lattask_gauge_write_options chosen = LATTASK_GAUGE_WRITE_OPTIONS;
    if (!LT_GIVEN(checksums) || !lt_require_gauge(gauge, "gauge") || !lt_take_options(&chosen, options) ||
        !require_writable(&chosen))
        return lt_finish();
    const struct lt_gauge_format *format = formats[chosen.format].format;
    struct lt_gauge_header header = header_for(gauge, &chosen);
    lt_verify_links(gauge);
    lt_payload_write(NULL, &header, format->checksum_kind, gauge, header.checksums);
    name_checksums(checksums, format, header.checksums);
    return lt_finish();
}
