#include "operators/measure/staggered/spin_taste.h"

#include "codelets/contraction/shifts.h"
#include "operators/dirac/staggered/links.h"
#include "operators/fields/assign.h"
#include "operators/fields/gauge_field.h"
#include "operators/fields/source.h"
#include "runtime/base/error.h"

#include <string.h>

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

lattask_spin_taste_options lt_shifting_like(const lattask_staggered *links)
{
    lattask_spin_taste_options options = LATTASK_SPIN_TASTE_OPTIONS;
    memcpy(options.twist, links->twist, sizeof options.twist);
    options.time_boundary = links->forms[LT_NEAR].antiperiodic ? LATTASK_ANTIPERIODIC : LATTASK_PERIODIC;
    return options;
}

bool lt_have_shifts(int count, const lattask_staggered_meson *mesons)
{
    for (const lattask_staggered_meson *meson = mesons; meson < mesons + count; meson++)
        if (meson->source.spin != meson->source.taste || meson->sink.spin != meson->sink.taste)
            return true;
    return false;
}

bool lt_check_shifting_gauge(const lattask_lattice *lattice, const lattask_staggered_hadron_options *options)
{
    const lattask_field *gauge = options->gauge;
    return !lt_have_shifts(options->meson_count, options->mesons) ||
           (lt_require_gauge(gauge, "gauge") &&
            LT_REQUIRE(gauge->lattice == lattice && gauge->shape.precision == LATTASK_DOUBLE,
                       "the gauge field must be on the quarks' lattice, and in double precision"));
}

/* The mean over all orders is the mean over the last shift, applied to that of the others. */
// NOLINTNEXTLINE(misc-no-recursion): once for each axis
lattask_field *lt_shifted_along(struct lt_shifted *shifted, int axes)
{
    lattask_field *in = shifted->fields[0], **out = &shifted->fields[axes];
    if (axes == 0 || shifted->are_made >> axes & 1 || !lt_ok())
        return *out;
    shifted->are_made |= 1U << axes;
    *out = *out != NULL ? *out : lt_field_like(in);
    struct lt_add_shifts op = {lattask_write(*out), lattask_read_axes(shifted->gauge, 1),
                               .antiperiodic = shifted->options.time_boundary == LATTASK_ANTIPERIODIC};
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        if (!(axes >> mu & 1))
            continue;
        op.in[mu] = lattask_read_axes(lt_shifted_along(shifted, axes ^ 1 << mu), 1);
        lt_twist_phase(in->lattice, shifted->options.twist, mu, 1, op.c[mu]);
        for (int k = 0; k < 2; k++)
            op.c[mu][k] /= 2 * __builtin_popcount((unsigned)axes);
    }
    const int members = in->shape.batch % 3 == 0 ? 3 : 1;
    lt_submit((struct lt_call){members == 3 ? &lt_add_shifts_x3_codelet : &lt_add_shifts_x1_codelet,
                               .parts = in->shape.batch / members, .on_slice = !(axes & T)},
              &op);
    return *out;
}

void lt_shifted_free(struct lt_shifted *shifted)
{
    for (int axes = 1; axes <= ALL_AXES; axes++)
        lattask_field_free(shifted->fields[axes]);
}

static void shift(lattask_field *out, struct lt_shifted shifted, int axes)
{
    shifted.fields[axes] = out;
    (void)lt_shifted_along(&shifted, axes);
    shifted.fields[axes] = NULL;
    lt_shifted_free(&shifted);
}

void lt_apply_signed_shift(lattask_field *out, lattask_field *gauge, lattask_field *in,
                           struct lt_signed_shift o, const lattask_spin_taste_options *options)
{
    const int *origin = options->origin;
    if (o.shifts != 0)
        shift(out, (struct lt_shifted){{in}, gauge, .options = *options}, o.shifts);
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
           lt_require_in_space_of(out, "out", lattask_field_space(in), "in") &&
           lt_require_alike(out, "out", in, "in") && LT_REQUIRE(out != in, "out cannot be in");
}

static bool check_gauge(const lattask_field *gauge, const lattask_field *in,
                        const lattask_spin_taste_options *options)
{
    return lt_require_gauge(gauge, "gauge") &&
           LT_REQUIRE(gauge->lattice == in->lattice, "the field and gauge are on different lattices") &&
           LT_REQUIRE(gauge->shape.precision == in->shape.precision,
                      "the field and gauge differ in precision") &&
           lt_check_boundary(options->time_boundary);
}

lattask_status lattask_spin_taste_apply(lattask_field *out, lattask_field *gauge, lattask_field *in,
                                        lattask_spin_taste o, const lattask_spin_taste_options *options)
{
    lattask_spin_taste_options chosen = LATTASK_SPIN_TASTE_OPTIONS;
    if (check_fields(out, in) && lt_check_spin_taste(o) && lt_take_options(&chosen, options) &&
        lt_require_source_site(in->lattice, chosen.origin) && lt_check_twist(chosen.twist) &&
        (o.spin == o.taste || check_gauge(gauge, in, &chosen)))
        lt_apply_signed_shift(out, gauge, in, lt_signed_shift_of(o, chosen.origin), &chosen);
    return lt_finish();
}
