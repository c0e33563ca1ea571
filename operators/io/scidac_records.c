#include "operators/io/scidac_records.h"

#include "operators/fields/space.h"
#include "operators/io/text.h"
#include "operators/io/xml.h"
#include "runtime/base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

/* The NUL is part of the record, as QIO writes it. */
void lt_scidac_append_xml(struct lt_sink *sink, struct lt_lime_record *record, const char *type,
                          enum lt_lime_place place, const char *format, ...)
{
    char text[LT_LONGEST_XML_WRITTEN] = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>";
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, sizeof text - used, format, arguments);
    va_end(arguments);
    lt_lime_append(sink, record, type, place, text, (int64_t)strlen(text) + 1);
}

void lt_scidac_append_extents(struct lt_sink *sink, struct lt_lime_record *record, const int dims[4])
{
    lt_scidac_append_xml(sink, record, LT_FILE_RECORD, LT_LIME_FIRST,
                         "<scidacFile><version>1.1</version><spacetime>4</spacetime>"
                         "<dims>%d %d %d %d </dims><volfmt>0</volfmt></scidacFile>",
                         dims[0], dims[1], dims[2], dims[3]);
}

/* The date is fixed so that equal fields give equal files. */
void lt_scidac_append_type(struct lt_sink *sink, struct lt_lime_record *record, const char *family,
                           const char *type, int bits, int reals, int count)
{
    const char precision = bits == 64 ? 'D' : 'F';
    lt_scidac_append_xml(sink, record, LT_FIELD_RECORD, LT_LIME_FIRST,
                         "<scidacRecord><version>1.1</version><date>Thu Jan  1 00:00:00 1970 UTC</date>"
                         "<recordtype>0</recordtype><datatype>%s_%c3_%s</datatype>"
                         "<precision>%c</precision><colors>3</colors><spins>%d</spins>"
                         "<typesize>%d</typesize><datacount>%d</datacount></scidacRecord>",
                         family, precision, type, precision, reals == LT_SPINOR_REALS ? 4 : 1,
                         reals * bits / 8, count);
}

void lt_scidac_append_checksums(struct lt_sink *sink, struct lt_lime_record *record,
                                const uint32_t checksums[2])
{
    lt_scidac_append_xml(sink, record, LT_CHECKSUM_RECORD, LT_LIME_LAST,
                         "<scidacChecksum><version>1.0</version>"
                         "<suma>%08" PRIx32 "</suma><sumb>%08" PRIx32 "</sumb></scidacChecksum>",
                         checksums[0], checksums[1]);
}

bool lt_scidac_is_data(const struct lt_lime_record *record)
{
    return lt_lime_is(record, LT_SCIDAC_DATA) || lt_lime_is(record, LT_ILDG_DATA);
}

/* Only the first file of a set has descriptions, but each lists its sites. */
bool lt_scidac_marks_a_part(const struct lt_input *input, const struct lt_lime_record *record)
{
    int64_t volume_format = 0;
    return lt_lime_is(record, "scidac-sitelist") ||
           (lt_lime_is(record, LT_FILE_RECORD) &&
            lt_scidac_integer(input, record, "volfmt", &volume_format) && volume_format != 0);
}

void lt_scidac_refuse_part(void)
{
    lt_fail(LATTASK_ERROR_FORMAT,
            "is one part of a SciDAC part-file or multi-file set: join the parts into a single file");
}

bool lt_scidac_holds_eigenpairs(const struct lt_input *input)
{
    struct lt_lime_record record = {0};
    if (!lt_lime_next(input, &record) || !lt_lime_is(&record, LT_FILE_RECORD) ||
        !lt_lime_next(input, &record) || !lt_lime_is(&record, LT_USER_FILE_RECORD))
        return false;
    const struct lt_xml_value type = lt_xml_find(input, &record, "type");
    return strcmp(type.text, LT_EIGENPAIRS_TYPE) == 0;
}

void lt_scidac_refuse_eigenpairs(const struct lt_input *input, const char *wanted)
{
    if (lt_scidac_holds_eigenpairs(input))
        lt_fail(LATTASK_ERROR_FORMAT, "holds eigenvectors, not %s", wanted);
}

/* Version 1.0 of the record has the other name, and no boxes. */
enum lt_scidac_coverage lt_scidac_coverage_of(const struct lt_input *input,
                                              const struct lt_lime_record *field)
{
    int64_t number = LT_ALL_SITES;
    if (!lt_scidac_integer(input, field, "recordtype", &number) &&
        !lt_scidac_integer(input, field, "globaldata", &number))
        return LT_ALL_SITES;
    return number == LT_ALL_SITES || number == LT_BOX_OF_SITES ? (enum lt_scidac_coverage)number
                                                               : LT_NO_SITES;
}

bool lt_scidac_integer(const struct lt_input *input, const struct lt_lime_record *record, const char *name,
                       int64_t *value)
{
    const struct lt_xml_value found = lt_xml_find(input, record, name);
    return lt_parse_integers(found.text, value, 1);
}

bool lt_scidac_coordinates(const struct lt_input *input, const struct lt_lime_record *record,
                           const char *name, int64_t values[4])
{
    const struct lt_xml_value found = lt_xml_find(input, record, name);
    return lt_parse_integers(found.text, values, 4);
}

bool lt_scidac_checksums(const struct lt_input *input, const struct lt_lime_record *checksum,
                         uint32_t checksums[2])
{
    const struct lt_xml_value a = lt_xml_find(input, checksum, "suma"),
                              b = lt_xml_find(input, checksum, "sumb");
    return lt_parse_checksum(a.text, &checksums[0]) && lt_parse_checksum(b.text, &checksums[1]);
}

int lt_scidac_bits(const struct lt_input *input, const struct lt_lime_record *field)
{
    const struct lt_xml_value precision = lt_xml_find(input, field, "precision");
    if (strcasecmp(precision.text, "F") == 0)
        return 32;
    return strcasecmp(precision.text, "D") == 0 ? 64 : 0;
}
