/* What the back end does not serve ends the program, with a message that names it. */
#include "tests/milc/caller.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* This process never starts StarPU, so its children may. */
static void check_ending(void (*call)(void), int status, const char *message)
{
    enum { ROOM = 4096 };
    const char *path = scratch_path("output");
    (void)fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        if (freopen(path, "w", stdout) != NULL && dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)
            call();
        (void)fflush(NULL);
        _exit(0);
    }
    int ending = 0;
    REQUIRE(waitpid(child, &ending, 0) == child);
    CHECK_THAT(WIFEXITED(ending) && WEXITSTATUS(ending) == status, "the ending of \"%s\"", message);
    char *output = test_alloc(ROOM, 1);
    FILE *file = fopen(path, "r");
    REQUIRE(file != NULL);
    CHECK(fread(output, 1, ROOM - 1, file) > 0);
    (void)fclose(file);
    CHECK_CONTAINS(output, message);
}

static void no_start(void)
{
    (void)qudaMomAction(2, NULL);
}

static void odd_lattice(void)
{
    start_back_end((const int[]){4, 4, 4, 5});
}

static void ranks_without_mpi(void)
{
    caller.grid[3] = 2;
    start_back_end(CALLER_DIMS);
}

static void mistyped_modes(void)
{
    set_variable("LATTASK_MILC_MODES", "2OO");
    start_back_end(CALLER_DIMS);
}

static void a_start_that_cannot_work(void)
{
    check_ending(no_start, 1, "lattask: qudaMomAction: qudaInit must come first");
    check_ending(odd_lattice, 1, "even");
    check_ending(ranks_without_mpi, 1, "MILC's grid has 2 ranks, and lattask has 1");
    check_ending(mistyped_modes, 1, "LATTASK_MILC_MODES is \"2OO\"");
}

static QudaMILCSiteArg_t *unit_links(void)
{
    static QudaMILCSiteArg_t sites;
    start_back_end(CALLER_DIMS);
    sites = (QudaMILCSiteArg_t){.link = to_array(phased(ref_random_gauge(CALLER_DIMS, 1, 0))),
                                .mom = to_momenta(ref_zero(CALLER_DIMS, 0))};
    return &sites;
}

static void half_precision(void)
{
    qudaPlaquettePhased(0, (double[3]){0}, unit_links(), 1);
}

static void spatial_polyakov_loop(void)
{
    qudaPolyakovLoopPhased(2, (double[2]){0}, 1, unit_links(), 1);
}

static void four_kinds_of_loop(void)
{
    qudaGaugeForcePhased(2, 4, (const double[4]){1}, 0.1, unit_links(), 1);
}

/* What MILC itself says of an action of plaquettes and parallelograms alone. */
int *get_loop_num(void);
int *get_loop_num(void)
{
    static int orientations[] = {6, 16};
    return orientations;
}

static void other_loops(void)
{
    qudaGaugeForcePhased(2, 2, (const double[2]){1, 1}, 0.1, unit_links(), 1);
}

static void phases_left_in(void)
{
    qudaUpdateUPhased(2, 0.1, unit_links(), 0);
}

static void other_smearing(void)
{
    const QudaMILCSiteArg_t *sites = unit_links();
    qudaHisqForce(2, 0, 0, 0.1, NULL, NULL, FIRST_LEVEL, FIRST_LEVEL, NULL, NULL, sites->link, sites->mom);
}

static void gauge_fields_and_actions_that_are_not_served(void)
{
    check_ending(half_precision, 1, "qudaPlaquettePhased: the precision is 0");
    check_ending(spatial_polyakov_loop, 1, "along t (3) alone");
    check_ending(four_kinds_of_loop, 1, "turn WANT_GF_GPU off");
    check_ending(other_loops, 1, "turn WANT_GF_GPU off");
    check_ending(phases_left_in, 1, "from SU(3)");
    check_ending(other_smearing, 1, "not HISQ's");
}

static void solve_with(double shift, double factor, int max_iterations)
{
    const QudaMILCSiteArg_t *sites = unit_links();
    QudaInvertArgs_t arguments = solve_arguments(QUDA_EVEN_PARITY, 1);
    arguments.max_iter = max_iterations;
    const ref_field b = ref_noise(CALLER_DIMS, 1, 1);
    qudaMultishiftInvert(2, 2, 1, &shift, arguments, &(double){1e-10}, &(double){0}, sites->link, NULL,
                         to_array(ref_combine(factor, b, 0, b)), (void *[]){to_array(b)}, &(double){0},
                         &(double){0}, &(int){-1});
}

static void negative_shift(void)
{
    solve_with(-1, 1, 100);
}

static void damaged_source(void)
{
    solve_with(1, NAN, 100);
}

static void too_few_iterations(void)
{
    solve_with(0.01, 1, 2);
}

/* D is zero, so the solver gives up with iterations to spare. */
static void singular_operator(void)
{
    start_back_end(CALLER_DIMS);
    const ref_field b = ref_noise(CALLER_DIMS, 1, 1);
    qudaMultishiftInvert(2, 2, 2, (const double[]){0, 1}, solve_arguments(QUDA_EVEN_PARITY, 1),
                         (const double[]){1e-10, 1e-10}, (const double[2]){0},
                         to_array(ref_zero(CALLER_DIMS, 0)), NULL, to_array(b),
                         (void *[]){to_array(b), to_array(b)}, (double[2]){0}, (double[2]){0}, &(int){-1});
}

static void solves_that_give_no_answer(void)
{
    check_ending(negative_shift, 1, "shift 0 is -1");
    check_ending(damaged_source, 1, "the source is not finite");
    check_ending(too_few_iterations, 0, "WARNING: not converged after 2 iterations");
    check_ending(singular_operator, 0, "WARNING: not converged");
}

TEST_SUITE(TEST(a_start_that_cannot_work), TEST(gauge_fields_and_actions_that_are_not_served),
           TEST(solves_that_give_no_answer))
