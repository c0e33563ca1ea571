/* The quenched Markov chain, against its sweeps. */
#include "tests/support/fixtures.h"

static const int DIMS[4] = {4, 4, 4, 4};

enum { MOST_UPDATES = 80, MOST_CONFIGURATIONS = 3 };

struct record {
    int next_update, next_number, fail_at;
    double history[MOST_UPDATES], plaquettes[MOST_CONFIGURATIONS];
    ref_field configurations[MOST_CONFIGURATIONS];
};

static lattask_status note(void *context, int updates, double plaquette)
{
    struct record *record = context;
    REQUIRE(updates == record->next_update++ && updates < MOST_UPDATES);
    record->history[updates] = plaquette;
    return LATTASK_OK;
}

static lattask_status keep(void *context, int number, lattask_field *configuration, double plaquette)
{
    struct record *record = context;
    REQUIRE(number == record->next_number++ && number < MOST_CONFIGURATIONS);
    record->configurations[number] = download(configuration, 0);
    record->plaquettes[number] = plaquette;
    return record->next_number == record->fail_at ? LATTASK_ERROR_FILE : LATTASK_OK;
}

static lattask_chain_options recorded(struct record *record, int thermalization, int separation, int count)
{
    lattask_chain_options options = LATTASK_CHAIN_OPTIONS;
    options.beta = 5.7;
    options.seed = 9;
    options.thermalization = thermalization;
    options.separation = separation;
    options.count = count;
    options.progress = note;
    options.keep = keep;
    options.context = record;
    return options;
}

/* The second schedule keeps a configuration while the updates are as far ahead as they go. */
static void a_chain_is_its_sweeps_in_turn(void)
{
    static const int schedules[][3] = {{0, 1, 3}, {2, 70, 2}};
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    for (size_t i = 0; i < COUNT_OF(schedules); i++) {
        struct record record = {0};
        const lattask_chain_options options =
            recorded(&record, schedules[i][0], schedules[i][1], schedules[i][2]);
        lattask_field *gauge = make_gauge(on), *by_hand = make_gauge(on);
        REQUIRE_OK(lattask_chain_run(gauge, &options));
        REQUIRE(record.next_number == options.count);
        for (int updates = 0, number = 0; number < options.count; updates++) {
            if (updates > 0)
                REQUIRE_OK(lattask_heat_bath(by_hand, 5.7, 9, (uint32_t)updates - 1));
            for (int sweep = 0; updates > 0 && sweep < 4; sweep++)
                REQUIRE_OK(lattask_overrelax(by_hand));
            const double *planes = measure(on, lattask_plaquette, by_hand, 2);
            CHECK(record.history[updates] == (planes[0] + planes[1]) / 2);
            if (updates == options.thermalization + number * options.separation) {
                CHECK(record.plaquettes[number] == record.history[updates]);
                CHECK_FIELDS_SAME(record.configurations[number++], download(by_hand, 0));
            }
        }
        CHECK_FIELDS_SAME(download(gauge, 0), download(by_hand, 0));
    }
}

static void a_chain_that_is_ended_and_resumed_keeps_its_bits(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    struct record record = {.fail_at = 2};
    lattask_chain_options options = recorded(&record, 3, 2, 3);
    CHECK(lattask_chain_run(make_gauge(on), &options) == LATTASK_ERROR_FILE);
    REQUIRE(record.next_number == 2 && record.next_update == 6);

    lattask_field *resumed = upload(on, record.configurations[1]), *unbroken = make_gauge(on);
    record.next_update = 5;
    options.first = 2;
    REQUIRE_OK(lattask_chain_run(resumed, &options));
    options.first = 3;
    REQUIRE_OK(lattask_chain_run(resumed, &options));
    CHECK(record.next_number == 3 && record.next_update == 8);

    options.first = 0;
    options.progress = NULL;
    options.keep = NULL;
    REQUIRE_OK(lattask_chain_run(unbroken, &options));
    CHECK_FIELDS_SAME(download(resumed, 0), download(unbroken, 0));
}

static void bad_options_start_no_chain(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    struct record record = {0};
    lattask_chain_options options = recorded(&record, 1, 0, 2);
    CHECK_FAILS(lattask_chain_run(make_gauge(on), &options), LATTASK_ERROR_ARGUMENT, "the separation is 0");
    options = recorded(&record, 1, 1 << 20, 1 << 20);
    CHECK_FAILS(lattask_chain_run(make_gauge(on), &options), LATTASK_ERROR_ARGUMENT, "the number of updates");
    options = recorded(&record, 1, 1, 1);
    CHECK_FAILS(lattask_chain_run(make_vector(on, LATTASK_BOTH, 1), &options), LATTASK_ERROR_ARGUMENT,
                "gauge");
    options.beta = -1;
    CHECK_FAILS(lattask_chain_run(make_gauge(on), &options), LATTASK_ERROR_ARGUMENT, "beta is -1");
    CHECK(record.next_update == 0);
}

TEST_SUITE(TEST(a_chain_is_its_sweeps_in_turn), TEST(a_chain_that_is_ended_and_resumed_keeps_its_bits),
           TEST(bad_options_start_no_chain))
