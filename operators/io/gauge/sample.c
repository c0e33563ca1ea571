#include "operators/io/gauge/sample.h"

#include "operators/io/gauge/payload.h"
#include "runtime/base/error.h"
#include "runtime/lattice/lattice.h"
#include <lattask/site/layout.h>
#include <lattask/site/sizes.h>

#include <stdlib.h>

enum { LARGEST_LINK = LT_MATRIX_REALS * sizeof(double), FIRST_LINKS = 64 };

typedef union matrix {
    double reals[LT_MATRIX_REALS];
    struct {
        double re, im;
    } at[LT_COLOURS][LT_COLOURS];
} matrix;

static matrix product(const matrix *a, const matrix *b)
{
    matrix c = {0};
    for (int i = 0; i < LT_COLOURS; i++) {
        for (int j = 0; j < LT_COLOURS; j++) {
            for (int k = 0; k < LT_COLOURS; k++) {
                c.at[i][j].re += a->at[i][k].re * b->at[k][j].re - a->at[i][k].im * b->at[k][j].im;
                c.at[i][j].im += a->at[i][k].re * b->at[k][j].im + a->at[i][k].im * b->at[k][j].re;
            }
        }
    }
    return c;
}

static matrix adjoint(const matrix *a)
{
    matrix c;
    for (int i = 0; i < LT_COLOURS; i++) {
        for (int j = 0; j < LT_COLOURS; j++) {
            c.at[i][j].re = a->at[j][i].re;
            c.at[i][j].im = -a->at[j][i].im;
        }
    }
    return c;
}

/* Re Tr a b^dagger / 3 */
static double overlap(const matrix *a, const matrix *b)
{
    double sum = 0;
    for (int i = 0; i < LT_MATRIX_REALS; i++)
        sum += a->reals[i] * b->reals[i];
    return sum / LT_COLOURS;
}

static bool is_unitary(const matrix *link)
{
    const matrix back = adjoint(link);
    matrix error = product(link, &back);
    for (int i = 0; i < LT_COLOURS; i++)
        error.at[i][i].re -= 1;
    return overlap(&error, &error) < 1e-4;
}

double lt_unitary_share(const struct lt_input *input, const struct lt_gauge_header *header)
{
    const size_t size = lt_stored_site_size(header) / LT_DIRECTIONS;
    unsigned char stored[FIRST_LINKS * LARGEST_LINK];
    if (!lt_check_read(lt_read_at(input->descriptor, header->payload_offset, stored, FIRST_LINKS * size)))
        return 0;
    int count = 0;
    for (size_t i = 0; i < FIRST_LINKS; i++) {
        matrix link;
        lt_decode_link(header, stored + (i * size), link.reals);
        count += is_unitary(&link);
    }
    return (double)count / FIRST_LINKS;
}

/* Three rows come first, since unit links pass for those of two rows too. */
bool lt_find_encoding(const struct lt_input *input, struct lt_gauge_header *header, int64_t payload_size)
{
    const double least = 0.5;
    struct lt_gauge_header tried = *header;
    double best = least;
    for (int i = 0; i < 8 && payload_size >= FIRST_LINKS * LARGEST_LINK; i++) {
        tried.rows = i < 4 ? 3 : 2;
        tried.bits = i % 4 < 2 ? 64 : 32;
        tried.big_endian = i % 2 == 0;
        const double share = lt_unitary_share(input, &tried);
        if (share > best) {
            best = share;
            *header = tried;
        }
    }
    return best > least;
}

/* A site's plaquettes draw on a dozen places in the file. The count of blocks is prime, so that places a
 * power of two apart do not compete for one. */
enum { BLOCK_LINKS = 32, BLOCKS = 127, CORNER = LATTASK_MIN_EXTENT };

struct cache {
    const struct lt_input *input;
    const struct lt_gauge_header *header;
    struct block {
        int64_t end; /* the position after its last link */
        unsigned char stored[BLOCK_LINKS * LARGEST_LINK];
    } blocks[BLOCKS];
};

/* For free(). */
static struct cache *new_cache(const struct lt_input *input, const struct lt_gauge_header *header)
{
    struct cache *cache = lt_allocate(1, sizeof *cache, "a sample of the file's links");
    if (cache != NULL) {
        cache->input = input;
        cache->header = header;
    }
    return cache;
}

static matrix link_at(struct cache *cache, const int site[4], int mu)
{
    const struct lt_gauge_header *header = cache->header;
    const size_t size = lt_stored_site_size(header) / LT_DIRECTIONS;
    const int64_t position = lt_link_position(header, site, mu), first = position - (position % BLOCK_LINKS);
    struct block *block = &cache->blocks[position / BLOCK_LINKS % BLOCKS];
    if (block->end != first + BLOCK_LINKS)
        lt_check_read(lt_read_at(cache->input->descriptor, header->payload_offset + (first * (int64_t)size),
                                 block->stored, BLOCK_LINKS * size));
    block->end = first + BLOCK_LINKS;

    matrix link;
    lt_decode_link(header, block->stored + ((size_t)(position - first) * size), link.reals);
    if (header->rows_carry_sign && mu == LT_T && site[LT_T] == header->dims[LT_T] - 1)
        for (int i = 0; i < LT_TWO_ROW_REALS; i++)
            link.reals[i] = -link.reals[i];
    return link;
}

