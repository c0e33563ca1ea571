/* The XML records that SciDAC files of every kind of field have. */
#ifndef LT_OPERATORS_IO_SCIDAC_RECORDS_H
#define LT_OPERATORS_IO_SCIDAC_RECORDS_H

#include "operators/io/lime.h"

#define LT_FILE_RECORD "scidac-private-file-xml"
#define LT_USER_FILE_RECORD "scidac-file-xml"
#define LT_FIELD_RECORD "scidac-private-record-xml"
#define LT_USER_FIELD_RECORD "scidac-record-xml"
#define LT_SCIDAC_DATA "scidac-binary-data"
#define LT_ILDG_DATA "ildg-binary-data"
#define LT_CHECKSUM_RECORD "scidac-checksum"

/* The <type> in the user's file record. */
#define LT_EIGENPAIRS_TYPE "lattask_Eigenpairs"

enum { LT_LONGEST_XML_WRITTEN = 1 << 15 };

/* Which sites a binary record covers, by the numbers in the files. */
enum lt_scidac_coverage { LT_ALL_SITES, LT_NO_SITES, LT_BOX_OF_SITES };

/* These append as lt_lime_append() does. The first puts the XML declaration before its text. */
__attribute__((format(printf, 5, 6))) void lt_scidac_append_xml(struct lt_sink *sink,
                                                                struct lt_lime_record *record,
                                                                const char *type, enum lt_lime_place place,
                                                                const char *format, ...);
void lt_scidac_append_extents(struct lt_sink *sink, struct lt_lime_record *record, const int dims[4]);
void lt_scidac_append_checksums(struct lt_sink *sink, struct lt_lime_record *record,
                                const uint32_t checksums[2]);

/* A site holds `count` items of a type, such as "ColorMatrix" of the family "QDP", with so many reals each.
 */
void lt_scidac_append_type(struct lt_sink *sink, struct lt_lime_record *record, const char *family,
                           const char *type, int bits, int reals, int count);

/* Writers use either type for any field. */
bool lt_scidac_is_data(const struct lt_lime_record *record);

/* Whether the record shows that its file is one of a set, which holds the sites between them. */
bool lt_scidac_marks_a_part(const struct lt_input *input, const struct lt_lime_record *record);
void lt_scidac_refuse_part(void);

/* Whether a LIME file starts as one of eigenpairs. The second fails if so. */
bool lt_scidac_holds_eigenpairs(const struct lt_input *input);
void lt_scidac_refuse_eigenpairs(const struct lt_input *input, const char *wanted);

enum lt_scidac_coverage lt_scidac_coverage_of(const struct lt_input *input,
                                              const struct lt_lime_record *field);

/* False, or 0, where the record does not say. */
bool lt_scidac_integer(const struct lt_input *input, const struct lt_lime_record *record, const char *name,
                       int64_t *value);
bool lt_scidac_coordinates(const struct lt_input *input, const struct lt_lime_record *record,
                           const char *name, int64_t values[4]);
bool lt_scidac_checksums(const struct lt_input *input, const struct lt_lime_record *checksum,
                         uint32_t checksums[2]);
int lt_scidac_bits(const struct lt_input *input, const struct lt_lime_record *field);

#endif
