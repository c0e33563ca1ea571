/* An application hands lattask its own links and source, in MILC's order, and gets the solution back. */
#include <lattask/lattask.h>

#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

enum { L = 8, T = 16, VOLUME = L * L * L * T };

/* The even sites come first, and the links carry the staggered phases and the boundary's sign. */
static float complex links[VOLUME][4][3][3], source[VOLUME][3], solution[VOLUME][3];

static void check(lattask_status status)
{
    if (status != LATTASK_OK) {
        fprintf(stderr, "%s\n", lattask_error_message());
        exit(EXIT_FAILURE);
    }
}

/* Stands in for the application: free quarks, and a source at the origin. */
static void fill_arrays(void)
{
    for (int n = 0; n < VOLUME; n++) {
        const int x = n % L, y = n / L % L, z = n / (L * L) % L, t = n / (L * L * L);
        const int site = (n + (x + y + z + t) % 2 * VOLUME) / 2, flips[4] = {t, t + x, t + x + y, t == T - 1};
        for (int i = 0; i < 4 * 3; i++)
            links[site][i / 3][i % 3][i % 3] = flips[i / 3] % 2 ? -1 : 1;
    }
    source[0][0] = 1;
}

int main(void)
{
    fill_arrays();
    lattask_layout milc = LATTASK_LAYOUT;
    milc.precision = LATTASK_SINGLE;
    milc.sites = LATTASK_EVEN_THEN_ODD;
    milc.staggered_phases = true;

    lattask_runtime *runtime;
    lattask_lattice *lattice;
    lattask_field *gauge, *b, *x;
    check(lattask_start(NULL, &runtime));
    check(lattask_lattice_create(runtime, (const int[]){L, L, L, T}, NULL, &lattice));
    check(lattask_gauge_create(lattice, LATTASK_DOUBLE, &gauge));
    check(lattask_vector_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, 1, &b));
    check(lattask_vector_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, 1, &x));
    check(lattask_field_import(gauge, links, sizeof links, &milc));
    check(lattask_field_import(b, source, sizeof source, &milc));

    lattask_staggered *hisq;
    lattask_solve_report report;
    check(lattask_staggered_create(gauge, NULL, &hisq));
    check(lattask_staggered_solve(hisq, 0.05, x, b, NULL, &report));
    check(lattask_field_export(x, solution, sizeof solution, &milc));
    printf("x(0) = %.7f after %d iterations, residual %.1e\n", (double)crealf(solution[0][0]),
           report.iterations, report.true_residual);

    lattask_staggered_free(hisq);
    lattask_field_free(x);
    lattask_field_free(b);
    lattask_field_free(gauge);
    lattask_lattice_free(lattice);
    lattask_stop(runtime);
    return report.converged ? EXIT_SUCCESS : EXIT_FAILURE;
}
