/* The public calls that read gauge files. Errors about a file start with its path. */
#include <lattask/gauge_file.h>

#include "operators/fields/gauge_field.h"
#include "operators/io/gauge/formats.h"
#include "operators/io/gauge/payload.h"
#include "operators/io/gauge/sample.h"
#include "operators/io/gauge/verify.h"
#include "runtime/base/error.h"
#include "runtime/lattice/field.h"
#include "runtime/ranks/ranks.h"

#include <lattask/gauge.h>

#include <stdlib.h>

struct lattask_gauge_file {
    struct lt_input input;
    struct lt_gauge_header header;
    lattask_gauge_file_info info;
    struct lt_warnings warnings; /* the header's, and those of the latest reading */
    char path[];
};

static lattask_status finish_with(const char *path)
{
    lt_blame(path);
    return lt_finish();
}

static bool require_extents(const int *found, const char *others, const int *given)
{
    return LT_REQUIRE(memcmp(found, given, 4 * sizeof *given) == 0,
                      "the field is %dx%dx%dx%d, but %s %dx%dx%dx%d", found[0], found[1], found[2], found[3],
                      others, given[0], given[1], given[2], given[3]);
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
    if (!LT_GIVEN(path) || (dims != NULL && !lt_require_dims(dims)))
        return lt_finish();
    const size_t path_size = strlen(path) + 1;
    lattask_gauge_file *opened = lt_allocate(1, sizeof *opened + path_size, "an open gauge file");
    if (opened == NULL)
        return finish_with(path);
    memcpy(opened->path, path, path_size);
    if (dims != NULL)
        memcpy(opened->header.given_dims, dims, sizeof opened->header.given_dims);
    if (lt_input_open(&opened->input, path))
        lt_read_header(&opened->input, &opened->header);
    if (lt_ok() && opened->header.rows == 2)
        opened->header.rows_carry_sign = lt_rows_look_signed(&opened->input, &opened->header);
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

/* Whether the links are as the header states. */
static bool read_with(const struct lt_input *input, const struct lt_gauge_header *header,
                      lattask_field *gauge, struct lt_findings *found)
{
    *found = (struct lt_findings){0};
    lt_payload_read(input, header, gauge, found->checksums, &found->boundary);
    return lt_measure_stated_means(gauge, header, found);
}

/* False where opening has guessed nothing. */
static bool find_other_guess(const struct lt_gauge_header *header, struct lt_gauge_header *other)
{
    if (lt_format_of(header->format) == &lt_openqcd_format) {
        *other = lt_other_layout(header);
        return other->dims[LT_X] == header->dims[LT_X];
    }
    *other = *header;
    other->rows_carry_sign = !header->rows_carry_sign;
    return header->rows == 2;
}

static void read_links(lattask_gauge_file *file, lattask_field *gauge,
                       const lattask_gauge_read_options *options)
{
    struct lt_findings found;
    struct lt_gauge_header other;
    if (!read_with(&file->input, &file->header, gauge, &found) && lt_ok() &&
        find_other_guess(&file->header, &other)) {
        if (read_with(&file->input, &other, gauge, &found) && lt_ok())
            file->header = other;
        else
            read_with(&file->input, &file->header, gauge, &found);
    }
    describe_header(file);
    if (!lt_ok())
        return;
    file->info.checksum_count = lt_format_of(file->header.format)->checksum_count;
    lt_name_checksums(file->header.format, found.checksums, file->info.checksums);
    lt_verify_field(gauge, &file->header, &found, options->ignore_checksum, &file->warnings);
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
    if (lt_agree(&lattice->runtime->ranks))
        read_links(file, field, &chosen);
    if (lt_ok())
        *gauge = field;
    else
        lattask_field_free(field);
    return finish_with(file->path);
}
