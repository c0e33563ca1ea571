/* Traces of loops. */
#include "sites.h"

#include <lattask/gauge.h>
#include <lattask/paths.h>

#include <stdlib.h>

enum { COLOURS = 3, TIME = 3, BACK_ALONG_X = 7 };

static void measure_plaquette(lattask_field *gauge, double plaquette[3])
{
    lattask_result *result = milc_result();
    milc_check(lattask_plaquette(gauge, result));
    milc_wait(result, plaquette + 1, 2);
    plaquette[0] = (plaquette[1] + plaquette[2]) / 2;
}

static void wait_for_trace(lattask_result *result, double factor, double trace[2])
{
    milc_wait(result, trace, 2);
    trace[0] *= COLOURS * factor;
    trace[1] *= COLOURS * factor;
}

static void measure_polyakov_loop(lattask_field *gauge, int direction, double loop[2])
{
    MILC_REQUIRE(direction == TIME, "the Polyakov loop is served along t (3) alone, not along %d", direction);
    lattask_result *result = milc_result();
    milc_check(lattask_polyakov_loop(gauge, result));
    wait_for_trace(result, 1, loop);
}

static void measure_path(lattask_field *gauge, int length, const int *directions, double factor,
                         double trace[2])
{
    MILC_REQUIRE(length >= 1, "a path has %d steps", length);
    int *steps = milc_allocate((size_t)length * sizeof *steps);
    for (int k = 0; k < length; k++) {
        const int direction = directions[k];
        MILC_REQUIRE(direction >= 0 && direction <= BACK_ALONG_X, "a path has the direction %d", direction);
        steps[k] = direction <= TIME ? LATTASK_X + direction : -(LATTASK_X + BACK_ALONG_X - direction);
    }
    lattask_result *result = milc_result();
    milc_check(lattask_loop_trace(gauge, length, steps, result));
    wait_for_trace(result, factor * (double)lattask_lattice_volume(milc.lattice), trace);
    free(steps);
}

static void measure_paths(lattask_field *gauge, int count, int *const *paths, const int *lengths,
                          const double *weights, double factor, double *traces)
{
    for (int i = 0; i < count; i++, traces += 2)
        measure_path(gauge, lengths[i], paths[i], factor * weights[i], traces);
}

void qudaPlaquettePhased(int precision, double plaquette[3], QudaMILCSiteArg_t *sites, int phased)
{
    milc_begin(__func__, precision);
    lattask_field *gauge = milc_take_gauge(sites, phased);
    measure_plaquette(gauge, plaquette);
    milc_return_gauge(gauge);
}

void qudaPolyakovLoopPhased(int precision, double loop[2], int direction, QudaMILCSiteArg_t *sites,
                            int phased)
{
    milc_begin(__func__, precision);
    lattask_field *gauge = milc_take_gauge(sites, phased);
    measure_polyakov_loop(gauge, direction, loop);
    milc_return_gauge(gauge);
}

void qudaGaugeLoopTracePhased(int precision, double *traces, int **paths, const int *lengths,
                              const double *weights, int count, int max_length, double factor,
                              QudaMILCSiteArg_t *sites, int phased)
{
    (void)max_length;
    milc_begin(__func__, precision);
    lattask_field *gauge = milc_take_gauge(sites, phased);
    measure_paths(gauge, count, paths, lengths, weights, factor, traces);
    milc_return_gauge(gauge);
}

void qudaGaugeMeasurementsPhased(int precision, double plaquette[3], double loop[2], int direction,
                                 double *traces, int **paths, const int *lengths, const double *weights,
                                 int count, int max_length, double factor, QudaMILCSiteArg_t *sites,
                                 int phased)
{
    (void)max_length;
    milc_begin(__func__, precision);
    lattask_field *gauge = milc_take_gauge(sites, phased);
    measure_plaquette(gauge, plaquette);
    measure_polyakov_loop(gauge, direction, loop);
    measure_paths(gauge, count, paths, lengths, weights, factor, traces);
    milc_return_gauge(gauge);
}
