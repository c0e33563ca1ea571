/* Bad operands are refused with a message, and leave the good ones as they were. */
#include "tests/support/fixtures.h"

#include <math.h>

#define CHECK_REFUSED(call, text) CHECK_FAILS(call, LATTASK_ERROR_ARGUMENT, text)

static const int DIMS[4] = {4, 4, 4, 6};
static const int ORIGIN[4] = {0, 0, 0, 0};

/* Good operands, and vectors that differ from x in one respect each. */
typedef struct operands {
    setting on;
    lattask_field *gauge, *x, *y, *even, *odd, *wider, *single, *spinor, *foreign, *single_gauge,
        *foreign_gauge;
    lattask_staggered *links;
    lattask_result *result;
} operands;

static operands make_operands(void)
{
    const setting other = make_setting(SHAPES[2], 1, 1, LATTASK_DOUBLE);
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    setting single = on;
    single.precision = LATTASK_SINGLE;
    lattask_field *gauge = make_gauge(on);
    return (operands){.on = on,
                      .gauge = gauge,
                      .x = upload(on, ref_noise(DIMS, 1, 1)),
                      .y = upload(on, ref_noise(DIMS, 1, 2)),
                      .even = make_vector(on, LATTASK_EVEN, 1),
                      .odd = make_vector(on, LATTASK_ODD, 1),
                      .wider = make_vector(on, LATTASK_BOTH, 2),
                      .single = make_vector(single, LATTASK_BOTH, 1),
                      .spinor = make_spinor(on, LATTASK_BOTH, 1),
                      .foreign = make_vector(other, LATTASK_BOTH, 1),
                      .single_gauge = make_gauge(single),
                      .foreign_gauge = make_gauge(other),
                      .links = make_links(gauge, action_options(LATTASK_NAIVE)),
                      .result = make_result(on)};
}

static void check_untouched(const operands *o)
{
    CHECK_FIELDS_SAME(download(o->x, 1), ref_noise(DIMS, 1, 1));
    CHECK_FIELDS_SAME(download(o->y, 1), ref_noise(DIMS, 1, 2));
    CHECK(*measure(o->on, lattask_link_trace, o->gauge, 1) == 1);
}

static void fields_refuse_bad_shapes(void)
{
    const operands o = make_operands();
    lattask_lattice *lattice = o.on.lattice;
    lattask_field *field = NULL;
    CHECK_REFUSED(lattask_gauge_create(NULL, LATTASK_DOUBLE, &field), "NULL");
    CHECK_REFUSED(lattask_gauge_create(lattice, LATTASK_DOUBLE, NULL), "NULL");
    CHECK_REFUSED(lattask_gauge_create(lattice, (lattask_precision)7, &field), "precision");
    CHECK_REFUSED(lattask_vector_create(NULL, LATTASK_DOUBLE, LATTASK_BOTH, 1, &field), "NULL");
    CHECK_REFUSED(lattask_vector_create(lattice, LATTASK_DOUBLE, (lattask_parity)0, 1, &field), "parity");
    CHECK_REFUSED(lattask_vector_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, 0, &field), "batch");
    CHECK_REFUSED(lattask_vector_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, LATTASK_MAX_BATCH + 1, &field),
                  "batch");
    CHECK_REFUSED(lattask_gauge_create(lattice, LATTASK_HALF, &field), "precision");
    CHECK_REFUSED(lattask_spinor_create(lattice, (lattask_precision)7, LATTASK_BOTH, 1, &field), "precision");
    CHECK_REFUSED(lattask_spinor_create(lattice, LATTASK_HALF, LATTASK_BOTH, 0, &field), "batch");
    CHECK_REFUSED(lattask_spinor_create(lattice, LATTASK_HALF, LATTASK_BOTH, 1, NULL), "NULL");
    CHECK(field == NULL);

    CHECK_REFUSED(lattask_field_wait(NULL), "NULL");
    check_untouched(&o);
}