/* U_mu(x) U_nu(x + mu) */
static matrix two_steps(struct cache *cache, const int site[4], int mu, int nu)
{
    int next[4] = {site[LT_X], site[LT_Y], site[LT_Z], site[LT_T]};
    next[mu] = (next[mu] + 1) % cache->header->dims[mu];
    const matrix first = link_at(cache, site, mu), second = link_at(cache, next, nu);
    return product(&first, &second);
}

/* Those of damaged links are left out. */
static double sum_of_plaquettes(struct cache *cache, const int site[4])
{
    double sum = 0;
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        for (int nu = 0; nu < mu; nu++) {
            const matrix one_way = two_steps(cache, site, mu, nu), other_way = two_steps(cache, site, nu, mu);
            const double plaquette = overlap(&one_way, &other_way);
            sum += fabs(plaquette) < 2 ? plaquette : 0;
        }
    }
    return sum;
}

/* Over a box that starts at time t, in the file's order of sites. */
static double mean_plaquette(const struct lt_input *input, const struct lt_gauge_header *header,
                             const int box[4], int t)
{
    const int fastest = header->format == LATTASK_FORMAT_OPENQCD ? LT_Z : LT_X, planes = 6;
    const int axes[4] = {fastest, LT_Y, LT_X + LT_Z - fastest, LT_T};
    const int64_t volume = lt_volume_of(box);
    struct cache *cache = new_cache(input, header);
    long double sum = 0;
    for (int64_t i = 0; i < volume && cache != NULL && lt_ok(); i++) {
        int site[4] = {[LT_T] = t};
        int64_t rest = i;
        for (int k = 0; k < 4; rest /= box[axes[k++]])
            site[axes[k]] += (int)(rest % box[axes[k]]);
        sum += sum_of_plaquettes(cache, site);
    }
    free(cache);
    return (double)sum / (double)(planes * volume);
}

double lt_sampled_plaquette(const struct lt_input *input, const struct lt_gauge_header *header, int t)
{
    return mean_plaquette(input, header, (const int[]){CORNER, CORNER, CORNER, 1}, t);
}

double lt_whole_plaquette(const struct lt_input *input, const struct lt_gauge_header *header)
{
    return mean_plaquette(input, header, header->dims, 0);
}

/* Re Tr / 3 of the links in direction mu, at a few sites of time slice t. */
static double sampled_trace(const struct lt_input *input, const struct lt_gauge_header *header, int t, int mu)
{
    static const matrix unit = {.at = {[0][0].re = 1, [1][1].re = 1, [2][2].re = 1}};
    struct cache *cache = new_cache(input, header);
    double sum = 0;
    for (int i = 0; i < CORNER * CORNER && cache != NULL; i++) {
        const matrix link = link_at(cache, (const int[]){i % CORNER, i / CORNER, 0, t}, mu);
        sum += overlap(&link, &unit);
    }
    free(cache);
    return sum / (CORNER * CORNER);
}

bool lt_links_look_unit(const struct lt_input *input, const struct lt_gauge_header *header)
{
    int mu = 0;
    while (mu < LT_DIRECTIONS && sampled_trace(input, header, 1, mu) == 1)
        mu++;
    return mu == LT_DIRECTIONS;
}

bool lt_boundary_looks_open(const struct lt_input *input, const struct lt_gauge_header *header)
{
    struct cache *cache = new_cache(input, header);
    bool is_open = cache != NULL;
    for (int i = 0; i < CORNER * CORNER && is_open; i++) {
        const int site[4] = {i % CORNER, i / CORNER, 0, header->dims[LT_T] - 1};
        const matrix in_time = link_at(cache, site, LT_T), in_space = link_at(cache, site, LT_X);
        is_open = overlap(&in_time, &in_time) == 0 && is_unitary(&in_space);
    }
    free(cache);
    return is_open;
}

/* The wrong choice leaves a ninth of the temporal plaquettes. On links near 1 it leaves them all, but turns
 * the trace to -1/3. */
bool lt_rows_look_signed(const struct lt_input *input, const struct lt_gauge_header *header)
{
    const double clear_gain = 0.08; /* over six standard deviations on random links */
    const double near_unit = 0.6;
    const int last = header->dims[LT_T] - 1;
    struct lt_gauge_header with_sign = *header;
    with_sign.rows_carry_sign = true;
    const double gain =
        lt_sampled_plaquette(input, &with_sign, last) - lt_sampled_plaquette(input, header, last);
    return gain > clear_gain ||
           (gain > -clear_gain && sampled_trace(input, &with_sign, last, LT_T) > near_unit);
}
