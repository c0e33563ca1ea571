#include "tests/reference/smooth.h"

#include "tests/reference/gauge.h"

#include <math.h>
#include <stdlib.h>

/* Z(epsilon) of the link that the step `mu` takes. */
static ref_matrix force(ref_field gauge, size_t i, int mu, int dims, double epsilon)
{
    const double rectangle = (epsilon - 1) / 12;
    ref_matrix sum = ref_diagonal(0, 0, 0);
    for (int nu = -dims; nu <= dims; nu++) {
        if (nu == 0 || abs(nu) == mu)
            continue;
        sum = ref_add(sum, (5 - 2 * epsilon) / 3, REF_PATH(gauge, i, nu, mu, -nu, -mu));
        if (epsilon == 1)
            continue;
        sum = ref_add(sum, rectangle, REF_PATH(gauge, i, nu, nu, mu, -nu, -nu, -mu));
        sum = ref_add(sum, rectangle, REF_PATH(gauge, i, nu, mu, mu, -nu, -mu, -mu));
        sum = ref_add(sum, rectangle, REF_PATH(gauge, i, -mu, nu, mu, mu, -nu, -mu));
    }
    return ref_traceless_antihermitian(sum);
}

/* X <- step Z + memory X, and then U <- exp(X) U. */
static ref_field stage(ref_field gauge, ref_field x, int dims, double epsilon, double step, double memory)
{
    const ref_field next = ref_copy(gauge);
    for (size_t i = 0; i < gauge.volume; i++)
        for (int mu = 0; mu < dims; mu++) {
            x.links[i][mu] =
                ref_add(ref_scaled(memory, x.links[i][mu]), step, force(gauge, i, mu + 1, dims, epsilon));
            next.links[i][mu] = ref_product(ref_exponential(x.links[i][mu]), gauge.links[i][mu]);
        }
    return next;
}

ref_field ref_flow(ref_field gauge, lattask_flow_action action, double h)
{
    const double epsilon = action == LATTASK_WILSON_FLOW ? 1 : 0;
    const ref_field x = ref_zero(gauge.dims, 0);
    gauge = stage(gauge, x, 4, epsilon, h / 4, 0);
    gauge = stage(gauge, x, 4, epsilon, 8 * h / 9, -17.0 / 9);
    return stage(gauge, x, 4, epsilon, 3 * h / 4, -1);
}

static ref_matrix polar_projection(ref_matrix m)
{
    const ref_matrix w = ref_unitarized(m);
    return ref_scaled(cexp(-I * carg(ref_determinant(w)) / 3), w);
}

/* Climbs Re Tr(W^dagger M) along its gradient, until it is flat. */
static ref_matrix max_trace_projection(ref_matrix m)
{
    const double step = 1 / ref_distance(m, ref_diagonal(0, 0, 0));
    ref_matrix w = polar_projection(m);
    for (;;) {
        const ref_matrix slope = ref_scaled(step, ref_traceless_antihermitian(ref_product(m, ref_dagger(w))));
        if (!(ref_distance(slope, ref_diagonal(0, 0, 0)) > 3e-16))
            return w;
        w = ref_reunitarized(ref_add(w, 1, ref_product(slope, w)));
    }
}

/* The staples along each nu of the set come from levels[the rest of the set] or, without levels, the gauge
 * field. */
static ref_matrix decorated(ref_field gauge, const ref_field *levels, size_t i, int mu, unsigned set,
                            double alpha, lattask_projection projection)
{
    ref_matrix m = ref_scaled(1 - alpha, gauge.links[i][mu]);
    const double weight = alpha / (2 * __builtin_popcount(set));
    for (int nu = 0; nu < 4; nu++)
        for (int sign = -1; sign <= 1 && set >> nu & 1; sign += 2) {
            const ref_field inner = levels ? levels[set & ~(1U << nu)] : gauge;
            m = ref_add(m, weight, REF_PATH(inner, i, sign * (nu + 1), mu + 1, -sign * (nu + 1)));
        }
    return projection == LATTASK_POLAR ? polar_projection(m) : max_trace_projection(m);
}

static ref_field ape(ref_field gauge, lattask_smear_options options)
{
    const ref_field next = ref_copy(gauge);
    const unsigned all = (1U << options.dims) - 1;
    for (size_t i = 0; i < gauge.volume; i++)
        for (int mu = 0; mu < options.dims; mu++)
            next.links[i][mu] =
                decorated(gauge, NULL, i, mu, all & ~(1U << mu), options.alpha[0], options.projection);
    return next;
}

/* A set's subsets have lower numbers, so they are ready in time. */
static ref_field hyp(ref_field gauge, lattask_smear_options options)
{
    const ref_field next = ref_copy(gauge);
    ref_field levels[16] = {gauge};
    for (unsigned set = 1; set < (1U << options.dims) - 1; set++) {
        const int size = __builtin_popcount(set);
        levels[set] = size == options.dims - 1 ? next : ref_copy(gauge);
        for (size_t i = 0; i < gauge.volume; i++)
            for (int mu = 0; mu < options.dims; mu++)
                if (!(set >> mu & 1))
                    levels[set].links[i][mu] =
                        decorated(gauge, levels, i, mu, set, options.alpha[3 - size], options.projection);
    }
    return next;
}

ref_field ref_smear(ref_field gauge, lattask_smear_options options)
{
    if (options.method == LATTASK_APE)
        return ape(gauge, options);
    if (options.method == LATTASK_HYP)
        return hyp(gauge, options);
    return stage(gauge, ref_zero(gauge.dims, 0), options.dims,
                 options.method == LATTASK_STOUT ? 1 : options.epsilon, options.rho, 0);
}

/* A_mu = i eta_mu,nu y_nu (1/y^2 - 1/(y^2 + radius^2)) keeps its direction in colour along a link, so the
 * link is the exponential of its integral. 't Hooft's eta_mu,nu y_nu is the imaginary part of the quaternion
 * e_mu y^dagger. */
ref_field ref_instanton(const int dims[4], double radius)
{
    const ref_matrix units[4] = {
        {{{0, I}, {I, 0}}}, {{{0, 1}, {-1, 0}}}, {{{I, 0}, {0, -I}}}, {{{1, 0}, {0, 1}}}};
    const ref_field gauge = ref_zero(dims, 0);
    for (size_t i = 0; i < gauge.volume; i++)
        for (int mu = 0; mu < 4; mu++) {
            ref_matrix across = ref_diagonal(0, 0, 0);
            double y[4], r2 = 0;
            for (int nu = 0; nu < 4; nu++) {
                y[nu] = ref_site_at(dims, i).x[nu] - (dims[nu] - 1) / 2.0;
                r2 += nu == mu ? 0 : y[nu] * y[nu];
                across = ref_add(across, nu == mu ? 0 : y[nu], units[nu]);
            }
            const double near = sqrt(r2), far = sqrt(r2 + radius * radius);
            const double integral = (atan((y[mu] + 1) / near) - atan(y[mu] / near)) / near -
                                    (atan((y[mu] + 1) / far) - atan(y[mu] / far)) / far;
            gauge.links[i][mu] =
                ref_exponential(ref_scaled(-integral, ref_product(units[mu], ref_dagger(across))));
        }
    return gauge;
}