static void algebra_refuses_mismatched_operands(void)
{
    const operands o = make_operands();
    lattask_field *const unlike[] = {NULL, o.gauge, o.spinor, o.wider, o.foreign};
    for (size_t i = 0; i < COUNT_OF(unlike); i++) {
        test_context("operand %zu", i);
        CHECK_REFUSED(lattask_field_copy(o.x, unlike[i]), "");
        CHECK_REFUSED(lattask_field_copy(unlike[i], o.x), "");
        CHECK_REFUSED(lattask_axpy(1, unlike[i], o.y), "");
        CHECK_REFUSED(lattask_axpy(1, o.x, unlike[i]), "");
    }
    CHECK_REFUSED(lattask_axpy(1, o.single, o.y), "precision");
    CHECK_REFUSED(lattask_axpy(1, o.even, o.odd), "");
    CHECK_REFUSED(lattask_axpy(NAN, o.x, o.y), "");
    CHECK_REFUSED(lattask_norm2(NULL, o.result), "NULL");
    CHECK_REFUSED(lattask_norm2(o.x, NULL), "NULL");
    CHECK_REFUSED(lattask_norm2(o.foreign, o.result), "lattice");
    CHECK_REFUSED(lattask_point_source(o.x, NULL), "NULL");
    CHECK_REFUSED(lattask_point_source(o.gauge, ORIGIN), "vector");
    CHECK_REFUSED(lattask_point_source(o.x, (const int[]){0, 0, 0, 6}), "");
    CHECK_REFUSED(lattask_point_source(o.x, (const int[]){-1, 0, 0, 0}), "");
    check_untouched(&o);
}

static void results_refuse_a_wrong_count(void)
{
    const operands o = make_operands();
    double values[3];
    CHECK_REFUSED(lattask_result_wait(o.result, values, 2), "");
    REQUIRE_OK(lattask_plaquette(o.gauge, o.result));
    CHECK_REFUSED(lattask_result_wait(o.result, values, 1), "2");
    CHECK_REFUSED(lattask_result_wait(o.result, values, 3), "2");
    CHECK_REFUSED(lattask_result_wait(o.result, NULL, 2), "NULL");
    CHECK_REFUSED(lattask_result_wait(NULL, values, 2), "NULL");
    CHECK(wait_for(o.result, 2)[1] == 1);
}

static void gauge_operations_refuse_other_operands(void)
{
    const operands o = make_operands();
    measurement *const measurements[] = {lattask_plaquette, lattask_link_trace, lattask_polyakov_loop,
                                         lattask_topology};
    lattask_field *const no_gauge[] = {NULL, o.x};
    for (size_t i = 0; i < COUNT_OF(no_gauge); i++) {
        for (size_t k = 0; k < COUNT_OF(measurements); k++) {
            CHECK_REFUSED(measurements[k](no_gauge[i], o.result), "gauge");
            CHECK_REFUSED(measurements[k](o.gauge, NULL), "NULL");
            CHECK_REFUSED(measurements[k](o.foreign_gauge, o.result), "lattice");
        }
        CHECK_REFUSED(lattask_su3_distance(no_gauge[i], 1e-6, o.result), "gauge");
        CHECK_REFUSED(lattask_reunitarize(no_gauge[i]), "gauge");
        CHECK_REFUSED(lattask_unitarize(no_gauge[i], o.gauge, NULL, NULL), "");
        CHECK_REFUSED(lattask_unitarize(o.gauge, no_gauge[i], NULL, NULL), "");
        CHECK_REFUSED(lattask_heat_bath(no_gauge[i], 6, 0, 0), "gauge");
        CHECK_REFUSED(lattask_overrelax(no_gauge[i]), "gauge");
    }
    CHECK_REFUSED(lattask_unitarize(o.gauge, o.single_gauge, NULL, NULL), "precision");
    CHECK_REFUSED(lattask_unitarize(o.gauge, o.foreign_gauge, NULL, NULL), "lattice");
    const size_t size = sizeof(lattask_unitarize_options);
    CHECK_REFUSED(
        lattask_unitarize(o.gauge, o.gauge, &(lattask_unitarize_options){size, .svd_below = NAN}, NULL),
        "svd_below");
    CHECK_REFUSED(
        lattask_unitarize(o.gauge, o.gauge, &(lattask_unitarize_options){size, .tolerance = -1}, NULL),
        "tolerance");
    CHECK_REFUSED(lattask_su3_distance(o.gauge, NAN, o.result), "tolerance");
    CHECK_REFUSED(lattask_heat_bath(o.gauge, NAN, 0, 0), "beta");
    CHECK_REFUSED(lattask_heat_bath(o.gauge, INFINITY, 0, 0), "beta");
    CHECK_REFUSED(lattask_heat_bath(o.gauge, -1, 0, 0), "beta");
    check_untouched(&o);
}

