#include "running.h"

#include "kinds.h"
#include "steps/gauge/field.h"
#include "taken.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct call {
    lattask_step step; /* first, so that it leads to the rest */
    struct job *job;
    json_t *stored;
    size_t numbers;
    lattask_step_value values[LATTASK_MAX_STEP_OPTIONS];
};

static const struct own_kind *kind_of(const struct job *job)
{
    return app_own_kind_of(job->command);
}

static lattask_status fail(lattask_step *step, const char *cause)
{
    struct job *const job = ((struct call *)step)->job;
    app_failure_set(&job->failure, STATUS_FAILED, "%s: %s", job->command->name,
                    cause ? cause : "it has failed");
    return LATTASK_ERROR_ARGUMENT;
}

static void warn(lattask_step *step, const char *warning)
{
    app_progress_warn(((struct call *)step)->job->progress, step->configuration, "%s",
                      warning ? warning : "");
}

/* It becomes a dataset's, beside the group `inputs`. */
static bool is_name(const char *name)
{
    enum { LONGEST = 100 };
    bool fits = name && *name && *name != '.' && strlen(name) <= LONGEST && strcmp(name, "inputs") != 0;
    for (const char *c = name; fits && *c; c++)
        fits = isascii(*c) && (isalnum((unsigned char)*c) || strchr("_.+-=", *c));
    return fits;
}

static json_t *as_json(const double *numbers, int rank, const size_t *shape)
{
    if (rank < 2)
        return rank == 0 ? app_json_real(*numbers) : app_json_reals(numbers, (int)shape[0]);
    json_t *const rows = json_array();
    for (size_t row = 0; row < shape[0]; row++)
        json_array_append_new(rows, app_json_reals(numbers + row * shape[1], (int)shape[1]));
    return rows;
}

/* NULL where nothing is wrong. */
static const char *fault_of(struct call *call, const char *name, const double *numbers, int rank,
                            const size_t *shape)
{
    if (!is_name(name))
        return "a name has at most 100 letters, digits and _.+-=, starts with no dot, and is not 'inputs'";
    if (json_object_get(call->stored, name))
        return "it is stored already";
    if (!numbers || rank < 0 || rank > 2 || (rank > 0 && !shape))
        return "a result is a number, a list or a matrix";
    double count = 1;
    for (int i = 0; i < rank; i++)
        count *= (double)shape[i];
    if (count == 0)
        return "it is empty";
    if ((double)call->numbers + count > LATTASK_MAX_STEP_NUMBERS)
        return "a step's result has at most 1048576 numbers";
    call->numbers += (size_t)count;
    return NULL;
}

static lattask_status store(lattask_step *step, const char *name, const double *numbers, int rank,
                            const size_t *shape)
{
    struct call *const call = (struct call *)step;
    const char *const fault = fault_of(call, name, numbers, rank, shape);
    if (!fault) {
        json_object_set_new(call->stored, name, as_json(numbers, rank, shape));
        return LATTASK_OK;
    }
    char cause[2 * PHRASE_SIZE];
    snprintf(cause, sizeof cause, "cannot store '%.120s': %s", name ? name : "", fault);
    return fail(step, cause);
}

static lattask_step_value value_of(const struct job *job, const struct option_spec *option)
{
    static const int64_t truths[] = {0, 1};
    const struct setting *const setting = app_job_setting(job, option);
    if (option->type == OPTION_FLAG)
        return (lattask_step_value){1, .integers = &truths[setting->given != app_flag_default(option)]};
    if (option->type == OPTION_TEXT)
        return (lattask_step_value){setting->text != NULL, .text = setting->text};
    if (option->type == OPTION_REAL)
        return (lattask_step_value){setting->count, .reals = setting->reals};
    return (lattask_step_value){setting->count, .integers = setting->integers};
}

