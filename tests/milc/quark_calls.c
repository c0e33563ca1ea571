#include "tests/milc/caller.h"
#include "tests/milc/calls.h"
#include "tests/support/fixtures.h"

#include <math.h>

enum { NEW_LINKS = -1 };

static const double MASS = 0.2;

void check_fat_links(void)
{
    const ref_field gauge = ref_random_gauge(CALLER_DIMS, 1, 0.4), v = ref_hisq_first_level(gauge),
                    w = ref_map(v, ref_unitarized), nothing = ref_zero(CALLER_DIMS, 0);
    const ref_links expected = ref_hisq_second_level(w, 0);
    ref_rephase(expected, LATTASK_ANTIPERIODIC);
    const QudaFatLinkArgs_t arguments = {0};
    const double tolerance = 100 * caller_epsilon();
    void *fat = to_array(nothing), *unitary = to_array(nothing), *naik = to_array(nothing);

    qudaLoadUnitarizedLink(caller.precision, arguments, FIRST_LEVEL, to_array(phased(gauge)), NULL, unitary);
    CHECK_ARRAY(unitary, phased(w), tolerance);
    qudaLoadUnitarizedLink(caller.precision, arguments, FIRST_LEVEL, to_array(phased(gauge)), fat, unitary);
    CHECK_ARRAY(fat, phased(v), tolerance);
    qudaLoadKSLink(caller.precision, arguments, SECOND_LEVEL, unitary, fat, naik);
    CHECK_ARRAY(fat, expected.fat, tolerance);
    CHECK_ARRAY(naik, expected.naik, tolerance);
    qudaLoadKSLink(caller.precision, arguments, (const double[6]){0.125, -1.0 / 24}, unitary, fat, NULL);
    CHECK_ARRAY(fat, ref_combine(0.125, phased(w), 0, nothing), tolerance);
}

/* Cheap links, whose long ones have this weight and are unitary otherwise. */
static ref_links some_links(uint64_t seed, double weight)
{
    const ref_field naik = ref_random_gauge(CALLER_DIMS, seed + 1, 0.4);
    return (ref_links){phased(ref_random_gauge(CALLER_DIMS, seed, 0.4)), ref_combine(weight, naik, 0, naik)};
}

static lattask_parity sites_of(QudaParity parity)
{
    return parity == QUDA_EVEN_PARITY ? LATTASK_EVEN : LATTASK_ODD;
}

/* `inside` on one parity, and `outside` on the other. */
static ref_field joined(ref_field inside, ref_field outside, QudaParity parity)
{
    return ref_combine(1, restricted(inside, sites_of(parity)), 1,
                       restricted(outside, LATTASK_BOTH ^ sites_of(parity)));
}

static void check_product(ref_links links, const void *fat, const void *naik, int signal)
{
    const ref_field x = ref_noise(CALLER_DIMS, 1, 3);
    for (QudaParity parity = QUDA_EVEN_PARITY; parity <= QUDA_ODD_PARITY; parity++) {
        void *array = to_array(x);
        qudaDslash(caller.precision, caller.precision, solve_arguments(parity, 0), fat, naik, array, array,
                   &signal);
        CHECK_ARRAY(array, joined(ref_dirac(links, 0, x), x, parity), 1000 * caller_epsilon());
    }
}

void check_dslash(void)
{
    const ref_links charm = some_links(1, -0.03), naive = some_links(3, 0),
                    any = {charm.fat, ref_noise(CALLER_DIMS, 0, 5)};
    check_product(charm, to_array(charm.fat), to_array(charm.naik), NEW_LINKS);
    check_product(any, to_array(any.fat), to_array(any.naik), NEW_LINKS);
    check_product(naive, to_array(naive.fat), to_array(naive.naik), NEW_LINKS);
    check_product(naive, to_array(naive.fat), NULL, NEW_LINKS);
}

static ref_links with_negated_link(ref_links links, ref_site site, int mu)
{
    links.fat = ref_copy(links.fat);
    ref_matrix *link = &links.fat.links[ref_index(CALLER_DIMS, site)][mu];
    *link = ref_scaled(-1, *link);
    return links;
}

void check_renewal(void)
{
    const ref_links first = some_links(1, -1.0 / 24),
                    second = with_negated_link(first, (ref_site){{0, 2, 1, 0}}, 1);
    void *naik = to_array(first.naik), *scratch = to_array(first.fat);
    check_product(first, to_array(first.fat), naik, 0);
    check_product(first, to_array(second.fat), naik, 0); /* they have stayed on the device */
    check_product(second, to_array(second.fat), naik, NEW_LINKS);
    qudaLoadKSLink(caller.precision, (QudaFatLinkArgs_t){0}, (const double[6]){1}, naik, scratch, NULL);
    check_product(first, to_array(first.fat), naik, 0);

    for (int mu = 0; mu < 4; mu++) {
        test_context("a boundary along %d changes, and nobody says so", mu);
        const ref_links twisted = {ref_copy(first.fat), first.naik};
        for (size_t i = 0; i < twisted.fat.volume; i++)
            if (ref_site_at(CALLER_DIMS, i).x[mu] == CALLER_DIMS[mu] - 1)
                twisted.fat.links[i][mu] = ref_scaled(CMPLX(0.6, 0.8), twisted.fat.links[i][mu]);
        check_product(twisted, to_array(twisted.fat), naik, 0);
        check_product(first, to_array(first.fat), naik, 0);
    }
}