static void links_refuse_bad_options(void)
{
    const operands o = make_operands();
    const size_t size = sizeof(lattask_staggered_options);
    const struct {
        lattask_staggered_options options;
        const char *cause;
    } cases[] = {
        {{0, LATTASK_HISQ, LATTASK_PERIODIC, 1, 0, .link_reals = 0}, "options"},
        {{size, (lattask_staggered_action)7, LATTASK_PERIODIC, 1, 0, .link_reals = 0}, "action"},
        {{size, LATTASK_HISQ, (lattask_boundary)7, 1, 0, .link_reals = 0}, "boundary"},
        {{size, LATTASK_ASQTAD, LATTASK_PERIODIC, 0, 0, .link_reals = 0}, "u0"},
        {{size, LATTASK_ASQTAD, LATTASK_PERIODIC, NAN, 0, .link_reals = 0}, "u0"},
        {{size, LATTASK_HISQ, LATTASK_PERIODIC, 1, NAN, .link_reals = 0}, "epsilon"},
        {{size, LATTASK_NAIVE, LATTASK_PERIODIC, 1, 0, .link_reals = 8}, "link_reals"},
        {{size, LATTASK_HISQ, LATTASK_PERIODIC, 1, 0, .link_reals = 12}, "U(3)"},
    };
    lattask_staggered *links = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK_REFUSED(lattask_staggered_create(o.gauge, &cases[i].options, &links), cases[i].cause);
        CHECK_REFUSED(lattask_staggered_adopt(o.gauge, o.gauge, &cases[i].options, &links), cases[i].cause);
    }
    const lattask_staggered_options naive = action_options(LATTASK_NAIVE),
                                    weightless = {size, LATTASK_HISQ, LATTASK_PERIODIC,
                                                  1,    -1,           .link_reals = 13};
    CHECK_REFUSED(lattask_staggered_adopt(o.gauge, o.gauge, &naive, &links), "no long links");
    CHECK_REFUSED(lattask_staggered_adopt(o.gauge, o.gauge, &weightless, &links), "weight zero");
    CHECK_REFUSED(lattask_staggered_adopt(o.gauge, NULL, NULL, &links), "naik is NULL");
    CHECK_REFUSED(lattask_staggered_adopt(o.gauge, o.single_gauge, NULL, &links), "precision");
    CHECK_REFUSED(lattask_staggered_adopt(o.x, o.gauge, NULL, &links), "gauge");
    CHECK_REFUSED(lattask_staggered_create(NULL, NULL, &links), "gauge");
    CHECK_REFUSED(lattask_staggered_create(o.x, NULL, &links), "gauge");
    CHECK_REFUSED(lattask_staggered_create(o.gauge, NULL, NULL), "NULL");
    CHECK(links == NULL);
    CHECK_REFUSED(lattask_staggered_extract(NULL, o.gauge, NULL), "NULL");
    CHECK_REFUSED(lattask_staggered_extract(o.links, o.gauge, o.x), "gauge");
    CHECK_REFUSED(lattask_staggered_extract(o.links, o.single_gauge, NULL), "precision");
    CHECK_REFUSED(lattask_staggered_extract(o.links, NULL, o.foreign_gauge), "lattice");
    check_untouched(&o);
}

static void the_stencil_refuses_mismatched_operands(void)
{
    const operands o = make_operands();
    lattask_field *const unlike[] = {o.gauge, o.spinor, o.wider, o.single, o.foreign};
    for (size_t i = 0; i < COUNT_OF(unlike); i++) {
        test_context("operand %zu", i);
        CHECK_REFUSED(lattask_staggered_apply(o.links, unlike[i], 1, o.x, 0, NULL), "");
        CHECK_REFUSED(lattask_staggered_apply(o.links, o.y, 1, unlike[i], 0, NULL), "");
        CHECK_REFUSED(lattask_staggered_apply(o.links, o.y, 1, o.x, 1, unlike[i]), "");
    }
    CHECK_REFUSED(lattask_staggered_apply(NULL, o.y, 1, o.x, 0, NULL), "NULL");
    CHECK_REFUSED(lattask_staggered_apply(o.links, NULL, 1, o.x, 0, NULL), "NULL");
    CHECK_REFUSED(lattask_staggered_apply(o.links, o.y, 1, NULL, 0, NULL), "NULL");
    CHECK_REFUSED(lattask_staggered_apply(o.links, o.x, 1, o.x, 0, NULL), "");
    CHECK_REFUSED(lattask_staggered_apply(o.links, o.y, 1, o.even, 0, NULL), "");
    CHECK_REFUSED(lattask_staggered_apply(o.links, o.even, 1, o.odd, 1, o.odd), "");
    CHECK_REFUSED(lattask_staggered_apply(o.links, o.y, NAN, o.x, 0, NULL), "");
    CHECK_REFUSED(lattask_staggered_apply(o.links, o.y, 1, o.x, NAN, o.x), "");
    lattask_staggered *single = make_links(o.single_gauge, action_options(LATTASK_NAIVE));
    lattask_staggered *foreign = make_links(o.foreign_gauge, action_options(LATTASK_NAIVE));
    CHECK_REFUSED(lattask_staggered_apply(single, o.y, 1, o.x, 0, NULL), "precision");
    CHECK_REFUSED(lattask_staggered_apply(foreign, o.y, 1, o.x, 0, NULL), "lattice");
    check_untouched(&o);
}

