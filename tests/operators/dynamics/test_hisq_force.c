/* The HISQ force against finite differences of the reference's links, and the links that it shares. */
#include "tests/reference/gauge_action.h"
#include "tests/reference/hisq_force.h"
#include "tests/support/dynamics.h"

#include <math.h>

static const int SMALL[4] = {4, 4, 4, 4}, UNEQUAL[4] = {6, 4, 4, 6};
static const double CHARM = -0.3;

static ref_hisq_term noise_term(const int dims[4], int batch, double weight, double naik_epsilon)
{
    const ref_field x = ref_noise(dims, batch, (uint64_t)batch);
    return (ref_hisq_term){restricted(x, LATTASK_EVEN), weight, naik_epsilon};
}

static ref_hisq_sum two_quarks(const int dims[4], double filter)
{
    ref_hisq_term *terms = test_alloc(2, sizeof *terms);
    terms[0] = noise_term(dims, 1, 0.7, 0);
    terms[1] = noise_term(dims, 2, -0.4, CHARM);
    ref_hisq_sum sum = {terms, 2, LATTASK_HISQ_OPTIONS};
    sum.options.filter = filter;
    return sum;
}

static void kick(setting on, lattask_hisq *hisq, ref_hisq_sum sum, double step, lattask_field *momenta)
{
    lattask_hisq_term *terms = test_alloc((size_t)sum.count, sizeof *terms);
    for (int i = 0; i < sum.count; i++)
        terms[i] = (lattask_hisq_term){upload_parity(on, sum.terms[i].x, LATTASK_EVEN), sum.terms[i].weight,
                                       sum.terms[i].naik_epsilon, NULL};
    REQUIRE_OK(lattask_hisq_force(hisq, sum.count, terms, step, momenta));
}

static ref_field force_of(setting on, ref_hisq_sum sum, ref_field gauge)
{
    lattask_field *momenta = zero_momenta(on);
    kick(on, make_hisq(upload(on, gauge), sum.options), sum, 1, momenta);
    return download_momenta(momenta);
}

/* Along a random direction, the slope is of the size of the force's norm, and has each link's error in it. */
static void check_slope(ref_hisq_sum sum, ref_field gauge, double h, double tolerance)
{
    const setting on = make_setting(gauge.dims, 2, 2, LATTASK_DOUBLE);
    const ref_field direction = download_momenta(random_momenta(on, 4)), force = force_of(on, sum, gauge);
    const double norm = sqrt(ref_norm2(force));
    CHECK(norm > 1);
    CHECK_CLOSE(-creal(ref_dot(direction, force)), ref_hisq_slope(sum, gauge, direction, h),
                tolerance * norm);
}

static void the_force_is_the_derivative_with_either_boundary(void)
{
    ref_hisq_sum sum = two_quarks(UNEQUAL, 0);
    check_slope(sum, ref_random_gauge(UNEQUAL, 1, 0.4), 3e-4, 1e-9);
    sum = two_quarks(SMALL, 0);
    sum.options.time_boundary = LATTASK_PERIODIC;
    check_slope(sum, ref_random_gauge(SMALL, 2, 0.4), 3e-4, 1e-9);
}

static void equal_singular_values_are_no_special_case(void)
{
    const ref_field unit = ref_random_gauge(SMALL, 0, 0), one_flipped = ref_copy(unit);
    one_flipped.links[5][2] = ref_diagonal(1, -1, -1);
    const ref_field fields[] = {unit, ref_transformed(one_flipped, 1), ref_random_gauge(SMALL, 1, 1e-8)};
    for (size_t k = 0; k < COUNT_OF(fields); k++)
        check_slope(two_quarks(SMALL, 5e-5), fields[k], 3e-4, 1e-9);
}

static void a_raised_filter_changes_only_the_unitarizations_derivative(void)
{
    const ref_field gauge = ref_random_gauge(SMALL, 3, 0.4);
    const double share = ref_filtered_share(gauge, 0.2);
    CHECK_THAT(share > 0.05 && share < 0.95, "the filter acts on %g of the links", share);
    check_slope(two_quarks(SMALL, 0.2), gauge, 3e-4, 1e-9);
}

