/* LIME, the container of ILDG and SciDAC files: typed records, each padded to 8 bytes. */
#ifndef LT_OPERATORS_IO_LIME_H
#define LT_OPERATORS_IO_LIME_H

#include "operators/io/bytes.h"
#include "operators/io/sink.h"

enum { LT_LIME_TYPE_SIZE = 128 };

struct lt_lime_record {
    char type[LT_LIME_TYPE_SIZE + 1];
    int64_t offset; /* of the data; 0 in a record that stands for none */
    int64_t size;
};

/* Records are grouped in messages. */
enum lt_lime_place {
    LT_LIME_WITHIN = 0,
    LT_LIME_LAST = 0x4000,
    LT_LIME_FIRST = 0x8000,
    LT_LIME_ALONE = 0xc000
};

bool lt_lime_recognizes(const unsigned char *start);

static inline bool lt_lime_is(const struct lt_lime_record *record, const char *type)
{
    return strcmp(record->type, type) == 0;
}

/* Steps to the next record, or from a zeroed one to the first. False at the end of the file and on failure.
 */
bool lt_lime_next(const struct lt_input *input, struct lt_lime_record *record);

/* Appends a record after `record`, which may be zeroed, and steps to it. NULL data are left to the caller. */
void lt_lime_append(struct lt_sink *sink, struct lt_lime_record *record, const char *type,
                    enum lt_lime_place place, const void *data, int64_t size);

#endif
