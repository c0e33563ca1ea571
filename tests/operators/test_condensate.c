/* The condensate: its hits, its error, the Ward identity, and the low modes. */
#include "tests/support/fixtures.h"

#include <math.h>

enum { HITS = 24, ALL_MODES = 3 * 4 * 4 * 4 * 4 / 2 };

static const int DIMS[4] = {4, 4, 4, 4};
static const double MASSES[2] = {0.1, 0.7};

typedef struct measured {
    lattask_condensate of[2];
    double by_hit[2 * HITS];
} measured;

static measured condensates(lattask_staggered *links, int hits, int batch, const lattask_eigenpairs *modes)
{
    const lattask_condensate_options options = {sizeof options, .seed = 5, .hits = hits, .batch = batch};
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    solver.deflation = modes;
    measured found;
    REQUIRE_OK(lattask_staggered_condensate(links, 2, MASSES, &options, &solver, found.of, found.by_hit));
    CHECK(found.of[0].worst.converged && found.of[1].worst.converged);
    return found;
}

static lattask_eigenpairs *modes_of(lattask_staggered *links, int count, lattask_precision precision,
                                    double tolerance)
{
    return find_pairs(staggered_operator(links, 0, LATTASK_EVEN), count, precision, tolerance);
}

/* Links that do not commute, but are the same at every site. So each site has an equal share of the trace. */
static lattask_staggered *uniform_links(void)
{
    const ref_field gauge = ref_random_gauge(DIMS, 1, 0.6);
    for (size_t i = 1; i < gauge.volume; i++)
        for (int mu = 0; mu < 4; mu++)
            gauge.links[i][mu] = gauge.links[0][mu];
    return make_links(upload(make_setting(DIMS, 1, 1, LATTASK_DOUBLE), gauge), action_options(LATTASK_NAIVE));
}

/* The Ward identity: Tr M^-1 at a site is 2m times the sum of the pion's correlator from there. */
static double from_the_pion(lattask_staggered *links, double mass)
{
    double correlator[4];
    lattask_solve_report report;
    REQUIRE_OK(lattask_staggered_pion(links, 1, &mass, NULL, NULL, correlator, &report));
    return 2 * mass * (correlator[0] + correlator[1] + correlator[2] + correlator[3]);
}

static void a_hit_is_the_noises_element_of_the_inverse(void)
{
    const setting on = make_setting(DIMS, 2, 1, LATTASK_DOUBLE);
    lattask_staggered *links =
        make_links(upload(on, ref_random_gauge(DIMS, 2, 0.4)), action_options(LATTASK_HISQ));
    lattask_field *second = make_vector(on, LATTASK_BOTH, 1);
    REQUIRE_OK(lattask_noise(second, LATTASK_Z2, 5, 1));
    const ref_field noise = download(second, 1);
    const measured two = condensates(links, 2, 12, NULL), one = condensates(links, 1, 12, NULL);
    CHECK_CLOSE(two.by_hit[3],
                creal(ref_dot(noise, ref_solve(download_links(on, links), MASSES[1], noise))) / 256, 1e-10);
    CHECK_CLOSE(two.of[0].value, (two.by_hit[0] + two.by_hit[1]) / 2, 1e-15);
    CHECK_CLOSE(two.of[0].error, fabs(two.by_hit[0] - two.by_hit[1]) / 2, 1e-15);
    CHECK(one.of[0].value == two.by_hit[0] && isnan(one.of[0].error));
}

static void all_modes_give_the_trace_that_the_pion_gives(void)
{
    lattask_staggered *links = uniform_links();
    const measured found = condensates(links, 2, 12, modes_of(links, ALL_MODES, LATTASK_DOUBLE, 0));
    for (int mass = 0; mass < 2; mass++) {
        CHECK_CLOSE(found.of[mass].value, from_the_pion(links, MASSES[mass]), 1e-10);
        CHECK_CLOSE(found.of[mass].error, 0, 1e-10);
    }
}

static void rough_modes_lower_the_error_and_bring_no_bias(void)
{
    lattask_staggered *links = uniform_links();
    const measured plain = condensates(links, HITS, 12, NULL),
                   deflated = condensates(links, HITS, 12, modes_of(links, 48, LATTASK_SINGLE, 0.3));
    for (int mass = 0; mass < 2; mass++) {
        const double exact = from_the_pion(links, MASSES[mass]);
        CHECK_CLOSE(plain.of[mass].value, exact, 3 * plain.of[mass].error);
        CHECK_CLOSE(deflated.of[mass].value, exact, 3 * deflated.of[mass].error);
        CHECK_THAT(deflated.of[mass].error < 0.8 * plain.of[mass].error, "%g with modes, and %g without",
                   deflated.of[mass].error, plain.of[mass].error);
    }
}

static void a_hit_does_not_feel_its_batch(void)
{
    lattask_staggered *links = uniform_links();
    const lattask_eigenpairs *modes = modes_of(links, 5, LATTASK_SINGLE, 1e-2);
    const measured together = condensates(links, 3, 3, modes), apart = condensates(links, 3, 2, modes);
    CHECK_SAME_BITS(apart.by_hit, together.by_hit, 6);
}

static void bad_arguments_are_refused(void)
{
    lattask_staggered *links = uniform_links(),
                      *other = make_links(make_gauge(make_setting(DIMS, 1, 1, LATTASK_SINGLE)),
                                          action_options(LATTASK_NAIVE));
    lattask_condensate found;
    lattask_condensate_options options = LATTASK_CONDENSATE_OPTIONS;
    CHECK_FAILS(lattask_staggered_condensate(other, 1, MASSES, NULL, NULL, &found, NULL),
                LATTASK_ERROR_ARGUMENT, "double precision");
    CHECK_FAILS(lattask_staggered_condensate(links, 1, (const double[]){0}, NULL, NULL, &found, NULL),
                LATTASK_ERROR_ARGUMENT, "the mass is 0");
    options.batch = 0;
    CHECK_FAILS(lattask_staggered_condensate(links, 1, MASSES, &options, NULL, &found, NULL),
                LATTASK_ERROR_ARGUMENT, "batch size is 0");
    options.hits = 0;
    CHECK_FAILS(lattask_staggered_condensate(links, 1, MASSES, &options, NULL, &found, NULL),
                LATTASK_ERROR_ARGUMENT, "hits is 0");
}

TEST_SUITE(TEST(a_hit_is_the_noises_element_of_the_inverse),
           TEST(all_modes_give_the_trace_that_the_pion_gives),
           TEST(rough_modes_lower_the_error_and_bring_no_bias), TEST(a_hit_does_not_feel_its_batch),
           TEST(bad_arguments_are_refused))
