/* The hopping and clover terms against dense spin matrices, and their symmetries. */
#include "tests/reference/wilson.h"
#include "tests/support/fixtures.h"

#include <math.h>

static ref_field gamma_5_times(ref_field in)
{
    return ref_spin_times(ref_gamma(15), in);
}

static ref_field applied(setting on, lattask_wilson *wilson, ref_field in, lattask_parity parity, bool dagger)
{
    lattask_field *out = make_spinor(on, parity, in.batch / 4);
    REQUIRE_OK(lattask_wilson_apply(wilson, out, upload_spinors(on, in, parity), dagger));
    return download(out, in.batch);
}

static void the_hopping_term_matches_the_reference(void)
{
    for (int shape = 0; shape < SHAPE_COUNT; shape++) {
        const int *dims = SHAPES[shape], batch = shape % 3 + 1;
        lattask_wilson_options options = LATTASK_WILSON_OPTIONS;
        options.time_boundary = shape % 4 == 3 ? LATTASK_PERIODIC : LATTASK_ANTIPERIODIC;
        options.link_reals = shape % 2 ? 18 : 12;
        const ref_field gauge = ref_random_gauge(dims, 1, 2), in = ref_noise(dims, 4 * batch, 2);
        const ref_field expected[2] = {
            ref_hop(gauge, options.time_boundary, in),
            gamma_5_times(ref_hop(gauge, options.time_boundary, gamma_5_times(in)))};
        for (setting turn = {.dims = dims}; next_setting(&turn);) {
            lattask_wilson *wilson = make_wilson(upload(in_precision(turn, LATTASK_DOUBLE), gauge), options);
            for (lattask_precision precision = turn.precision; precision <= 2 * turn.precision; precision++) {
                const setting on = in_precision(turn, precision);
                lattask_field *from = upload_spinors(on, in, LATTASK_BOTH);
                for (int dagger = 0; dagger < 2; dagger++) {
                    const lattask_parity parity = (lattask_parity)(1 + (turn.turn + (size_t)dagger) % 3);
                    lattask_field *out = make_spinor(on, parity, batch);
                    REQUIRE_OK(lattask_wilson_hop(wilson, out, -0.125, from, dagger));
                    CHECK_FIELDS_CLOSE(download(out, in.batch),
                                       restricted(ref_combine(-0.125, expected[dagger], 0, in), parity),
                                       8 * on.epsilon);
                }
            }
        }
    }
}

static void the_clover_term_and_its_inverse_match_the_reference(void)
{
    const int *dims = SHAPES[0];
    const lattask_wilson_options options = wilson_options(0.13, 1.7);
    const ref_field gauge = ref_random_gauge(dims, 3, 0.6), in = ref_noise(dims, 8, 4);
    const ref_field term = ref_clover(gauge, options.kappa * options.csw, in),
                    whole = ref_wilson(gauge, options, in);
    for (setting turn = {.dims = dims}; next_setting(&turn);) {
        lattask_wilson *wilson = make_wilson(upload(in_precision(turn, LATTASK_DOUBLE), gauge), options);
        for (lattask_precision precision = turn.precision; precision <= 2 * turn.precision; precision++) {
            const setting on = in_precision(turn, precision);
            lattask_field *psi = upload_spinors(on, in, LATTASK_BOTH);
            REQUIRE_OK(lattask_wilson_clover(wilson, psi, psi, false));
            CHECK_FIELDS_CLOSE(download(psi, in.batch), term, 16 * on.epsilon);
            REQUIRE_OK(lattask_wilson_clover(wilson, psi, psi, true));
            CHECK_FIELDS_CLOSE(download(psi, in.batch), in, 16 * on.epsilon);
            CHECK_FIELDS_CLOSE(applied(on, wilson, in, LATTASK_BOTH, false), whole, 16 * on.epsilon);
        }
    }
}

