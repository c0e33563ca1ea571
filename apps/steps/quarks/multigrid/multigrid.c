#include "multigrid.h"

#include "base/memory.h"
#include "steps/quarks/operators.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct set_up {
    lattask_multigrid *multigrid;
    double seconds;
};

static lattask_multigrid_options options_of(const struct multigrid_request *request)
{
    lattask_multigrid_options options = LATTASK_MULTIGRID_OPTIONS;
    options.levels = (int)request->levels;
    memcpy(options.level, request->level, sizeof options.level);
    return options;
}

static void show_share(void *progress, double share)
{
    app_progress_say(progress, "setting up multigrid: %.0f%% done", 100 * share);
}

static void free_set_up(void *value)
{
    struct set_up *const set_up = value;
    if (set_up)
        lattask_multigrid_free(set_up->multigrid);
    free(set_up);
}

/* It makes an operator of its own, which costs little beside the rest. One that steps share would be held
 * until the last of them had ended. */
static bool make_set_up(const struct making *making)
{
    struct job *const job = making->job;
    const struct multigrid_request *const request = &making->key->options.multigrid;
    lattask_multigrid_options options = options_of(request);
    options.progress = show_share;
    options.progress_context = job->progress;
    show_share(job->progress, 0);

    const double start = app_wall_seconds();
    lattask_wilson *wilson = NULL;
    lattask_multigrid *multigrid = NULL;
    const bool done =
        app_job_try_on(job, job->operands[0],
                       lattask_wilson_create(making->source->product->value, &request->quarks, &wilson)) &&
        app_job_try_on(job, job->operands[0], lattask_multigrid_create(wilson, &options, &multigrid));
    lattask_wilson_free(wilson);
    if (!done)
        return false;
    struct set_up *const made = app_new(1, sizeof *made);
    *made = (struct set_up){multigrid, app_wall_seconds() - start};
    making->orders->product->value = made;
    return true;
}

static bool estimate_set_up(const struct making *making, lattask_cost *cost)
{
    struct job *const job = making->job;
    const struct multigrid_request *const request = &making->key->options.multigrid;
    const lattask_multigrid_options options = options_of(request);
    return app_multigrid_check(job, &options) &&
           app_job_try(job, lattask_multigrid_cost(job->lattice, &request->quarks, &options, cost));
}

/* Numbers each kappa's set-up, in the order in which the twists come. Returns how many there are. */
static int number_set_ups(const struct quark_plan *plan, int numbers[MAX_LIST])
{
    int count = 0;
    for (int place = 0; plan->solver.solver == LATTASK_MULTIGRID && place < plan->count; place++) {
        int first = 0;
        while (!app_same_twist(plan->twists[first], plan->twists[place]))
            first++;
        numbers[place] = first < place ? numbers[first] : count++;
    }
    return count;
}

void app_declare_multigrid(const struct quark_plan *plan, struct declaration *declaration)
{
    static const struct product_type type = {"multigrid", make_set_up, estimate_set_up, free_set_up,
                                             .is_costly = true};
    int numbers[MAX_LIST];
    const int count = number_set_ups(plan, numbers);
    for (int place = 0; count > 0 && place < plan->count; place++) {
        struct multigrid_request request = {
            sizeof request, app_wilson_operator(app_wilson_options(plan, place)).options.wilson,
            .levels = plan->multigrid.options.levels};
        request.quarks.kappa = plan->multigrid.kappa;
        memcpy(request.level, plan->multigrid.options.level, sizeof request.level);
        declaration->inputs[declaration->count + numbers[place]] =
            (struct product_key){&type, FIELD, .options.multigrid = request};
    }
    declaration->count += count;
}

static json_t *describe_level(const lattask_multigrid_info *info, int number)
{
    const lattask_multigrid_level *const level = &info->level[number];
    json_t *const described = json_pack("{s:o, s:i}", "dims", app_json_integers(info->extents[number], 4),
                                        "smoothing", level->smoothing);
    if (number > 0)
        json_object_update_new(described, json_pack("{s:i, s:f}", "iterations", level->iterations,
                                                    "tolerance", level->tolerance));
    if (number + 1 < info->levels)
        json_object_update_new(
            described, json_pack("{s:o, s:i, s:i}", "blocks", app_json_integers(level->blocks, 4), "vectors",
                                 level->vectors, "setup_iterations", level->setup_iterations));
    return described;
}

