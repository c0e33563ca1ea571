/* Gauge observables: a codelet's sums, and their normalisation. */
#include "operators/gauge/observables.h"

#include "codelets/gauge/loops.h"
#include "codelets/gauge/topology.h"
#include "operators/fields/assign.h"
#include "operators/fields/gauge_field.h"
#include "runtime/base/error.h"
#include "runtime/lattice/result.h"

#include <lattask/gauge.h>

#include <math.h>

static double volume(const lattask_lattice *lattice)
{
    return (double)lattask_lattice_volume(lattice);
}

/* Adds up one of the two sums that each part has. */
static double over_parts(const double *sums, int parts)
{
    double total = 0;
    for (ptrdiff_t part = 0; part < parts; part++)
        total += sums[2 * part];
    return total;
}

static void mean_plaquettes(const lattask_lattice *lattice, const double *sums, double *values)
{
    const int planes = 3; /* spatial, and as many temporal */
    values[0] = sums[0] / (planes * LT_COLOURS * volume(lattice));
    values[1] = sums[1] / (planes * LT_COLOURS * volume(lattice));
}

lattask_status lattask_plaquette(lattask_field *gauge, lattask_result *result)
{
    if (lt_require_gauge(gauge, "gauge"))
        lt_submit((struct lt_call){&lt_plaquette_codelet,
                                   .sums = lt_result_expect(result, gauge, 2, 2, mean_plaquettes)},
                  &(struct lt_plaquette){lattask_read_axes(gauge, 1)});
    return lt_finish();
}

static void mean_trace(const lattask_lattice *lattice, const double *sums, double *values)
{
    values[0] = over_parts(sums, LT_DIRECTIONS) / (LT_DIRECTIONS * LT_COLOURS * volume(lattice));
}

lattask_status lattask_link_trace(lattask_field *gauge, lattask_result *result)
{
    if (lt_require_gauge(gauge, "gauge"))
        lt_submit((struct lt_call){&lt_link_trace_codelet, .parts = LT_DIRECTIONS,
                                   .sums = lt_result_expect(result, gauge, 2 * LT_DIRECTIONS, 1, mean_trace)},
                  &(struct lt_link_trace){lattask_read(gauge)});
    return lt_finish();
}

static void mean_on_last_slice(const lattask_lattice *lattice, const double *sums, double *values)
{
    const ptrdiff_t slices = lattice->dims[LT_T];
    for (int k = 0; k < 2; k++)
        values[k] = sums[2 * slices + k] / (LT_COLOURS * volume(lattice) / (double)slices);
}

/* The line grows a time slice at a time, so that its products come in one order whatever the tiles. Even and
 * odd slices have a field each: tiles then never read one that their neighbours are writing. */
lattask_status lattask_polyakov_loop(lattask_field *gauge, lattask_result *result)
{
    if (!lt_require_gauge(gauge, "gauge"))
        return lt_finish();
    lattask_result *sums = lt_result_expect(result, gauge, 2, 2, mean_on_last_slice);
    lattask_field *lines[2] = {lt_matrices_new(gauge, LATTASK_BOTH, 1),
                               lt_matrices_new(gauge, LATTASK_BOTH, 1)};
    lt_zero(lines[0]);
    lt_zero(lines[1]);
    for (int t = 0; t < gauge->lattice->dims[LT_T]; t++) {
        struct lt_extend_line extend = {.line = lattask_write(lines[t % 2]), .gauge = lattask_read(gauge)};
        if (t > 0)
            extend.earlier = lattask_read_axes(lines[1 - t % 2], 1);
        lt_submit((struct lt_call){&lt_extend_line_codelet, .t_begin = t, .t_end = t + 1}, &extend);
    }
    lt_submit((struct lt_call){&lt_link_trace_codelet, .sums = sums},
              &(struct lt_link_trace){lattask_read(lines[1])});
    lattask_field_free(lines[0]);
    lattask_field_free(lines[1]);
    return lt_finish();
}

static void energy_and_charge(const lattask_lattice *lattice, const double *sums, double *values)
{
    values[0] = over_parts(sums, LT_DUAL_PAIRS) / volume(lattice);
    values[1] = over_parts(sums + 1, LT_DUAL_PAIRS) / (4 * M_PI * M_PI);
}

static void totals_and_slices(const lattask_lattice *lattice, const double *sums, double *values)
{
    const ptrdiff_t slices = lattice->dims[LT_T];
    for (ptrdiff_t row = 0; row <= slices; row++) {
        energy_and_charge(lattice, sums + row * 2 * LT_DUAL_PAIRS, values + 2 * row);
        values[2 * row] *= row > 0 ? (double)slices : 1;
    }
}

static lattask_status measure_topology(lattask_field *gauge, lattask_field_strength strength, bool by_slice,
                                       lattask_result *result)
{
    const bool clover = strength == LATTASK_CLOVER_LEAF;
    if (!lt_require_gauge(gauge, "gauge") ||
        !LT_REQUIRE(strength <= LATTASK_FIVE_LOOP, "unknown field strength %u", strength))
        return lt_finish();
    lattask_result *sums =
        lt_result_expect(result, gauge, 2 * LT_DUAL_PAIRS, by_slice ? 2 + 2 * gauge->lattice->dims[LT_T] : 2,
                         by_slice ? totals_and_slices : energy_and_charge);
    lt_submit((struct lt_call){clover ? &lt_clover_topology_codelet : &lt_five_loop_topology_codelet,
                               .parts = LT_DUAL_PAIRS, .sums = sums},
              &(struct lt_topology){lattask_read_box(gauge, clover ? 1 : 3)});
    return lt_finish();
}

lattask_status lattask_topology(lattask_field *gauge, lattask_result *result)
{
    return measure_topology(gauge, LATTASK_CLOVER_LEAF, false, result);
}

lattask_status lattask_topology_by_slice(lattask_field *gauge, lattask_field_strength strength,
                                         lattask_result *result)
{
    return measure_topology(gauge, strength, true, result);
}

bool lt_measure_gauge(lattask_field *gauge, lt_gauge_measurement *submit, double *values, size_t count)
{
    lattask_result *result = NULL;
    if (lt_ok() && lt_try(lattask_result_create(lattask_field_lattice(gauge), &result)) &&
        lt_try(submit(gauge, result)))
        lt_try(lattask_result_wait(result, values, count));
    lattask_result_free(result);
    return lt_ok();
}

double lt_mean_plaquette(lattask_field *gauge)
{
    double plaquettes[2] = {0};
    lt_measure_gauge(gauge, lattask_plaquette, plaquettes, 2);
    return (plaquettes[0] + plaquettes[1]) / 2;
}

double lt_mean_link_trace(lattask_field *gauge)
{
    double trace = 0;
    lt_measure_gauge(gauge, lattask_link_trace, &trace, 1);
    return trace;
}
