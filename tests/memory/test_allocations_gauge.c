/* Fails the allocations of what changes and measures gauge fields. */
#include "tests/memory/job.h"

static lattask_field *copied(job *own)
{
    lattask_field *gauge = NULL;
    did(own, lattask_gauge_create(own->lattice, LATTASK_DOUBLE, &gauge));
    own->fields[own->field_count++] = gauge;
    did(own, lattask_field_copy(gauge, own->gauge));
    return gauge;
}

static void update_and_exchange(job *own)
{
    static double array[EXTENT * EXTENT * EXTENT * EXTENT * 4 * 18];
    lattask_field *gauge = copied(own);
    (void)(did(own, lattask_heat_bath(gauge, 6, 1, 0)) && did(own, lattask_overrelax(gauge)) &&
           did(own, lattask_unitarize(gauge, gauge, NULL, NULL)) &&
           did(own, lattask_field_export(gauge, array, sizeof array, NULL)) &&
           did(own, lattask_field_import(gauge, array, sizeof array, NULL)) &&
           did(own, lattask_polyakov_loop(gauge, own->result)) &&
           did(own, lattask_topology_by_slice(gauge, LATTASK_FIVE_LOOP, own->result)) &&
           measured(own, gauge));
}

static lattask_status keep_plaquette(void *own, int number, lattask_field *configuration, double plaquette)
{
    (void)configuration;
    ((job *)own)->values[number] = plaquette;
    return LATTASK_OK;
}

static void run_a_chain(job *own)
{
    const lattask_chain_options options = {sizeof options, 6, 1, 0, 1, 2, .keep = keep_plaquette, own};
    did(own, lattask_chain_run(copied(own), &options));
}

static void follow_paths(job *own)
{
    static const int path[] = {LATTASK_X, LATTASK_T, -LATTASK_X, -LATTASK_T};
    lattask_field *out = new_field(own, LATTASK_MATRIX, LATTASK_BOTH, 1);
    (void)(did(own, lattask_transport(out, own->gauge, NULL, 3, path, LATTASK_PERIODIC)) &&
           did(own, lattask_loop_trace(own->gauge, 4, path, own->result)) &&
           did(own, lattask_result_wait(own->result, own->values, 2)) &&
           did(own, lattask_wilson_loops(own->gauge, 1, 2, &own->values[2])) &&
           did(own, lattask_action_loops(own->gauge, &own->values[4])));
}

static void fatten(job *own)
{
    const lattask_path_weights weights = {1, 0.1, 0.01, 0.001, 0.1, 0.1};
    lattask_field *fat = copied(own), *naik = copied(own);
    (void)(did(own, lattask_fatten(fat, naik, own->gauge, &weights)) && measured(own, fat));
}

static void fix_the_gauge(job *own)
{
    lattask_fix_options options = LATTASK_FIX_OPTIONS;
    options.condition = (lattask_gauge_condition)own->variant;
    options.max_iterations = 1;
    lattask_field *gauge = copied(own), *g = new_field(own, LATTASK_MATRIX, LATTASK_BOTH, 1);
    (void)(did(own, lattask_gauge_fix(gauge, &options, g, &(lattask_fix_report){0})) &&
           did(own, lattask_gauge_transform(gauge, g)) &&
           did(own, lattask_gauge_theta(gauge, options.condition, own->result)) &&
           did(own, lattask_result_wait(own->result, own->values, 3)));
}

static void gauge_fields(void)
{
    fail_each(update_and_exchange, 2, 0);
    fail_some(run_a_chain, 1, 0);
    fail_some(follow_paths, 2, 0);
    fail_some(fatten, 1, 0);
    for (int condition = LATTASK_LANDAU; condition <= LATTASK_COULOMB; condition++)
        fail_some(fix_the_gauge, 2, condition);
}

static void smooth(job *own)
{
    const lattask_smear_options options = LATTASK_SMEAR_OPTIONS((lattask_smearing)own->variant);
    lattask_field *gauge = copied(own);
    lattask_smoother *smoother = NULL;
    double dt = 0.01, taken = 0;
    (void)(did(own, lattask_smoother_create(gauge, &smoother)) &&
           did(own, own->variant <= LATTASK_HYP
                        ? lattask_smear(smoother, &options, 1)
                        : lattask_flow_adaptive(smoother, LATTASK_SYMANZIK_FLOW, 1, &dt, &taken)) &&
           measured(own, gauge));
    lattask_smoother_free(smoother);
}

