/* ILDG and SciDAC files: LIME records of XML around a binary record of links. */
#include "operators/io/foreign.h"
#include "operators/io/gauge/formats.h"
#include "operators/io/gauge/sample.h"
#include "operators/io/scidac_records.h"
#include "operators/io/text.h"
#include "operators/io/xml.h"
#include "runtime/base/error.h"

#include <stdlib.h>
#include <strings.h>

#define FORMAT_RECORD "ildg-format"
#define NAME_RECORD "ildg-data-lfn"

/* Grid reads no file without a logical name, so this stands for none. */
static const char no_logical_name[] = "lfn://unregistered";

/* A binary record and those that describe it. Any may be absent. */
struct field_records {
    struct lt_lime_record file, field, format, data, checksum;
};

/* A whole file: the last record of each type, wherever it is. */
struct survey {
    struct field_records last;
    struct lt_lime_record logical_name;
    int64_t fields;
    bool is_part;
};

static bool present(const struct lt_lime_record *record)
{
    return record->offset != 0;
}

/* Keeps the record in its place in `records`, if it has one. */
static void note(struct field_records *records, const struct lt_lime_record *record)
{
    if (lt_lime_is(record, LT_FILE_RECORD))
        records->file = *record;
    else if (lt_lime_is(record, LT_FIELD_RECORD))
        records->field = *record;
    else if (lt_lime_is(record, FORMAT_RECORD))
        records->format = *record;
    else if (lt_lime_is(record, LT_CHECKSUM_RECORD))
        records->checksum = *record;
    else if (lt_scidac_is_data(record))
        records->data = *record;
}

static struct survey survey_file(const struct lt_input *input)
{
    struct survey survey = {0};
    for (struct lt_lime_record record = {0}; lt_lime_next(input, &record);) {
        note(&survey.last, &record);
        if (lt_lime_is(&record, NAME_RECORD))
            survey.logical_name = record;
        survey.fields += lt_scidac_is_data(&record);
        survey.is_part = survey.is_part || lt_scidac_marks_a_part(input, &record);
    }
    return survey;
}

/* Outside ILDG, codes name the type as they like, so go by sizes: four matrices a site, counted as four items
 * or as one. */
static bool may_be_gauge_field(const struct lt_input *input, const struct field_records *records)
{
    if (present(&records->format)) {
        const struct lt_xml_value field = lt_xml_find(input, &records->format, "field");
        return field.text[0] == '\0' || strcasecmp(field.text, "su3gauge") == 0;
    }
    if (lt_scidac_coverage_of(input, &records->field) != LT_ALL_SITES)
        return false;
    const int64_t site_size = (int64_t)LT_SITE_REALS * lt_scidac_bits(input, &records->field) / 8;
    int64_t size = 0;
    int64_t count = 0;
    if (site_size == 0 || !lt_scidac_integer(input, &records->field, "typesize", &size) ||
        !lt_scidac_integer(input, &records->field, "datacount", &count))
        return true;
    return (count == 4 || count == 1) && size == site_size / count;
}

/* Among several fields, descriptions come before their data, and checksums after. */
static struct field_records first_gauge_field(const struct lt_input *input, struct lt_warnings *warnings)
{
    struct field_records pending = {0};
    struct field_records chosen = {0};
    int gauge_fields = 0;
    int64_t latest_data = 0;
    for (struct lt_lime_record record = {0}; lt_lime_next(input, &record);) {
        note(&pending, &record);
        if (lt_scidac_is_data(&record)) {
            latest_data = record.offset;
            pending.checksum = (struct lt_lime_record){0};
            const bool described = present(&pending.format) || present(&pending.field);
            if (described && may_be_gauge_field(input, &pending) && gauge_fields++ == 0)
                chosen = pending;
            pending = (struct field_records){.file = pending.file};
        } else if (lt_lime_is(&record, LT_CHECKSUM_RECORD) && latest_data == chosen.data.offset) {
            chosen.checksum = record;
        }
    }
    if (gauge_fields > 1)
        lt_warn(warnings, "the file holds %d gauge fields, and only the first is read", gauge_fields);
    return chosen;
}

