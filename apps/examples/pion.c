/* The HISQ pion correlator on a gauge file: example_pion FILE MASS */
#include <lattask/lattask.h>

#include <stdio.h>
#include <stdlib.h>

static void check(lattask_status status)
{
    if (status != LATTASK_OK) {
        fprintf(stderr, "%s\n", lattask_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "Usage: %s FILE MASS\n", argv[0]);
        return EXIT_FAILURE;
    }
    const double mass = strtod(argv[2], NULL);

    lattask_runtime *runtime;
    lattask_gauge_file *file;
    lattask_lattice *lattice;
    lattask_field *gauge;
    check(lattask_gauge_file_open(argv[1], &file));
    check(lattask_start(NULL, &runtime));
    check(lattask_lattice_create(runtime, lattask_gauge_file_describe(file)->dims, NULL, &lattice));
    check(lattask_gauge_file_read(file, lattice, NULL, &gauge));

    lattask_staggered *hisq;
    lattask_solve_report report;
    double correlator[LATTASK_MAX_EXTENT];
    check(lattask_staggered_create(gauge, NULL, &hisq));
    check(lattask_staggered_pion(hisq, 1, &mass, NULL, NULL, correlator, &report));
    for (int t = 0; t < lattask_lattice_dims(lattice)[3]; t++)
        printf("%d %.17g\n", t, correlator[t]);

    lattask_staggered_free(hisq);
    lattask_field_free(gauge);
    lattask_lattice_free(lattice);
    lattask_stop(runtime);
    lattask_gauge_file_close(file);
    return report.converged ? EXIT_SUCCESS : EXIT_FAILURE;
}
