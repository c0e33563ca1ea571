#include "operators/io/sink.h"

#include "operators/io/bytes.h"
#include "runtime/base/error.h"
#include "runtime/ranks/ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <unistd.h>

enum { READ_AT_ONCE = 1 << 18 };

struct receipt {
    int64_t offset;
    size_t size;
    uint32_t crc;
};

/* Its bytes follow it. */
struct parcel {
    int64_t offset;
    size_t size;
};

void lt_sink_init(struct lt_sink *sink, struct lt_ranks *ranks)
{
    *sink = (struct lt_sink){.descriptor = -1,
                             .ranks = ranks != NULL && ranks->count > 1 ? ranks : NULL,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
}

void lt_sink_close(struct lt_sink *sink)
{
    if (sink->descriptor >= 0)
        close(sink->descriptor);
    free(sink->receipts.bytes);
    free(sink->parcels.bytes);
    lt_sink_init(sink, sink->ranks);
}

bool lt_sink_is_first(const struct lt_sink *sink)
{
    return sink->ranks == NULL || sink->ranks->own == 0;
}

bool lt_sink_agree(const struct lt_sink *sink)
{
    return sink->ranks != NULL ? lt_agree(sink->ranks) : lt_ok();
}

static bool append(struct lt_byte_list *list, const void *bytes, size_t size)
{
    if (list->size + size > list->capacity) {
        unsigned char *larger = reallocarray(list->bytes, 2, list->size + size);
        if (larger == NULL)
            return false;
        list->bytes = larger;
        list->capacity = 2 * (list->size + size);
    }
    memcpy(list->bytes + list->size, bytes, size);
    list->size += size;
    return true;
}

static int write_now(struct lt_sink *sink, int64_t offset, const void *bytes, size_t size)
{
    if (size == 0)
        return 0;
    const struct receipt receipt = {offset, size, libdeflate_crc32(0, bytes, size)};
    pthread_mutex_lock(&sink->lock);
    const bool noted = append(&sink->receipts, &receipt, sizeof receipt);
    pthread_mutex_unlock(&sink->lock);
    return noted ? lt_write_at(sink->descriptor, offset, bytes, size) : ENOMEM;
}

static bool leave_to_first(struct lt_sink *sink, int64_t offset, const void *bytes, size_t size)
{
    pthread_mutex_lock(&sink->lock);
    const bool kept =
        size == 0 || (append(&sink->parcels, &(struct parcel){offset, size}, sizeof(struct parcel)) &&
                      append(&sink->parcels, bytes, size));
    pthread_mutex_unlock(&sink->lock);
    return kept;
}

int lt_sink_write(struct lt_sink *sink, int64_t offset, const void *bytes, size_t size)
{
    if (sink == NULL)
        return 0;
    if (lt_sink_is_first(sink))
        return write_now(sink, offset, bytes, size);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), to_next_page = (page - (size_t)offset % page) % page;
    const size_t head = to_next_page < size ? to_next_page : size, tail = (size - head) % page;
    const unsigned char *start = bytes;
    if (!leave_to_first(sink, offset, start, head) ||
        !leave_to_first(sink, offset + (int64_t)(size - tail), start + size - tail, tail))
        return ENOMEM;
    return write_now(sink, offset + (int64_t)head, start + head, size - head - tail);
}

static void write_parcels(struct lt_sink *sink, const unsigned char *parcels, size_t size)
{
    struct parcel parcel;
    for (size_t at = 0; at < size && lt_ok(); at += sizeof parcel + parcel.size) {
        memcpy(&parcel, parcels + at, sizeof parcel);
        lt_check_write(write_now(sink, parcel.offset, parcels + at + sizeof parcel, parcel.size));
    }
}

void lt_sink_deliver(struct lt_sink *sink)
{
    struct lt_ranks *ranks = sink->ranks;
    size_t *sizes = ranks != NULL ? lt_gather(ranks, &sink->parcels.size, sizeof *sizes) : NULL;
    if (sizes == NULL)
        return;
    const int senders = lt_sink_is_first(sink) ? ranks->count - 1 : 0;
    size_t largest = 0;
    for (int rank = 1; rank <= senders; rank++)
        largest = sizes[rank] > largest ? sizes[rank] : largest;
    unsigned char *parcels = lt_allocate(largest, 1, "the pages of a file that ranks share");
    if (lt_agree(ranks)) {
        lt_send_bytes(ranks, sink->parcels.bytes, sink->parcels.size, 0);
        lt_finish_messages(ranks);
        for (int rank = 1; rank <= senders; rank++) {
            lt_receive_bytes(ranks, parcels, sizes[rank], rank);
            lt_finish_messages(ranks);
            write_parcels(sink, parcels, sizes[rank]);
        }
    }
    sink->parcels.size = 0;
    free(parcels);
    free(sizes);
}

static void check_receipt(int descriptor, const struct receipt *receipt, unsigned char *buffer)
{
    uint32_t crc = 0;
    int cause = 0;
    for (size_t done = 0; done < receipt->size && cause == 0; done += READ_AT_ONCE) {
        const size_t size = receipt->size - done < READ_AT_ONCE ? receipt->size - done : READ_AT_ONCE;
        cause = lt_read_at(descriptor, receipt->offset + (int64_t)done, buffer, size);
        crc = libdeflate_crc32(crc, buffer, size);
    }
    if (lt_check_read(cause) && crc != receipt->crc)
        lt_fail(LATTASK_ERROR_FILE, "bytes %" PRId64 " to %" PRId64 " differ from those that were written",
                receipt->offset, receipt->offset + (int64_t)receipt->size - 1);
    lt_blame("cannot write: the new file does not read back");
}

static int by_offset(const void *a, const void *b)
{
    const struct receipt *first = a, *second = b;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

static void read_back(struct lt_sink *sink)
{
    struct receipt *receipts = (struct receipt *)sink->receipts.bytes;
    const size_t count = sink->receipts.size / sizeof *receipts;
    if (count == 0)
        return;
    qsort(receipts, count, sizeof *receipts, by_offset);
    /* Otherwise the answer would come from this node's memory. */
    (void)posix_fadvise(sink->descriptor, 0, 0, POSIX_FADV_DONTNEED);
    unsigned char *buffer = lt_allocate(READ_AT_ONCE, 1, "reading a file back");
    for (size_t i = 0; i < count && lt_ok(); i++)
        check_receipt(sink->descriptor, &receipts[i], buffer);
    free(buffer);
}

void lt_sink_settle(struct lt_sink *sink)
{
    lt_sink_deliver(sink);
    if (lt_ok() && fsync(sink->descriptor) != 0)
        lt_check_write(errno);
    if (lt_sink_agree(sink))
        read_back(sink);
}
