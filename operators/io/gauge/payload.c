/* Moving links between a file and a field: one read or write per x-y plane, and one pass over its bytes. */
#include "operators/io/gauge/payload.h"
#include "operators/io/gauge/formats.h"
#include "operators/io/gauge/slices.h"
#include "runtime/base/error.h"
#include "runtime/lattice/field.h"
#include "runtime/lattice/lattice.h"
#include "runtime/lattice/planes.h"
#include <lattask/site/sizes.h>

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { LARGEST_SITE = LT_SITE_REALS * sizeof(double) };

/* What the workers share. */
struct transfer {
    int descriptor;       /* to read from */
    struct lt_sink *sink; /* to write to */
    const struct lt_gauge_header *header;
    enum lt_checksum_kind kind;
    const uint32_t *position_of_site; /* where each site is in the file; NULL for the natural order */
    struct lt_slices *slices;         /* of an openQCD file */
    struct lt_boundary *boundary;
    _Atomic uint32_t checksums[2];
    _Atomic int cause; /* of a failure */
};

static size_t plane_sites(const struct lt_gauge_header *header)
{
    return (size_t)header->dims[0] * (size_t)header->dims[1];
}

static size_t stored_reals(const struct lt_gauge_header *header)
{
    return (size_t)header->rows * 4 * LT_VECTOR_REALS;
}

static int64_t position_of(const struct transfer *job, int64_t site)
{
    return job->position_of_site != NULL ? job->position_of_site[site] : site;
}

static int64_t offset_of(const struct transfer *job, int64_t position)
{
    return job->header->payload_offset + (position * (int64_t)lt_stored_site_size(job->header));
}

static void decode_site(const struct lt_gauge_header *header, const unsigned char *stored, double *reals,
                        uint32_t *words)
{
    lt_decode_reals(header->bits, header->big_endian, stored, stored_reals(header), reals, words);
}

/* Row 2 = (row 0 x row 1)* */
static void complete_link(const double *restrict rows, double *restrict link)
{
    const double *a = rows;
    const double *b = rows + LT_VECTOR_REALS;
    double *c = link + LT_MATRIX_REALS - LT_VECTOR_REALS;
    memcpy(link, rows, sizeof *rows * 2 * LT_VECTOR_REALS);
    for (size_t i = 0; i < LT_VECTOR_REALS; i += 2) {
        const size_t j = (i + 2) % LT_VECTOR_REALS;
        const size_t k = (i + 4) % LT_VECTOR_REALS;
        c[i] = (a[j] * b[k] - a[j + 1] * b[k + 1]) - (a[k] * b[j] - a[k + 1] * b[j + 1]);
        c[i + 1] = (a[k] * b[j + 1] + a[k + 1] * b[j]) - (a[j] * b[k + 1] + a[j + 1] * b[k]);
    }
}

static void make_link(const struct lt_gauge_header *header, const double *rows, double *link)
{
    if (header->rows == 3)
        memcpy(link, rows, LT_MATRIX_REALS * sizeof *rows);
    else
        complete_link(rows, link);
}

/* One read for each run of sites that are neighbours in the file. */
static int fetch_sites(const struct transfer *job, int64_t first, size_t count, unsigned char *stored)
{
    const size_t size = lt_stored_site_size(job->header);
    int cause = 0;
    for (size_t done = 0; done < count && cause == 0;) {
        const int64_t site = first + (int64_t)done;
        const int64_t position = position_of(job, site);
        size_t run = 1;
        while (done + run < count && position_of(job, site + (int64_t)run) == position + (int64_t)run)
            run++;
        cause = lt_read_at(job->descriptor, offset_of(job, position), stored + (done * size), run * size);
        done += run;
    }
    return cause;
}

static int fetch_plane(const struct transfer *job, int64_t plane, unsigned char *stored)
{
    const size_t sites = plane_sites(job->header);
    return job->slices != NULL ? lt_slices_read(job->slices, job->descriptor, plane, stored)
                               : fetch_sites(job, plane * (int64_t)sites, sites, stored);
}

static void take_links(const struct lt_gauge_header *header, const double *reals, double *links)
{
    const bool t_is_first = header->format == LATTASK_FORMAT_DDALPHAAMG;
    for (size_t mu = 0; mu < 4; mu++, reals += stored_reals(header) / 4)
        make_link(header, reals, links + ((t_is_first ? 3 - mu : mu) * LT_MATRIX_REALS));
}

static void read_plane(void *context, int64_t plane, double *values)
{
    struct transfer *job = context;
    const struct lt_gauge_header *header = job->header;
    const size_t sites = plane_sites(header);
    const size_t size = lt_stored_site_size(header);
    const int64_t first = plane * (int64_t)sites;

    /* The bytes go at the end of `values`, where widening from the front never overtakes them. */
    unsigned char *stored = (unsigned char *)values + (sites * (LARGEST_SITE - size));
    const int cause = job->cause != 0 ? job->cause : fetch_plane(job, plane, stored);
    if (cause != 0) {
        job->cause = cause;
        memset(values, 0, sites * LARGEST_SITE);
        return;
    }

    struct lt_partial_checksum partial = {.kind = job->kind};
    double reals[LT_SITE_REALS] = {0};
    uint32_t words[LT_SITE_REALS];
    for (size_t i = 0; i < sites; i++, stored += size) {
        decode_site(header, stored, reals, words);
        lt_checksum_add(&partial, position_of(job, first + (int64_t)i), stored, size, words,
                        stored_reals(header));
        take_links(header, reals, values + (i * LT_SITE_REALS));
    }
    lt_boundary_mend(header, plane, values, job->boundary);
    lt_checksum_merge(&partial, job->checksums);
}

