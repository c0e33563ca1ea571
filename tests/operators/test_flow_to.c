/* The flow up to a given time, against single steps. */
#include "tests/support/fixtures.h"

#include <math.h>

static const int DIMS[4] = {4, 4, 4, 6};

enum { MOST_POINTS = 64, TOPOLOGY_VALUES = 2 + 2 * 6 };

struct record {
    int count, fail_at;
    lattask_flow_point points[MOST_POINTS];
    double times[MOST_POINTS], energies[MOST_POINTS];
};

/* It reads each result as late as it may. */
static lattask_status record_point(void *context, const lattask_flow_point *point)
{
    struct record *record = context;
    REQUIRE(point->step == record->count && record->count < MOST_POINTS);
    record->points[record->count] = *point;
    record->times[record->count++] = point->time;
    const int oldest = record->count - LATTASK_FLOW_POINTS_KEPT;
    for (int i = oldest; point->topology && i < (point->is_last ? record->count : oldest + 1); i++)
        if (i >= 0)
            record->energies[i] = wait_for(record->points[i].topology, TOPOLOGY_VALUES)[0];
    return record->count == record->fail_at ? LATTASK_ERROR_FILE : LATTASK_OK;
}

static lattask_flow_options recorded(struct record *record, double time, double dt)
{
    lattask_flow_options options = LATTASK_FLOW_OPTIONS;
    options.time = time;
    options.dt = dt;
    options.observe = record_point;
    options.observe_context = record;
    return options;
}

static lattask_field *rough_field(setting on)
{
    return upload(on, ref_random_gauge(DIMS, 1, 0.9));
}

static void fixed_steps_end_on_the_time_and_give_the_scales(void)
{
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    lattask_field *gauge = rough_field(on), *by_hand = rough_field(on);
    struct record record = {0};
    lattask_flow_options options = recorded(&record, 20.5 / 32, 1.0 / 32);
    options.reference = 0.02;
    lattask_flow_report report;
    REQUIRE_OK(lattask_flow_to(make_smoother(gauge), &options, &report));
    REQUIRE(report.steps == 21 && report.time == options.time && record.count == 22);

    lattask_smoother *smoother = make_smoother(by_hand);
    lattask_result *result = make_result(on);
    for (int step = 0; step <= 21; step++) {
        REQUIRE_OK(lattask_flow(smoother, LATTASK_WILSON_FLOW, step == 21 ? 1.0 / 64 : 1.0 / 32, step > 0));
        REQUIRE_OK(lattask_topology_by_slice(by_hand, LATTASK_CLOVER_LEAF, result));
        CHECK_SAME_BITS(&record.energies[step], wait_for(result, TOPOLOGY_VALUES), 1);
        CHECK(record.times[step] == fmin(step, 20.5) / 32 && record.points[step].is_last == (step == 21));
    }
    CHECK_FIELDS_SAME(download(gauge, 0), download(by_hand, 0));
    double t0 = 0, w0 = 0;
    REQUIRE_OK(lattask_flow_scales(record.times, record.energies, 22, options.reference, &t0, &w0));
    CHECK(t0 > 0 && report.t0 == t0 && w0 > 0 && report.w0 == w0);
}

static void rounding_adds_no_step_and_an_unwanted_scale_no_measurement(void)
{
    lattask_smoother *smoother = make_smoother(rough_field(make_setting(DIMS, 1, 1, LATTASK_SINGLE)));
    for (int steps = 0; steps <= 7; steps += 7) {
        struct record record = {0};
        lattask_flow_options options = recorded(&record, steps / 100.0, 0.01);
        options.reference = 0;
        lattask_flow_report report;
        REQUIRE_OK(lattask_flow_to(smoother, &options, &report));
        CHECK(report.steps == steps && report.time == options.time && isnan(report.t0) && isnan(report.w0));
        CHECK(record.points[steps].is_last && record.points[steps].topology == NULL);
    }
}

static void adaptive_steps_end_on_the_time_or_at_the_energy(void)
{
    const setting on = make_setting(DIMS, 2, 1, LATTASK_DOUBLE);
    struct record whole = {0}, part = {0};
    lattask_flow_options options = recorded(&whole, 0.5, 0.01);
    options.tolerance = 1e-3;
    lattask_flow_report report;
    REQUIRE_OK(lattask_flow_to(make_smoother(rough_field(on)), &options, &report));
    REQUIRE(report.time == 0.5 && report.steps > 4 && report.steps < 50);

    options.observe_context = &part;
    options.stop_at = whole.times[3] * whole.times[3] * whole.energies[3];
    REQUIRE_OK(lattask_flow_to(make_smoother(rough_field(on)), &options, &report));
    CHECK(report.steps == 3 && report.time == whole.times[3] && part.points[3].is_last &&
          !part.points[2].is_last);

    options.observe = NULL;
    options.max_steps = 2;
    CHECK_FAILS(lattask_flow_to(make_smoother(rough_field(on)), &options, &report), LATTASK_ERROR_NUMERIC,
                "2 steps have reached only t = ");
    CHECK(report.steps == 2 && report.time == whole.times[2]);
}

static void an_observer_ends_the_flow_and_bad_options_start_none(void)
{
    lattask_smoother *smoother = make_smoother(rough_field(make_setting(DIMS, 1, 1, LATTASK_DOUBLE)));
    struct record record = {.fail_at = 3};
    lattask_flow_options options = recorded(&record, 1, 0.01);
    lattask_flow_report report;
    CHECK(lattask_flow_to(smoother, &options, &report) == LATTASK_ERROR_FILE && report.steps == 2);

    options.max_steps = 99;
    CHECK_FAILS(lattask_flow_to(smoother, &options, &report), LATTASK_ERROR_ARGUMENT, "more than 99 steps");
    CHECK(report.steps == 0 && report.time == 0 && isnan(report.t0) && isnan(report.w0));
    options = recorded(&record, NAN, 0.01);
    CHECK_FAILS(lattask_flow_to(smoother, &options, NULL), LATTASK_ERROR_ARGUMENT, "the time is nan");
    options = recorded(&record, 1, 0);
    CHECK_FAILS(lattask_flow_to(smoother, &options, NULL), LATTASK_ERROR_ARGUMENT, "dt is 0");
    CHECK_FAILS(lattask_flow_to(NULL, NULL, NULL), LATTASK_ERROR_ARGUMENT, "smoother is NULL");
    CHECK(record.count == 3);
}

TEST_SUITE(TEST(fixed_steps_end_on_the_time_and_give_the_scales),
           TEST(rounding_adds_no_step_and_an_unwanted_scale_no_measurement),
           TEST(adaptive_steps_end_on_the_time_or_at_the_energy),
           TEST(an_observer_ends_the_flow_and_bad_options_start_none))
