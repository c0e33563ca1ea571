/* NERSC's text header: `KEY = value` lines between BEGIN_HEADER and END_HEADER. */
#include "operators/io/gauge/formats.h"
#include "operators/io/gauge/sample.h"
#include "operators/io/text.h"
#include "runtime/base/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { LONGEST_HEADER = 1 << 20 };

enum key {
    DIMENSION_1,
    DATATYPE = DIMENSION_1 + 4,
    FLOATING_POINT,
    CHECKSUM,
    PLAQUETTE,
    LINK_TRACE,
    KEY_COUNT
};

static const char *const key_names[KEY_COUNT] = {
    "DIMENSION_1",    "DIMENSION_2", "DIMENSION_3", "DIMENSION_4", "DATATYPE",
    "FLOATING_POINT", "CHECKSUM",    "PLAQUETTE",   "LINK_TRACE",
};

/* Each key's last value that is not empty, or NULL. */
struct entries {
    const char *value[KEY_COUNT];
};

static bool recognizes(const unsigned char *start)
{
    return strstr((const char *)start, "BEGIN_HEADER") != NULL;
}

/* Cuts the text into entries, and returns the header's length, or 0 where it has no end. */
static int64_t split(char *text, size_t size, struct entries *found)
{
    char *end = NULL;
    for (char *line = text; (end = memchr(line, '\n', size - (size_t)(line - text))) != NULL;
         line = end + 1) {
        *end = '\0';
        char *value = line;
        const char *name = lt_trim(strsep(&value, "="));
        if (strcmp(name, "END_HEADER") == 0)
            return end + 1 - text;
        if (value == NULL)
            continue;
        value = lt_trim(value);
        for (int k = 0; k < KEY_COUNT; k++)
            if (*value != '\0' && strcmp(name, key_names[k]) == 0)
                found->value[k] = value;
    }
    return 0;
}

static void refuse(const struct entries *found, enum key k, const char *expected)
{
    if (found->value[k] != NULL)
        lt_fail(LATTASK_ERROR_FORMAT, "the header's %s is \"%.40s\", not %s", key_names[k], found->value[k],
                expected);
    else
        lt_fail(LATTASK_ERROR_FORMAT, "the header has no %s", key_names[k]);
}

static bool is(const char *value, const char *word)
{
    return value != NULL && strcasecmp(value, word) == 0;
}

static void take_extents(const struct entries *found, struct lt_gauge_header *header)
{
    int64_t extents[4];
    for (enum key k = DIMENSION_1; k < DIMENSION_1 + 4; k++) {
        int64_t *extent = &extents[k - DIMENSION_1];
        *extent = header->given_dims[k - DIMENSION_1];
        if (found->value[k] != NULL ? !lt_parse_integers(found->value[k], extent, 1) : *extent == 0)
            refuse(found, k, "an extent");
    }
    lt_set_extents(header->dims, extents);
}

static void take_rows(const struct entries *found, struct lt_gauge_header *header)
{
    if (is(found->value[DATATYPE], "4D_SU3_GAUGE"))
        header->rows = 2;
    else if (is(found->value[DATATYPE], "4D_SU3_GAUGE_3x3"))
        header->rows = 3;
    else
        refuse(found, DATATYPE, "4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3");
}

/* Returns whether the header fixes the byte order: codes disagree on a bare IEEE32 or IEEE64. */
static bool take_floating_point(const struct entries *found, struct lt_gauge_header *header)
{
    const char *value = found->value[FLOATING_POINT] != NULL ? found->value[FLOATING_POINT] : "IEEE32BIG";
    const size_t stem = strlen("IEEE32");
    if (strncasecmp(value, "IEEE32", stem) == 0)
        header->bits = 32;
    else if (strncasecmp(value, "IEEE64", stem) == 0)
        header->bits = 64;
    const char *order = header->bits != 0 ? value + stem : NULL;
    header->big_endian = is(order, "BIG");
    const bool fixed = header->big_endian || is(order, "LITTLE");
    if (!fixed && !is(order, ""))
        refuse(found, FLOATING_POINT, "IEEE32 or IEEE64, alone or with BIG or LITTLE");
    return fixed;
}

static void find_byte_order(const struct lt_input *input, struct lt_gauge_header *header)
{
    struct lt_gauge_header big = *header, little = *header;
    big.big_endian = true;
    little.big_endian = false;
    header->big_endian = lt_unitary_share(input, &big) >= lt_unitary_share(input, &little);
}

