#include "runtime/lattice/result.h"

#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"
#include "runtime/lattice/field.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/tasks/access.h"

#include <starpu.h>

#include <stdlib.h>
#include <string.h>

static void empty(lattask_result *result)
{
    lattask_lattice *lattice = result->lattice;
    for (int tile = 0; result->tiles != NULL && tile < lattice->tile_count; tile++) {
        lt_data_discard(&lattice->runtime->tasks, &result->tiles[tile].planes);
        lt_data_discard(&lattice->runtime->tasks, &result->tiles[tile].blocks);
    }
    lt_data_discard(&lattice->runtime->tasks, &result->data);
    lt_checks_clear(&result->checks);
    free(result->tiles);
    free(result->host_copy);
    *result = (lattask_result){.lattice = lattice};
}

/* What it held with another count is lost. */
static bool resize(lattask_result *result, int count, bool has_slices)
{
    if (result->count == count)
        return true;
    empty(result);
    lattask_lattice *lattice = result->lattice;
    const size_t numbers = (size_t)count * (size_t)(has_slices ? 1 + lattice->dims[LT_T] : 1);
    result->count = count;
    result->value_count = (size_t)count;
    result->host_copy = lt_allocate(numbers, sizeof(double), "a result");
    result->tiles = lt_allocate((size_t)lattice->tile_count, sizeof *result->tiles, "a result");
    lt_data_reserve(&lattice->runtime->tasks, &result->data, numbers * sizeof(double),
                    lt_place_of(lattice, -1).home, LT_KEEP_FOR_REUSE);
    if (!lt_ok())
        empty(result);
    return lt_ok();
}

static lattask_result *new_result(lattask_lattice *lattice, int count, bool has_slices)
{
    lattask_result *result = lt_allocate(1, sizeof *result, "a result");
    if (result == NULL)
        return NULL;
    result->lattice = lattice;
    if (resize(result, count, has_slices))
        return result;
    free(result);
    return NULL;
}

lattask_result *lt_result_new(lattask_lattice *lattice, int count)
{
    return new_result(lattice, count, true);
}

lattask_result *lt_result_holding(lattask_lattice *lattice, const void *bytes, size_t size)
{
    lattask_result *result = new_result(lattice, (int)(size / sizeof(double)), false);
    lt_result_set(result, bytes);
    return result;
}

lattask_status lattask_result_create(lattask_lattice *lattice, lattask_result **result)
{
    if (LT_GIVEN(result))
        *result = LT_GIVEN(lattice) ? lt_result_new(lattice, 0) : NULL;
    return lt_finish();
}

void lattask_result_free(lattask_result *result)
{
    if (result != NULL)
        empty(result);
    free(result);
}

static bool is_for(const lattask_result *result, const lattask_field *field)
{
    return lt_ok() && LT_REQUIRE(result != NULL, "the result is NULL") &&
           LT_REQUIRE(result->lattice == field->lattice,
                      "the result and the field are on different lattices");
}

static lattask_result *expect(lattask_result *result, int sums, int values, int members,
                              lt_interpreter *interpreter)
{
    if (!lt_ok() || !resize(result, sums, true))
        return NULL;
    result->value_count = (size_t)values;
    result->interpreter = interpreter;
    result->members = members;
    return result;
}

lattask_result *lt_result_expect(lattask_result *result, const lattask_field *field, int sums, int values,
                                 lt_interpreter *interpreter)
{
    return is_for(result, field) ? expect(result, sums, values, 0, interpreter) : NULL;
}

lattask_result *lt_result_expect_members(lattask_result *result, int members, int each)
{
    return expect(result, members * each, members * each, members, NULL);
}

lattask_result *lt_result_expect_each(lattask_result *result, const lattask_field *field, int each)
{
    return is_for(result, field) ? lt_result_expect_members(result, field->shape.batch, each) : NULL;
}

