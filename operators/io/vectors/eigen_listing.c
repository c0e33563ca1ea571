/* Only lattask writes these files, so each record must be the one that is due. */
#include "operators/io/vectors/eigen_listing.h"

#include "operators/io/foreign.h"
#include "operators/io/gauge/formats.h"
#include "operators/io/scidac_records.h"
#include "operators/io/text.h"
#include "operators/io/xml.h"
#include "runtime/base/error.h"

#include <inttypes.h>
#include <stdlib.h>

struct reader {
    const struct lt_input *input;
    struct lt_lime_record record; /* the latest */
};

/* Names what the first records show. */
static void refuse_other_scidac(const struct lt_input *input)
{
    struct lt_lime_record record = {0}, title = {0}, field = {0};
    bool is_ildg = false;
    while (lt_lime_next(input, &record) && !lt_scidac_is_data(&record)) {
        title = lt_lime_is(&record, LT_USER_FILE_RECORD) ? record : title;
        field = lt_lime_is(&record, LT_FIELD_RECORD) ? record : field;
        is_ildg = is_ildg || lt_lime_is(&record, "ildg-format");
    }
    const struct lt_xml_value type = lt_xml_find(input, &title, "type"),
                              datatype = lt_xml_find(input, &field, "datatype");
    int64_t count = 0;
    if (!lt_scidac_is_data(&record))
        lt_fail(LATTASK_ERROR_FORMAT, "holds no eigenvectors, nor any other field: it may be truncated");
    else if (is_ildg)
        lt_fail(LATTASK_ERROR_FORMAT, "holds a gauge field, not eigenvectors");
    else if (strstr(type.text, "Sink") != NULL)
        lt_fail(LATTASK_ERROR_FORMAT, "holds a propagator, not eigenvectors");
    else if (type.text[0] == '\0' && lt_scidac_integer(input, &title, "Nvecs", &count))
        lt_fail(LATTASK_ERROR_FORMAT,
                "holds eigenvectors in MILC's format, which does not identify their operator");
    lt_refuse_foreign(input);
    lt_fail(LATTASK_ERROR_FORMAT, "holds no eigenvectors of lattask's, but SciDAC data of type \"%s\"",
            datatype.text);
}

static bool require_eigenpairs(const struct lt_input *input)
{
    const struct lt_gauge_format *format = lt_format_starting(input);
    if (input->size == 0) {
        lt_fail(LATTASK_ERROR_FORMAT, "the file is empty");
    } else if (format == NULL) {
        lt_refuse_foreign(input);
        lt_fail(LATTASK_ERROR_FORMAT, "unknown format: not a SciDAC file, since no LIME record starts it");
    } else if (format != &lt_scidac_format) {
        lt_fail(LATTASK_ERROR_FORMAT, "holds a gauge field, not eigenvectors");
    } else if (!lt_scidac_holds_eigenpairs(input)) {
        refuse_other_scidac(input);
    }
    return lt_ok();
}

static bool step_to(struct reader *reader, const char *type, int64_t least_bytes, int64_t most_bytes)
{
    const struct lt_lime_record *record = &reader->record;
    if (!lt_lime_next(reader->input, &reader->record))
        lt_fail(LATTASK_ERROR_FORMAT, "truncated: it ends where a %s record is due", type);
    else if (!lt_lime_is(record, type))
        lt_fail(LATTASK_ERROR_FORMAT, "damaged: the record before byte %" PRId64 " is no %s record",
                record->offset, type);
    else if (record->size < least_bytes || record->size > most_bytes)
        lt_fail(LATTASK_ERROR_FORMAT, "damaged: a %s record has %" PRId64 " bytes, %s %" PRId64, type,
                record->size, least_bytes == most_bytes ? "not" : "and the limit is", most_bytes);
    return lt_ok();
}

static bool step_to_xml(struct reader *reader, const char *type)
{
    return step_to(reader, type, 0, LT_LONGEST_XML_WRITTEN);
}

static void refuse_element(const struct reader *reader, const char *name)
{
    lt_fail(LATTASK_ERROR_FORMAT, "damaged: the %s record at byte %" PRId64 " has no <%s> that can be read",
            reader->record.type, reader->record.offset, name);
}

/* In that range after a failure too. */
static int64_t integer(const struct reader *reader, const char *name, int64_t least, int64_t most)
{
    int64_t value = 0;
    if (!lt_scidac_integer(reader->input, &reader->record, name, &value))
        refuse_element(reader, name);
    else if (value < least || value > most)
        lt_fail(LATTASK_ERROR_FORMAT, "<%s> is %" PRId64 ", but must be from %" PRId64 " to %" PRId64, name,
                value, least, most);
    return lt_ok() ? value : least;
}

static double real(const struct reader *reader, const char *name)
{
    const struct lt_xml_value found = lt_xml_find(reader->input, &reader->record, name);
    double value = 0;
    if (!lt_parse_real(found.text, &value))
        refuse_element(reader, name);
    return value;
}

