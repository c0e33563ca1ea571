/* Gauge fields as products. They are in double precision, whatever has made them. */
#ifndef APP_STEPS_GAUGE_FIELD_H
#define APP_STEPS_GAUGE_FIELD_H

#include "steps/product.h"

/* The field in the job's file, as its options read it. */
struct product_key app_read_field(const struct job *job);

/* The step's field after so many steps of smearing. */
struct product_key app_smeared_field(lattask_smear_options smearing, lattask_precision precision, int steps);

/* The `free` of every type of field. */
void app_free_field(void *gauge);

/* A field of the job's own with the input's links, for which the input is dropped. */
bool app_take_field(struct job *job, struct input *input, lattask_precision precision, lattask_field **gauge);

/* A new field, which is NULL only where it could not be made. */
bool app_copy_field(struct job *job, lattask_field *from, lattask_precision precision, lattask_field **to);

/* A new object, as app_job_read() gives it; NULL after a failure. A field that a step has left counts as
 * saved in the default format. */
json_t *app_describe_field(struct job *job, const struct product *field);

#endif
