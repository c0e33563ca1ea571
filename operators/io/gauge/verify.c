/* The checks that a field passes on its way from or to a file. */
#include "operators/io/gauge/verify.h"
#include "operators/gauge/observables.h"
#include "operators/io/gauge/formats.h"
#include "runtime/base/error.h"
#include "runtime/lattice/lattice.h"

#include <lattask/gauge.h>

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Far above the rounding that builds up in a single-precision run. */
static const double su3_tolerance = 1e-4;

static lattask_status find_distant_link(lattask_field *gauge, lattask_result *result)
{
    return lattask_su3_distance(gauge, su3_tolerance, result);
}

static lattask_status find_infinite_link(lattask_field *gauge, lattask_result *result)
{
    return lattask_su3_distance(gauge, DBL_MAX, result);
}

void lt_verify_links(lattask_field *gauge)
{
    enum { DISTANCE, LINK };
    double found[2] = {0};
    if (!lt_measure_gauge(gauge, find_distant_link, found, 2) || found[LINK] < 0)
        return;
    char fault[96] = "is not finite: it holds a NaN or overflows";
    if (isfinite(found[DISTANCE]))
        (void)snprintf(fault, sizeof fault,
                       "is far from SU(3): links are off by up to %.2g, and %g is allowed", found[DISTANCE],
                       su3_tolerance);
    else if (!lt_measure_gauge(gauge, find_infinite_link, found, 2))
        return;

    const int64_t link = (int64_t)found[LINK];
    lt_fail(LATTASK_ERROR_NUMERIC, "the link at site %s in direction %c %s",
            lt_site_name(lattask_field_lattice(gauge), link / 4).text, "xyzt"[link % 4], fault);
}

/* `ignored` is NULL where a contradiction is an error. */
static void contradict(const char *message, struct lt_warnings *ignored)
{
    if (ignored != NULL)
        lt_warn(ignored, "ignoring a %s", message);
    else
        lt_fail(LATTASK_ERROR_CHECKSUM, "%s", message);
}

static void verify_checksum(const lattask_checksum *computed, uint32_t stated, struct lt_warnings *ignored)
{
    if (computed->value == stated)
        return;
    char message[128];
    (void)snprintf(message, sizeof message,
                   "wrong checksum: the file gives %s as %08" PRIx32 ", but its data give %08" PRIx32,
                   computed->name, stated, computed->value);
    contradict(message, ignored);
}

static void verify_mean(const char *name, double measured, const struct lt_stated_mean *stated,
                        struct lt_warnings *ignored)
{
    if (!lt_ok() || lt_stated_mean_fits(stated, measured))
        return;
    char message[128];
    (void)snprintf(message, sizeof message, "wrong %s: the header gives %.12g, but the links give %.12g",
                   name, stated->value, measured);
    contradict(message, ignored);
}

/* A writer may have taken the link trace with the boundary's signs or without. */
bool lt_measure_stated_means(lattask_field *gauge, const struct lt_gauge_header *header,
                             struct lt_findings *found)
{
    found->plaquette = header->plaquette.given ? lt_mean_plaquette(gauge) : 0;
    found->link_trace = header->link_trace.given ? lt_mean_link_trace(gauge) : 0;
    if (!lt_stated_mean_fits(&header->link_trace, found->link_trace))
        found->link_trace += lt_boundary_trace_shift(header, &found->boundary);
    return lt_stated_mean_fits(&header->plaquette, found->plaquette) &&
           lt_stated_mean_fits(&header->link_trace, found->link_trace);
}

void lt_verify_field(lattask_field *gauge, const struct lt_gauge_header *header,
                     const struct lt_findings *found, bool ignore_checksum, struct lt_warnings *warnings)
{
    struct lt_warnings *ignored = ignore_checksum ? warnings : NULL;
    lattask_checksum computed[2];
    lt_name_checksums(header->format, found->checksums, computed);
    for (int i = 0; i < 2 && header->has_checksums && computed[i].name != NULL; i++)
        verify_checksum(&computed[i], header->checksums[i], ignored);
    if (!header->has_checksums && computed[0].name != NULL)
        lt_warn(warnings, "no checksum in the file, so damage to its links may go unnoticed");
    lt_verify_links(gauge);
    lt_boundary_judge(lattask_field_lattice(gauge), &found->boundary, warnings);
    verify_mean("plaquette", found->plaquette, &header->plaquette, ignored);
    verify_mean("link trace", found->link_trace, &header->link_trace, ignored);
}
