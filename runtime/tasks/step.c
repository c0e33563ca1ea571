#include "runtime/tasks/step.h"

#include "runtime/base/error.h"
#include "runtime/machine/gpu.h"

#include <string.h>

struct lt_step *lt_step_new(const char *name, struct lt_place place, const void *arguments, size_t bytes)
{
    struct lt_step *step = lt_allocate(1, sizeof *step + bytes, "a task");
    if (step != NULL) {
        step->name = name;
        step->place = place;
        step->argument_bytes = bytes;
        memcpy(step->arguments, arguments, bytes);
    }
    return step;
}

void lt_step_bind(struct lt_step *step, void **slot, struct lt_data *data, enum lattask_access access,
                  size_t offset)
{
    if (LT_REQUIRE(step->binding_count < LT_MAX_BINDINGS, "%s has too many operands", step->name))
        step->bindings[step->binding_count++] =
            (struct lt_binding){.slot = slot, .data = data, .access = access, .offset = offset};
}

static void copy_rows(const struct lt_launch *launch, const void *arguments)
{
    const struct lt_copy *copy = arguments;
    for (size_t row = 0; row < (size_t)copy->rows; row++) {
        char *to = (char *)copy->to + row * copy->to_pitch;
        const char *from = (const char *)copy->from + row * copy->from_pitch;
        if (launch->stream == NULL)
            memcpy(to, from, copy->bytes);
#ifdef LT_HAVE_CUDA
        else
            lt_gpu_copy(to, from, copy->bytes, launch->stream);
#endif
    }
}

struct lt_step *lt_copy_step_new(const char *name, struct lt_place place, struct lt_copy copy)
{
    if (copy.to_pitch == copy.bytes && copy.from_pitch == copy.bytes) {
        copy.bytes *= (size_t)copy.rows;
        copy.rows = 1;
    }
    struct lt_step *step = lt_step_new(name, place, &copy, sizeof copy);
    if (step != NULL) {
        step->on_cpu = step->on_gpu = copy_rows;
        step->bytes = 2.0 * (double)copy.bytes * copy.rows;
    }
    return step;
}
