/* What a gauge file says of its links, in terms common to all formats, and what a format must offer. */
#ifndef LT_OPERATORS_IO_GAUGE_HEADER_H
#define LT_OPERATORS_IO_GAUGE_HEADER_H

#include "operators/io/bytes.h"
#include "operators/io/checksum.h"
#include "operators/io/sink.h"

#include <lattask/gauge_file.h>

#include <math.h>

/* A mean over the field, as a header gives it. */
struct lt_stated_mean {
    bool given;
    double value;
    double tolerance;
};

struct lt_warnings {
    char text[512];
};

enum { LT_LONGEST_LOGICAL_NAME = 1024 };

struct lt_gauge_header {
    lattask_format format;
    int dims[4];
    int given_dims[4]; /* by the caller, for where the file has none; or zeros */
    int bits;
    int rows; /* of each link: 2 or 3 */
    bool big_endian;
    bool rows_carry_sign; /* with two rows: those of the last time links are negated */
    int64_t payload_offset;
    int64_t site_list_offset; /* of a 32-bit site number for each stored site; 0 where x runs fastest */
    bool has_checksums;
    uint32_t checksums[2];
    struct lt_stated_mean plaquette;
    struct lt_stated_mean link_trace;
    char logical_name[LT_LONGEST_LOGICAL_NAME + 1]; /* empty where there is none */
    struct lt_warnings warnings;
};

struct lt_gauge_format {
    /* `start` is the bytes of the file's lt_file_start. */
    bool (*recognizes)(const unsigned char *start);
    /* Fills a header that is zero but for `given_dims`, and checks it against the file's size. */
    void (*read_header)(const struct lt_input *input, struct lt_gauge_header *header);
    /* Writes all but the links, and returns their offset, which does not depend on the checksums. */
    int64_t (*write_header)(struct lt_sink *sink, const struct lt_gauge_header *header);
    int fewest_bits, most_bits; /* that may be written */
    bool states_means;          /* whether write_header needs the plaquette and the link trace */
    enum lt_checksum_kind checksum_kind;
    int checksum_count;
    const char *checksum_names[2];
};

size_t lt_stored_site_size(const struct lt_gauge_header *header);
int64_t lt_payload_size(const struct lt_gauge_header *header);

/* Of the link from a site in direction mu, among the file's links. It takes no site list into account. */
int64_t lt_link_position(const struct lt_gauge_header *header, const int site[4], int mu);

/* The same bytes as an openQCD file, if the header takes them for a DDalphaAMG one, and the reverse. */
struct lt_gauge_header lt_other_layout(const struct lt_gauge_header *header);

static inline bool lt_stated_mean_fits(const struct lt_stated_mean *stated, double measured)
{
    return !stated->given || fabs(measured - stated->value) <= stated->tolerance;
}

/* Fails unless a lattice can have these extents. */
bool lt_set_extents(int dims[4], const int64_t extents[4]);

/* For a file that holds `size` bytes of links and no extents. Fails unless the given ones suit that. */
void lt_take_given_extents(struct lt_gauge_header *header, int64_t size);

/* Fails unless the links that the header describes take exactly `size` bytes. */
bool lt_check_payload_size(const struct lt_gauge_header *header, int64_t size);

/* Whether a header can hold the text as its logical name, and give it back unchanged. */
bool lt_is_logical_name(const char *text);

__attribute__((format(printf, 2, 3))) void lt_warn(struct lt_warnings *warnings, const char *format, ...);

#endif
