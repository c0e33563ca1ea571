/* The public eigensolver: a survey of the spectrum, block Lanczos, and then each pair's own test. */
#include "operators/eigen/eigensolve.h"

#include "operators/eigen/lanczos.h"
#include "runtime/base/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The filter's two, the operator's own one, and the orthonormalization's or the rotation's. */
static int scratch_panels(int capacity)
{
    return 3 + lt_panels_to_rotate(capacity);
}

static bool take_options(lattask_eigen_options *chosen, const lattask_eigen_options *given,
                         const lattask_operator *a, int count)
{
    const int most_restarts = 1000000;
    *chosen = (lattask_eigen_options)LATTASK_EIGEN_OPTIONS;
    if (!lt_ok() || !LT_REQUIRE(a != NULL, "the operator is NULL") || !lt_take_options(chosen, given))
        return false;
    const int64_t dimension = lt_dimension_of(a->definition.space);
    LT_REQUIRE(lt_is(a, LATTASK_HERMITIAN), "the eigensolver needs a hermitian operator");
    LT_REQUIRE(count <= dimension, "%d eigenvalues are asked for, but the operator has only %lld", count,
               (long long)dimension);
    lt_require_range("the number of eigenvalues", count, 1, LATTASK_MAX_EIGENPAIRS);
    LT_REQUIRE(chosen->precision <= LATTASK_SINGLE, "eigenvectors are in double or single precision");
    LT_REQUIRE(chosen->tolerance >= 0 && isfinite(chosen->tolerance),
               "the tolerance is %g, but must be positive, or 0 for the default", chosen->tolerance);
    lt_require_range("the number of restarts", chosen->max_restarts, 0, most_restarts);
    if (chosen->precision > a->definition.precision)
        chosen->precision = a->definition.precision;
    return lt_ok();
}

static lattask_subspace *new_basis(lattask_space space, lattask_precision precision, int count)
{
    const int capacity = lt_lanczos_sizes(count, lt_dimension_of(space)).capacity,
              panels = lt_panels_for(capacity) + 1;
    char purpose[48];
    (void)snprintf(purpose, sizeof purpose, "the search for %d eigenvectors", count);
    return lt_require_panels(space, precision, panels + scratch_panels(capacity), purpose)
               ? lt_subspace_new(space, precision, panels * LATTASK_PANEL)
               : NULL;
}

/* Sets the values and residuals of a panel, from `first` on. */
static void test_panel(lattask_operator *a, lattask_eigenpairs *pairs, int first)
{
    lattask_field *panel = pairs->vectors->panels[first / LATTASK_PANEL],
                  *v = lt_field_in(panel, LATTASK_DOUBLE), *image = lt_field_like(v);
    lattask_result *sums = lt_result_new(panel->lattice, 3 * LATTASK_PANEL),
                   *each = lt_result_new(panel->lattice, LATTASK_PANEL);
    const int width = lt_panel_width(pairs->info.count, first);
    double values[LATTASK_PANEL] = {0}, residuals2[LATTASK_MAX_BATCH];
    lt_copy(v, panel);
    lt_apply(a, (lattask_product){.out = image, .in = v});
    lt_combine((struct lt_pass){
        .terms = {lt_just(image)}, .dot_with = v, .kind = LT_DOT_AND_OTHER_NORM, .sums = sums});
    const double(*found)[3] = (const double(*)[3])lt_result_wait(sums);
    for (int k = 0; k < width && found != NULL; k++)
        values[k] = found[k][0] / found[k][2];
    lt_result_set(each, values);
    lt_combine((struct lt_pass){.out = image, .terms = {lt_just(image), lt_minus(each, v)}});
    lt_wait_for_norms(1, image, residuals2);
    for (int k = 0; k < width && found != NULL; k++) {
        pairs->values[first + k] = values[k];
        pairs->residuals[first + k] = sqrt(residuals2[k] / found[k][2]);
    }
    lattask_result_free(sums);
    lattask_result_free(each);
    lattask_field_free(v);
    lattask_field_free(image);
}

/* Returns the largest residual. */
static double test_pairs(struct lt_search *search, lattask_eigenpairs *pairs)
{
    for (int first = 0; first < search->count && lt_ok(); first += LATTASK_PANEL)
        test_panel(search->a, pairs, first);
    double worst = 0;
    search->progress.converged = 0;
    for (int i = 0; i < search->count; i++) {
        search->progress.converged += i < search->sure && pairs->residuals[i] <= search->tolerance;
        worst = fmax(worst, pairs->residuals[i]);
    }
    lt_advance(&search->progress, lt_panels_for(search->count));
    return worst;
}

/* Lanczos's estimates do not see rounding errors. Those lie all over the spectrum, so a short filter takes
 * most of them out. */