static void take_checksum(const struct entries *found, struct lt_gauge_header *header)
{
    header->has_checksums = found->value[CHECKSUM] != NULL;
    if (header->has_checksums && !lt_parse_checksum(found->value[CHECKSUM], &header->checksums[0]))
        refuse(found, CHECKSUM, "a hexadecimal number of 32 bits");
}

/* 1e-3 for "0.594" and for "5.94e-01". */
static double worth_of_last_digit(const char *number)
{
    const char *point = strchr(number, '.');
    const char *exponent = strpbrk(number, "eE");
    const double decimals = point != NULL ? (double)strspn(point + 1, "0123456789") : 0;
    return pow(10, (exponent != NULL ? (double)strtol(exponent + 1, NULL, 10) : 0) - decimals);
}

static struct lt_stated_mean take_mean(const struct entries *found, enum key k, int bits)
{
    const char *text = found->value[k];
    if (text == NULL)
        return (struct lt_stated_mean){.given = false};
    char *end = NULL;
    const double value = strtod(text, &end);
    if (*end != '\0')
        refuse(found, k, "a number");
    /* Writers measure before they round the links, some in single precision. A short number such as 0.5 has
     * more likely lost trailing zeros than digits. */
    const double tolerance = (bits == 32 ? 1e-5 : 1e-6) + fmin(worth_of_last_digit(text), 1e-3);
    return (struct lt_stated_mean){.given = true, .value = value, .tolerance = tolerance};
}

static void interpret(const struct lt_input *input, const struct entries *found,
                      struct lt_gauge_header *header)
{
    const locale_t previous = lt_enter_c_locale();
    take_rows(found, header);
    take_extents(found, header);
    const bool has_byte_order = take_floating_point(found, header);
    take_checksum(found, header);
    header->plaquette = take_mean(found, PLAQUETTE, header->bits);
    header->link_trace = take_mean(found, LINK_TRACE, header->bits);
    lt_leave_c_locale(previous);
    if (lt_ok() && lt_check_payload_size(header, input->size - header->payload_offset) && !has_byte_order)
        find_byte_order(input, header);
}

static void read_header(const struct lt_input *input, struct lt_gauge_header *header)
{
    const size_t size = input->size < LONGEST_HEADER ? (size_t)input->size : LONGEST_HEADER;
    char *text = lt_input_text(input, 0, size);
    if (text == NULL)
        return;
    struct entries found = {0};
    header->format = LATTASK_FORMAT_NERSC;
    header->payload_offset = split(text, size, &found);
    if (header->payload_offset == 0)
        lt_fail(LATTASK_ERROR_FORMAT, "truncated or damaged: no END_HEADER line in the first %zu bytes",
                size);
    else
        interpret(input, &found, header);
    free(text);
}

static int64_t write_header(struct lt_sink *sink, const struct lt_gauge_header *header)
{
    char text[1024];
    const locale_t previous = lt_enter_c_locale();
    const int length =
        snprintf(text, sizeof text,
                 "BEGIN_HEADER\n"
                 "HDR_VERSION = 1.0\n"
                 "DATATYPE = 4D_SU3_GAUGE_3x3\n"
                 "STORAGE_FORMAT = 1.0\n"
                 "DIMENSION_1 = %d\n"
                 "DIMENSION_2 = %d\n"
                 "DIMENSION_3 = %d\n"
                 "DIMENSION_4 = %d\n"
                 "CHECKSUM = %08" PRIx32 "\n"
                 "LINK_TRACE = %.15f\n"
                 "PLAQUETTE = %.15f\n"
                 "BOUNDARY_1 = PERIODIC\n"
                 "BOUNDARY_2 = PERIODIC\n"
                 "BOUNDARY_3 = PERIODIC\n"
                 "BOUNDARY_4 = PERIODIC\n"
                 "ENSEMBLE_ID = unknown\n"
                 "ENSEMBLE_LABEL = unknown\n"
                 "SEQUENCE_NUMBER = 1\n"
                 "CREATOR = lattask\n"
                 "FLOATING_POINT = IEEE%dBIG\n"
                 "END_HEADER\n",
                 header->dims[0], header->dims[1], header->dims[2], header->dims[3], header->checksums[0],
                 header->link_trace.value, header->plaquette.value, header->bits);
    lt_leave_c_locale(previous);
    lt_check_write(lt_sink_write(sink, 0, text, strlen(text)));
    return length;
}

const struct lt_gauge_format lt_nersc_format = {
    .recognizes = recognizes,
    .read_header = read_header,
    .write_header = write_header,
    .fewest_bits = 32,
    .most_bits = 64,
    .states_means = true,
    .checksum_kind = LT_SUM_OF_WORDS,
    .checksum_count = 1,
    .checksum_names = {"nersc_checksum"},
};
