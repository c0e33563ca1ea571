/* Positioned reads and writes that finish or say why not. */
#include "operators/io/bytes.h"
#include "runtime/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(sizeof(off_t) == sizeof(int64_t), "files of fields need 64-bit offsets");

enum { EARLY_END = -1 };

static bool check(int cause, const char *action)
{
    char buffer[128];
    if (cause == EARLY_END)
        lt_fail(LATTASK_ERROR_FILE, "cannot %s: the file has shrunk since it was opened", action);
    else if (cause == ENOMEM)
        lt_fail(LATTASK_ERROR_MEMORY, "out of host memory: cannot %s", action);
    else if (cause != 0)
        lt_fail(LATTASK_ERROR_FILE, "cannot %s: %s", action, strerror_r(cause, buffer, sizeof buffer));
    return lt_ok();
}

bool lt_check_read(int cause)
{
    return check(cause, "read");
}

bool lt_check_write(int cause)
{
    return check(cause, "write");
}

void lt_check_buffer(int cause, size_t size)
{
    if (cause == ENOMEM)
        lt_fail(LATTASK_ERROR_MEMORY, "out of host memory: %zu bytes needed for a piece of the file", size);
}

bool lt_input_open(struct lt_input *input, const char *path)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for its writer. */
    input->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0)
        return check(errno, "open");
    if (S_ISDIR(status.st_mode))
        lt_fail(LATTASK_ERROR_FILE, "is a directory, not a file");
    else if (!S_ISREG(status.st_mode))
        lt_fail(LATTASK_ERROR_FILE, "is a pipe or a device, not a regular file");
    else if (fcntl(input->descriptor, F_SETFL, 0) != 0)
        check(errno, "open");
    input->size = status.st_size;
    return lt_ok();
}

void lt_input_close(struct lt_input *input)
{
    if (input->descriptor >= 0)
        close(input->descriptor);
    input->descriptor = -1;
}

int lt_read_at(int descriptor, int64_t offset, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = pread(descriptor, (char *)bytes + done, size - done, offset + (int64_t)done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return EARLY_END;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

int lt_write_at(int descriptor, int64_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            pwrite(descriptor, (const char *)bytes + done, size - done, offset + (int64_t)done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return ENOSPC;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

struct lt_file_start lt_input_start(const struct lt_input *input)
{
    struct lt_file_start start = {0};
    const int64_t most = sizeof start.bytes - 1;
    lt_check_read(
        lt_read_at(input->descriptor, 0, start.bytes, (size_t)(input->size < most ? input->size : most)));
    return start;
}

char *lt_input_text(const struct lt_input *input, int64_t offset, size_t size)
{
    char *text = lt_allocate(size + 1, 1, "a file's header");
    if (text != NULL && !lt_check_read(lt_read_at(input->descriptor, offset, text, size))) {
        free(text);
        return NULL;
    }
    return text;
}

static uint32_t fold(uint64_t wide)
{
    return (uint32_t)wide + (uint32_t)(wide >> 32);
}

void lt_decode_reals(int bits, bool big_endian, const unsigned char *restrict stored, size_t count,
                     double *restrict reals, uint32_t *restrict words)
{
    if (bits == 32) {
        for (size_t i = 0; i < count; i++) {
            float narrow;
            words[i] = lt_load32(stored + (4 * i), big_endian);
            memcpy(&narrow, &words[i], sizeof narrow);
            reals[i] = narrow;
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            const uint64_t wide = lt_load64(stored + (8 * i), big_endian);
            words[i] = fold(wide);
            memcpy(&reals[i], &wide, sizeof wide);
        }
    }
}

void lt_encode_reals(int bits, bool big_endian, const double *restrict reals, size_t count,
                     unsigned char *restrict stored, uint32_t *restrict words)
{
    if (bits == 32) {
        for (size_t i = 0; i < count; i++) {
            const float narrow = (float)reals[i];
            memcpy(&words[i], &narrow, sizeof narrow);
            lt_store32(stored + (4 * i), words[i], big_endian);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            uint64_t wide;
            memcpy(&wide, &reals[i], sizeof wide);
            words[i] = fold(wide);
            lt_store64(stored + (8 * i), wide, big_endian);
        }
    }
}
