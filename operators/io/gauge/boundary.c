#include "operators/io/gauge/boundary.h"

#include "runtime/base/error.h"
#include "runtime/lattice/lattice.h"
#include "runtime/ranks/ranks.h"
#include <lattask/site/sizes.h>

#include <inttypes.h>
#include <stdlib.h>

static const double trace_unit = 0x1p-24;

static double real_trace(const double *link)
{
    return link[0] + link[LT_VECTOR_REALS + 2] + link[LT_TWO_ROW_REALS + 4];
}

/* The real part of row 2 . (row 0 x row 1) */
static double real_determinant(const double *link)
{
    const double *a = link, *b = link + LT_VECTOR_REALS, *c = link + LT_TWO_ROW_REALS;
    double sum = 0;
    for (int i = 0; i < LT_VECTOR_REALS; i += 2) {
        const int j = (i + 2) % LT_VECTOR_REALS, k = (i + 4) % LT_VECTOR_REALS;
        const double re = (a[j] * b[k] - a[j + 1] * b[k + 1]) - (a[k] * b[j] - a[k + 1] * b[j + 1]);
        const double im = (a[j] * b[k + 1] + a[j + 1] * b[k]) - (a[k] * b[j + 1] + a[k + 1] * b[j]);
        sum += c[i] * re - c[i + 1] * im;
    }
    return sum;
}

static bool is_zero(const double *link)
{
    int i = 0;
    while (i < LT_MATRIX_REALS && link[i] == 0)
        i++;
    return i == LT_MATRIX_REALS;
}

static void negate(double *reals, int count)
{
    for (int i = 0; i < count; i++)
        reals[i] = -reals[i];
}

static void add(struct lt_boundary *total, const struct lt_boundary *part)
{
    total->signs += part->signs;
    total->zeros += part->zeros;
    total->traces += part->traces;
    int64_t known = total->last_site;
    while (known < part->last_site &&
           !atomic_compare_exchange_weak(&total->last_site, &known, part->last_site))
        ;
}

void lt_boundary_mend(const struct lt_gauge_header *header, int64_t plane, double *values,
                      struct lt_boundary *found)
{
    if (plane / header->dims[LT_Z] != header->dims[LT_T] - 1)
        return;
    const int64_t sites = (int64_t)header->dims[LT_X] * header->dims[LT_Y];
    struct lt_boundary own = {0};
    for (int64_t i = 0; i < sites; i++) {
        double *link = values + (i * LT_SITE_REALS) + (LT_T * LT_MATRIX_REALS);
        if (header->rows_carry_sign) /* which the rebuilt row has lost */
            negate(link + LT_TWO_ROW_REALS, LT_VECTOR_REALS);
        if (is_zero(link)) {
            link[0] = link[LT_VECTOR_REALS + 2] = link[LT_TWO_ROW_REALS + 4] = 1;
            own.zeros++;
        } else if (fabs(real_determinant(link) + 1) < 0.01 && fabs(real_trace(link)) < LT_COLOURS + 1) {
            negate(link, LT_MATRIX_REALS);
            own.traces += (int64_t)(real_trace(link) / trace_unit);
            own.signs++;
        } else {
            continue;
        }
        own.last_site = (plane * sites) + i;
    }
    add(found, &own);
}

void lt_boundary_merge_ranks(struct lt_ranks *ranks, struct lt_boundary *found)
{
    struct lt_boundary *all = lt_gather(ranks, found, sizeof *found);
    for (int rank = 0; all != NULL && rank < ranks->count; rank++)
        if (rank != ranks->own)
            add(found, &all[rank]);
    free(all);
}

double lt_boundary_trace_shift(const struct lt_gauge_header *header, const struct lt_boundary *found)
{
    return -2 * (double)found->traces * trace_unit /
           (double)(lt_volume_of(header->dims) * LT_DIRECTIONS * LT_COLOURS);
}

void lt_refuse_open_boundary(void)
{
    lt_fail(LATTASK_ERROR_FORMAT,
            "the time links of the last time slice are zero: open boundaries are not supported");
}

void lt_boundary_judge(const lattask_lattice *lattice, const struct lt_boundary *found,
                       struct lt_warnings *warnings)
{
    const int64_t links = lattask_lattice_volume(lattice) / lattice->dims[LT_T];
    if (!lt_ok())
        return;
    if (found->signs == links)
        lt_warn(warnings,
                "the time links of the last time slice carry the sign of antiperiodic quarks, which "
                "has been removed");
    else if (found->zeros == links)
        lt_refuse_open_boundary();
    else if (found->signs + found->zeros > 0)
        lt_fail(LATTASK_ERROR_NUMERIC,
                "the link at site %s in direction t is far from SU(3): of the %" PRId64
                " time links of its slice, %" PRId64 " carry a sign and %" PRId64 " are zero",
                lt_site_name(lattice, found->last_site).text, links, found->signs, found->zeros);
}
