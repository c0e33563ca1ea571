#include "tests/fuzz/input.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 1 << 20, MARK_BYTES = 3, RUN_BYTES = MARK_BYTES + 3, SHORTEST_RUN = 64 };
static const uint8_t MARK[MARK_BYTES] = {'R', 'U', 'N'};

static uint8_t content[MOST_BYTES];

void expect(bool holds)
{
    if (!holds) {
        printf("unexpected, after: %s\n", lattask_error_message()); /* libFuzzer has closed stderr */
        fflush(stdout);
        abort();
    }
}

void expect_read_or_refused(lattask_status status)
{
    const bool blames_file = status == LATTASK_ERROR_FORMAT || status == LATTASK_ERROR_CHECKSUM ||
                             status == LATTASK_ERROR_NUMERIC ||
                             status == LATTASK_ERROR_ARGUMENT; /* for other extents than the lattice's */
    expect(status == LATTASK_OK || (blames_file && lattask_error_message()[0] != '\0'));
}

void unfold(const uint8_t *data, size_t size)
{
    size_t length = 0;
    for (size_t at = 0; at < size && length < MOST_BYTES;) {
        if (size - at < RUN_BYTES || memcmp(data + at, MARK, MARK_BYTES) != 0) {
            content[length++] = data[at++];
            continue;
        }
        const size_t period = data[at + MARK_BYTES],
                     times = data[at + MARK_BYTES + 1] + 256U * data[at + MARK_BYTES + 2];
        for (size_t n = 0; n < times && period <= length && length + period <= MOST_BYTES;
             n++, length += period)
            memcpy(content + length, content + length - period, period);
        at += RUN_BYTES;
    }
    FILE *const file = fopen(FUZZED_FILE, "wb");
    expect(file != NULL && fwrite(content, 1, length, file) == length && fclose(file) == 0);
}

static size_t repeats(size_t at, size_t length, size_t period)
{
    size_t times = 0;
    while (period <= at && at + (times + 1) * period <= length && times < USHRT_MAX &&
           memcmp(content + at - period, content + at + times * period, period) == 0)
        times++;
    return times;
}

void add_seed(void)
{
    static int seeds;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "corpus/seed-%d", seeds++);
    FILE *const from = fopen(FUZZED_FILE, "rb"), *const to = fopen(path, "wb");
    expect(from != NULL && to != NULL);
    const size_t length = fread(content, 1, sizeof content, from);
    for (size_t at = 0; at < length;) {
        size_t period = 0, times = 0;
        for (size_t tried = 1; tried <= UINT8_MAX; tried++) {
            const size_t found = repeats(at, length, tried);
            if (found > 1 && found * tried > times * period)
                period = tried, times = found;
        }
        if (times * period < SHORTEST_RUN) {
            fputc(content[at++], to);
            continue;
        }
        fwrite(MARK, 1, MARK_BYTES, to);
        fwrite((uint8_t[]){(uint8_t)period, (uint8_t)times, (uint8_t)(times >> 8)}, 1, RUN_BYTES - MARK_BYTES,
               to);
        at += times * period;
    }
    expect(fclose(from) == 0 && fclose(to) == 0);
}

lattask_lattice *fuzzed_lattice(void)
{
    static lattask_runtime *runtime;
    static lattask_lattice *lattice;
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.threads = 1;
    options.tune = false;
    expect(lattice != NULL ||
           (lattask_start(&options, &runtime) == LATTASK_OK &&
            lattask_lattice_create(runtime, (int[]){4, 4, 4, 4}, NULL, &lattice) == LATTASK_OK));
    return lattice;
}