static void refuse(const struct lt_input *input, const struct lt_lime_record *record, const char *name,
                   const char *expected)
{
    const struct lt_xml_value value = lt_xml_find(input, record, name);
    if (value.text[0] != '\0')
        lt_fail(LATTASK_ERROR_FORMAT, "<%s> in the %s record is \"%s\", not %s", name, record->type,
                value.text, expected);
    else
        lt_fail(LATTASK_ERROR_FORMAT, "the %s record has no <%s> that can be read", record->type, name);
}

/* The records of a lone field may come in any order. */
static struct field_records find_gauge_field(const struct lt_input *input, const struct survey *survey,
                                             struct lt_warnings *warnings)
{
    const struct field_records *last = &survey->last;
    const struct field_records chosen = survey->fields > 1 ? first_gauge_field(input, warnings) : *last;
    if (present(&chosen.data) && may_be_gauge_field(input, &chosen))
        return chosen;
    const struct lt_xml_value type = lt_xml_find(input, &last->field, "datatype");
    if (survey->fields == 0)
        lt_fail(LATTASK_ERROR_FORMAT,
                "holds no gauge field: it has no " LT_ILDG_DATA " or " LT_SCIDAC_DATA " record");
    else if (present(&last->format) && !may_be_gauge_field(input, last))
        refuse(input, &last->format, "field", "su3gauge");
    else
        lt_fail(LATTASK_ERROR_FORMAT, "holds no gauge field, but SciDAC data of type \"%s\"", type.text);
    return chosen;
}

static void describe_ildg(const struct lt_input *input, const struct field_records *records,
                          struct lt_gauge_header *header)
{
    static const char *const axes[4] = {"lx", "ly", "lz", "lt"};
    const struct lt_lime_record *format = &records->format;
    header->format = LATTASK_FORMAT_ILDG;

    int64_t number = 0;
    if (lt_scidac_integer(input, format, "precision", &number) && (number == 32 || number == 64))
        header->bits = (int)number;
    else
        refuse(input, format, "precision", "32 or 64");
    const struct lt_xml_value rows = lt_xml_find(input, format, "rows");
    if (lt_parse_integers(rows.text, &number, 1) && (number == 2 || number == 3))
        header->rows = (int)number;
    else if (rows.text[0] != '\0')
        refuse(input, format, "rows", "2 or 3");

    int64_t extents[4];
    for (int mu = 0; mu < 4; mu++) {
        const struct lt_xml_value extent = lt_xml_find(input, format, axes[mu]);
        extents[mu] = header->given_dims[mu];
        if (extent.text[0] != '\0' ? !lt_parse_integers(extent.text, &extents[mu], 1) : extents[mu] == 0)
            refuse(input, format, axes[mu], "an extent");
    }
    int64_t also[4];
    if (lt_set_extents(header->dims, extents) && lt_scidac_coordinates(input, &records->file, "dims", also) &&
        memcmp(also, extents, sizeof also) != 0)
        refuse(input, &records->file, "dims", "the extents in the " FORMAT_RECORD " record");
}

/* Some codes write the links' record alone. */
static void describe_scidac(const struct lt_input *input, const struct field_records *records,
                            struct lt_gauge_header *header)
{
    const bool is_typed = present(&records->field);
    header->format =
        !is_typed && lt_lime_is(&records->data, LT_ILDG_DATA) ? LATTASK_FORMAT_ILDG : LATTASK_FORMAT_SCIDAC;
    header->bits = lt_scidac_bits(input, &records->field);
    if (is_typed && header->bits == 0)
        refuse(input, &records->field, "precision", "F or D");
    if (!is_typed && !lt_find_encoding(input, header, records->data.size))
        lt_fail(LATTASK_ERROR_FORMAT,
                "nothing describes the data, and they do not start as the links of a gauge field do");
    if (!lt_ok())
        return;

    const struct lt_xml_value dims = lt_xml_find(input, &records->file, "dims");
    int64_t extents[4];
    if (dims.text[0] == '\0')
        lt_take_given_extents(header, records->data.size);
    else if (lt_parse_integers(dims.text, extents, 4))
        lt_set_extents(header->dims, extents);
    else
        refuse(input, &records->file, "dims", "four extents");
}

