/* LIME record headers, big-endian: magic, 16-bit version, 16-bit flags, 64-bit size, type. */
#include "operators/io/lime.h"
#include "operators/io/text.h"
#include "runtime/base/error.h"

#include <inttypes.h>

enum { MAGIC = 0x456789ab, VERSION = 1, ALIGNMENT = 8 };
enum { VERSION_AT = 4, SIZE_AT = 8, TYPE_AT = 16, HEADER_SIZE = TYPE_AT + LT_LIME_TYPE_SIZE };

static int64_t padding(int64_t size)
{
    return (ALIGNMENT - (size % ALIGNMENT)) % ALIGNMENT;
}

static int64_t end_of(const struct lt_lime_record *record)
{
    return record->offset + record->size + padding(record->size);
}

bool lt_lime_recognizes(const unsigned char *start)
{
    return lt_load32(start, true) == MAGIC;
}

bool lt_lime_next(const struct lt_input *input, struct lt_lime_record *record)
{
    if (!lt_ok()) /* a refused record may have any size */
        return false;
    const int64_t at = end_of(record);
    const int64_t left = input->size - at;
    unsigned char bytes[HEADER_SIZE] = {0};
    if (left <= 0 || !lt_check_read(lt_read_at(input->descriptor, at, bytes,
                                               left < HEADER_SIZE ? (size_t)left : HEADER_SIZE)))
        return false;
    /* CL2QCD ends its files with a newline. */
    if (left < HEADER_SIZE && strspn((const char *)bytes, LT_BLANKS) == (size_t)left)
        return false;

    const uint64_t size = lt_load64(bytes + SIZE_AT, true);
    *record = (struct lt_lime_record){.offset = at + HEADER_SIZE, .size = (int64_t)size};
    memcpy(record->type, bytes + TYPE_AT, LT_LIME_TYPE_SIZE);
    if (!lt_lime_recognizes(bytes))
        lt_fail(LATTASK_ERROR_FORMAT,
                "trailing data or a damaged record: no LIME record starts at byte %" PRId64, at);
    else if (left < HEADER_SIZE)
        lt_fail(LATTASK_ERROR_FORMAT, "truncated in the header of the LIME record at byte %" PRId64, at);
    else if (size > (uint64_t)(left - HEADER_SIZE))
        lt_fail(LATTASK_ERROR_FORMAT,
                "truncated: the %s record takes %" PRIu64 " bytes, but there are %" PRId64, record->type,
                size, left - HEADER_SIZE);
    return lt_ok();
}

void lt_lime_append(struct lt_sink *sink, struct lt_lime_record *record, const char *type,
                    enum lt_lime_place place, const void *data, int64_t size)
{
    static const unsigned char zeros[ALIGNMENT] = {0};
    const int64_t at = end_of(record);
    *record = (struct lt_lime_record){.offset = at + HEADER_SIZE, .size = size};
    strncpy(record->type, type, LT_LIME_TYPE_SIZE);

    unsigned char bytes[HEADER_SIZE];
    lt_store32(bytes, MAGIC, true);
    lt_store32(bytes + VERSION_AT, ((uint32_t)VERSION << 16) | (uint32_t)place, true);
    lt_store64(bytes + SIZE_AT, (uint64_t)size, true);
    memcpy(bytes + TYPE_AT, record->type, LT_LIME_TYPE_SIZE);
    lt_check_write(lt_sink_write(sink, at, bytes, sizeof bytes));
    if (data != NULL)
        lt_check_write(lt_sink_write(sink, record->offset, data, (size_t)size));
    lt_check_write(lt_sink_write(sink, record->offset + size, zeros, (size_t)padding(size)));
}
