#include "tests/milc/caller.h"

#include <math.h>
#include <string.h>

const int CALLER_DIMS[4] = {6, 4, 4, 4};
const double FIRST_LEVEL[6] = {1.0 / 8, 0, -1.0 / 16, 1.0 / 64, -1.0 / 384, 0},
             SECOND_LEVEL[6] = {1, -1.0 / 24, -1.0 / 16, 1.0 / 64, -1.0 / 384, -1.0 / 8};

struct caller caller = {.precision = 2, .grid = {1, 1, 1, 1}};

enum { LINK_REALS = 72, MOMENTUM_REALS = 40, GAP = 24, FILLING = 0x5a };

static int lattice[4], origin[4], extent[4];
static size_t block_sites;

static void stop_back_end(void *nothing)
{
    (void)nothing;
    qudaFinalize();
}

void start_back_end(const int dims[4])
{
    block_sites = 1;
    for (int mu = 0, rest = caller.rank; mu < 4; rest /= caller.grid[mu++]) {
        lattice[mu] = dims[mu];
        extent[mu] = dims[mu] / caller.grid[mu];
        origin[mu] = rest % caller.grid[mu] * extent[mu];
        block_sites *= (size_t)extent[mu];
    }
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {dims, caller.grid, 0}});
    defer(stop_back_end, &caller);
}

double caller_epsilon(void)
{
    return caller.precision == 1 ? 0x1p-23 : 0x1p-52;
}

static size_t bytes_of(size_t reals)
{
    return reals * (caller.precision == 1 ? sizeof(float) : sizeof(double));
}

static void *pack(const double *values, size_t reals)
{
    void *array = test_alloc(block_sites, bytes_of(reals));
    for (size_t n = 0; n < block_sites; n++) {
        ref_site site = ref_site_at(extent, n);
        for (int mu = 0; mu < 4; mu++)
            site.x[mu] += origin[mu];
        const size_t to = (n + (ref_parity(site) ? block_sites : 0)) / 2 * reals,
                     from = ref_index(lattice, site) * reals;
        for (size_t k = 0; k < reals; k++)
            if (caller.precision == 1)
                ((float *)array)[to + k] = (float)values[from + k];
            else
                ((double *)array)[to + k] = values[from + k];
    }
    return array;
}

void *to_array(ref_field field)
{
    return pack(field.values, field.count / field.volume);
}

void *to_momenta(ref_field momenta)
{
    double(*values)[10] = test_alloc(4 * momenta.volume, sizeof *values);
    for (size_t link = 0; link < 4 * momenta.volume; link++) {
        const ref_matrix p = momenta.links[link / 4][link % 4];
        memcpy(values[link],
               (const double[10]){creal(p.at[0][1]), cimag(p.at[0][1]), creal(p.at[0][2]), cimag(p.at[0][2]),
                                  creal(p.at[1][2]), cimag(p.at[1][2]), cimag(p.at[0][0]), cimag(p.at[1][1]),
                                  cimag(p.at[2][2])},
               sizeof *values);
    }
    return pack(*values, MOMENTUM_REALS);
}

double array_distance(const void *a, const void *b, size_t reals)
{
    double largest = 0;
    for (size_t k = 0; k < block_sites * reals; k++) {
        const double distance = caller.precision == 1
                                    ? fabs((double)((const float *)a)[k] - (double)((const float *)b)[k])
                                    : fabs(((const double *)a)[k] - ((const double *)b)[k]);
        largest = distance > largest || isnan(distance) ? distance : largest;
    }
    return largest;
}

static void set_member(QudaMILCSiteArg_t sites, size_t offset, const char *array, size_t reals)
{
    for (size_t n = 0; n < block_sites; n++)
        memcpy((char *)sites.site + n * sites.size + offset, array + n * bytes_of(reals), bytes_of(reals));
}

static void *copy_member(QudaMILCSiteArg_t sites, size_t offset, size_t reals)
{
    char *array = test_alloc(block_sites, bytes_of(reals));
    for (size_t n = 0; n < block_sites; n++)
        memcpy(array + n * bytes_of(reals), (char *)sites.site + n * sites.size + offset, bytes_of(reals));
    return array;
}

void set_site_links(QudaMILCSiteArg_t sites, ref_field links)
{
    set_member(sites, sites.link_offset, to_array(links), LINK_REALS);
}

QudaMILCSiteArg_t to_sites(ref_field links, ref_field momenta)
{
    QudaMILCSiteArg_t sites = {.link_offset = GAP};
    sites.mom_offset = sites.link_offset + bytes_of(LINK_REALS) + GAP;
    sites.size = sites.mom_offset + bytes_of(MOMENTUM_REALS) + GAP;
    sites.site = defer(qudaFreePinned, qudaAllocatePinned(block_sites * sites.size));
    memset(sites.site, FILLING, block_sites * sites.size);
    set_site_links(sites, links);
    set_member(sites, sites.mom_offset, to_momenta(momenta), MOMENTUM_REALS);
    return sites;
}

void *site_links(QudaMILCSiteArg_t sites)
{
    return copy_member(sites, sites.link_offset, LINK_REALS);
}

void *site_momenta(QudaMILCSiteArg_t sites)
{
    return copy_member(sites, sites.mom_offset, MOMENTUM_REALS);
}

bool other_members_are_intact(QudaMILCSiteArg_t sites)
{
    const size_t gaps[] = {0, sites.mom_offset - GAP, sites.size - GAP};
    bool intact = true;
    for (size_t n = 0; n < block_sites; n++)
        for (size_t k = 0; k < COUNT_OF(gaps) * GAP; k++)
            intact = intact && ((char *)sites.site)[n * sites.size + gaps[k / GAP] + k % GAP] == FILLING;
    return intact;
}

ref_field phased(ref_field gauge)
{
    const ref_links copy = {ref_copy(gauge), ref_zero(gauge.dims, 0)};
    ref_rephase(copy, LATTASK_ANTIPERIODIC);
    return copy.fat;
}

ref_field some_momenta(const int dims[4], uint64_t seed)
{
    return ref_map(ref_noise(dims, 0, seed), ref_traceless_antihermitian);
}

QudaInvertArgs_t solve_arguments(QudaParity parity, int mixed_precision)
{
    QudaInvertArgs_t arguments;
    memset(&arguments, 0xff, sizeof arguments);
    arguments.evenodd = parity;
    arguments.max_iter = 5000;
    arguments.mixed_precision = mixed_precision;
    return arguments;
}