static void warn_of_one_level(struct job *job)
{
    const int *const dims = lattask_lattice_dims(job->lattice);
    app_progress_warn(job->progress, job->operands[0],
                      "%dx%dx%dx%d is too small to coarsen, so multigrid only smooths; "
                      "the solves still meet their tolerance",
                      dims[0], dims[1], dims[2], dims[3]);
}

bool app_get_set_ups(struct job *job, struct quark_plan *plan, struct inputs *inputs)
{
    int numbers[MAX_LIST];
    const int count = number_set_ups(plan, numbers);
    job->multigrid_seconds = 0;
    for (int place = 0, taken = 0; count > 0 && place < plan->count; place++) {
        const struct set_up *const set_up =
            app_input_get(job, &inputs->each[inputs->count - count + numbers[place]]);
        if (!set_up)
            return false;
        plan->multigrid.set_ups[place] = set_up->multigrid;
        if (numbers[place] == taken) {
            job->multigrid_seconds += set_up->seconds;
            taken++;
        }
    }
    return true;
}

static json_t *describe_set_up(const struct multigrid_plan *plan)
{
    const lattask_multigrid_info *const info = lattask_multigrid_describe(plan->set_ups[0]);
    json_t *const levels = json_array();
    for (int number = 0; number < info->levels; number++)
        json_array_append_new(levels, describe_level(info, number));
    return json_pack("{s:f, s:o}", "kappa", plan->kappa, "levels", levels);
}

bool app_take_multigrid(struct job *job, struct quark_plan *plan, struct inputs *inputs, json_t *report)
{
    if (plan->solver.solver != LATTASK_MULTIGRID)
        return true;
    bool is_needed = false;
    for (int place = 0; place < plan->count; place++)
        is_needed |= !plan->is_kept[place];
    if (is_needed && !app_get_set_ups(job, plan, inputs))
        return false;
    json_t *const described = is_needed ? describe_set_up(&plan->multigrid)
                                        : json_deep_copy(json_object_get(job->earlier, "multigrid"));
    if (json_array_size(json_object_get(described, "levels")) == 1 && plan->multigrid.options.levels != 1)
        warn_of_one_level(job);
    json_object_set_new(report, "multigrid", described);
    return true;
}

bool app_estimate_multigrid(struct job *job, const struct quark_plan *plan, struct inputs *inputs,
                            lattask_cost *cost)
{
    *cost = (lattask_cost){0};
    int numbers[MAX_LIST];
    for (int i = inputs->count - number_set_ups(plan, numbers); i < inputs->count; i++) {
        lattask_cost next;
        if (!app_input_estimate(job, &inputs->each[i], &next))
            return false;
        next.kept_bytes += cost->kept_bytes;
        *cost = app_cost_with_input(*cost, next);
    }
    return true;
}

static void print_level(const json_t *level, size_t number)
{
    char label[PHRASE_SIZE];
    snprintf(label, sizeof label, "  level %zu", number);
    app_print_label(label);
    app_print_extents(json_object_get(level, "dims"));
    if (json_object_get(level, "blocks")) {
        printf(", in blocks of ");
        app_print_extents(json_object_get(level, "blocks"));
        printf(" with %lld vectors from %lld iterations", app_member_integer(level, "vectors"),
               app_member_integer(level, "setup_iterations"));
    }
    printf("; smoothing %lld", app_member_integer(level, "smoothing"));
    if (number > 0)
        printf("; up to %lld iterations to %g", app_member_integer(level, "iterations"),
               app_member_real(level, "tolerance"));
    putchar('\n');
}

void app_print_multigrid(const json_t *report)
{
    const json_t *const multigrid = json_object_get(report, "multigrid");
    const json_t *const levels = json_object_get(multigrid, "levels");
    const size_t count = json_array_size(levels);
    if (!multigrid)
        return;
    app_print_label("multigrid");
    printf("%zu level%s, set up at kappa %.15g\n", count, count > 1 ? "s" : "",
           app_member_real(multigrid, "kappa"));
    for (size_t number = 0; number < count; number++)
        print_level(json_array_get(levels, number), number);
}