lattask_result *lt_result_of_each(lattask_result *result, const lattask_field *field)
{
    if (LT_REQUIRE(result->lattice == field->lattice,
                   "a coefficient and its field are on different lattices") &&
        LT_REQUIRE(result->members > 0, "a coefficient's result holds no norm or dot product") &&
        LT_REQUIRE(result->members == field->shape.batch,
                   "a coefficient and its field differ in batch size: %d and %d", result->members,
                   field->shape.batch))
        return result;
    return NULL;
}

void lt_result_set(lattask_result *result, const double *values)
{
    void *memory = lt_ok() ? lt_data_acquire(&result->lattice->runtime->tasks, &result->data, STARPU_MAIN_RAM,
                                             LATTASK_WRITE)
                           : NULL;
    if (memory == NULL)
        return;
    if (!LT_SIMULATED)
        memcpy(memory, values, (size_t)result->count * sizeof *values);
    lt_data_release(&result->data, STARPU_MAIN_RAM);
    lt_checks_clear(&result->checks);
}

void lt_result_copy(lattask_result *to, lattask_result *from)
{
    if (!lt_ok())
        return;
    const struct lt_copy shape = {.bytes = (size_t)to->count * sizeof(double), .rows = 1};
    struct lt_step *step = lt_copy_step_new("copy_scalars", lt_place_of(to->lattice, -1), shape);
    if (step == NULL)
        return;
    struct lt_copy *copy = (struct lt_copy *)step->arguments;
    lt_step_bind(step, &copy->to, &to->data, LATTASK_WRITE, 0);
    lt_step_bind(step, &copy->from, &from->data, LATTASK_READ, 0);
    lt_tasks_add(&to->lattice->runtime->tasks, step);
    lt_checks_replace(&to->checks, &from->checks);
}

const double *lt_result_wait(lattask_result *result)
{
    if (!lt_ok())
        return NULL;
    lt_checks_run(&result->checks);
    lattask_runtime *runtime = result->lattice->runtime;

    if (lt_is_dry(result->lattice)) {
        for (size_t i = 0; i < result->data.bytes / sizeof(double); i++)
            result->host_copy[i] = 1;
        return result->host_copy;
    }

    const double *mailed =
        lt_data_await_mail(&runtime->tasks, &result->data, result->data.bytes / sizeof(double));
    if (mailed != NULL)
        return memcpy(result->host_copy, mailed, result->data.bytes);

    /* This thread fetches them itself, which spares the one that launches the GPU's kernels. */
    const int home = lt_place_of(result->lattice, -1).home;
    const bool on_gpu = lt_is_gpu(home) && runtime->machine.tiles_stay_home && !LT_SIMULATED;
    const unsigned node = on_gpu ? lt_memory_of(home) : STARPU_MAIN_RAM;
    const void *memory = lt_data_acquire(&runtime->tasks, &result->data, node, LATTASK_READ);
    if (memory == NULL)
        return NULL;
    const char *failure =
        on_gpu ? lt_gpu_transfer(starpu_worker_get_devid(home), result->host_copy, memory, result->data.bytes)
               : NULL;
    if (!on_gpu && !LT_SIMULATED)
        memcpy(result->host_copy, memory, result->data.bytes);
    lt_data_release(&result->data, node);
    if (failure != NULL)
        lt_fail(LATTASK_ERROR_DEVICE, "cannot copy a result from a GPU: %s", failure);
    return lt_ok() ? result->host_copy : NULL;
}

lattask_status lattask_result_wait(lattask_result *result, double *values, size_t count)
{
    if (!LT_GIVEN(result) || !LT_GIVEN(values) ||
        !LT_REQUIRE(result->data.written, "nothing has been measured into this result") ||
        !LT_REQUIRE(count == result->value_count, "count is %zu, but the result has %zu values", count,
                    result->value_count))
        return lt_finish();
    const double *sums = lt_result_wait(result);
    if (sums != NULL && result->interpreter != NULL)
        result->interpreter(result->lattice, sums, values);
    else if (sums != NULL)
        memcpy(values, sums, count * sizeof *values);
    return lt_finish();
}