/* A flux of pi through each x-y plaquette cancels the first level's paths in one colour, but for the noise.
 */
static ref_field nearly_singular(double noise)
{
    const ref_field gauge = ref_random_gauge(SMALL, 4, noise);
    for (size_t i = 0; i < gauge.volume; i++) {
        const double complex phase = cpow(I, ref_site_at(SMALL, i).x[1]);
        gauge.links[i][0] =
            ref_product(ref_diagonal(phase * phase, conj(phase), conj(phase)), gauge.links[i][0]);
    }
    return gauge;
}

static void the_usual_filter_tames_nearly_singular_links(void)
{
    const ref_field gauge = nearly_singular(1e-4);
    CHECK(ref_filtered_share(gauge, 1e-7) == 0.5);
    check_slope(two_quarks(SMALL, 5e-5), gauge, 1e-5, 1e-8);
}

static void without_a_filter_nearly_singular_links_have_their_true_force(void)
{
    const ref_field gauge = nearly_singular(0.02);
    CHECK(ref_filtered_share(gauge, 1e-6) > 0);
    check_slope(two_quarks(SMALL, 0), gauge, 1e-6, 1e-8);
}

/* More members than one pass takes, with their epsilons mixed. */
static void many_terms_add_their_forces_to_the_momenta(void)
{
    const setting on = make_setting(SMALL, 1, 1, LATTASK_DOUBLE);
    const ref_hisq_term terms[] = {noise_term(SMALL, 4, 0.1, CHARM), noise_term(SMALL, 11, -0.2, 0),
                                   noise_term(SMALL, 1, 0.3, 0.1), noise_term(SMALL, 3, 0.4, 0),
                                   noise_term(SMALL, 8, -0.5, CHARM)};
    const ref_field gauge = ref_random_gauge(SMALL, 5, 0.4);
    ref_hisq_sum sum = {terms, COUNT_OF(terms), LATTASK_HISQ_OPTIONS};
    check_slope(sum, gauge, 3e-4, 1e-9);

    lattask_hisq *hisq = make_hisq(upload(on, gauge), sum.options);
    lattask_field *momenta = random_momenta(on, 1);
    const ref_field before = download_momenta(momenta);
    REQUIRE_OK(lattask_hisq_force(hisq, 0, NULL, 1, momenta));
    for (int i = 0; i < sum.count; i++)
        kick(on, hisq, (ref_hisq_sum){&terms[i], 1, sum.options}, -0.25, momenta);
    CHECK_FIELDS_CLOSE(download_momenta(momenta), ref_combine(1, before, -0.25, force_of(on, sum, gauge)),
                       1e-13);
}

