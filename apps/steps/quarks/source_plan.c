#include "source_plan.h"

#include "quark_options.h"

#include <string.h>

enum { TIME_AXIS = 3 };

const char *const app_source_names[] = {
    [LATTASK_POINT] = "point", [LATTASK_RANDOM_WALL] = "wall", [LATTASK_CORNER_WALL] = "corner-wall", NULL};
const char *const app_point_or_wall[] = {[LATTASK_POINT] = "point", [LATTASK_RANDOM_WALL] = "wall", NULL};

static const struct option_spec *entry(int number)
{
    return &app_solver_options.options[number];
}

/* Output `number` of SplitMix64, less its last bit. Results depend on it, so it must stay as it is. */
static int64_t draw(uint64_t seed, int number)
{
    uint64_t bits = seed + (uint64_t)(number + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (int64_t)((bits ^ bits >> 31) >> 1);
}

static bool plan_move(struct job *job, struct source_plan *plan)
{
    const struct setting *const shift = app_job_setting(job, entry(SOURCE_SHIFT));
    const struct setting *const seed = app_job_setting(job, entry(SOURCE_SEED));
    const struct setting *const stride = app_job_setting(job, entry(SOURCE_STRIDE));
    plan->moves = shift->given || seed->given;
    if (shift->given && seed->given)
        return MISUSE_OF(&job->failure, seed->option, " and --source-shift exclude each other");
    if (stride->given && !plan->moves)
        return MISUSE_OF(&job->failure, stride->option, " applies only with --source-shift or --source-seed");
    if (stride->count == 2 || stride->count == 3)
        return MISUSE_OF(&job->failure, stride->option, " takes T or X,Y,Z,T, not '%s'", stride->text);
    const int first_axis = plan->kind == LATTASK_RANDOM_WALL ? TIME_AXIS : 0;
    for (int mu = first_axis; plan->moves && mu <= TIME_AXIS; mu++) {
        const int place = mu - (TIME_AXIS + 1 - stride->count);
        plan->steps[mu] = seed->given ? draw((uint64_t)seed->integers[0], mu) : shift->integers[0];
        if (stride->given)
            plan->stride[mu] = place >= 0 ? (int)stride->integers[place] : 0;
        else
            plan->stride[mu] = seed->given || mu == TIME_AXIS;
    }
    return true;
}

static int moved(const struct job *job, const struct source_plan *plan, int mu, int coordinate)
{
    if (!job->lattice)
        return coordinate;
    const int extent = lattask_lattice_dims(job->lattice)[mu];
    return (coordinate + (int)(plan->steps[mu] % extent) * plan->stride[mu]) % extent;
}

bool app_source_plan(struct job *job, const struct source_entries *entries, struct source_plan *plan)
{
    *plan = (struct source_plan){(lattask_source_kind)app_job_integer(job, entries->kind),
                                 app_job_setting(job, entry(SOURCE_TIMES))->count,
                                 app_job_integer(job, entries->hits),
                                 (uint64_t)app_job_setting(job, entries->seed)->integers[0],
                                 .site_option = entries->site,
                                 .variant_count = 1};
    app_job_integers(job, entry(SOURCE_TIMES), plan->given_times);
    app_job_integers(job, entries->site, plan->given_site);
    if (!plan_move(job, plan))
        return false;
    for (int mu = 0; mu < TIME_AXIS; mu++)
        plan->site[mu] = moved(job, plan, mu, plan->given_site[mu]);
    for (int i = 0; i < plan->time_count; i++) {
        plan->times[i] = moved(job, plan, TIME_AXIS, plan->given_times[i]);
        for (int earlier = 0; earlier < i; earlier++)
            if (plan->given_times[earlier] == plan->given_times[i])
                return MISUSE_OF(&job->failure, entry(SOURCE_TIMES), ": %d is given twice",
                                 plan->given_times[i]);
    }
    return true;
}

bool app_is_source_itself(const lattask_source_variant *variant)
{
    return memcmp(variant, &(lattask_source_variant){0}, sizeof *variant) == 0;
}

bool app_solves_source_itself(const struct source_plan *plan)
{
    bool found = false;
    for (int i = 0; i < plan->variant_count; i++)
        found |= app_is_source_itself(&plan->variants[i]);
    return found;
}

bool app_source_check(struct job *job, const struct source_plan *plan)
{
    const int *const dims = lattask_lattice_dims(job->lattice), *const site = plan->given_site;
    for (int mu = 0; mu < TIME_AXIS; mu++)
        if (site[mu] >= dims[mu])
            return MISUSE_OF(&job->failure, plan->site_option, ": %c = %d is outside the field, 0 to %d",
                             "xyz"[mu], site[mu], dims[mu] - 1);
    for (int i = 0; i < plan->time_count; i++)
        if (plan->given_times[i] >= dims[TIME_AXIS])
            return MISUSE_OF(&job->failure, entry(SOURCE_TIMES),
                             ": %d is not among the field's slices, 0 to %d", plan->given_times[i],
                             dims[TIME_AXIS] - 1);
    return true;
}

void app_source_describe_kind(const struct source_plan *plan, json_t *report)
{
    json_object_set_new(report, "source", json_string(app_source_names[plan->kind]));
    if (plan->kind == LATTASK_RANDOM_WALL)
        json_object_update_new(report,
                               json_pack("{s:i, s:I}", "hits", plan->hits, "seed", (json_int_t)plan->seed));
}

void app_source_describe_site(const struct job *job, const struct source_plan *plan, json_t *report)
{
    if (app_job_given(job, plan->site_option) || (plan->moves && plan->kind != LATTASK_RANDOM_WALL))
        json_object_set_new(report, "source_site", app_json_integers(plan->site, 3));
}

bool app_parameters_move_sources(const json_t *parameters)
{
    char key[PHRASE_SIZE];
    return json_object_get(parameters, app_option_key(entry(SOURCE_SHIFT), key)) ||
           json_object_get(parameters, app_option_key(entry(SOURCE_SEED), key));
}
