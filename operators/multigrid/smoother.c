#include "operators/multigrid/smoother.h"

#include "operators/fields/source.h"
#include "runtime/base/error.h"

#include <math.h>

enum { MOST_POWERS = LATTASK_MAX_SMOOTHING + 2 };

static void jump_twice(const lattask_operator *m, lattask_field *out, double scale, lattask_field *in,
                       lattask_field *odd, struct lt_dividend source)
{
    if (!lt_ok())
        return;
    m->even_odd.jump(m->definition.context, odd, 1, in, (struct lt_dividend){0});
    m->even_odd.jump(m->definition.context, out, scale, odd, source);
}

/* The real parts of (u_i, u_j) for j up to i, where u_i = J^2i noise. */
static void measure_powers(lattask_operator *m, int count, double gram[MOST_POWERS][MOST_POWERS])
{
    const uint64_t seed = 0x736d6f6f7468;
    const lattask_space even = m->even_odd.reduced->definition.space;
    lattask_field *noise = lt_field_of(even, LATTASK_SINGLE, 1), *powers[MOST_POWERS] = {0};
    lattask_result *dots[MOST_POWERS][MOST_POWERS] = {{0}};
    lt_noise(noise, LATTASK_GAUSSIAN, seed, 0);
    for (int i = 0; i < count; i++)
        powers[i] = lt_field_of(even, lt_lowest_precision(even.kind), 1);
    lattask_field *odd = lt_field_on(noise, lt_lowest_precision(even.kind), LATTASK_ODD);
    lt_copy(powers[0], noise);
    for (int i = 0; i < count; i++) {
        if (i > 0)
            jump_twice(m, powers[i], 1, powers[i - 1], odd, (struct lt_dividend){0});
        for (int j = 0; j <= i; j++) {
            dots[i][j] = lt_result_new(even.lattice, 1);
            lt_combine(
                (struct lt_pass){.terms = {lt_just(powers[i])}, .dot_with = powers[j], .sums = dots[i][j]});
        }
    }
    for (int i = count - 1; i >= 0; i--) {
        for (int j = 0; j <= i; j++) {
            const double *dot = lt_result_wait(dots[i][j]);
            gram[i][j] = dot != NULL ? *dot : 0;
            lattask_result_free(dots[i][j]);
        }
        lattask_field_free(powers[i]);
    }
    lattask_field_free(odd);
    lattask_field_free(noise);
}

/* Cholesky's method, for the lower triangle of a positive matrix, which it uses up. */
static void solve_in_place(int count, double matrix[MOST_POWERS][MOST_POWERS], double *x)
{
    for (int i = 0; i < count; i++) {
        for (int j = 0; j <= i; j++) {
            for (int k = 0; k < j; k++)
                matrix[i][j] -= matrix[i][k] * matrix[j][k];
            matrix[i][j] = j < i ? matrix[i][j] / matrix[j][j] : sqrt(matrix[i][i]);
        }
        for (int k = 0; k < i; k++)
            x[i] -= matrix[i][k] * x[k];
        x[i] /= matrix[i][i];
    }
    for (int i = count - 1; i >= 0; i--) {
        for (int k = i + 1; k < count; k++)
            x[i] -= matrix[k][i] * x[k];
        x[i] /= matrix[i][i];
    }
}

/* The residual is p(J^2) noise with p(1) = 1, which is least for the coefficients G^-1 (1, 1, ...) over their
 * sum. The polynomial (1 - p) / (1 - J^2) then has that sum's tails. The ridges stand for rounding errors. If
 * that all fails, Neumann's series is left. */
struct lt_polynomial lt_fit_smoother(lattask_operator *m, int degree)
{
    const double ridge = 1e-7, least_ridge = 1e-12;
    const int count = degree + 2;
    double gram[MOST_POWERS][MOST_POWERS] = {{0}}, tails[MOST_POWERS] = {0};
    if (lt_ok())
        measure_powers(m, count, gram);
    for (int i = count - 1; i >= 0; i--) {
        gram[i][i] += ridge * gram[i][i] + least_ridge * gram[0][0];
        tails[i] = 1;
    }
    solve_in_place(count, gram, tails);
    for (int i = count - 2; i >= 0; i--)
        tails[i] += tails[i + 1];
    struct lt_polynomial fitted = {.degree = degree}, neumann = fitted;
    bool is_sound = true;
    for (int i = 0; i <= degree; i++) {
        fitted.factors[i] = tails[i + 1] / tails[i];
        neumann.factors[i] = 1;
        is_sound = is_sound && isfinite(fitted.factors[i]);
    }
    return is_sound ? fitted : neumann;
}

void lt_smoother_fields_free(struct lt_smoother_fields *fields)
{
    lattask_field_free(fields->divided);
    lattask_field_free(fields->odd);
    lattask_field_free(fields->sum);
}

struct lt_term lt_smooth_residual(const lattask_operator *m, const struct lt_polynomial *polynomial,
                                  lattask_field *r, struct lt_smoother_fields *fields)
{
    if (!lt_ok())
        return lt_just(NULL);
    const lattask_precision precision = r->shape.precision;
    const struct lt_dividend source = {r, lt_field_renew(&fields->divided, r, precision, LATTASK_EVEN)};
    lattask_field *odd = lt_field_renew(&fields->odd, r, precision, LATTASK_ODD),
                  *sum = lt_field_renew(&fields->sum, r, precision, LATTASK_EVEN);
    m->even_odd.divide(m->definition.context, source.divided, r);
    for (int i = polynomial->degree; i > 0; i--)
        jump_twice(m, sum, polynomial->factors[i], i == polynomial->degree ? source.divided : sum, odd,
                   source);
    return lt_times(polynomial->factors[0], sum);
}
