#include "tests/memory/job.h"

#include "tests/memory/allocator.h"

#include <string.h>

const int DIMS[4] = {EXTENT, EXTENT, EXTENT, EXTENT};

bool did(job *own, lattask_status status)
{
    if (status != LATTASK_OK && own->status == LATTASK_OK) {
        own->status = status;
        snprintf(own->message, sizeof own->message, "%s", lattask_error_message());
    }
    return own->status == LATTASK_OK;
}

bool measured(job *own, lattask_field *gauge)
{
    return did(own, lattask_plaquette(gauge, own->result)) &&
           did(own, lattask_result_wait(own->result, own->values, 2));
}

lattask_field *new_field(job *own, lattask_kind kind, lattask_parity parity, int batch)
{
    lattask_field **field = &own->fields[own->field_count++];
    did(own, lattask_field_create((lattask_space){own->lattice, kind, parity}, LATTASK_DOUBLE, batch, field));
    return *field;
}

lattask_field *new_noise(job *own, lattask_kind kind, lattask_parity parity, int batch)
{
    lattask_field *field = new_field(own, kind, parity, batch);
    did(own, lattask_noise(field, LATTASK_Z2, 1, 0));
    return field;
}

lattask_solve_options short_solve(void)
{
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.max_iterations = 2;
    return options;
}

typedef struct trial {
    void (*run)(job *);
    int tiles, variant;
    bool is_long, has_modes;
} trial;

static job prepare(trial what)
{
    const setting on = make_setting(DIMS, 1, what.tiles, LATTASK_DOUBLE);
    job own = {test_runtime(),  on.lattice,           upload(on, ref_random_gauge(DIMS, 5, 0.3)),
               make_result(on), scratch_path("file"), .variant = what.variant};
    if (what.has_modes) {
        lattask_staggered *links = make_links(own.gauge, action_options(LATTASK_NAIVE));
        own.modes = find_pairs(staggered_operator(links, 0, LATTASK_EVEN), 1, LATTASK_SINGLE, 1e-2);
    }
    return own;
}

static job attempt(trial what, job own)
{
    what.run(&own);
    while (own.field_count > 0)
        lattask_field_free(own.fields[--own.field_count]);
    return own;
}

static void fail_in_turn(trial what)
{
    const size_t mark = defer_mark();
    job fresh = prepare(what);
    const job usual = attempt(what, fresh);
    CHECK_THAT(usual.status == LATTASK_OK && usual.values[0] != 0, "variant %d: %s", what.variant,
               usual.message);
    repeats_counted = what.is_long ? 2 : 0; /* the second finds what a loop leaves of the first */
    long number = 0;
    for (bool failed = usual.status == LATTASK_OK; failed;
         number = what.is_long ? next_to_fail(number) : number + 1) {
        fail_allocation(number);
        const job own = attempt(what, fresh);
        failed = allocation_has_failed();
        test_context("variant %d, allocation %ld", what.variant, number);
        if (own.status == LATTASK_OK)
            CHECK_SAME_BITS(own.values, usual.values, VALUES);
        else
            CHECK_THAT(failed && own.status == LATTASK_ERROR_MEMORY && strstr(own.message, "memory") != NULL,
                       "status %d: %s", own.status, own.message);
        if (strstr(own.message, "the runtime must stop") != NULL) {
            release_to(mark);
            stop_test_runtime();
            fresh = prepare(what);
        }
    }
    repeats_counted = 0;
    CHECK(number > 2);
    release_to(mark);
}

void fail_each(void (*run)(job *), int tiles, int variant)
{
    fail_in_turn((trial){run, tiles, .variant = variant});
}

void fail_some(void (*run)(job *), int tiles, int variant)
{
    fail_in_turn((trial){run, tiles, variant, .is_long = true});
}

void fail_some_with_modes(void (*run)(job *), int variant)
{
    fail_in_turn((trial){run, 1, variant, .is_long = true, .has_modes = true});
}
