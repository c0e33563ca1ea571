/* A step applies the filter p to the newest panel, and makes the product orthonormal to the whole basis. The
 * overlaps fill H = V^dagger p V. Once the basis is full, H's lowest eigenvectors give Ritz vectors, and a
 * restart keeps those and the newest panel.
 *
 * A panel finds a degenerate value as often as it has members. Where one comes that often, the search keeps
 * what it has and starts again from noise, until that brings nothing lower. */
#include "operators/eigen/lanczos.h"

#include "operators/eigen/ritz.h"
#include "operators/fields/source.h"
#include "runtime/base/error.h"

#include <math.h>
#include <stdlib.h>

struct lanczos {
    struct lt_search *search;
    struct lt_filter filter;
    lattask_operator *p;
    int capacity, dimension; /* the latter as far as it matters */
    uint32_t hits;
    struct lt_ritz ritz; /* of the vectors whose products are known; the newest panel follows them */
};

static int in_whole_panels(int vectors)
{
    return lt_panels_for(vectors) * LATTASK_PANEL;
}

/* A few vectors come sooner with a filter for some more, which has a lower degree. */
struct lt_lanczos_sizes lt_lanczos_sizes(int count, int64_t dimension)
{
    const int filtered = count < 4 * LATTASK_PANEL ? 4 * LATTASK_PANEL : in_whole_panels(count) + 1;
    const int capacity = in_whole_panels((int)fmax(1.7 * count, filtered + 5 * LATTASK_PANEL));
    return (struct lt_lanczos_sizes){filtered,
                                     capacity + LATTASK_PANEL > dimension ? (int)dimension : capacity};
}

static lattask_field *panel_at(const struct lanczos *l, int first)
{
    return l->search->basis->panels[lt_panels_for(first)];
}

static void apply_filter(struct lanczos *l, lattask_field *out, lattask_field *in)
{
    lt_apply(l->p, (lattask_product){.out = out, .in = in});
    lt_advance(&l->search->progress, l->filter.degree);
}

/* Filtered at once, since the noise itself would only take up room. */
static void start_from_noise(struct lanczos *l)
{
    const uint64_t seed = 0x6c616e637a6f73;
    const int first = l->ritz.size;
    lattask_field *noise = panel_at(l, l->capacity);
    lt_noise(noise, LATTASK_GAUSSIAN, seed, l->hits);
    if (!lt_ok())
        return;
    l->hits += LATTASK_PANEL;
    apply_filter(l, panel_at(l, first), noise);
    lt_project_out(l->search->basis, first, lt_submatrix(l->ritz.h, 0, first, first, LATTASK_PANEL));
    lt_orthonormalize(l->search->basis, first, LATTASK_PANEL, NULL);
}

static void step(struct lanczos *l)
{
    const lattask_subspace *basis = l->search->basis;
    const int first = l->ritz.size, next = first + lt_panel_width(l->dimension, first);
    const struct lt_matrix overlaps = lt_submatrix(l->ritz.h, 0, first, next, next - first);
    apply_filter(l, panel_at(l, next), panel_at(l, first));
    if (next < l->dimension) {
        lt_project_out(basis, next, overlaps);
        lt_orthonormalize(basis, next, lt_panel_width(l->dimension, next), l->ritz.remainder);
    } else {
        const lattask_subspace all = lt_part_of(basis, 0, next);
        lt_subspace_dots(&all, panel_at(l, next), overlaps);
    }
    l->ritz.size = next;
}

/* How many of the first so many come before the first that has not converged. */
static int count_converged(const struct lanczos *l, int count)
{
    int converged = 0;
    while (converged < count && lt_ok() && l->ritz.pairs[converged].has_converged)
        converged++;
    return converged;
}

/* Whether the first so many converge before the restarts run out. */
static bool converge(struct lanczos *l, int needed)
{
    struct lt_progress *progress = &l->search->progress;
    const int kept =
        l->capacity == l->dimension ? needed : in_whole_panels(needed + (l->capacity - needed) / 3);
    for (int restarts = 0; lt_ok(); restarts++) {
        while (l->ritz.size < l->capacity && lt_ok())
            step(l);
        lt_ritz_find(&l->ritz, kept);
        progress->converged = count_converged(l, l->search->count);
        if (count_converged(l, needed) == needed)
            return true;
        if (restarts == progress->options->max_restarts)
            break;
        lt_ritz_keep(&l->ritz, kept);
        lt_field_swap(panel_at(l, kept), panel_at(l, l->capacity));
    }
    return false;
}

/* How many of the first so many are surely the lowest. A value that fills a panel may have further copies. */
static int count_sure(const struct lanczos *l, int count)
{
    const double blur = 20;
    const struct lt_ritz_pair *pairs = l->ritz.pairs;
    for (int i = 0; i + LATTASK_PANEL < count && l->capacity < l->dimension; i++)
        if (pairs[i + LATTASK_PANEL - 1].value - pairs[i].value <= blur * pairs[i].allowance)
            return i + LATTASK_PANEL;
    return count;
}

/* Whether any of the first so many lies below `earlier`, which then gets them. */
static bool have_fallen(const struct lanczos *l, double *earlier, int count)
{
    bool any = false;
    for (int i = 0; i < count; i++) {
        const struct lt_ritz_pair pair = l->ritz.pairs[i];
        any = any || pair.value < earlier[i] - 4 * pair.allowance;
        earlier[i] = pair.value;
    }
    return any;
}

/* The kept vectors have converged already, so only one beyond them shows that the noise has had its time. */
static bool find_all_copies(struct lanczos *l)
{
    const int count = l->search->count, whole = in_whole_panels(count);
    double *earlier = lt_allocate((size_t)count, sizeof *earlier, "eigenvalues");
    bool has_converged = earlier != NULL && converge(l, whole);
    while (has_converged && have_fallen(l, earlier, count)) {
        lt_ritz_keep(&l->ritz, whole);
        start_from_noise(l);
        has_converged = converge(l, whole + 1);
    }
    free(earlier);
    return has_converged;
}

/* An error of the filter's eigenvector lies mostly where |p| is below 1, and A is up to its whole width away.
 */
static double accuracy_for(const struct lt_search *search, struct lt_filter filter)
{
    return fmax(2 * lt_epsilon_of(search->basis->precision),
                search->tolerance / (filter.high - search->spectrum.least) / 4);
}

void lt_lanczos(struct lt_search *search)
{
    if (!lt_ok())
        return;
    const int64_t dimension = lt_dimension_of(search->basis->space);
    const int count = search->count, capacity = lt_lanczos_sizes(count, dimension).capacity;
    struct lanczos l = {
        .search = search,
        .filter = lt_choose_filter(search->spectrum, 0),
        .capacity = capacity,
        .dimension = capacity == dimension ? capacity : capacity + LATTASK_PANEL,
    };
    l.ritz = lt_ritz_new(search->basis, capacity, accuracy_for(search, l.filter));
    l.p = lt_filtered(search->a, l.filter);
    start_from_noise(&l);
    const bool is_complete = converge(&l, count) && (count_sure(&l, count) == count || find_all_copies(&l));
    search->sure = is_complete ? count : count_sure(&l, count_converged(&l, count));
    lt_ritz_keep(&l.ritz, count);
    lattask_operator_free(l.p);
    lt_ritz_free(&l.ritz);
}
