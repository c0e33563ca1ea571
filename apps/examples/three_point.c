/* The pion's charge, from a three-point function of Wilson quarks: example_three_point FILE KAPPA
 *
 * The pion goes from a point at t = 0 to the slice T/2. With S the propagator from that point, one more solve
 * gives the sequential propagator W = M^-1 gamma_5 S(T/2). Summed over space, the conserved current from
 * slice t to t + 1 is then
 *
 *     C3(t) = kappa [ (gamma_5 W(t + 1), D S(t)) - (gamma_5 W(t), D S(t + 1)) ],
 *
 * where S(t) is S on that slice, and zero elsewhere. */
#include <lattask/lattask.h>

#include <stdio.h>
#include <stdlib.h>

enum { SOURCES = 12 }; /* spins and colours */

struct quark {
    lattask_wilson *wilson;
    lattask_field *propagator, *sequential;
    lattask_field *slice, *hopped; /* scratch */
    lattask_result *sums;
};

static void check(lattask_status status)
{
    if (status != LATTASK_OK) {
        fprintf(stderr, "%s\n", lattask_error_message());
        exit(EXIT_FAILURE);
    }
}

static void solve(lattask_wilson *wilson, lattask_field *x, lattask_field *b)
{
    lattask_solve_report reports[SOURCES];
    check(lattask_wilson_solve(wilson, x, b, NULL, reports));
    for (int k = 0; k < SOURCES; k++) {
        if (!reports[k].converged) {
            fprintf(stderr, "A solve has not converged.\n");
            exit(EXIT_FAILURE);
        }
    }
}

/* Re Tr a^dagger b, over all sites. */
static double trace(const struct quark *q, lattask_field *a, lattask_field *b)
{
    double dots[SOURCES][2], sum = 0;
    check(lattask_dot(a, b, q->sums));
    check(lattask_result_wait(q->sums, dots[0], sizeof dots / sizeof(double)));
    for (int k = 0; k < SOURCES; k++)
        sum += dots[k][0];
    return sum;
}

/* (gamma_5 W(to), D S(from)). The operator's own hop has the links, 1 -+ gamma_t and the boundary's sign. */
static double flow(const struct quark *q, int from, int to)
{
    check(lattask_sequential_source(q->slice, q->propagator, from, 0, NULL));
    check(lattask_wilson_hop(q->wilson, q->hopped, 1, q->slice, false));
    check(lattask_sequential_source(q->slice, q->sequential, to, LATTASK_GAMMA_5, NULL));
    return trace(q, q->slice, q->hopped);
}

static void measure(const struct quark *q, double kappa, int extent)
{
    const int sink = extent / 2;
    check(lattask_point_source(q->slice, (const int[4]){0, 0, 0, 0}));
    solve(q->wilson, q->propagator, q->slice);
    check(lattask_sequential_source(q->slice, q->propagator, sink, LATTASK_GAMMA_5, NULL));
    const double two_point = trace(q, q->slice, q->slice);
    solve(q->wilson, q->sequential, q->slice);

    double ratios[LATTASK_MAX_EXTENT] = {0};
    for (int t = 0; t < extent; t++) {
        const int next = (t + 1) % extent;
        ratios[t] = kappa * (flow(q, t, next) - flow(q, next, t)) / two_point;
        printf("C3(%d) / C2 = %.12f\n", t, ratios[t]);
    }
    /* Part of the pion goes round the other way in time, and passes the slices behind the sink backwards. */
    printf("charge %.12f\n", ratios[sink / 2] - ratios[sink + sink / 2]);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "Usage: %s FILE KAPPA\n", argv[0]);
        return EXIT_FAILURE;
    }
    lattask_wilson_options options = LATTASK_WILSON_OPTIONS;
    options.kappa = strtod(argv[2], NULL);

    lattask_runtime *runtime;
    lattask_gauge_file *file;
    lattask_lattice *lattice;
    lattask_field *gauge;
    check(lattask_gauge_file_open(argv[1], &file));
    check(lattask_start(NULL, &runtime));
    check(lattask_lattice_create(runtime, lattask_gauge_file_describe(file)->dims, NULL, &lattice));
    check(lattask_gauge_file_read(file, lattice, NULL, &gauge));

    struct quark q;
    lattask_field **const fields[] = {&q.propagator, &q.sequential, &q.slice, &q.hopped, NULL};
    check(lattask_wilson_create(gauge, &options, &q.wilson));
    check(lattask_result_create(lattice, &q.sums));
    for (int i = 0; fields[i]; i++)
        check(lattask_spinor_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, SOURCES, fields[i]));
    measure(&q, options.kappa, lattask_lattice_dims(lattice)[3]);

    for (int i = 0; fields[i]; i++)
        lattask_field_free(*fields[i]);
    lattask_result_free(q.sums);
    lattask_wilson_free(q.wilson);
    lattask_field_free(gauge);
    lattask_lattice_free(lattice);
    lattask_stop(runtime);
    lattask_gauge_file_close(file);
    return EXIT_SUCCESS;
}
