#include "sites.h"

#include "arrays.h"
#include "ranks.h"

#include <lattask/gauge.h>

static lattask_field *kept_gauge, *kept_momenta;
static uint64_t kept_sample;

static struct milc_array member_of(const QudaMILCSiteArg_t *sites, size_t offset, void *own_array)
{
    MILC_REQUIRE(sites->site != NULL || own_array != NULL, "there are neither site structs nor an array");
    return sites->site != NULL ? (struct milc_array){(char *)sites->site + offset, sites->size}
                               : (struct milc_array){own_array, 0};
}

static struct milc_array links_of(const QudaMILCSiteArg_t *sites)
{
    return member_of(sites, sites->link_offset, sites->link);
}

static struct milc_array momenta_of(const QudaMILCSiteArg_t *sites)
{
    return member_of(sites, sites->mom_offset, sites->mom);
}

static uint64_t sample_of(const QudaMILCSiteArg_t *sites, bool phased)
{
    const struct milc_array links = links_of(sites);
    return milc_sample_links(links.first, links.stride) + phased;
}

static void forget(lattask_field **kept)
{
    lattask_field_free(*kept);
    *kept = NULL;
}

void milc_forget_sites(void)
{
    forget(&kept_gauge);
    forget(&kept_momenta);
}

/* The sample shows a rejected trajectory, after which MILC puts the old links back. */
lattask_field *milc_take_gauge(const QudaMILCSiteArg_t *sites, bool phased)
{
    if (kept_gauge != NULL && milc_largest_on_any_rank(sample_of(sites, phased) != kept_sample))
        forget(&kept_gauge);
    const struct milc_array links = links_of(sites);
    return kept_gauge != NULL ? kept_gauge : milc_import_links(links.first, links.stride, phased);
}

/* Kept links have passed the test, and only lattask has moved them since. */
lattask_field *milc_take_su3_gauge(const QudaMILCSiteArg_t *sites, bool phased)
{
    lattask_field *gauge = milc_take_gauge(sites, phased);
    if (gauge != kept_gauge)
        milc_require_su3(gauge, MILC_SU3_TOLERANCE);
    return gauge;
}

void milc_return_gauge(lattask_field *gauge)
{
    if (gauge != kept_gauge)
        lattask_field_free(gauge);
}

void milc_store_gauge(lattask_field *gauge, const QudaMILCSiteArg_t *sites, bool phased, bool keep)
{
    const struct milc_array links = links_of(sites);
    milc_export_links(gauge, links.first, links.stride, phased);
    kept_gauge = gauge;
    kept_sample = sample_of(sites, phased);
    if (!keep)
        forget(&kept_gauge);
}

void milc_require_su3(lattask_field *gauge, double tolerance)
{
    double distance[2];
    lattask_result *result = milc_result();
    milc_check(lattask_su3_distance(gauge, tolerance, result));
    milc_wait(result, distance, 2);
    MILC_REQUIRE(distance[0] <= tolerance,
                 "the links, without MILC's phases and its antiperiodic boundary, are up to %.2g from SU(3)",
                 distance[0]);
}

lattask_field *milc_resident_momenta(void)
{
    return kept_momenta;
}

lattask_field *milc_take_momenta(const QudaMILCSiteArg_t *sites)
{
    return kept_momenta != NULL ? kept_momenta : milc_import_momenta(momenta_of(sites));
}

void milc_return_momenta(lattask_field *momenta, const QudaMILCSiteArg_t *sites, bool have_changed)
{
    if (momenta == kept_momenta)
        return;
    if (have_changed)
        milc_export_momenta(momenta, momenta_of(sites));
    lattask_field_free(momenta);
}

void qudaMomLoad(int precision, QudaMILCSiteArg_t *sites)
{
    milc_begin(__func__, precision);
    milc_forget_sites();
    kept_momenta = milc_import_momenta(momenta_of(sites));
}

void qudaMomSave(int precision, QudaMILCSiteArg_t *sites)
{
    milc_begin(__func__, precision);
    if (kept_momenta != NULL)
        milc_export_momenta(kept_momenta, momenta_of(sites));
    forget(&kept_momenta);
}