static void flow_to_a_time(job *own)
{
    lattask_flow_options options = LATTASK_FLOW_OPTIONS;
    options.time = options.dt;
    lattask_field *gauge = copied(own);
    lattask_smoother *smoother = NULL;
    (void)(did(own, lattask_smoother_create(gauge, &smoother)) &&
           did(own, lattask_flow_to(smoother, &options, NULL)) && measured(own, gauge));
    lattask_smoother_free(smoother);
}

static void smearing_and_flow(void)
{
    fail_some(flow_to_a_time, 1, 0);
    for (int variant = LATTASK_STOUT; variant <= LATTASK_HYP + 1; variant++)
        fail_each(smooth, 2, variant);
}

static void kick_and_move(job *own)
{
    const lattask_loop_weights weights = {6, -0.3, 0.01};
    lattask_field *gauge = copied(own), *momenta = NULL;
    lattask_action *action = NULL;
    (void)(did(own, lattask_momenta_create(own->lattice, &momenta)) &&
           did(own, lattask_gauge_action(own->lattice, &weights, &action)) &&
           did(own, lattask_momenta_refresh(momenta, 1)) &&
           did(own, lattask_action_force(action, gauge, 0.1, momenta)) &&
           did(own, lattask_move_links(gauge, gauge, 0.1, momenta)) &&
           did(own, lattask_action_energy(action, gauge, &own->values[0])) &&
           did(own, lattask_kinetic_energy(momenta, &own->values[1])));
    lattask_action_free(action);
    lattask_field_free(momenta);
}

static void make_a_trajectory(job *own)
{
    lattask_field *gauge = copied(own);
    lattask_action *action = NULL;
    lattask_integrator *integrator = NULL;
    const lattask_time_scale scale = {sizeof scale, LATTASK_FORCE_GRADIENT, 1, &action, .inner_steps = 1};
    const lattask_hmc_options options = {sizeof options, .length = 0.1, .steps = 1, .acceptance = 0.8};
    lattask_trajectory made = {0};
    (void)(did(own, lattask_gauge_action(own->lattice, &(lattask_loop_weights){6, 0, 0}, &action)) &&
           did(own, lattask_integrator_create(&scale, &integrator)) &&
           did(own, lattask_hmc_update(integrator, gauge, &options, &made, 0)) &&
           did(own, lattask_action_slopes(action, gauge, 1, 0, &own->values[0], &own->values[1])));
    lattask_integrator_free(integrator);
    lattask_action_free(action);
}

/* The fewest poles and iterations that a multi-shift solve can have. */
static void refresh_and_kick(job *own)
{
    const lattask_rational r = {
        .poles = 2, .constant = 1, .residues = {1, 1}, .shifts = {100, 200}, .high = 64};
    const lattask_pseudofermion heavy = {
        1,           1,         .masses = {5}, .flavours = {1}, .heat_bath.high = 64, .heat_bath.constant = 1,
        .energy = r, .force = r};
    lattask_rhmc_options options = LATTASK_RHMC_OPTIONS;
    options.force_tolerance = 1e-3;
    lattask_field *momenta = NULL;
    lattask_action *action = NULL;
    (void)(did(own, lattask_momenta_create(own->lattice, &momenta)) &&
           did(own, lattask_rhmc_action(own->lattice, 1, &heavy, &options, &action)) &&
           did(own, lattask_action_refresh(action, own->gauge, 1)) &&
           did(own, lattask_action_force(action, own->gauge, 0.1, momenta)) &&
           did(own, lattask_kinetic_energy(momenta, own->values)));
    lattask_action_free(action);
    lattask_field_free(momenta);
}

