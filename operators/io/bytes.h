/* Bytes at 64-bit offsets of a file, and numbers in either byte order. */
#ifndef LT_OPERATORS_IO_BYTES_H
#define LT_OPERATORS_IO_BYTES_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A regular file that is open for reading. */
struct lt_input {
    int descriptor; /* -1 where closed */
    int64_t size;
};

bool lt_input_open(struct lt_input *input, const char *path);
void lt_input_close(struct lt_input *input);

/* Both move all the bytes and give 0, or give a cause for the two functions below. They leave the pending
 * error alone, so workers may call them. */
int lt_read_at(int descriptor, int64_t offset, void *bytes, size_t size);
int lt_write_at(int descriptor, int64_t offset, const void *bytes, size_t size);

/* Both fail unless `cause`, an errno value or a result from above, is 0, and return lt_ok(). */
bool lt_check_read(int cause);
bool lt_check_write(int cause);

/* Fails where the cause is ENOMEM, which is how a worker tells that it had no room for a piece of `size`
 * bytes. */
void lt_check_buffer(int cause, size_t size);

/* A file's first bytes, with zeros past its end and one more after. */
struct lt_file_start {
    unsigned char bytes[64 + 1];
};

struct lt_file_start lt_input_start(const struct lt_input *input);

/* Some bytes of the input with a NUL after them, for free(). */
char *lt_input_text(const struct lt_input *input, int64_t offset, size_t size);

static inline uint32_t lt_load32(const unsigned char *bytes, bool big_endian)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return big_endian ? be32toh(word) : le32toh(word);
}

static inline uint64_t lt_load64(const unsigned char *bytes, bool big_endian)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return big_endian ? be64toh(word) : le64toh(word);
}

static inline void lt_store32(unsigned char *bytes, uint32_t word, bool big_endian)
{
    const uint32_t stored = big_endian ? htobe32(word) : htole32(word);
    memcpy(bytes, &stored, sizeof stored);
}

static inline void lt_store64(unsigned char *bytes, uint64_t word, bool big_endian)
{
    const uint64_t stored = big_endian ? htobe64(word) : htole64(word);
    memcpy(bytes, &stored, sizeof stored);
}

union lt_real32 {
    float real;
    uint32_t word;
};

union lt_real64 {
    double real;
    uint64_t word;
};

/* A big-endian number of 32 or 64 bits. */
static inline double lt_load_real(const unsigned char *bytes, int bits)
{
    if (bits == 32)
        return (double)(union lt_real32){.word = lt_load32(bytes, true)}.real;
    return (union lt_real64){.word = lt_load64(bytes, true)}.real;
}

static inline void lt_store_real(unsigned char *bytes, int bits, double real)
{
    if (bits == 32)
        lt_store32(bytes, (union lt_real32){.real = (float)real}.word, true);
    else
        lt_store64(bytes, (union lt_real64){.real = real}.word, true);
}

/* Between doubles and stored numbers of 32 or 64 bits. `words` get what the checksums take (checksum.h). */
void lt_decode_reals(int bits, bool big_endian, const unsigned char *restrict stored, size_t count,
                     double *restrict reals, uint32_t *restrict words);
void lt_encode_reals(int bits, bool big_endian, const double *restrict reals, size_t count,
                     unsigned char *restrict stored, uint32_t *restrict words);

#endif