/* Moving the links along the force and transforming them can be done in either order. */
static void the_force_is_covariant(void)
{
    const setting on = make_setting(UNEQUAL, 1, 2, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(UNEQUAL, 1, 0.4), turned = ref_transformed(gauge, 7);
    ref_hisq_term term = noise_term(UNEQUAL, 2, 1, CHARM);
    ref_hisq_sum sum = {&term, 1, LATTASK_HISQ_OPTIONS};
    sum.options.filter = 0.2;
    const ref_field moved = ref_moved(gauge, 0.01, force_of(on, sum, gauge));
    term.x = ref_transformed(term.x, 7);
    CHECK_FIELDS_CLOSE(ref_moved(turned, 0.01, force_of(on, sum, turned)), ref_transformed(moved, 7), 1e-14);
}

static void tiles_change_no_bit(void)
{
    for (int shape = 0; shape < SHAPE_COUNT; shape += 3) {
        const int *dims = SHAPES[shape];
        const ref_hisq_sum sum = two_quarks(dims, 0.2);
        const ref_field gauge = ref_random_gauge(dims, 1, 0.4),
                        whole = force_of(make_setting(dims, 1, 1, LATTASK_DOUBLE), sum, gauge);
        CHECK_FIELDS_SAME(force_of(make_setting(dims, 2, dims[3] / 2, LATTASK_DOUBLE), sum, gauge), whole);
    }
}

static void links_are_the_builders_on_the_field_as_it_was(void)
{
    const setting on = make_setting(UNEQUAL, 2, 3, LATTASK_DOUBLE);
    const ref_field host = ref_random_gauge(UNEQUAL, 1, 0.4);
    ref_hisq_sum sum = two_quarks(UNEQUAL, 5e-5);
    lattask_staggered_options options = LATTASK_STAGGERED_OPTIONS;
    sum.options.time_boundary = options.time_boundary = LATTASK_PERIODIC;
    lattask_field *gauge = upload(on, host), *momenta = zero_momenta(on);
    lattask_hisq *hisq = make_hisq(gauge, sum.options);
    REQUIRE_OK(lattask_overrelax(gauge));
    for (int i = 0; i < sum.count; i++) {
        lattask_staggered *links = NULL, *again = NULL;
        options.naik_epsilon = sum.terms[i].naik_epsilon;
        REQUIRE_OK(lattask_hisq_links(hisq, options.naik_epsilon, &links));
        REQUIRE_OK(lattask_hisq_links(hisq, options.naik_epsilon, &again));
        CHECK(links == again);
        const ref_links shared = download_links(on, links),
                        built = download_links(on, make_links(upload(on, host), options));
        CHECK_FIELDS_CLOSE(shared.fat, built.fat, options.naik_epsilon == 0 ? 0 : 8 * on.epsilon);
        CHECK_FIELDS_SAME(shared.naik, built.naik);
    }
    kick(on, hisq, sum, 1, momenta);
    CHECK_FIELDS_SAME(download_momenta(momenta), force_of(on, sum, host));
}

typedef struct asking {
    lattask_hisq *hisq;
    lattask_hisq_term term;
    lattask_field *momenta;
} asking;

static lattask_status kick_in_node(void *context)
{
    const asking *node = context;
    const lattask_status status = lattask_hisq_force(node->hisq, 1, &node->term, 1, node->momenta);
    return status == LATTASK_OK ? lattask_field_wait(node->momenta) : status;
}

static void release_graph(void *graph)
{
    lattask_graph_free(graph);
}

static void nodes_of_a_graph_share_the_levels(void)
{
    enum { NODES = 4 };
    const setting on = make_setting(SMALL, 1, 2, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(SMALL, 1, 0.4);
    const ref_hisq_sum sum = two_quarks(SMALL, 5e-5);
    lattask_hisq *hisq = make_hisq(upload(on, gauge), sum.options);
    lattask_graph *graph = NULL;
    REQUIRE_OK(lattask_graph_create(test_runtime(), &graph));
    defer(release_graph, graph);
    asking nodes[NODES];
    for (int i = 0; i < NODES; i++) {
        const ref_hisq_term term = sum.terms[i % 2];
        nodes[i] = (asking){hisq,
                            {upload_parity(on, term.x, LATTASK_EVEN), term.weight, term.naik_epsilon, NULL},
                            zero_momenta(on)};
        lattask_node node = LATTASK_NODE;
        node.run = kick_in_node;
        node.context = &nodes[i];
        REQUIRE_OK(lattask_graph_add(graph, &node, NULL));
    }
    lattask_graph_options options = LATTASK_GRAPH_OPTIONS;
    options.width = NODES;
    REQUIRE_OK(lattask_graph_run(graph, &options));
    for (int i = 0; i < NODES; i++)
        CHECK_FIELDS_SAME(download_momenta(nodes[i].momenta),
                          force_of(on, (ref_hisq_sum){&sum.terms[i % 2], 1, sum.options}, gauge));
}

static void a_link_that_is_not_finite_fails_the_momenta(void)
{
    const setting on = make_setting(SMALL, 1, 1, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(SMALL, 1, 0.4);
    gauge.links[3][1].at[0][0] = NAN;
    const ref_hisq_sum sum = two_quarks(SMALL, 5e-5);
    lattask_field *momenta = zero_momenta(on);
    kick(on, make_hisq(upload(on, gauge), sum.options), sum, 1, momenta);
    CHECK_FAILS(lattask_field_wait(momenta), LATTASK_ERROR_NUMERIC, "cannot unitarize");
}

#define CHECK_REFUSED(call, text) CHECK_FAILS(call, LATTASK_ERROR_ARGUMENT, text)

static void bad_arguments_leave_the_momenta_alone(void)
{
    const setting on = make_setting(SMALL, 1, 1, LATTASK_DOUBLE), single = in_precision(on, LATTASK_SINGLE),
                  other = make_setting(SMALL, 1, 1, LATTASK_DOUBLE);
    lattask_hisq_options options = LATTASK_HISQ_OPTIONS;
    lattask_hisq *hisq = make_hisq(make_gauge(on), options), *refused = NULL;
    lattask_staggered *links = NULL;
    options.filter = -1;
    CHECK_REFUSED(lattask_hisq_create(make_gauge(on), &options, &refused), "filter is -1");
    CHECK_REFUSED(lattask_hisq_create(make_gauge(single), NULL, &refused), "double precision");
    CHECK_REFUSED(lattask_hisq_create(NULL, NULL, &refused), "gauge is NULL");
    CHECK_REFUSED(lattask_hisq_links(hisq, NAN, &links), "naik_epsilon is nan");
    CHECK_REFUSED(lattask_hisq_links(NULL, 0, &links), "hisq is NULL");

    lattask_field *momenta = zero_momenta(on), *x = upload_parity(on, ref_noise(SMALL, 1, 1), LATTASK_EVEN);
    const struct {
        lattask_hisq_term term;
        const char *message;
    } cases[] = {{{NULL, 1, 0, NULL}, "x is NULL"},
                 {{make_vector(on, LATTASK_BOTH, 1), 1, 0, NULL}, "x is on all sites"},
                 {{make_vector(single, LATTASK_EVEN, 1), 1, 0, NULL}, "double precision"},
                 {{make_vector(other, LATTASK_EVEN, 1), 1, 0, NULL}, "different lattices"},
                 {{x, INFINITY, 0, NULL}, "the weight is inf"},
                 {{x, 1, NAN, NULL}, "naik_epsilon is nan"},
                 {{x, 1, 0, x}, "dx is on"},
                 {{x, 1, 0, make_vector(on, LATTASK_ODD, 2)}, "x and dx differ"}};
    const lattask_hisq_term good = {x, 1, 0, NULL};
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        CHECK_REFUSED(lattask_hisq_force(hisq, 2, (lattask_hisq_term[]){good, cases[k].term}, 1, momenta),
                      cases[k].message);
    CHECK_REFUSED(lattask_hisq_force(hisq, -1, &good, 1, momenta), "count is -1");
    CHECK_REFUSED(lattask_hisq_force(hisq, 1, NULL, 1, momenta), "terms is NULL");
    CHECK_REFUSED(lattask_hisq_force(hisq, 1, &good, NAN, momenta), "the step is nan");
    CHECK_REFUSED(lattask_hisq_force(hisq, 1, &good, 1, x), "momenta is not");
    CHECK(ref_norm2(download_momenta(momenta)) == 0);
}

TEST_SUITE(TEST(the_force_is_the_derivative_with_either_boundary),
           TEST(equal_singular_values_are_no_special_case),
           TEST(a_raised_filter_changes_only_the_unitarizations_derivative),
           TEST(the_usual_filter_tames_nearly_singular_links),
           TEST(without_a_filter_nearly_singular_links_have_their_true_force),
           TEST(many_terms_add_their_forces_to_the_momenta), TEST(the_force_is_covariant),
           TEST(tiles_change_no_bit), TEST(links_are_the_builders_on_the_field_as_it_was),
           TEST(nodes_of_a_graph_share_the_levels), TEST(a_link_that_is_not_finite_fails_the_momenta),
           TEST(bad_arguments_leave_the_momenta_alone))
