/* Fails the allocations of correlators and condensates. */
#include "tests/memory/job.h"

static void staggered_pion(job *own)
{
    lattask_pion_options wall = LATTASK_PION_OPTIONS;
    wall.source = LATTASK_RANDOM_WALL;
    const lattask_solve_options solver = short_solve();
    const lattask_staggered_options quarks = action_options(LATTASK_NAIVE);
    lattask_staggered *links = NULL;
    lattask_solve_report reports[3];
    (void)(did(own, lattask_staggered_create(own->gauge, &quarks, &links)) &&
           did(own, lattask_staggered_pion(links, own->variant, (double[]){1, 1.1, 1.2}, &wall, &solver,
                                           own->values, reports)));
    lattask_staggered_free(links);
}

static void apply_hisq(job *own)
{
    lattask_staggered *links = NULL;
    lattask_field *in = NULL, *out = NULL;
    (void)(did(own, lattask_staggered_create(own->gauge, NULL, &links)) &&
           did(own, lattask_vector_create(own->lattice, LATTASK_HALF, LATTASK_EVEN, 1, &in)) &&
           did(own, lattask_vector_create(own->lattice, LATTASK_HALF, LATTASK_ODD, 1, &out)) &&
           did(own, lattask_point_source(in, (int[4]){0})) &&
           did(own, lattask_staggered_apply(links, out, 1, in, 0, NULL)) &&
           did(own, lattask_norm2(out, own->result)) &&
           did(own, lattask_result_wait(own->result, own->values, 1)));
    lattask_field_free(in);
    lattask_field_free(out);
    lattask_staggered_free(links);
}

static void contract_vectors(job *own)
{
    const int momentum[3] = {1, 0, 0};
    lattask_field *in = new_field(own, LATTASK_VECTOR, LATTASK_BOTH, 1);
    lattask_field *out = new_field(own, LATTASK_VECTOR, LATTASK_BOTH, 1);
    lattask_field *density = new_field(own, LATTASK_COMPLEX, LATTASK_BOTH, 1);
    (void)(did(own, lattask_corner_wall_source(in, (int[4]){0})) &&
           did(own, lattask_plane_wave(in, momentum)) &&
           did(own, lattask_sequential_source(in, in, 0, LATTASK_GAMMA_5, momentum)) &&
           did(own, lattask_spin_taste_apply(out, own->gauge, in, (lattask_spin_taste){15, 12, 1}, NULL)) &&
           did(own, lattask_dot_density(density, out, out)) &&
           did(own, lattask_slice_sums(density, NULL, own->values)));
}

static void condense(job *own)
{
    lattask_condensate_options options = LATTASK_CONDENSATE_OPTIONS;
    options.hits = 2;
    const lattask_solve_options solver = short_solve();
    const lattask_staggered_options naive = action_options(LATTASK_NAIVE);
    lattask_staggered *links = NULL;
    (void)(did(own, lattask_staggered_create(own->gauge, &naive, &links)) &&
           did(own, lattask_staggered_condensate(links, 1, (double[]){2}, &options, &solver,
                                                 &(lattask_condensate){0}, own->values)));
    lattask_staggered_free(links);
}

static void staggered_quarks(void)
{
    fail_each(apply_hisq, 2, 0);
    fail_each(staggered_pion, 1, 1);
    fail_each(staggered_pion, 1, 3);
    fail_some(contract_vectors, 2, 0);
    fail_some(condense, 1, 0);
}

static void wilson_pion(job *own)
{
    lattask_pion_options wall = LATTASK_PION_OPTIONS;
    wall.source = LATTASK_RANDOM_WALL;
    lattask_solve_options solver = short_solve();
    solver.solver = (lattask_solver)own->variant;
    const lattask_wilson_options quarks = wilson_options(0.1, own->variant == LATTASK_BICGSTAB);
    lattask_wilson *wilson = NULL;
    lattask_solve_report report;
    (void)(did(own, lattask_wilson_create(own->gauge, &quarks, &wilson)) &&
           did(own, lattask_wilson_pion(wilson, &wall, &solver, own->values, &report, own->values + EXTENT)));
    lattask_wilson_free(wilson);
}

static void hadrons(job *own)
{
    lattask_hadron_options options = LATTASK_HADRON_OPTIONS;
    options.source_width = options.sink_width = 0.5;
    options.gauge = own->gauge;
    const lattask_solve_options solver = short_solve();
    lattask_wilson *wilson = NULL;
    lattask_solve_report report;
    (void)(did(own, lattask_wilson_create(own->gauge, NULL, &wilson)) &&
           did(own, lattask_hadrons(wilson, &options, &solver, own->values, &report, NULL)));
    lattask_wilson_free(wilson);
}