static void take_space(const struct reader *reader, lattask_eigen_header *header)
{
    int64_t extents[4];
    if (lt_scidac_coordinates(reader->input, &reader->record, "lattice", extents))
        lt_set_extents(header->dims, extents);
    else
        refuse_element(reader, "lattice");

    const struct lt_xml_value kind = lt_xml_find(reader->input, &reader->record, "kind"),
                              sites = lt_xml_find(reader->input, &reader->record, "sites");
    for (lattask_kind i = LATTASK_SCALAR; i <= LATTASK_ALGEBRA; i++)
        if (lt_stored_kinds[i].name != NULL && strcmp(kind.text, lt_stored_kinds[i].name) == 0)
            header->kind = i;
    for (lattask_parity i = LATTASK_EVEN; i <= LATTASK_BOTH; i++)
        if (strcmp(sites.text, lt_stored_parities[i]) == 0)
            header->parity = i;
    if (header->kind == 0 || header->parity == 0)
        refuse_element(reader, header->kind == 0 ? "kind" : "sites");

    const int bits = lt_scidac_bits(reader->input, &reader->record);
    header->precision = bits == 64 ? LATTASK_DOUBLE : LATTASK_SINGLE;
    if (bits == 0)
        refuse_element(reader, "precision");
}

/* lt_xml_find() would not keep its blanks, its length or its encoding. */
static void take_info(const struct reader *reader, lattask_eigen_header *header)
{
    char *text = lt_input_text(reader->input, reader->record.offset, (size_t)reader->record.size);
    const char *tag = text != NULL ? strstr(text, "<info>") : NULL;
    if (tag == NULL)
        refuse_element(reader, "info");
    else if (!lt_xml_unescape(tag + strlen("<info>"), header->info, LATTASK_MAX_EIGEN_INFO))
        lt_fail(LATTASK_ERROR_FORMAT, "damaged: <info> is not text of up to %d bytes",
                LATTASK_MAX_EIGEN_INFO);
    free(text);
}

static void take_header(struct reader *reader, struct lt_eigen_contents *contents)
{
    if (!step_to_xml(reader, LT_FILE_RECORD) || !step_to_xml(reader, LT_USER_FILE_RECORD))
        return;
    const int64_t version = integer(reader, "version", 1, INT64_MAX);
    if (version != LT_EIGEN_FILE_VERSION)
        lt_fail(LATTASK_ERROR_FORMAT, "has version %" PRId64 " of the format, and this lattask reads %d",
                version, LT_EIGEN_FILE_VERSION);
    take_space(reader, &contents->header);
    contents->header.count = (int)integer(reader, "Nvecs", 1, LATTASK_MAX_EIGENPAIRS);
    contents->converged = (int)integer(reader, "converged", 0, contents->header.count);
    contents->products = integer(reader, "products", 0, INT64_MAX);
    contents->tolerance = real(reader, "tolerance");
    contents->largest = real(reader, "largest");
    contents->signature.mean = real(reader, "mean");
    contents->signature.spread = real(reader, "spread");
    contents->signature.cross[0] = real(reader, "crossRe");
    contents->signature.cross[1] = real(reader, "crossIm");
    take_info(reader, &contents->header);
}

static void take_pair(struct reader *reader, int64_t vector_size, struct lt_eigen_entry *entry)
{
    if (!step_to_xml(reader, LT_FIELD_RECORD) || !step_to_xml(reader, LT_USER_FIELD_RECORD))
        return;
    entry->value = real(reader, "eigVal");
    entry->residual = real(reader, "resid");
    step_to(reader, LT_SCIDAC_DATA, vector_size, vector_size);
    entry->offset = reader->record.offset;
    if (step_to_xml(reader, LT_CHECKSUM_RECORD) &&
        !lt_scidac_checksums(reader->input, &reader->record, entry->checksums))
        refuse_element(reader, "suma> and <sumb");
}

static void check_seal(struct reader *reader, const struct lt_eigen_contents *contents)
{
    struct lt_seal stated;
    if (!step_to(reader, LT_SEAL_RECORD, sizeof stated, sizeof stated) ||
        !lt_check_read(lt_read_at(reader->input->descriptor, reader->record.offset, &stated, sizeof stated)))
        return;
    const struct lt_seal found = lt_seal_of(reader->input->descriptor, contents, reader->record.offset);
    if (memcmp(found.digits, stated.digits, sizeof stated.digits) != 0)
        lt_fail(LATTASK_ERROR_CHECKSUM, "damaged: the eigenvalues and descriptions have a wrong checksum");
    if (lt_lime_next(reader->input, &reader->record))
        lt_fail(LATTASK_ERROR_FORMAT, "trailing data: more records follow its last");
}

struct lt_eigen_contents *lt_list_eigenpairs(const struct lt_input *input)
{
    struct lt_eigen_contents *contents =
        require_eigenpairs(input) ? lt_allocate(1, sizeof *contents, "a list of eigenpairs") : NULL;
    if (contents == NULL)
        return NULL;
    struct reader reader = {.input = input};
    take_header(&reader, contents);
    for (int i = 0; i < contents->header.count && lt_ok(); i++)
        take_pair(&reader, lt_eigenvector_size(&contents->header), &contents->entries[i]);
    check_seal(&reader, contents);
    if (lt_check_eigen_numbers(contents, LATTASK_ERROR_FORMAT))
        return contents;
    free(contents);
    return NULL;
}