static void the_operators_are_gamma_5_hermitian_and_gauge_covariant(void)
{
    const setting on = make_setting(SHAPES[3], 2, 2, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(on.dims, 5, 0.5), x = ref_noise(on.dims, 4, 6),
                    y = ref_noise(on.dims, 4, 7);
    for (int clover = 0; clover < 2; clover++) {
        const lattask_wilson_options options = wilson_options(0.14, 1.3 * clover);
        lattask_wilson *wilson = make_wilson(upload(on, gauge), options),
                       *turned = make_wilson(upload(on, ref_transformed(gauge, 8)), options);
        for (lattask_parity parity = LATTASK_EVEN; parity <= LATTASK_BOTH; parity++) {
            test_context("clover %d, parity %d", clover, parity);
            const ref_field mx = applied(on, wilson, x, parity, false),
                            adjoint_y = applied(on, wilson, y, parity, true);
            CHECK_CLOSE(cabs(ref_dot(y, mx) - ref_dot(adjoint_y, x)), 0, 1e-11);
            CHECK_FIELDS_CLOSE(gamma_5_times(applied(on, wilson, gamma_5_times(y), parity, false)), adjoint_y,
                               1e-14);
            CHECK_FIELDS_CLOSE(applied(on, turned, ref_transformed(x, 8), parity, false),
                               ref_transformed(mx, 8), 1e-14);
        }
    }
}

/* M takes (x, kappa A^-1 D x) to the even-odd operator's result on the even sites, and to zero on the odd
 * ones. */
static void the_even_odd_operator_is_the_schur_complement(void)
{
    const setting on = make_setting(SHAPES[1], 1, 2, LATTASK_DOUBLE);
    const lattask_wilson_options options = wilson_options(0.12, 1.5);
    const ref_field gauge = ref_random_gauge(on.dims, 9, 0.5),
                    even = restricted(ref_noise(on.dims, 4, 10), LATTASK_EVEN);
    lattask_wilson *wilson = make_wilson(upload(on, gauge), options);
    lattask_field *odd = upload_spinors(on, ref_hop(gauge, options.time_boundary, even), LATTASK_ODD);
    REQUIRE_OK(lattask_wilson_clover(wilson, odd, odd, true));
    CHECK_FIELDS_CLOSE(applied(on, wilson, even, LATTASK_EVEN, false),
                       ref_wilson(gauge, options, ref_combine(1, even, options.kappa, download(odd, 4))),
                       1e-14);
}

static lattask_status first_use(setting on, ref_field gauge, lattask_wilson_options options)
{
    lattask_field *out = make_spinor(on, LATTASK_BOTH, 1);
    REQUIRE_OK(lattask_wilson_apply(make_wilson(upload(on, gauge), options), out,
                                    make_spinor(on, LATTASK_BOTH, 1), false));
    return lattask_field_wait(out);
}

/* One link diag(i, -i, 1) gives each far corner of its plaquettes a field strength of 1/4. There A has the
 * eigenvalues 1 -+ kappa c_sw / 4. */
static void bad_fields_are_named(void)
{
    const setting on = make_setting(SHAPES[1], 2, 2, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(on.dims, 1, 0);
    const size_t site = ref_index(on.dims, (ref_site){{2, 2, 3, 4}});
    gauge.links[site][0] = ref_diagonal(I, -I, 1);
    lattask_field *psi = make_spinor(on, LATTASK_BOTH, 1);
    REQUIRE_OK(
        lattask_wilson_clover(make_wilson(upload(on, gauge), wilson_options(0.125, 32)), psi, psi, true));
    CHECK_FAILS(lattask_field_wait(psi), LATTASK_ERROR_NUMERIC,
                "the clover term is singular at site (2, 2, 3, 3)");
    CHECK(first_use(on, gauge, wilson_options(0.125, 31)) == LATTASK_OK);

    lattask_wilson_options options = LATTASK_WILSON_OPTIONS;
    gauge.links[site][0].at[2][2] += 1e-7;
    CHECK_FAILS(first_use(on, gauge, options), LATTASK_ERROR_NUMERIC, "(2, 2, 3, 4) is not in SU(3)");
    options.link_reals = 18;
    CHECK(first_use(on, gauge, options) == LATTASK_OK);
    gauge.links[site][0].at[0][0] = NAN;
    CHECK_FAILS(first_use(on, gauge, options), LATTASK_ERROR_NUMERIC, "(2, 2, 3, 4) is not in SU(3)");
}

static void bad_arguments_are_refused(void)
{
    const setting on = make_setting(SHAPES[1], 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = make_gauge(on), *even = make_spinor(on, LATTASK_EVEN, 1),
                  *both = make_spinor(on, LATTASK_BOTH, 1);
    lattask_wilson *wilson = NULL;
    const double kappas[] = {NAN, 0.3, -0.1, 0};
    for (size_t i = 0; i < COUNT_OF(kappas); i++) {
        const lattask_wilson_options options = wilson_options(kappas[i], 0);
        CHECK_FAILS(lattask_wilson_create(gauge, &options, &wilson), LATTASK_ERROR_ARGUMENT, "kappa");
    }
    CHECK_FAILS(lattask_wilson_create(make_gauge(in_precision(on, LATTASK_SINGLE)), NULL, &wilson),
                LATTASK_ERROR_ARGUMENT, "double precision");
    wilson = make_wilson(gauge, wilson_options(0.1, 1));
    CHECK_FAILS(lattask_wilson_hop(wilson, both, 1, both, false), LATTASK_ERROR_ARGUMENT, "the same field");
    CHECK_FAILS(lattask_wilson_hop(wilson, both, 1, even, false), LATTASK_ERROR_ARGUMENT, "lacks a parity");
    CHECK_FAILS(lattask_wilson_apply(wilson, both, even, false), LATTASK_ERROR_ARGUMENT,
                "in is on the even sites");
    CHECK_FAILS(lattask_wilson_apply(wilson, both, make_vector(on, LATTASK_BOTH, 1), false),
                LATTASK_ERROR_ARGUMENT, "in is");
    CHECK_FAILS(lattask_wilson_apply(NULL, both, even, false), LATTASK_ERROR_ARGUMENT, "NULL");
}

/* Two rows would lose the boundary's sign, and a scale for 16 bits may be made from a zero. */
static void every_stored_form_keeps_rough_and_unit_links(void)
{
    static const int dims[4] = {4, 4, 4, 6};
    const ref_field in = ref_noise(dims, 4, 11);
    const setting cut = make_setting(dims, 1, 3, LATTASK_DOUBLE);
    for (int variant = 0; variant < 8; variant++) {
        const ref_field gauge = ref_random_gauge(dims, 12, variant & 1 ? 0 : 0.4);
        lattask_wilson_options options = wilson_options(0.125, variant & 2 ? 1.2 : 0);
        options.time_boundary = variant & 4 ? LATTASK_PERIODIC : LATTASK_ANTIPERIODIC;
        const ref_field expected = ref_wilson(gauge, options, in);
        for (options.link_reals = 12; options.link_reals <= 18; options.link_reals += 6) {
            lattask_wilson *wilson = make_wilson(upload(cut, gauge), options);
            for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
                const setting on = in_precision(cut, precision);
                test_context("variant %d, %d reals, precision %d", variant, options.link_reals, precision);
                CHECK_FIELDS_CLOSE(applied(on, wilson, in, LATTASK_BOTH, false), expected, 16 * on.epsilon);
            }
        }
    }
}

TEST_SUITE(TEST(the_hopping_term_matches_the_reference),
           TEST(the_clover_term_and_its_inverse_match_the_reference),
           TEST(the_operators_are_gamma_5_hermitian_and_gauge_covariant),
           TEST(the_even_odd_operator_is_the_schur_complement), TEST(bad_fields_are_named),
           TEST(bad_arguments_are_refused), TEST(every_stored_form_keeps_rough_and_unit_links))
