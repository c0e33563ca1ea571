/* Chains of trajectories: restoring them, stopping them, and what a failure leaves. */
#include "tests/operators/dynamics/motion.h"

#include <math.h>
#include <string.h>

static const int DIMS[4] = {4, 4, 4, 4};
static const lattask_loop_weights WILSON = {4.5, 0, 0};

static void a_restored_chain_keeps_its_bits(void)
{
    enum { COUNT = 12, STOP = 5 };
    const setting whole = make_setting(DIMS, 1, 1, LATTASK_DOUBLE),
                  cut = make_setting(DIMS, 2, 2, LATTASK_DOUBLE);
    const lattask_hmc_options options = chain_options(8, 0);
    lattask_integrator *integrator = time_scale(LATTASK_OMELYAN, make_gauge_action(whole, WILSON), NULL, 1);
    lattask_field *unbroken = make_gauge(whole), *stopped = make_gauge(whole);
    const lattask_trajectory *wanted = run_chain(integrator, unbroken, options, COUNT);
    lattask_trajectory history[COUNT];
    memcpy(history, run_chain(integrator, stopped, options, STOP), STOP * sizeof *history);

    lattask_field *restored = upload(cut, download(stopped, 0));
    integrator = time_scale(LATTASK_OMELYAN, make_gauge_action(cut, WILSON), NULL, 1);
    for (int number = STOP; number < COUNT; number++) {
        REQUIRE_OK(lattask_hmc_update(integrator, restored, &options, history, number));
        CHECK_SAME_BITS(&history[number].delta_h, &wanted[number].delta_h, 1);
    }
    CHECK_FIELDS_SAME(download(restored, 0), download(unbroken, 0));
}

static void a_failure_leaves_the_field(void)
{
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    struct relay *relay = make_relay(make_gauge_action(on, WILSON));
    lattask_integrator *integrator = time_scale(LATTASK_FORCE_GRADIENT, relay_action(on, relay), NULL, 1);
    lattask_field *gauge = upload(on, ref_random_gauge(DIMS, 3, 0.4));
    const ref_field links = download(gauge, 0);
    lattask_trajectory history[1] = {{.steps = -1}};
    for (relay->failing_force = 1; relay->failing_force <= 4; relay->failing_force++) {
        relay->forces = 0;
        CHECK_FAILS(lattask_hmc_update(integrator, gauge, NULL, history, 0), LATTASK_ERROR_NUMERIC,
                    "trajectory 1: the relay: ");
        CHECK(relay->forces == relay->failing_force);
    }
    relay->failing_force = 0;
    relay->energy_error = INFINITY;
    CHECK_FAILS(lattask_hmc_update(integrator, gauge, NULL, history, 0), LATTASK_ERROR_NUMERIC,
                "delta H is not finite");
    CHECK_FIELDS_SAME(download(gauge, 0), links);
    CHECK(history->steps == -1);

    const lattask_hmc_options options = chain_options(-1, 0);
    CHECK_FAILS(lattask_hmc_update(integrator, gauge, &options, history, 0), LATTASK_ERROR_ARGUMENT,
                "thermalization is -1");
}

static lattask_status stop_at_the_third_step(void *calls, int step, int steps)
{
    CHECK(step == (*(int *)calls)++ && steps == 5);
    return step < 2 ? LATTASK_OK : LATTASK_ERROR_INTERRUPTED;
}

static void progress_sees_the_outer_steps_and_may_stop_them(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_integrator *inner = time_scale(LATTASK_LEAPFROG, make_gauge_action(on, WILSON), NULL, 1);
    lattask_integrator *integrator = time_scale(LATTASK_OMELYAN, make_gauge_action(on, WILSON), inner, 2);
    lattask_field *gauge = make_gauge(on);
    int calls = 0;
    lattask_hmc_options options = chain_options(4, 5);
    options.progress = stop_at_the_third_step;
    options.progress_context = &calls;
    CHECK_FAILS(lattask_momenta_refresh(NULL, 0), LATTASK_ERROR_ARGUMENT, "is NULL"); /* an older message */
    CHECK_FAILS(lattask_hmc_update(integrator, gauge, &options, &(lattask_trajectory){0}, 0),
                LATTASK_ERROR_INTERRUPTED, "trajectory 1: the progress function has failed");
    CHECK(calls == 3);
    CHECK_FIELDS_SAME(download(gauge, 0), download(make_gauge(on), 0));
}

static void a_step_that_blows_up_spoils_no_start(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_integrator *integrator = time_scale(LATTASK_LEAPFROG, make_gauge_action(on, WILSON), NULL, 1);
    const lattask_trajectory *coarse = run_chain(integrator, make_gauge(on), chain_options(4, 1), 1),
                             *usual = run_chain(integrator, make_gauge(on), chain_options(4, 8), 1);
    CHECK(!coarse->accepted && coarse->plaquette == 1);
    CHECK(usual->accepted && usual->delta_h > 10);
}

static void tuning_gives_up_on_a_wrong_force(void)
{
    enum { COUNT = 40 };
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    struct relay *relay = make_relay(make_gauge_action(on, WILSON));
    relay->force_error = 0.3;
    lattask_integrator *integrator = time_scale(LATTASK_LEAPFROG, relay_action(on, relay), NULL, 1);
    const lattask_hmc_options options = chain_options(COUNT, 0);
    lattask_field *gauge = make_gauge(on);
    lattask_trajectory history[COUNT];
    lattask_status status = LATTASK_OK;
    for (int number = 0; number < COUNT && status == LATTASK_OK; number++)
        status = lattask_hmc_update(integrator, gauge, &options, history, number);
    CHECK_FAILS(status, LATTASK_ERROR_NUMERIC, "a force may not match its energy");
}

TEST_SUITE(TEST(a_restored_chain_keeps_its_bits), TEST(a_failure_leaves_the_field),
           TEST(progress_sees_the_outer_steps_and_may_stop_them), TEST(a_step_that_blows_up_spoils_no_start),
           TEST(tuning_gives_up_on_a_wrong_force))