static void staggered_hadrons(job *own)
{
    lattask_staggered_hadron_options options = LATTASK_STAGGERED_HADRON_OPTIONS;
    options.gauge = own->gauge;
    options.mesons = &(lattask_staggered_meson){{1, 1, 1}, {15, 14, 1}};
    options.meson_count = 1;
    options.nucleon = true;
    const lattask_staggered_options naive = action_options(LATTASK_NAIVE);
    const lattask_solve_options solver = short_solve();
    lattask_staggered_quark quark = {.mass = 2};
    lattask_staggered_spectrum spectrum = {own->values, own->values + (ptrdiff_t)2 * EXTENT,
                                           .reports = &(lattask_solve_report){0}};
    (void)(did(own, lattask_staggered_create(own->gauge, &naive, &quark.links)) &&
           did(own, lattask_staggered_hadrons(1, &quark, &options, &solver, &spectrum)));
    lattask_staggered_free(quark.links);
}

static void contract_spinors(job *own)
{
    lattask_hadron_options options = LATTASK_HADRON_OPTIONS;
    options.sink_width = 0.5;
    options.gauge = own->gauge;
    const lattask_solve_options solver = short_solve();
    lattask_field *density = new_field(own, LATTASK_COMPLEX, LATTASK_BOTH, 1), *copy = NULL;
    lattask_wilson *wilson = NULL;
    lattask_propagator found = {0};
    (void)(did(own, lattask_wilson_create(own->gauge, NULL, &wilson)) &&
           did(own, lattask_wilson_propagator(wilson, &options, &solver, &found, &(lattask_solve_report){0},
                                              NULL)) &&
           did(own, lattask_pcac_mass(&found, 0, own->values)) &&
           did(own, lattask_propagator_copy(&found, &copy)) && did(own, lattask_smear_sink(copy, &options)) &&
           did(own, lattask_meson_densities(density, copy, copy, &(lattask_gamma_pair){15, 15})) &&
           did(own, lattask_slice_sums(density, NULL, &own->values[1])));
    lattask_field_free(copy);
    lattask_field_free(found.source);
    lattask_field_free(found.solution);
    lattask_wilson_free(wilson);
}

static void wilson_quarks(void)
{
    for (int solver = LATTASK_BICGSTAB; solver <= LATTASK_CG; solver++)
        fail_each(wilson_pion, 1, solver);
    fail_each(hadrons, 1, 0);
    fail_some(contract_spinors, 1, 0);
}

static void spins_and_tastes(void)
{
    fail_each(staggered_hadrons, 1, 0);
}

static void estimate(job *own)
{
    const lattask_staggered_options naive = action_options(LATTASK_NAIVE);
    const lattask_planned_quark quark = {&naive, 1, 2, LATTASK_SINGLE};
    const lattask_staggered_meson pion = {{15, 15, 1}, {15, 15, 1}};
    lattask_staggered_hadron_options hadrons = LATTASK_STAGGERED_HADRON_OPTIONS;
    lattask_all_to_all_options low = LATTASK_ALL_TO_ALL_OPTIONS;
    hadrons.mesons = low.mesons = &pion;
    hadrons.meson_count = low.meson_count = 1;
    const lattask_lattice *on = own->lattice;
    lattask_cost costs[8];
    if (did(own, lattask_deflated_pion_cost(on, &naive, 1, &quark.mass, NULL, NULL, 2, LATTASK_SINGLE,
                                            &costs[0])) &&
        did(own, lattask_staggered_hadrons_cost(on, 1, &quark, &hadrons, NULL, &costs[1])) &&
        did(own, lattask_low_mode_average_cost(on, 1, &quark, &hadrons, NULL, &costs[2])) &&
        did(own, lattask_staggered_eigen_cost(on, &naive, 2, NULL, &costs[3], NULL)) &&
        did(own, lattask_all_to_all_cost(on, &naive, 2, LATTASK_SINGLE, 1, &low, &costs[4])) &&
        did(own, lattask_wilson_cost(on, NULL, LATTASK_HALF, &costs[5])) &&
        did(own, lattask_multigrid_cost(on, NULL, NULL, &costs[6])) &&
        did(own, lattask_multigrid_pion_cost(on, NULL, NULL, NULL, NULL, 0.12, &costs[7])))
        for (size_t i = 0; i < COUNT_OF(costs); i++)
            own->values[i] = costs[i].bytes;
}

static void costs(void)
{
    fail_some(estimate, 1, 0);
}

TEST_SUITE(TEST(staggered_quarks), TEST(wilson_quarks), TEST(spins_and_tastes), TEST(costs))