static void plan_and_integrate(job *own)
{
    static lattask_pseudofermion pseudofermions[LATTASK_MAX_PSEUDOFERMIONS];
    lattask_rhmc_options rough = LATTASK_RHMC_OPTIONS;
    rough.fit_error = rough.force_fit_error = rough.tolerance = rough.force_tolerance = 1e-2;
    lattask_dynamics dynamics = LATTASK_DYNAMICS;
    dynamics.scheme = LATTASK_LEAPFROG;
    dynamics.pseudofermions = pseudofermions;
    dynamics.rhmc = &rough;
    lattask_field *gauge = copied(own), *momenta = new_field(own, LATTASK_ALGEBRA, LATTASK_BOTH, 4);
    lattask_integrator *integrator = NULL;
    lattask_cost cost;
    (void)(did(own, lattask_symanzik_weights(6, 1, 2, &dynamics.weights)) &&
           did(own, lattask_rhmc_plan(2, (double[]){5, 6}, (int[]){1, 1}, (double[]){0, -0.1}, &rough,
                                      pseudofermions, &dynamics.count)) &&
           (own->variant ? did(own, lattask_hmc_cost(own->lattice, &dynamics, NULL, 1, &cost))
                         : did(own, lattask_dynamics_integrator(own->lattice, &dynamics, &integrator)) &&
                               did(own, lattask_integrator_refresh(integrator, gauge, 1)) &&
                               did(own, lattask_integrate(integrator, gauge, momenta, 0.01, 1)) &&
                               did(own, lattask_hamiltonian(integrator, gauge, momenta, &own->values[1]))) &&
           measured(own, gauge));
    lattask_integrator_free(integrator);
}

static void differentiate_links(job *own)
{
    lattask_field *x = new_noise(own, LATTASK_VECTOR, LATTASK_EVEN, 1);
    lattask_field *momenta = new_field(own, LATTASK_ALGEBRA, LATTASK_BOTH, 4);
    lattask_hisq *hisq = NULL;
    lattask_staggered *links = NULL;
    (void)(did(own, lattask_hisq_create(own->gauge, NULL, &hisq)) &&
           did(own, lattask_hisq_links(hisq, -0.1, &links)) &&
           did(own, lattask_hisq_force(hisq, 2,
                                       (lattask_hisq_term[]){{x, .weight = 1}, {x, 1, .naik_epsilon = -0.1}},
                                       1, momenta)) &&
           did(own, lattask_kinetic_energy(momenta, own->values)));
    lattask_hisq_free(hisq);
}

static void sea_quarks(void)
{
    fail_each(refresh_and_kick, 1, 0);
    fail_some(differentiate_links, 1, 0);
    for (int only_costs = 0; only_costs < 2; only_costs++)
        fail_some(plan_and_integrate, 1, only_costs);
}

static void gauge_dynamics(void)
{
    fail_each(kick_and_move, 2, 0);
    fail_each(make_a_trajectory, 1, 0);
}

static void fit_and_resample(job *own)
{
    lattask_rational root;
    did(own, lattask_jackknife((double[]){1, 2, 4}, 3, 1, NULL, &own->values[2], &own->values[3]));
    for (int i = 0; i < 2; i++)
        if (did(own, lattask_rational_fit(1, &(lattask_power){1, 0.5 - i}, 0, 90, 1e-4, &root)))
            own->values[i] = lattask_rational_value(&root, 3);
}

static void estimate(job *own)
{
    lattask_cost costs[4];
    if (did(own, lattask_field_cost(lattask_field_space(own->gauge), LATTASK_DOUBLE, 4, &costs[0])) &&
        did(own, lattask_chain_cost(own->lattice, NULL, 1, &costs[1])) &&
        did(own, lattask_gauge_fix_cost(own->lattice, NULL, &costs[2])) &&
        did(own, lattask_loops_cost(own->lattice, 1, 1, &costs[3])))
        for (size_t i = 0; i < COUNT_OF(costs); i++)
            own->values[i] = costs[i].bytes;
}

static void work_on_the_host(void)
{
    fail_each(fit_and_resample, 1, 0);
    fail_some(estimate, 1, 0);
}

TEST_SUITE(TEST(gauge_fields), TEST(smearing_and_flow), TEST(gauge_dynamics), TEST(sea_quarks),
           TEST(work_on_the_host))
