#include "field.h"

#include "files.h"

#include <string.h>

static bool read_field(const struct making *making)
{
    struct product *const product = making->orders->product;
    lattask_field *gauge = NULL;
    const bool done = app_job_read_as(making->job, making->job->operands[0], &making->key->options.reading,
                                      &gauge, &product->header);
    product->value = gauge;
    return done;
}

static bool estimate_reading(const struct making *making, lattask_cost *cost)
{
    return app_job_try(making->job, lattask_gauge_cost(making->job->lattice, LATTASK_DOUBLE, 1, cost));
}

struct product_key app_read_field(const struct job *job)
{
    static const struct product_type type = {"read", read_field, estimate_reading, .free = app_free_field};
    return (struct product_key){&type, NO_PRODUCT, .options.reading = app_job_read_options(job)};
}

void app_free_field(void *gauge)
{
    lattask_field_free(gauge);
}

bool app_copy_field(struct job *job, lattask_field *from, lattask_precision precision, lattask_field **to)
{
    return app_job_try(job, lattask_gauge_create(job->lattice, precision, to)) &&
           app_job_try(job, lattask_field_copy(*to, from));
}

bool app_take_field(struct job *job, struct input *input, lattask_precision precision, lattask_field **gauge)
{
    bool done = true;
    if (input->is_only_use && precision == LATTASK_DOUBLE) {
        *gauge = input->product->value;
        input->product->value = NULL;
    } else {
        done = app_copy_field(job, input->product->value, precision, gauge);
    }
    app_input_drop(input);
    return done;
}

json_t *app_describe_field(struct job *job, const struct product *field)
{
    if (field->header)
        return json_deep_copy(field->header);
    lattask_gauge_file_info info = {.format = LATTASK_FORMAT_ILDG, .bits = 64, .checksum_count = 2};
    memcpy(info.dims, lattask_lattice_dims(job->lattice), sizeof info.dims);
    return app_job_try(job, lattask_gauge_file_checksums(field->value, NULL, info.checksums))
               ? app_describe_header(&info)
               : NULL;
}
