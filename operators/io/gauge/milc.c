/* MILC's binary header: magic, four extents, a date, a flag for a site list, that list, two checksums. */
#include "operators/io/gauge/formats.h"
#include "runtime/base/error.h"
#include "runtime/lattice/lattice.h"

#include <inttypes.h>

enum { MAGIC = 20103, MAGIC_64_BITS = 20104 /* GLU's own */ };
enum { EXTENTS_AT = 4, DATE_AT = 20, ORDER_AT = 84, LIST_AT = 88, CHECKSUMS_SIZE = 8 };

static bool has_magic(const unsigned char *start, bool big_endian)
{
    const uint32_t magic = lt_load32(start, big_endian);
    return magic == MAGIC || magic == MAGIC_64_BITS;
}

static bool recognizes(const unsigned char *start)
{
    return has_magic(start, true) || has_magic(start, false);
}

static bool read_part(const struct lt_input *input, int64_t offset, unsigned char *bytes, size_t size)
{
    const int64_t end = offset + (int64_t)size;
    if (end <= input->size)
        return lt_check_read(lt_read_at(input->descriptor, offset, bytes, size));
    lt_fail(LATTASK_ERROR_FORMAT,
            "truncated: the MILC header takes %" PRId64 " bytes, but there are %" PRId64, end, input->size);
    return false;
}

static void read_header(const struct lt_input *input, struct lt_gauge_header *header)
{
    unsigned char bytes[LIST_AT];
    if (!read_part(input, 0, bytes, sizeof bytes))
        return;
    const bool big_endian = has_magic(bytes, true);
    header->format = LATTASK_FORMAT_MILC;
    header->big_endian = big_endian;
    header->bits = lt_load32(bytes, big_endian) == MAGIC ? 32 : 64;
    header->rows = 3;

    int64_t extents[4];
    for (size_t mu = 0; mu < 4; mu++)
        extents[mu] = (int32_t)lt_load32(bytes + EXTENTS_AT + (4 * mu), big_endian);
    if (!lt_set_extents(header->dims, extents))
        return;

    int64_t checksums_at = LIST_AT;
    if (lt_load32(bytes + ORDER_AT, big_endian) != 0) {
        header->site_list_offset = LIST_AT;
        checksums_at += 4 * lt_volume_of(header->dims);
    }
    if (!read_part(input, checksums_at, bytes, CHECKSUMS_SIZE))
        return;
    header->has_checksums = true;
    header->checksums[0] = lt_load32(bytes, big_endian);
    header->checksums[1] = lt_load32(bytes + 4, big_endian);
    header->payload_offset = checksums_at + CHECKSUMS_SIZE;
    lt_check_payload_size(header, input->size - header->payload_offset);
}

static int64_t write_header(struct lt_sink *sink, const struct lt_gauge_header *header)
{
    static const char date[] = "Thu Jan  1 00:00:00 1970"; /* so that equal fields give equal files */
    unsigned char bytes[LIST_AT + CHECKSUMS_SIZE] = {0};
    lt_store32(bytes, MAGIC, true);
    for (size_t mu = 0; mu < 4; mu++)
        lt_store32(bytes + EXTENTS_AT + (4 * mu), (uint32_t)header->dims[mu], true);
    memcpy(bytes + DATE_AT, date, sizeof date);
    lt_store32(bytes + LIST_AT, header->checksums[0], true);
    lt_store32(bytes + LIST_AT + 4, header->checksums[1], true);
    lt_check_write(lt_sink_write(sink, 0, bytes, sizeof bytes));
    return sizeof bytes;
}

const struct lt_gauge_format lt_milc_format = {
    .recognizes = recognizes,
    .read_header = read_header,
    .write_header = write_header,
    .fewest_bits = 32,
    .most_bits = 32,
    .checksum_kind = LT_ROTATED_WORDS,
    .checksum_count = 2,
    .checksum_names = {"milc_sum29", "milc_sum31"},
};