/* (shift - D^2) x */
static ref_field source_for(ref_links links, double shift, ref_field x)
{
    return ref_combine(shift, x, -1, ref_dirac(links, 0, ref_dirac(links, 0, x)));
}

static double error_bound(double tolerance)
{
    return 1000 * fmax(tolerance, caller_epsilon());
}

static void check_one_solve(ref_links links, QudaInvertArgs_t arguments)
{
    const ref_field x = ref_noise(CALLER_DIMS, 1, 3), guess = ref_noise(CALLER_DIMS, 1, 4);
    void *fat = to_array(links.fat), *naik = to_array(links.naik), *array = to_array(guess),
         *b = to_array(source_for(links, 4 * MASS * MASS, x));
    double residual = 1, relative = 1;
    int iterations = NEW_LINKS;
    qudaInvert(caller.precision, 2, MASS, arguments, 1e-11, 0, fat, naik, b, array, &residual, &relative,
               &iterations);
    CHECK(residual > 0 && residual <= 1e-11 && iterations > 20);
    CHECK_ARRAY(array, joined(x, guess, arguments.evenodd), error_bound(1e-11));
    qudaInvert(caller.precision, 2, MASS, arguments, 1e-5, 0, fat, naik, b, array, &residual, &relative,
               &iterations);
    CHECK(iterations == 0);

    qudaInvert(caller.precision, 2, MASS, arguments, 0, 1e-3, fat, naik, b, to_array(guess), &residual,
               &relative, &iterations);
    CHECK(relative > 1e-7 && relative <= 1e-3);
}

static void check_many_sources(ref_links links)
{
    enum { SOURCES = 13 };
    const ref_field x = ref_noise(CALLER_DIMS, SOURCES, 3), sources = source_for(links, 4, x),
                    zero = ref_zero(CALLER_DIMS, 1);
    void *b[SOURCES], *arrays[SOURCES];
    for (int k = 0; k < SOURCES; k++) {
        b[k] = to_array(ref_member(sources, k));
        arrays[k] = to_array(zero);
    }
    double residual = 1, relative = 1;
    int iterations = 0;
    qudaInvertMsrc(caller.precision, 2, 1, solve_arguments(QUDA_ODD_PARITY, 1), 1e-9, 0, to_array(links.fat),
                   to_array(links.naik), b, arrays, &residual, &relative, &iterations, SOURCES);
    CHECK(residual > 0 && residual <= 1e-9);
    for (int k = 0; k < SOURCES; k++)
        CHECK_ARRAY(arrays[k], restricted(ref_member(x, k), LATTASK_ODD), error_bound(1e-10));
}

void check_solves(void)
{
    const ref_links links = some_links(1, -1.0 / 24);
    for (int mixed = 0; mixed <= 2; mixed++) {
        test_context("mixed precision %d", mixed);
        check_one_solve(links, solve_arguments(mixed == 1 ? QUDA_ODD_PARITY : QUDA_EVEN_PARITY, mixed));
    }
    check_many_sources(links);
}

/* The source is made so that every solution is known: it has each shift's operator as a factor. */
void check_shifts(void)
{
    enum { SHIFTS = 3 };
    const double shifts[SHIFTS] = {2, 0.5, 9}, tolerances[SHIFTS] = {1e-10, 1e-5, 0};
    const ref_links links = some_links(1, -1.0 / 24);
    const ref_field before = ref_noise(CALLER_DIMS, 1, 4);
    ref_field b = ref_noise(CALLER_DIMS, 1, 3), x[SHIFTS] = {b, b, b};
    void *arrays[SHIFTS];
    for (int i = 0; i < SHIFTS; i++) {
        b = source_for(links, shifts[i], b);
        for (int other = 0; other < SHIFTS; other++)
            x[other] = other != i ? source_for(links, shifts[i], x[other]) : x[other];
        arrays[i] = to_array(before);
    }
    double residuals[SHIFTS], relative[SHIFTS];
    int iterations = NEW_LINKS;
    qudaMultishiftInvert(caller.precision, 2, SHIFTS, shifts, solve_arguments(QUDA_ODD_PARITY, 1), tolerances,
                         (const double[SHIFTS]){0}, to_array(links.fat), to_array(links.naik), to_array(b),
                         arrays, residuals, relative, &iterations);
    const double size = sqrt(ref_norm2(b) / (double)b.count);
    CHECK(iterations > 10 && residuals[1] > 1e-7);
    for (int i = 0; i < SHIFTS; i++) {
        const double tolerance = tolerances[i] > 0 ? tolerances[i] : 1e-12; /* rounding, unrefined */
        test_context("shift %d", i);
        CHECK_CLOSE(residuals[i], 0, tolerance);
        CHECK_ARRAY(arrays[i], joined(x[i], before, QUDA_ODD_PARITY),
                    10 * size / shifts[i] * fmax(tolerance, caller_epsilon()));
    }
}
