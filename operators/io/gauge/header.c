/* The sizes and places that follow from a header, and the checks on them that every format shares. */
#include "operators/io/gauge/header.h"
#include "runtime/base/error.h"
#include "runtime/lattice/lattice.h"
#include <lattask/site/layout.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static int64_t site_size(int rows, int bits)
{
    return (int64_t)rows * 4 * 6 * (bits / 8);
}

size_t lt_stored_site_size(const struct lt_gauge_header *header)
{
    return (size_t)site_size(header->rows, header->bits);
}

int64_t lt_payload_size(const struct lt_gauge_header *header)
{
    return lt_volume_of(header->dims) * site_size(header->rows, header->bits);
}

/* The odd sites, with z fastest. Each has U_mu(x) and U_mu(x - mu) for mu = t, x, y, z. */
static int64_t position_at_odd_site(const int dims[4], const int site[4], int mu)
{
    int x[4] = {site[LT_X], site[LT_Y], site[LT_Z], site[LT_T]};
    const bool is_even = (x[LT_X] + x[LT_Y] + x[LT_Z] + x[LT_T]) % 2 == 0;
    if (is_even)
        x[mu] = x[mu] + 1 < dims[mu] ? x[mu] + 1 : 0;
    const int64_t row = ((int64_t)x[LT_T] * dims[LT_X] + x[LT_X]) * dims[LT_Y] + x[LT_Y];
    return (row * dims[LT_Z] + x[LT_Z]) / 2 * 8 + (mu + 1) % 4 * 2 + is_even;
}

int64_t lt_link_position(const struct lt_gauge_header *header, const int site[4], int mu)
{
    const int *dims = header->dims;
    if (header->format == LATTASK_FORMAT_OPENQCD)
        return position_at_odd_site(dims, site, mu);
    const int64_t row = ((int64_t)site[LT_T] * dims[LT_Z] + site[LT_Z]) * dims[LT_Y] + site[LT_Y];
    return (row * dims[LT_X] + site[LT_X]) * 4 +
           (header->format == LATTASK_FORMAT_DDALPHAAMG ? LT_T - mu : mu);
}

struct lt_gauge_header lt_other_layout(const struct lt_gauge_header *header)
{
    struct lt_gauge_header other = *header;
    other.format =
        header->format == LATTASK_FORMAT_OPENQCD ? LATTASK_FORMAT_DDALPHAAMG : LATTASK_FORMAT_OPENQCD;
    other.dims[LT_X] = header->dims[LT_Z];
    other.dims[LT_Z] = header->dims[LT_X];
    return other;
}

static const char *fault_of_extent(int64_t extent)
{
    if (extent <= 0)
        return extent == 0 ? "zero" : "negative";
    if (extent > LATTASK_MAX_EXTENT)
        return "too large";
    if (extent % 2 != 0)
        return "odd";
    return extent < LATTASK_MIN_EXTENT ? "too small" : NULL;
}

bool lt_set_extents(int dims[4], const int64_t extents[4])
{
    for (int mu = 0; mu < 4; mu++) {
        const char *fault = fault_of_extent(extents[mu]);
        if (fault != NULL)
            lt_fail(LATTASK_ERROR_FORMAT,
                    "the header's %c extent, %" PRId64 ", is %s: extents are even, from %d to %d", "xyzt"[mu],
                    extents[mu], fault, LATTASK_MIN_EXTENT, LATTASK_MAX_EXTENT);
        else
            dims[mu] = (int)extents[mu];
    }
    return lt_ok();
}

void lt_take_given_extents(struct lt_gauge_header *header, int64_t size)
{
    const int *dims = memcpy(header->dims, header->given_dims, sizeof header->dims);
    const int64_t site = site_size(header->rows, header->bits);
    if (size % site != 0)
        lt_fail(LATTASK_ERROR_FORMAT,
                "truncated or damaged: its %" PRId64 " bytes of links are no whole number of sites", size);
    else if (dims[0] == 0)
        lt_fail(LATTASK_ERROR_ARGUMENT,
                "nothing describes the data: it has the links of %" PRId64
                " sites in %d bits, but no extents",
                size / site, header->bits);
    else if (size != lt_payload_size(header))
        lt_fail(LATTASK_ERROR_ARGUMENT,
                "it has the links of %" PRId64 " sites, but the extents given, %dx%dx%dx%d, make %" PRId64,
                size / site, dims[0], dims[1], dims[2], dims[3], lt_volume_of(header->dims));
}

bool lt_check_payload_size(const struct lt_gauge_header *header, int64_t size)
{
    const int64_t needed = lt_payload_size(header);
    if (size == needed)
        return true;

    char fits[80] = "";
    const bool has_type = header->format != LATTASK_FORMAT_OPENQCD;
    for (int rows = 2; rows <= 3 && has_type; rows++)
        for (int bits = 32; bits <= 64; bits += 32)
            if (size == lt_volume_of(header->dims) * site_size(rows, bits))
                (void)snprintf(fits, sizeof fits, ", which would suit %d rows in %d bits", rows, bits);
    const char *cause = size < needed ? "truncated, or the header's extents are wrong"
                                      : "trailing data, or the header's extents are wrong";
    const int *dims = header->dims;
    lt_fail(LATTASK_ERROR_FORMAT,
            "%s: %dx%dx%dx%d links of %d rows in %d bits take %" PRId64 " bytes, but there are %" PRId64 "%s",
            fits[0] != '\0' ? "the header's type contradicts the size of the data" : cause, dims[0], dims[1],
            dims[2], dims[3], header->rows, header->bits, needed, size, fits);
    return false;
}

bool lt_is_logical_name(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return text[length] == '\0' && length > 0 && length <= LT_LONGEST_LOGICAL_NAME && text[0] != ' ' &&
           text[length - 1] != ' ';
}

void lt_warn(struct lt_warnings *warnings, const char *format, ...)
{
    char *text = warnings->text;
    if (text[0] != '\0')
        strncat(text, "; ", sizeof warnings->text - strlen(text) - 1);
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, sizeof warnings->text - used, format, arguments);
    va_end(arguments);
}