static void write_plane(void *context, int64_t plane, double *values)
{
    struct transfer *job = context;
    if (job->cause != 0)
        return;
    const size_t sites = plane_sites(job->header);
    const size_t size = lt_stored_site_size(job->header);
    const int64_t first = plane * (int64_t)sites;
    unsigned char *stored = malloc(sites * size);
    if (stored == NULL) {
        job->cause = ENOMEM;
        return;
    }

    struct lt_partial_checksum partial = {.kind = job->kind};
    uint32_t words[LT_SITE_REALS];
    for (size_t i = 0; i < sites; i++) {
        lt_encode_reals(job->header->bits, job->header->big_endian, values + (i * LT_SITE_REALS),
                        LT_SITE_REALS, stored + (i * size), words);
        lt_checksum_add(&partial, first + (int64_t)i, stored + (i * size), size, words, LT_SITE_REALS);
    }
    lt_checksum_merge(&partial, job->checksums);
    const int cause = job->slices != NULL
                          ? lt_slices_write(job->slices, job->sink, plane, stored)
                          : lt_sink_write(job->sink, offset_of(job, first), stored, sites * size);
    if (cause != 0)
        job->cause = cause;
    free(stored);
}

/* The inverse of the file's list of sites, for free(). */
static uint32_t *invert_site_list(const struct lt_input *input, const struct lt_gauge_header *header)
{
    const size_t volume = (size_t)lt_volume_of(header->dims);
    if (volume > UINT32_MAX) {
        lt_fail(LATTASK_ERROR_FORMAT, "a site list of 32-bit numbers cannot cover %zu sites", volume);
        return NULL;
    }
    unsigned char *list = lt_allocate(volume, sizeof(uint32_t), "the file's site list");
    uint32_t *positions = lt_allocate(volume, sizeof *positions, "the order of the file's sites");
    if (list != NULL && positions != NULL &&
        lt_check_read(
            lt_read_at(input->descriptor, header->site_list_offset, list, volume * sizeof *positions))) {
        memset(positions, 0xff, volume * sizeof *positions);
        for (size_t position = 0; position < volume; position++) {
            const uint32_t site = lt_load32(list + (position * sizeof site), header->big_endian);
            if (site >= volume || positions[site] != UINT32_MAX) {
                lt_fail(LATTASK_ERROR_FORMAT, "the site list is damaged: entry %zu, site %" PRIu32 ", is %s",
                        position, site, site >= volume ? "outside the lattice" : "a repeat");
                break;
            }
            positions[site] = (uint32_t)position;
        }
    }
    free(list);
    return positions;
}

static struct transfer new_transfer(const struct lt_gauge_header *header, const lattask_field *gauge)
{
    return (struct transfer){
        .header = header,
        .kind = lt_format_of(header->format)->checksum_kind,
        .slices = header->format == LATTASK_FORMAT_OPENQCD ? lt_slices_new(header, gauge->lattice) : NULL};
}

static void check_buffers(const struct transfer *job)
{
    const struct lt_gauge_header *header = job->header;
    const size_t planes = job->slices != NULL ? (size_t)header->dims[LT_Z] : 1;
    lt_check_buffer(job->cause, planes * plane_sites(header) * lt_stored_site_size(header));
}

static void finish(struct transfer *job, struct lt_ranks *ranks, uint32_t checksums[2])
{
    lt_slices_free(job->slices);
    lt_checksum_merge_ranks(ranks, job->kind, job->checksums);
    checksums[0] = job->checksums[0];
    checksums[1] = job->checksums[1];
}

void lt_payload_read(const struct lt_input *input, const struct lt_gauge_header *header, lattask_field *gauge,
                     uint32_t checksums[2], struct lt_boundary *boundary)
{
    uint32_t *positions = header->site_list_offset != 0 ? invert_site_list(input, header) : NULL;
    struct transfer job = new_transfer(header, gauge);
    job.descriptor = input->descriptor;
    job.position_of_site = positions;
    job.boundary = boundary;
    lt_planes_write(gauge, read_plane, &job);
    free(positions);
    check_buffers(&job);
    lt_check_read(job.cause);
    lt_boundary_merge_ranks(&gauge->lattice->runtime->ranks, boundary);
    finish(&job, &gauge->lattice->runtime->ranks, checksums);
}

void lt_payload_write(struct lt_sink *sink, const struct lt_gauge_header *header, lattask_field *gauge,
                      uint32_t checksums[2])
{
    struct transfer job = new_transfer(header, gauge);
    job.sink = sink;
    lt_planes_read(gauge, write_plane, &job);
    check_buffers(&job);
    lt_check_write(job.cause);
    if (header->format == LATTASK_FORMAT_OPENQCD)
        lt_slices_write_shared(job.slices, &gauge->lattice->runtime->ranks, sink);
    finish(&job, &gauge->lattice->runtime->ranks, checksums);
}

void lt_decode_link(const struct lt_gauge_header *header, const unsigned char *stored, double *link)
{
    double rows[LT_MATRIX_REALS] = {0};
    uint32_t unused[LT_MATRIX_REALS];
    lt_decode_reals(header->bits, header->big_endian, stored, stored_reals(header) / 4, rows, unused);
    make_link(header, rows, link);
}
