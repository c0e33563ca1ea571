/* The header of openQCD and of DDalphaAMG: four extents, t first, and 3 times the plaquette. It has no magic
 * number, and only the plaquette tells in which code's order the links follow. */
#include "operators/io/gauge/boundary.h"
#include "operators/io/gauge/formats.h"
#include "operators/io/gauge/sample.h"
#include "runtime/base/error.h"
#include "runtime/lattice/lattice.h"
#include <lattask/site/layout.h>

#include <inttypes.h>

enum { PLAQUETTE_AT = 16, HEADER_SIZE = 24 };

/* The plaquette is all that guards the links, so this allows only for the order of a sum of doubles. */
static const double plaquette_tolerance = 1e-11;

static size_t extent_at(int mu)
{
    return sizeof(int32_t) * (size_t)((mu + 1) % 4);
}

static bool has_extents(const unsigned char *start, bool big_endian)
{
    bool found = true;
    for (int mu = 0; mu < 4; mu++) {
        const uint32_t extent = lt_load32(start + extent_at(mu), big_endian);
        found = found && extent >= 1 && extent <= LATTASK_MAX_EXTENT;
    }
    return found;
}

/* DDalphaAMG can be built for big-endian files. */
static bool recognizes(const unsigned char *start)
{
    return has_extents(start, false) || has_extents(start, true);
}

static bool read_as_openqcd(const struct lt_input *input, struct lt_gauge_header *header)
{
    const struct lt_file_start start = lt_input_start(input);
    header->format = LATTASK_FORMAT_OPENQCD;
    header->big_endian = !has_extents(start.bytes, false);
    header->bits = 64;
    header->rows = 3;
    header->payload_offset = HEADER_SIZE;

    int64_t extents[4];
    for (int mu = 0; mu < 4; mu++)
        extents[mu] = lt_load32(start.bytes + extent_at(mu), header->big_endian);
    double trace = 0;
    lt_decode_reals(64, header->big_endian, start.bytes + PLAQUETTE_AT, 1, &trace, &(uint32_t){0});
    header->plaquette = (struct lt_stated_mean){.given = true, trace / 3, plaquette_tolerance};

    if (input->size < HEADER_SIZE)
        lt_fail(LATTASK_ERROR_FORMAT, "truncated: the header takes %d bytes, but there are %" PRId64,
                HEADER_SIZE, input->size);
    if (lt_set_extents(header->dims, extents) && lt_check_payload_size(header, input->size - HEADER_SIZE) &&
        lt_unitary_share(input, header) < 0.5)
        lt_fail(LATTASK_ERROR_FORMAT, "its data do not start as the links of a gauge field do");
    lt_blame("taken for an openQCD or DDalphaAMG file");
    return lt_ok();
}

/* In the wrong order, links that do not meet make a plaquette near 0, unless the field is close to 1. Then it
 * takes all plaquettes to tell. Reading has those for less, so it gets the last word on a large lattice whose
 * extents are the same either way. */
static bool is_ddalphaamg(const struct lt_input *input, struct lt_gauge_header *openqcd,
                          const struct lt_gauge_header *ddalphaamg)
{
    const double slight_lead = 0.01, clear_lead = 0.25, sampling_error = 0.15;
    const int64_t small_volume = 1 << 10; /* whose plaquettes take milliseconds */
    const struct lt_stated_mean *stated = &openqcd->plaquette;
    const bool has_same_extents = openqcd->dims[LT_X] == ddalphaamg->dims[LT_X];

    const double samples[] = {lt_sampled_plaquette(input, openqcd, 1),
                              lt_sampled_plaquette(input, ddalphaamg, 1)};
    const bool leads = samples[1] - samples[0] > slight_lead;
    const bool is_clear = fabs(samples[1] - samples[0]) > clear_lead;
    if (is_clear && fabs(samples[leads] - stated->value) < sampling_error)
        return leads;
    /* Constant links may have one plaquette in both orders, but only unit links are one field in both. */
    const bool is_tied = fabs(samples[1] - samples[0]) < plaquette_tolerance;
    const bool is_unit = lt_stated_mean_fits(stated, 1) && lt_links_look_unit(input, openqcd);
    if (has_same_extents && lt_volume_of(openqcd->dims) > small_volume && (is_unit || !is_tied))
        return leads;

    const double whole[] = {lt_whole_plaquette(input, openqcd), lt_whole_plaquette(input, ddalphaamg)};
    const bool fits[] = {lt_stated_mean_fits(stated, whole[0]), lt_stated_mean_fits(stated, whole[1])};
    if (fits[0] != fits[1])
        return fits[1];
    if (!has_same_extents && openqcd->given_dims[LT_X] != 0)
        return openqcd->given_dims[LT_X] == ddalphaamg->dims[LT_X];
    if (!fits[0])
        return is_clear ? leads : fabs(whole[1] - stated->value) < fabs(whole[0] - stated->value);
    if (!has_same_extents || !is_unit)
        lt_warn(&openqcd->warnings,
                "read as an openQCD file, but the plaquette also suits a DDalphaAMG one%s",
                has_same_extents ? "" : ", with the x and z extents exchanged: giving the extents decides");
    return false;
}

static void read_header(const struct lt_input *input, struct lt_gauge_header *header)
{
    if (!read_as_openqcd(input, header))
        return;
    const struct lt_gauge_header other = lt_other_layout(header);
    if (lt_boundary_looks_open(input, header) || lt_boundary_looks_open(input, &other))
        lt_refuse_open_boundary();
    else if (is_ddalphaamg(input, header, &other))
        *header = other;
}

static int64_t write_header(struct lt_sink *sink, const struct lt_gauge_header *header)
{
    unsigned char bytes[HEADER_SIZE];
    for (int mu = 0; mu < 4; mu++)
        lt_store32(bytes + extent_at(mu), (uint32_t)header->dims[mu], false);
    lt_encode_reals(64, false, &(double){3 * header->plaquette.value}, 1, bytes + PLAQUETTE_AT,
                    &(uint32_t){0});
    lt_check_write(lt_sink_write(sink, 0, bytes, sizeof bytes));
    return HEADER_SIZE;
}

const struct lt_gauge_format lt_openqcd_format = {
    .recognizes = recognizes,
    .read_header = read_header,
    .write_header = write_header,
    .fewest_bits = 64,
    .most_bits = 64,
    .states_means = true,
    .checksum_kind = LT_NO_CHECKSUM,
};
