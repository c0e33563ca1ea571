/* Boundary conditions that a writer has put into the time links of the last time slice. */
#include "tests/operators/io/files.h"
#include "tests/reference/gauge.h"

#include <string.h>

#define SIGN_WARNING "sign of antiperiodic quarks, which has been removed"

typedef struct stored {
    blob file;
    encoding as;
} stored;

enum { THREE_ROW_KINDS = 6, KINDS = 9 };

static const char *means_of(ref_field gauge)
{
    double plaquettes[2], trace;
    ref_plaquette(gauge, plaquettes);
    ref_link_trace(gauge, &trace);
    return test_format("LINK_TRACE = %.10f\nPLAQUETTE = %.10f\n", trace, (plaquettes[0] + plaquettes[1]) / 2);
}

static stored stored_as(int kind, ref_field gauge)
{
    const encoding as = {kind < THREE_ROW_KINDS ? 3 : 2, kind < 2 || kind % 2 == 0 ? 64 : 32, kind != 4};
    test_context("kind %d", kind);
    switch (kind) {
    case 0:
    case 1:
        return (stored){headed_file(gauge, (lattask_format)(LATTASK_FORMAT_OPENQCD + kind), false), as};
    case 2:
    case 6:
        return (stored){lime_file(lime_records(gauge.values, as, "ildg-binary-data"), "idc"), as};
    case 3:
        return (stored){milc_file(gauge.values, as, NULL), as};
    case 5:
        return (stored){lime_file(lime_records(gauge.values, as, "scidac-binary-data"), "frdc"), as};
    default:
        return (stored){nersc_file(gauge.values, as, kind == 8 ? "" : means_of(gauge)), as};
    }
}

static ref_field rough_field(void)
{
    return ref_transformed(ref_random_gauge(DIMS, 1, 0.4), 2);
}

static void the_sign_is_removed_in_every_format(void)
{
    const ref_field gauge = rough_field(), with_sign = with_boundary(gauge, -1);
    for (int kind = 0; kind < KINDS; kind++) {
        const stored made = stored_as(kind, with_sign);
        check_reads(made.file, gauge.values, made.as, SIGN_WARNING);
    }
}

/* With two rows, the plaquettes do not show the sign on these. */
static void the_sign_is_removed_from_links_near_1(void)
{
    for (int i = 0; i < 2; i++) {
        const ref_field gauge = ref_random_gauge(DIMS, 1, 0.05 * i), with_sign = with_boundary(gauge, -1);
        for (int kind = 0; kind < KINDS; kind++) {
            const stored made = stored_as(kind, with_sign);
            check_reads(made.file, gauge.values, made.as, SIGN_WARNING);
        }
    }
}

static void a_link_trace_may_be_from_before_the_sign(void)
{
    const ref_field gauge = ref_random_gauge(DIMS, 1, 0.2);
    const double *links = with_boundary(gauge, -1).values;
    const encoding as = {3, 64, true};
    check_reads(nersc_file(links, as, means_of(gauge)), gauge.values, as, SIGN_WARNING);
    check_refused(nersc_file(links, as, "LINK_TRACE = 0.123456\n"), strict(), LATTASK_ERROR_CHECKSUM,
                  "wrong link trace");
}

static void random_links_of_two_rows_keep_their_signs(void)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        const ref_field gauge = ref_random_gauge(DIMS, seed, 100);
        const stored made = stored_as(6, gauge);
        check_reads(made.file, gauge.values, made.as, NULL);
    }
}

static void open_boundaries_are_named_in_every_format(void)
{
    const ref_field open = with_boundary(rough_field(), 0);
    for (int kind = 0; kind < KINDS; kind++)
        check_refused(stored_as(kind, open).file, lenient(), LATTASK_ERROR_FORMAT,
                      "open boundaries are not supported");
    check_refused_at_open(stored_as(0, open).file, "open boundaries");
}

static void damage_is_not_taken_for_a_boundary(void)
{
    const ref_field gauge = rough_field();
    const size_t site = ref_index(DIMS, (ref_site){{1, 2, 3, 9}});
    for (int factor = -1; factor <= 0; factor++) {
        const ref_field all = with_boundary(gauge, factor), one = ref_copy(gauge),
                        all_but_one = ref_copy(all);
        one.links[site][3] = all.links[site][3];
        all_but_one.links[site][3] = gauge.links[site][3];
        check_refused(stored_as(2, one).file, lenient(), LATTASK_ERROR_NUMERIC,
                      "site (1, 2, 3, 9) in direction t is far from SU(3)");
        check_refused(stored_as(2, all_but_one).file, lenient(), LATTASK_ERROR_NUMERIC,
                      factor == 0 ? "191 are zero" : "191 carry a sign");
        memset(&all.links[site][1], 0, sizeof all.links[site][1]);
        check_refused(stored_as(2, all).file, lenient(), LATTASK_ERROR_NUMERIC,
                      "(1, 2, 3, 9) in direction y");
    }
}

TEST_SUITE(TEST(the_sign_is_removed_in_every_format), TEST(the_sign_is_removed_from_links_near_1),
           TEST(a_link_trace_may_be_from_before_the_sign), TEST(random_links_of_two_rows_keep_their_signs),
           TEST(open_boundaries_are_named_in_every_format), TEST(damage_is_not_taken_for_a_boundary))