static void the_solver_refuses_mismatched_operands(void)
{
    const operands o = make_operands();
    lattask_solve_report reports[2];
    double correlator[6];
    lattask_field *const unlike[] = {NULL, o.gauge, o.spinor, o.wider, o.single, o.foreign, o.even, o.x};
    for (size_t i = 0; i < COUNT_OF(unlike); i++) {
        test_context("operand %zu", i);
        CHECK_REFUSED(lattask_staggered_solve(o.links, 0.1, o.x, unlike[i], NULL, reports), "");
        CHECK_REFUSED(lattask_staggered_solve(o.links, 0.1, unlike[i], o.x, NULL, reports), "");
    }
    lattask_staggered *single = make_links(o.single_gauge, action_options(LATTASK_NAIVE));
    CHECK_REFUSED(lattask_staggered_solve(single, 0.1, o.x, o.y, NULL, reports), "precision");
    CHECK_REFUSED(lattask_staggered_solve(NULL, 0.1, o.x, o.y, NULL, reports), "NULL");
    CHECK_REFUSED(lattask_staggered_solve(o.links, 0.1, o.x, o.y, NULL, NULL), "NULL");
    CHECK_REFUSED(lattask_staggered_pion(single, 1, &(double){0.1}, NULL, NULL, correlator, reports),
                  "precision");
    CHECK_REFUSED(lattask_staggered_pion(NULL, 1, &(double){0.1}, NULL, NULL, correlator, reports), "NULL");
    CHECK_REFUSED(lattask_staggered_pion(o.links, 1, &(double){0.1}, NULL, NULL, NULL, reports), "NULL");
    CHECK_REFUSED(lattask_staggered_pion(o.links, 1, &(double){0.1}, NULL, NULL, correlator, NULL), "NULL");
    check_untouched(&o);
}

static void the_solver_refuses_bad_parameters(void)
{
    const operands o = make_operands();
    const struct {
        double mass, tolerance;
        int max_iterations;
        lattask_precision precision;
        const char *cause;
    } cases[] = {
        {NAN, 1e-10, 100, LATTASK_DOUBLE, "mass"},
        {INFINITY, 1e-10, 100, LATTASK_DOUBLE, "mass"},
        {0, 1e-10, 100, LATTASK_DOUBLE, "mass"},
        {0.1, NAN, 100, LATTASK_DOUBLE, "tolerance"},
        {0.1, -1, 100, LATTASK_DOUBLE, "tolerance"},
        {0.1, 1e-10, -1, LATTASK_DOUBLE, "iteration"},
        {0.1, 1e-10, 100, (lattask_precision)7, "precision"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
        options.tolerance = cases[i].tolerance;
        options.max_iterations = cases[i].max_iterations;
        options.precision = cases[i].precision;
        lattask_solve_report report;
        double correlator[6];
        CHECK_REFUSED(lattask_staggered_solve(o.links, cases[i].mass, o.x, o.y, &options, &report),
                      cases[i].cause);
        CHECK_REFUSED(lattask_staggered_pion(o.links, 1, &cases[i].mass, NULL, &options, correlator, &report),
                      cases[i].cause);
    }
    const double relative_tolerances[] = {NAN, -1, 1};
    for (size_t i = 0; i < COUNT_OF(relative_tolerances); i++) {
        lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
        options.relative_tolerance = relative_tolerances[i];
        lattask_solve_report report;
        CHECK_REFUSED(lattask_staggered_solve(o.links, 0.1, o.x, o.y, &options, &report),
                      "relative tolerance");
    }
    check_untouched(&o);
}

TEST_SUITE(TEST(fields_refuse_bad_shapes), TEST(algebra_refuses_mismatched_operands),
           TEST(results_refuse_a_wrong_count), TEST(gauge_operations_refuse_other_operands),
           TEST(links_refuse_bad_options), TEST(the_stencil_refuses_mismatched_operands),
           TEST(the_solver_refuses_mismatched_operands), TEST(the_solver_refuses_bad_parameters))
