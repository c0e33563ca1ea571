/* Molecular dynamics, but for the quarks' force. */
#include "sites.h"

#include <lattask/gauge.h>
#include <lattask/gauge_action.h>
#include <lattask/momenta.h>

enum { LOOP_KINDS = 3 };

/* MILC passes the weights of its gauge action, but not the loops. Other callers need not have these. */
extern int *get_loop_num(void) __attribute__((weak));
extern int get_nreps(void) __attribute__((weak));

static void require_served_loops(int count)
{
    static const int orientations[LOOP_KINDS] = {6, 12, 16};
    bool served = count >= 1 && count <= LOOP_KINDS && (get_nreps == NULL || get_nreps() == 1);
    for (int kind = 0; served && get_loop_num != NULL && kind < count; kind++)
        served = get_loop_num()[kind] == orientations[kind];
    MILC_REQUIRE(served, "the gauge action is not one of plaquettes, rectangles and parallelograms, in that "
                         "order and in the fundamental representation: turn WANT_GF_GPU off");
}

void qudaGaugeForcePhased(int precision, int count, const double *weights, double step,
                          QudaMILCSiteArg_t *sites, int phased)
{
    const double colours = 3;
    milc_begin(__func__, precision);
    require_served_loops(count);
    lattask_action *action = NULL;
    milc_check(lattask_gauge_action(
        milc.lattice,
        &(lattask_loop_weights){weights[0], count > 1 ? weights[1] : 0, count > 2 ? weights[2] : 0},
        &action));
    lattask_field *gauge = milc_take_su3_gauge(sites, phased), *momenta = milc_take_momenta(sites);
    milc_check(lattask_action_force(action, gauge, colours * step, momenta));
    milc_return_momenta(momenta, sites, true);
    milc_return_gauge(gauge);
    lattask_action_free(action);
}

static void move_links(double step, const QudaMILCSiteArg_t *sites, bool phased, bool keep)
{
    lattask_field *gauge = milc_take_su3_gauge(sites, phased), *momenta = milc_take_momenta(sites);
    milc_check(lattask_move_links(gauge, gauge, step, momenta));
    milc_return_momenta(momenta, sites, false);
    milc_store_gauge(gauge, sites, phased, keep);
}

void qudaUpdateUPhasedPipeline(int precision, double step, QudaMILCSiteArg_t *sites, int phased, int keep)
{
    milc_begin(__func__, precision);
    move_links(step, sites, phased, keep);
}

void qudaUpdateUPhased(int precision, double step, QudaMILCSiteArg_t *sites, int phased)
{
    milc_begin(__func__, precision);
    move_links(step, sites, phased, false);
}

void qudaUnitarizeSU3Phased(int precision, double tolerance, QudaMILCSiteArg_t *sites, int phased)
{
    milc_begin(__func__, precision);
    lattask_field *gauge = milc_take_gauge(sites, phased);
    milc_check(lattask_reunitarize(gauge));
    milc_require_su3(gauge, tolerance);
    milc_store_gauge(gauge, sites, phased, false);
}

double qudaMomAction(int precision, QudaMILCSiteArg_t *sites)
{
    const double mean_on_a_link = 4;
    milc_begin(__func__, precision);
    lattask_field *momenta = milc_take_momenta(sites);
    double energy = 0;
    milc_check(lattask_kinetic_energy(momenta, &energy));
    milc_return_momenta(momenta, sites, false);
    return energy - mean_on_a_link * MILC_DIRECTIONS * (double)lattask_lattice_volume(milc.lattice);
}
