/* A step applies the filter p to the newest panel, and makes the product orthonormal to the whole basis. The
 * overlaps fill H = V^dagger p V. Once the basis is full, H's lowest eigenvectors give Ritz vectors, and a
 * restart keeps those and the newest panel.
 *
 * A panel finds a degenerate value as often as it has members. Where one comes that often, the search keeps
 * what it has and starts again from noise, until that brings nothing lower. */
#include "operators/eigen/lanczos.h"

#include "operators/subspaces/diagonalize.h"
#include "runtime/base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct lanczos {
    struct lt_search *search;
    struct lt_filter filter;
    lattask_operator *p;
    int capacity, dimension; /* the latter as far as it matters */
    int filled;              /* the vectors whose products H has; the newest panel follows them */
    uint32_t hits;
    struct lt_matrix h;
    lt_complex remainder[LATTASK_PANEL][LATTASK_PANEL]; /* the Gram matrix of what the last product left */
    double *values;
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
    lattask_field *noise = panel_at(l, l->capacity);
    if (lt_ok())
        lt_try(lattask_noise(noise, LATTASK_GAUSSIAN, seed, l->hits));
    l->hits += LATTASK_PANEL;
    apply_filter(l, panel_at(l, l->filled), noise);
    lt_project_out(l->search->basis, l->filled, lt_submatrix(l->h, 0, l->filled, l->filled, LATTASK_PANEL));
    lt_orthonormalize(l->search->basis, l->filled, LATTASK_PANEL, NULL);
}

static void step(struct lanczos *l)
{
    const lattask_subspace *basis = l->search->basis;
    const int first = l->filled, next = l->filled += lt_panel_width(l->dimension, first);
    const struct lt_matrix overlaps = lt_submatrix(l->h, 0, first, next, next - first);
    apply_filter(l, panel_at(l, next), panel_at(l, first));
    if (next < l->dimension) {
        lt_project_out(basis, next, overlaps);
        lt_orthonormalize(basis, next, lt_panel_width(l->dimension, next), l->remainder);
    } else {
        const lattask_subspace all = lt_part_of(basis, 0, next);
        lt_subspace_dots(&all, panel_at(l, next), overlaps);
    }
}

/* What the filter's eigenvalue number i may be off by, for A's residual to meet the tolerance. The error lies
 * mostly where |p| is below 1, and A is up to its whole width away. */
static double allowed_residual(const struct lanczos *l, int i)
{
    const struct lt_spectrum spectrum = l->search->spectrum;
    const double finest = 2 * lt_epsilon_of(l->search->basis->precision);
    return (-l->values[i] - 1) * fmax(finest, 0.5 * l->search->tolerance / (l->filter.high - spectrum.least));
}

/* A Ritz vector's residual is the last product's remainder times its last components. */
static bool has_converged(const struct lanczos *l, struct lt_matrix ritz, int i)
{
    if (l->filled == l->dimension)
        return true;
    const lt_complex *last = lt_element(ritz, l->filled - LATTASK_PANEL, i);
    double residual2 = 0;
    for (int k = 0; k < LATTASK_PANEL; k++)
        for (int j = 0; j < LATTASK_PANEL; j++)
            residual2 += lt_product(lt_conjugate(last[k]), lt_product(l->remainder[k][j], last[j]))[0];
    return sqrt(fabs(residual2)) <= allowed_residual(l, i);
}

/* Among the first so many, and lower than the last of those. */
static bool fills_a_panel(const struct lanczos *l, int count)
{
    const double blur = 20;
    for (int i = 0; i + LATTASK_PANEL < count; i++)
        if (l->values[i + LATTASK_PANEL - 1] - l->values[i] <= blur * allowed_residual(l, i))
            return true;
    return false;
}

static void keep_ritz_vectors(struct lanczos *l, struct lt_matrix ritz, int count)
{
    const lattask_subspace all = lt_part_of(l->search->basis, 0, l->filled);
    lt_subspace_rotate(&all, lt_submatrix(ritz, 0, 0, l->filled, count));
    for (int i = 0; i < count; i++) {
        memset(lt_element(l->h, i, 0), 0, (size_t)count * sizeof *l->h.first);
        (*lt_element(l->h, i, i))[0] = l->values[i];
    }
    l->filled = count;
}

/* Restarts until the first `needed` have converged, or no restart is left. Returns H's eigenvectors then. */
static struct lt_matrix converge(struct lanczos *l, int needed)
{
    struct lt_search *search = l->search;
    const int kept =
        l->capacity == l->dimension ? needed : in_whole_panels(needed + (l->capacity - needed) / 3);
    for (int restarts = 0;; restarts++) {
        while (l->filled < l->capacity && lt_ok())
            step(l);
        const struct lt_matrix ritz = lt_diagonalize(l->h, l->values, kept);
        int converged = 0;
        for (int i = 0; i < needed && lt_ok(); i++)
            converged += has_converged(l, ritz, i);
        search->progress.converged = converged < search->count ? converged : search->count;
        if (converged == needed || restarts == search->progress.options->max_restarts || !lt_ok())
            return ritz;
        keep_ritz_vectors(l, ritz, kept);
        lt_field_swap(panel_at(l, kept), panel_at(l, l->capacity));
        free(ritz.first);
    }
}

/* Whether any of the first so many lies below `earlier`, which then gets them. */
static bool have_fallen(const struct lanczos *l, double *earlier, int count)
{
    bool any = false;
    for (int i = 0; i < count; i++) {
        any = any || l->values[i] < earlier[i] - 4 * allowed_residual(l, i);
        earlier[i] = l->values[i];
    }
    return any;
}

/* The kept vectors have converged already, so only one beyond them shows that the noise has had its time. */
static void find_vectors(struct lanczos *l, double *earlier)
{
    const int count = l->search->count, whole = in_whole_panels(count);
    struct lt_matrix ritz = converge(l, count);
    if (lt_ok() && l->capacity < l->dimension && l->search->progress.converged == count &&
        fills_a_panel(l, count)) {
        free(ritz.first);
        ritz = converge(l, whole);
        for (int round = 0; round <= lt_panels_for(count) && lt_ok() && have_fallen(l, earlier, count);
             round++) {
            keep_ritz_vectors(l, ritz, whole);
            free(ritz.first);
            start_from_noise(l);
            ritz = converge(l, whole + 1);
        }
    }
    if (lt_ok())
        keep_ritz_vectors(l, ritz, count);
    free(ritz.first);
}

void lt_lanczos(struct lt_search *search)
{
    if (!lt_ok())
        return;
    const int64_t dimension = lt_dimension_of(search->basis->space);
    const int capacity = lt_lanczos_sizes(search->count, dimension).capacity;
    struct lanczos l = {
        .search = search,
        .filter = lt_choose_filter(search->spectrum, 0),
        .capacity = capacity,
        .dimension = capacity == dimension ? capacity : capacity + LATTASK_PANEL,
        .h = lt_matrix_new(capacity, capacity),
        .values = lt_allocate(2 * (size_t)capacity, sizeof(double), "eigenvalues"),
    };
    l.p = lt_filtered(search->a, l.filter);
    if (lt_ok()) {
        start_from_noise(&l);
        find_vectors(&l, l.values + capacity);
    }
    lattask_operator_free(l.p);
    free(l.values);
    free(l.h.first);
}
