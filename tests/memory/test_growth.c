/* A long-lived application's heap stays the same size. */
#include "tests/support/fixtures.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>

static const int DIMS[4] = {4, 4, 4, 4};

/* The heap's least size in the second tenth of a run and in the last. Tasks may still hold freed fields, so a
 * single look would tell little. */
typedef struct watch {
    int rounds;
    double early, late;
} watch;

static double heap_bytes(void)
{
    const struct mallinfo2 now = mallinfo2();
    return (double)(now.uordblks + now.hblkhd);
}

static void look(watch *heap, int round)
{
    const int tenth = 10 * round / heap->rounds;
    if (tenth != 1 && tenth != 9)
        return;
    double *least = tenth == 1 ? &heap->early : &heap->late;
    *least = fmin(*least, heap_bytes());
}

/* The threads' caches of free blocks differ by less. The smallest block lost in each solve would be twice
 * that. */
static void check_no_growth(watch heap)
{
    CHECK_THAT(heap.late - heap.early < 128e3, "from %.0f to %.0f bytes", heap.early, heap.late);
}

static void ten_thousand_solves(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = upload(on, ref_random_gauge(DIMS, 1, 0.3));
    lattask_staggered *links = make_links(gauge, action_options(LATTASK_HISQ));
    lattask_wilson *wilson = make_wilson(gauge, wilson_options(0.005, 1));
    lattask_field *x = make_vector(on, LATTASK_BOTH, 1), *b = make_vector(on, LATTASK_BOTH, 1);
    lattask_field *psi = make_spinor(on, LATTASK_BOTH, 1), *eta = make_spinor(on, LATTASK_BOTH, 1);
    REQUIRE_OK(lattask_wall_source(b, 0, 1, 0));
    REQUIRE_OK(lattask_wall_source(eta, 0, 1, 0));
    watch heap = {10000, INFINITY, INFINITY};
    for (int solve = 0; solve < heap.rounds; solve++) {
        lattask_solve_report report;
        REQUIRE_OK(solve % 4 != 0 ? lattask_staggered_solve(links, 20, x, b, NULL, &report)
                                  : lattask_wilson_solve(wilson, psi, eta, NULL, &report));
        REQUIRE(report.converged);
        look(&heap, solve);
    }
    check_no_growth(heap);
}

/* Each loop would hold from 250 to 650 MB if nothing made it wait. */
static void making_and_freeing_without_a_wait(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = upload(on, ref_random_gauge(DIMS, 1, 0.3));
    const double before = heap_bytes();
    for (int kind = 0; kind < 3; kind++) {
        double most = 0;
        for (int round = 0; round < 1500; round++) {
            const size_t mark = defer_mark();
            if (kind == 0)
                make_links(gauge, action_options(LATTASK_HISQ));
            else if (kind == 1)
                make_wilson(gauge, wilson_options(0.1, 1));
            else
                REQUIRE_OK(lattask_heat_bath(make_gauge(on), 6, 1, 0));
            release_to(mark);
            most = round % 50 == 0 ? fmax(most, heap_bytes() - before) : most;
        }
        CHECK_THAT(most < 80e6, "loop %d holds %.0f bytes", kind, most);
    }
}

static void a_hundred_starts_and_stops(void)
{
    stop_test_runtime();
    setenv("HWLOC_PLUGINS_BLACKLIST", "hwloc_pci", 1); /* which loses 1 kB in each start of StarPU */
    watch heap = {100, INFINITY, INFINITY};
    for (int start = 0; start < heap.rounds; start++) {
        const size_t mark = defer_mark();
        const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
        CHECK(*measure(on, lattask_plaquette, make_gauge(on), 2) == 1);
        release_to(mark);
        stop_test_runtime();
        look(&heap, start);
    }
    check_no_growth(heap);
}

TEST_SUITE(TEST(making_and_freeing_without_a_wait), TEST(ten_thousand_solves),
           TEST(a_hundred_starts_and_stops))
