/* ILDG and SciDAC files: LIME records of XML around a binary record of links. */
#include "operators/io/header.h"
#include "operators/io/scidac_records.h"
#include "operators/io/xml.h"
#include "runtime/error.h"

#include <strings.h>

#define FORMAT_RECORD "ildg-format"
#define LT_ILDG_DATA "ildg-binary-data"

/* A binary record and those that describe it. Any may be absent. */
struct field_records {
    struct lt_lime_record file, field, format, data, checksum;
};

static bool is_data(const struct lt_lime_record *record)
{
    return lt_lime_is(record, LT_ILDG_DATA) || lt_lime_is(record, LT_SCIDAC_DATA);
}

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
    else if (is_data(record))
        records->data = *record;
}

/* Codes name the type as they like, so go by sizes: four matrices a site, counted as four items or as one. */
static bool may_be_gauge_field(const struct lt_input *input, const struct field_records *records)
{
    const int64_t site_size = (int64_t)LT_SITE_REALS * lt_scidac_bits(input, &records->field) / 8;
    int64_t size = 0;
    int64_t count = 0;
    if (present(&records->format) || site_size == 0 ||
        !lt_scidac_integer(input, &records->field, "typesize", &size) ||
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
        if (is_data(&record)) {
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

/* The records of a lone field may come in any order. */
static struct field_records find_gauge_field(const struct lt_input *input, struct lt_warnings *warnings)
{
    struct field_records all = {0};
    int64_t fields = 0;
    for (struct lt_lime_record record = {0}; lt_lime_next(input, &record);) {
        note(&all, &record);
        fields += is_data(&record);
    }
    if (fields == 0) {
        lt_fail(LATTASK_ERROR_FORMAT,
                "holds no gauge field: it has no " LT_ILDG_DATA " or " LT_SCIDAC_DATA " record");
        return all;
    }
    const struct field_records chosen = fields == 1 ? all : first_gauge_field(input, warnings);
    if (!present(&chosen.data) || !may_be_gauge_field(input, &chosen)) {
        const struct lt_xml_value type = lt_xml_find(input, &all.field, "datatype");
        lt_fail(LATTASK_ERROR_FORMAT, "holds no gauge field, but SciDAC data of type \"%s\"", type.text);
    }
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
        lt_fail(LATTASK_ERROR_FORMAT, "the %s record has no <%s>", record->type, name);
}

static void describe_ildg(const struct lt_input *input, const struct field_records *records,
                          struct lt_gauge_header *header)
{
    static const char *const axes[4] = {"lx", "ly", "lz", "lt"};
    const struct lt_lime_record *format = &records->format;
    header->format = LATTASK_FORMAT_ILDG;

    const struct lt_xml_value field = lt_xml_find(input, format, "field");
    if (field.text[0] != '\0' && strcasecmp(field.text, "su3gauge") != 0)
        refuse(input, format, "field", "su3gauge");

    int64_t number = 0;
    if (lt_scidac_integer(input, format, "precision", &number) && (number == 32 || number == 64))
        header->bits = (int)number;
    else
        refuse(input, format, "precision", "32 or 64");
    if (lt_scidac_integer(input, format, "rows", &number) && number == 2)
        header->rows = 2;

    int64_t extents[4] = {0};
    for (int mu = 0; mu < 4; mu++)
        if (!lt_scidac_integer(input, format, axes[mu], &extents[mu]))
            refuse(input, format, axes[mu], "an extent");
    int64_t also[4];
    if (lt_set_extents(header, extents) && lt_scidac_extents(input, &records->file, also) &&
        memcmp(also, extents, sizeof also) != 0)
        refuse(input, &records->file, "dims", "the extents in the " FORMAT_RECORD " record");
}

static void describe_scidac(const struct lt_input *input, const struct field_records *records,
                            struct lt_gauge_header *header)
{
    header->format = LATTASK_FORMAT_SCIDAC;
    if (!present(&records->file) || !present(&records->field))
        lt_fail(LATTASK_ERROR_FORMAT,
                "nothing describes the data: there is no " FORMAT_RECORD " or %s record",
                present(&records->file) ? LT_FIELD_RECORD : LT_FILE_RECORD);
    header->bits = lt_scidac_bits(input, &records->field);
    if (header->bits == 0)
        refuse(input, &records->field, "precision", "F or D");
    int64_t extents[4];
    if (lt_scidac_extents(input, &records->file, extents))
        lt_set_extents(header, extents);
    else
        refuse(input, &records->file, "dims", "four extents");
}

static void read_header(const struct lt_input *input, struct lt_gauge_header *header)
{
    const struct field_records records = find_gauge_field(input, &header->warnings);
    int64_t volume_format = 0;
    if (lt_scidac_integer(input, &records.file, "volfmt", &volume_format) && volume_format != 0 &&
        !present(&records.format))
        lt_fail(LATTASK_ERROR_FORMAT,
                "is one part of a SciDAC multi-file set: join the parts into a single file");

    header->rows = 3;
    header->big_endian = true;
    header->payload_offset = records.data.offset;
    if (present(&records.format))
        describe_ildg(input, &records, header);
    else
        describe_scidac(input, &records, header);
    if (!lt_ok() || !lt_check_payload_size(header, records.data.size))
        return;

    header->has_checksums = lt_scidac_checksums(input, &records.checksum, header->checksums);
    if (present(&records.checksum) && !header->has_checksums)
        lt_warn(&header->warnings, "the " LT_CHECKSUM_RECORD " record is unreadable");
}

/* QIO needs these records in this order, and Grid needs a logical file name. */
static int64_t write_header(int descriptor, const struct lt_gauge_header *header)
{
    static const char file_name[] = "lfn://unregistered";
    const int *dims = header->dims;
    struct lt_lime_record record = {0};
    lt_scidac_append_extents(descriptor, &record, dims);
    lt_scidac_append_xml(descriptor, &record, LT_USER_FILE_RECORD, LT_LIME_LAST,
                         "<title>lattask gauge configuration</title>");

    lt_scidac_append_type(descriptor, &record, "ColorMatrix", header->bits, LT_SITE_REALS / 4, 4);
    lt_scidac_append_xml(descriptor, &record, LT_USER_FIELD_RECORD, LT_LIME_WITHIN,
                         "<info>gauge links</info>");
    lt_scidac_append_xml(descriptor, &record, FORMAT_RECORD, LT_LIME_WITHIN,
                         "<ildgFormat xmlns=\"http://www.lqcd.org/ildg\" "
                         "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" "
                         "xsi:schemaLocation=\"http://www.lqcd.org/ildg/filefmt.xsd\">"
                         "<version>1.0</version><field>su3gauge</field><precision>%d</precision>"
                         "<lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt></ildgFormat>",
                         header->bits, dims[0], dims[1], dims[2], dims[3]);
    lt_lime_append(descriptor, &record, "ildg-data-lfn", LT_LIME_WITHIN, file_name, sizeof file_name);
    lt_lime_append(descriptor, &record, LT_ILDG_DATA, LT_LIME_WITHIN, NULL, lt_payload_size(header));
    const int64_t payload_offset = record.offset;
    lt_scidac_append_checksums(descriptor, &record, header->checksums);
    return payload_offset;
}

const struct lt_gauge_format lt_scidac_format = {
    .recognizes = lt_lime_recognizes,
    .read_header = read_header,
    .write_header = write_header,
    .most_bits = 64,
    .checksum_kind = LT_ROTATED_CRCS,
    .checksum_count = 2,
    .checksum_names = {"scidac_suma", "scidac_sumb"},
};
