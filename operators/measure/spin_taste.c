#include "operators/measure/spin_taste.h"

#include "operators/algebra/combine.h"
#include "operators/dirac/twist.h"
#include "operators/fields/gauge_field.h"
#include "operators/fields/source.h"
#include "runtime/base/error.h"

#include <lattask/paths.h>

enum { X = 1 << LT_X, Y = 1 << LT_Y, Z = 1 << LT_Z, T = 1 << LT_T, ALL_AXES = X | Y | Z | T };

/* The axes on which each zeta_mu depends, and each s_mu. */
static const int ZETA[LT_DIRECTIONS] = {Y | Z, Z, 0, X | Y | Z};
static const int SPIN_SIGN[LT_DIRECTIONS] = {ALL_AXES ^ X, ALL_AXES ^ Y, ALL_AXES ^ Z, ALL_AXES ^ T};

/* The axes on which the product of those signs depends, over the mu in `axes`. */
static int product_of(const int signs[LT_DIRECTIONS], int axes)
{
    int product = 0;
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        product ^= axes >> mu & 1 ? signs[mu] : 0;
    return product;
}

bool lt_check_spin_taste(lattask_spin_taste o)
{
    return lt_require_range("the spin", o.spin, 0, ALL_AXES) &&
           lt_require_range("the taste", o.taste, 0, ALL_AXES) &&
           LT_REQUIRE(o.sign == 1 || o.sign == -1, "an operator's sign is %d, not 1 or -1", o.sign);
}

/* All signs move to the left of the shifts. In the order t, x, y, z the zetas pass freely, and any other
 * order costs the sign of its permutation, which cancels the definition's. Moving the origin by mu is a
 * symmetry of the action only together with zeta_mu, which has to pass the shifts too. */
struct lt_signed_shift lt_signed_shift_of(lattask_spin_taste o, const int origin[4])
{
    const int shifts = o.spin ^ o.taste, of_spin = product_of(SPIN_SIGN, o.spin);
    const int sigma = __builtin_popcount((unsigned)shifts) == 3 || shifts == (X | Z) ? -1 : 1;
    const int t_first = shifts & T ? lt_sign_of_axes(shifts ^ T) : 1;
    int odd_axes = 0;
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        odd_axes |= (origin[mu] & 1) << mu;
    const int passing = lt_sign_of_axes((of_spin ^ product_of(ZETA, odd_axes)) & shifts);
    return (struct lt_signed_shift){shifts, ALL_AXES ^ product_of(ZETA, shifts) ^ of_spin,
                                    o.sign * sigma * t_first * passing};
}

struct shifting {
    lattask_field *gauge;
    const lattask_spin_taste_options *options;
};

/* out = sum + weight (in(x + mu) + in(x - mu)) / 2, covariantly. `sum` may be NULL. */
static void add_shift(struct shifting with, lattask_field *out, lattask_field *sum, double weight,
                      lattask_field *in, int mu)
{
    lattask_field *ahead = lt_field_like(in), *behind = lt_field_like(in);
    const int forward = LATTASK_X + mu, backward = -forward;
    const lattask_boundary boundary = with.options->time_boundary;
    double phase[2];
    lt_twist_phase(in->lattice, with.options->twist, mu, 1, phase);
    const double re = weight / 2 * phase[0], im = weight / 2 * phase[1];
    if (lt_ok() && lt_try(lattask_transport(ahead, with.gauge, in, 1, &forward, boundary)) &&
        lt_try(lattask_transport(behind, with.gauge, in, 1, &backward, boundary)))
        lt_combine((struct lt_pass){.out = out,
                                    .terms = {{ahead, re, im, NULL}, {behind, re, -im, NULL}, lt_just(sum)}});
    lattask_field_free(ahead);
    lattask_field_free(behind);
}

/* The mean over all orders is the mean over the last shift, applied to that of the others. */
// NOLINTNEXTLINE(misc-no-recursion): once for each axis
static void shift_in_all_orders(struct shifting with, lattask_field *out, lattask_field *in, int axes)
{
    const double weight = 1.0 / __builtin_popcount((unsigned)axes);
    lattask_field *sum = NULL;
    for (int mu = 0; mu < LT_DIRECTIONS && lt_ok(); mu++) {
        const int others = axes & ~(1 << mu);
        if (others == axes)
            continue;
        lattask_field *shifted = others != 0 ? lt_field_like(in) : NULL;
        if (shifted != NULL)
            shift_in_all_orders(with, shifted, in, others);
        add_shift(with, out, sum, weight, shifted != NULL ? shifted : in, mu);
        lattask_field_free(shifted);
        sum = out;
    }
}

void lt_apply_signed_shift(lattask_field *out, lattask_field *gauge, lattask_field *in,
                           struct lt_signed_shift o, const lattask_spin_taste_options *options)
{
    const int *origin = options->origin;
    if (o.shifts != 0)
        shift_in_all_orders((struct shifting){gauge, options}, out, in, o.shifts);
    else
        lt_copy(out, in);
    if (o.signs != 0 || o.factor != 1)
        lt_modulate(out,
                    (struct lt_modulate){.factor = o.factor,
                                         .origin = {origin[LT_X], origin[LT_Y], origin[LT_Z], origin[LT_T]},
                                         .signs = o.signs});
}

static bool check_fields(const lattask_field *out, const lattask_field *in)
{
    return lt_require_kind(in, "in", LATTASK_VECTOR) &&
           LT_REQUIRE(in->shape.parity == LATTASK_BOTH && in->shape.precision != LATTASK_HALF,
                      "in needs both parities, and double or single precision") &&
           lt_require_in_space(out, "out", lattask_field_space(in)) &&
           lt_require_alike(out, "out", in, "in") && LT_REQUIRE(out != in, "out cannot be in");
}

lattask_status lattask_spin_taste_apply(lattask_field *out, lattask_field *gauge, lattask_field *in,
                                        lattask_spin_taste o, const lattask_spin_taste_options *options)
{
    lattask_spin_taste_options chosen = LATTASK_SPIN_TASTE_OPTIONS;
    if (check_fields(out, in) && lt_check_spin_taste(o) && lt_take_options(&chosen, options) &&
        lt_require_source_site(in->lattice, chosen.origin) && lt_check_twist(chosen.twist) &&
        (o.spin == o.taste || lt_require_gauge(gauge, "gauge")))
        lt_apply_signed_shift(out, gauge, in, lt_signed_shift_of(o, chosen.origin), &chosen);
    return lt_finish();
}
