/* What the host may believe of kernels that a closed gate has skipped. */
#include "runtime/lattice/scope.h"
#include "tests/support/fixtures.h"

static const int DIMS[4] = {4, 4, 4, 4};

/* Sums of 1 that are freed leave their memory to the check of the links, which would read them as a failure.
 */
static lattask_status check_links_under(lattask_result *gate, lattask_field *gauge, setting on)
{
    lattask_field *points = make_vector(on, LATTASK_BOTH, 4), *in = make_spinor(on, LATTASK_BOTH, 1),
                  *out = make_spinor(on, LATTASK_BOTH, 1);
    lattask_result *litter = NULL;
    REQUIRE_OK(lattask_point_source(points, (const int[4]){0}));
    REQUIRE_OK(lattask_field_wait(points));
    REQUIRE_OK(lattask_result_create(on.lattice, &litter));
    REQUIRE_OK(lattask_norm2(points, litter));
    lattask_result_free(litter);
    const struct lt_scope outer = lt_enter_scope(on.lattice, gate);
    lattask_wilson *wilson = make_wilson(gauge, wilson_options(0.1, 0));
    lt_leave_scope(on.lattice, outer);
    REQUIRE_OK(lattask_wilson_hop(wilson, out, 1, in, false));
    return lattask_field_wait(out);
}

static void only_a_kernel_that_ran_can_fail_its_check(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_field *no_group = upload(on, ref_zero(DIMS, 0));
    lattask_result *closed = make_result(on), *open = make_result(on);
    REQUIRE_OK(lattask_norm2(make_vector(on, LATTASK_BOTH, 1), closed));
    REQUIRE_OK(lattask_norm2(upload(on, ref_noise(DIMS, 1, 1)), open));
    REQUIRE_OK(check_links_under(closed, no_group, on));
    CHECK_FAILS(check_links_under(open, no_group, on), LATTASK_ERROR_NUMERIC, "not in SU(3)");
}

static void a_new_field_is_zero_under_any_gate(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_result *closed = make_result(on);
    lattask_field *litter = NULL;
    REQUIRE_OK(lattask_norm2(make_vector(on, LATTASK_BOTH, 1), closed));
    REQUIRE_OK(lattask_vector_create(on.lattice, LATTASK_DOUBLE, LATTASK_BOTH, 1, &litter));
    REQUIRE_OK(lattask_noise(litter, LATTASK_Z2, 1, 0));
    lattask_field_free(litter);
    const struct lt_scope outer = lt_enter_scope(on.lattice, closed);
    lattask_field *made = make_vector(on, LATTASK_BOTH, 1);
    lt_leave_scope(on.lattice, outer);
    CHECK(ref_norm2(download(made, 1)) == 0);
}

TEST_SUITE(TEST(only_a_kernel_that_ran_can_fail_its_check), TEST(a_new_field_is_zero_under_any_gate))