static void polish(struct lt_search *search, const lattask_subspace *v)
{
    const struct lt_filter filter = lt_choose_filter(search->spectrum, 0.02);
    lattask_operator *p = lt_filtered(search->a, filter);
    lattask_field *scratch = lt_field_like(v->panels[0]);
    const struct lt_matrix overlaps = lt_matrix_new(v->count, LATTASK_PANEL);
    for (int first = 0; first < v->count && lt_ok(); first += LATTASK_PANEL) {
        lattask_field *panel = v->panels[first / LATTASK_PANEL];
        lt_apply(p, (lattask_product){.out = scratch, .in = panel});
        lt_field_swap(panel, scratch);
        lt_project_out(v, first, lt_submatrix(overlaps, 0, 0, first, LATTASK_PANEL));
        lt_orthonormalize(v, first, lt_panel_width(v->count, first), NULL);
        lt_advance(&search->progress, filter.degree);
    }
    free(overlaps.first);
    lattask_field_free(scratch);
    lattask_operator_free(p);
}

static void swap(double *numbers, int i, int j)
{
    const double kept = numbers[i];
    numbers[i] = numbers[j];
    numbers[j] = kept;
}

static struct lt_members vector_at(const lattask_subspace *v, int i)
{
    return (struct lt_members){v->panels[i / LATTASK_PANEL], i % LATTASK_PANEL};
}

/* Rounding leaves equal values in any order. */
static void sort(lattask_eigenpairs *pairs)
{
    const lattask_subspace *v = pairs->vectors;
    const struct lt_members spare = {lt_field_of(v->space, v->precision, 1), 0};
    for (int i = 0; i < v->count && lt_ok(); i++) {
        int least = i;
        for (int j = i + 1; j < v->count; j++)
            least = pairs->values[j] < pairs->values[least] ? j : least;
        if (least == i)
            continue;
        swap(pairs->values, i, least);
        swap(pairs->residuals, i, least);
        lt_copy_members(spare, vector_at(v, i), 1);
        lt_copy_members(vector_at(v, i), vector_at(v, least), 1);
        lt_copy_members(vector_at(v, least), spare, 1);
    }
    lattask_field_free(spare.field);
}

static lattask_eigenpairs *pairs_from(struct lt_search *search)
{
    if (search->basis != NULL)
        lt_subspace_shorten(search->basis, search->count);
    return lt_eigenpairs_new(search->basis);
}

static lattask_eigenpairs *solve(lattask_operator *a, int count, const lattask_eigen_options *options)
{
    static const double default_tolerance[] = {[LATTASK_DOUBLE] = 1e-12, [LATTASK_SINGLE] = 2e-6};
    const lattask_space space = a->definition.space;
    struct lt_search search = {
        a, {.options = options}, .count = count, .basis = new_basis(space, options->precision, count)};
    search.spectrum =
        lt_survey(a, lt_lanczos_sizes(count, lt_dimension_of(space)).filtered, &search.progress);
    search.tolerance = options->tolerance > 0
                           ? options->tolerance
                           : default_tolerance[options->precision] *
                                 fmax(fabs(search.spectrum.least), fabs(search.spectrum.largest));
    lt_lanczos(&search);
    lattask_eigenpairs *pairs = pairs_from(&search);
    if (pairs == NULL)
        return NULL;
    for (double before = INFINITY, worst = test_pairs(&search, pairs);
         search.sure == count && search.progress.converged < count && worst < 0.9 * before && lt_ok();) {
        polish(&search, pairs->vectors);
        before = worst;
        worst = test_pairs(&search, pairs);
    }
    sort(pairs);
    pairs->signature = lt_signature_of(a);
    pairs->info.converged = search.progress.converged;
    pairs->info.tolerance = search.tolerance;
    pairs->info.largest = search.spectrum.largest;
    pairs->info.products = search.progress.products;
    return pairs;
}

lattask_status lattask_eigensolve(lattask_operator *a, int count, const lattask_eigen_options *options,
                                  lattask_eigenpairs **pairs)
{
    lattask_eigen_options chosen;
    if (!LT_GIVEN(pairs))
        return lt_finish();
    *pairs = take_options(&chosen, options, a, count) ? solve(a, count, &chosen) : NULL;
    if (!lt_ok()) {
        lattask_eigenpairs_free(*pairs);
        *pairs = NULL;
    }
    return lt_finish();
}

lattask_eigenpairs *lt_rehearse_eigensolve(lattask_operator *a, int count,
                                           const lattask_eigen_options *options, int degree)
{
    lattask_eigen_options chosen;
    if (!take_options(&chosen, options, a, count))
        return NULL;
    struct lt_search search = {a, .count = count,
                               .basis = new_basis(a->definition.space, chosen.precision, count)};
    const lattask_subspace *basis = search.basis;
    const int last = basis != NULL ? basis->count - LATTASK_PANEL : 0;
    const struct lt_matrix overlaps = lt_matrix_new(last, LATTASK_PANEL);
    lattask_operator *p = lt_filtered(a, (struct lt_filter){0, 1, degree});
    if (basis != NULL && lt_ok()) {
        lt_apply(p, (lattask_product){.out = basis->panels[1], .in = basis->panels[0]});
        lattask_subspace *scratch = lt_subspace_new(basis->space, basis->precision,
                                                    lt_panels_to_rotate(basis->count) * LATTASK_PANEL);
        lt_project_out(basis, last, overlaps);
        lattask_subspace_free(scratch);
    }
    lattask_operator_free(p);
    free(overlaps.first);
    lattask_eigenpairs *pairs = pairs_from(&search);
    if (pairs != NULL)
        test_panel(a, pairs, 0);
    return pairs;
}
