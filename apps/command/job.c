/* The values of a job's options, and its calls of the library. */
#include "job.h"

const char *const app_bits_names[] = {"32", "64", NULL};

const struct setting *app_job_setting(const struct job *job, const struct option_spec *option)
{
    return app_setting(&job->settings, option);
}

bool app_job_given(const struct job *job, const struct option_spec *option)
{
    return app_job_setting(job, option)->given;
}

int app_job_integer(const struct job *job, const struct option_spec *option)
{
    return (int)app_job_setting(job, option)->integers[0];
}

void app_job_integers(const struct job *job, const struct option_spec *option, int *values)
{
    const struct setting *const setting = app_job_setting(job, option);
    for (int i = 0; i < setting->count; i++)
        values[i] = (int)setting->integers[i];
}

double app_job_real(const struct job *job, const struct option_spec *option)
{
    return app_job_setting(job, option)->reals[0];
}

const char *app_job_text(const struct job *job, const struct option_spec *option)
{
    return app_job_setting(job, option)->text;
}

bool app_job_assign(struct job *job, const struct option_spec *option, const char *text)
{
    return app_setting_assign(app_setting_named(&job->settings, option->name), text, &job->failure);
}

bool app_job_check_unused(struct job *job, const struct option_group *group, const char *where)
{
    for (const struct option_spec *option = group->options; option->name; option++)
        if (app_job_given(job, option))
            return MISUSE_OF(&job->failure, option, " applies only %s", where);
    return true;
}

void app_parameter_set(json_t *parameters, const struct option_spec *option, json_t *value)
{
    char key[PHRASE_SIZE];
    if (value)
        json_object_set_new(parameters, app_option_key(option, key), value);
    else
        json_object_del(parameters, app_option_key(option, key));
}

void app_parameters_keep_given(json_t *parameters, const struct option_group *group, const struct job *job)
{
    for (const struct option_spec *option = group->options; option->name; option++)
        if (!app_job_given(job, option))
            app_parameter_set(parameters, option, NULL);
}

bool app_job_try(struct job *job, lattask_status status)
{
    return status == LATTASK_OK || FAIL(&job->failure, "%s", lattask_error_message());
}

bool app_job_try_on(struct job *job, const char *subject, lattask_status status)
{
    return status == LATTASK_OK || FAIL(&job->failure, "%s: %s", subject, lattask_error_message());
}

bool app_job_measure(struct job *job, measurement *measure, lattask_field *gauge, double *values,
                     size_t count)
{
    lattask_result *result = NULL;
    const bool done = app_job_try(job, lattask_result_create(job->lattice, &result)) &&
                      app_job_try(job, measure(gauge, result)) &&
                      app_job_try(job, lattask_result_wait(result, values, count));
    lattask_result_free(result);
    return done;
}