/* The links do not depend on the name, so a bad one is no reason to refuse them. */
static void take_logical_name(const struct lt_input *input, const struct lt_lime_record *record,
                              struct lt_gauge_header *header)
{
    const int64_t longest_padded = 16 * LT_LONGEST_LOGICAL_NAME;
    char *text = lt_input_text(input, record->offset,
                               (size_t)(record->size < longest_padded ? record->size : longest_padded));
    const char *name = text != NULL ? lt_trim(text) : "";
    if (name[0] != '\0' && !lt_is_logical_name(name))
        lt_warn(&header->warnings, "the " NAME_RECORD " record is unreadable");
    else if (strcmp(name, no_logical_name) != 0)
        strncpy(header->logical_name, name, LT_LONGEST_LOGICAL_NAME);
    free(text);
}

static void read_header(const struct lt_input *input, struct lt_gauge_header *header)
{
    lt_scidac_refuse_eigenpairs(input, "a gauge field");
    const struct survey survey = survey_file(input);
    if (survey.is_part && !present(&survey.last.format))
        lt_scidac_refuse_part();
    if (!present(&survey.last.format) && !present(&survey.last.field))
        lt_refuse_foreign(input);
    const struct field_records records = find_gauge_field(input, &survey, &header->warnings);

    header->rows = 3;
    header->big_endian = true;
    header->payload_offset = records.data.offset;
    if (present(&records.format))
        describe_ildg(input, &records, header);
    else
        describe_scidac(input, &records, header);
    /* An ILDG record that has all sites is whole, whatever SciDAC's records say. */
    if (survey.is_part && records.data.size != lt_payload_size(header))
        lt_scidac_refuse_part();
    if (!lt_ok() || !lt_check_payload_size(header, records.data.size))
        return;

    header->has_checksums = lt_scidac_checksums(input, &records.checksum, header->checksums);
    if (present(&records.checksum) && !header->has_checksums)
        lt_warn(&header->warnings, "the " LT_CHECKSUM_RECORD " record is unreadable");
    take_logical_name(input, &survey.logical_name, header);
}

/* QIO needs these records in this order. */
static int64_t write_header(struct lt_sink *sink, const struct lt_gauge_header *header)
{
    const char *name = header->logical_name[0] != '\0' ? header->logical_name : no_logical_name;
    const int *dims = header->dims;
    struct lt_lime_record record = {0};
    lt_scidac_append_extents(sink, &record, dims);
    lt_scidac_append_xml(sink, &record, LT_USER_FILE_RECORD, LT_LIME_LAST,
                         "<title>lattask gauge configuration</title>");

    lt_scidac_append_type(sink, &record, "QDP", "ColorMatrix", header->bits, LT_SITE_REALS / 4, 4);
    lt_scidac_append_xml(sink, &record, LT_USER_FIELD_RECORD, LT_LIME_WITHIN, "<info>gauge links</info>");
    lt_scidac_append_xml(sink, &record, FORMAT_RECORD, LT_LIME_WITHIN,
                         "<ildgFormat xmlns=\"http://www.lqcd.org/ildg\" "
                         "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" "
                         "xsi:schemaLocation=\"http://www.lqcd.org/ildg/filefmt.xsd\">"
                         "<version>1.0</version><field>su3gauge</field><precision>%d</precision>"
                         "<lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt></ildgFormat>",
                         header->bits, dims[0], dims[1], dims[2], dims[3]);
    lt_lime_append(sink, &record, NAME_RECORD, LT_LIME_WITHIN, name, (int64_t)strlen(name) + 1);
    lt_lime_append(sink, &record, LT_ILDG_DATA, LT_LIME_WITHIN, NULL, lt_payload_size(header));
    const int64_t payload_offset = record.offset;
    lt_scidac_append_checksums(sink, &record, header->checksums);
    return payload_offset;
}

const struct lt_gauge_format lt_scidac_format = {
    .recognizes = lt_lime_recognizes,
    .read_header = read_header,
    .write_header = write_header,
    .fewest_bits = 32,
    .most_bits = 64,
    .checksum_kind = LT_ROTATED_CRCS,
    .checksum_count = 2,
    .checksum_names = {"scidac_suma", "scidac_sumb"},
};