/* The values that vary by configuration are kept too, since the recipe has only their placeholders. */
static json_t *call_kind(struct job *job, const char *configuration, lattask_field *gauge,
                         const struct taken *taken)
{
    const struct own_kind *const kind = kind_of(job);
    struct call call = {{sizeof call.step, kind->given.context, configuration, job->runtime, gauge,
                         taken->modes, call.values, store, warn, fail, taken->multigrid, taken->propagators,
                         taken->propagator_count},
                        job,
                        .stored = json_object()};
    json_t *const seeds = json_object();
    for (const struct option_spec *option = kind->options; option->name; option++) {
        const lattask_step_value value = call.values[option - kind->options] = value_of(job, option);
        if (option->may_vary && value.integers && value.count > 0)
            app_parameter_set(seeds, option, json_integer(*value.integers));
    }
    app_progress_say(job->progress, "running %s", kind->command.name);
    if (kind->given.run(&call.step) != LATTASK_OK)
        fail(&call.step, *lattask_error_message() ? lattask_error_message() : NULL);
    json_t *const report =
        json_pack("{s:o, s:o, s:o}", "dims", app_json_integers(lattask_lattice_dims(job->lattice), 4),
                  "seeds", seeds, OWN_VALUES_KEY, call.stored);
    if (job->failure.status == STATUS_DONE)
        return report;
    json_decref(report);
    return NULL;
}

/* What the kind says that it makes, and so many gauge fields more. */
static bool estimate_call(struct job *job, double more, lattask_cost *cost)
{
    const bool fine = app_job_try(job, lattask_gauge_cost(job->lattice, LATTASK_DOUBLE, 0, cost));
    *cost = (lattask_cost){(kind_of(job)->given.gauge_fields + more) * cost->bytes, more * cost->bytes, 0};
    return fine;
}

static json_t *run_measuring(struct job *job, struct inputs *inputs)
{
    struct taken taken = {0};
    json_t *const report =
        app_taken_get(job, inputs, &taken)
            ? call_kind(job, inputs->configuration, inputs->each[FIELD].product->value, &taken)
            : NULL;
    free(taken.propagators);
    return report;
}

static bool estimate_measuring(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    bool fine = estimate_call(job, 0, cost);
    for (int i = inputs->count - 1; fine && i > FIELD; i--) {
        lattask_cost getting;
        fine = app_input_estimate(job, &inputs->each[i], &getting);
        *cost = app_cost_with_input(getting, *cost);
    }
    return fine;
}

const struct step_kind app_own_measuring_step = {.run = run_measuring,
                                                 .estimate = estimate_measuring,
                                                 .declare_inputs = app_taken_declare,
                                                 .takes = EVERY_WARE};

/* The maker's job is of the same step as the watcher's, and its failure reaches the followers too. */
static bool make_field(const struct making *making)
{
    struct job *const job = making->job;
    lattask_field *gauge = NULL;
    json_t *const report = app_take_field(job, making->source, LATTASK_DOUBLE, &gauge)
                               ? call_kind(job, making->configuration, gauge, &(struct taken){0})
                               : NULL;
    const bool done = report && app_job_try(job, lattask_field_wait(gauge));
    if (done && making->watcher_count > 0)
        *making->watchers->report = json_incref(report);
    if (done && making->order_count > 0)
        making->orders->product->value = gauge;
    else
        lattask_field_free(gauge);
    json_decref(report);
    return done;
}

static bool estimate_field(const struct making *making, lattask_cost *cost)
{
    const bool fine = estimate_call(making->job, 1, cost);
    cost->bytes -= making->source->freed_bytes;
    cost->kept_bytes *= making->order_count;
    return fine;
}

static struct product_key declare_field(struct job *job)
{
    static const struct product_type type = {"own field", make_field, estimate_field, app_free_field,
                                             .is_unshared = true};
    (void)job;
    return (struct product_key){&type, FIELD, LATTASK_DOUBLE, .options.size = sizeof(size_t)};
}

const struct step_kind app_own_field_step = {.declare_output = declare_field};
