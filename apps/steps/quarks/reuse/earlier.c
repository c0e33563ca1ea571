#include "earlier.h"

/* Of a list that may have one item for all. */
static const json_t *item_for(const json_t *list, int place)
{
    return json_array_get(list, json_array_size(list) == 1 ? 0 : (size_t)place);
}

static int listed(const json_t *list)
{
    return json_array_size(list) <= MAX_LIST ? (int)json_array_size(list) : 0;
}

/* Changes what selects parts to what a recipe has, which is all that differs. */
static void restore_plan(struct quark_plan *plan, const json_t *parameters)
{
    const json_t *const masses = json_object_get(parameters, app_quark_key(plan));
    const json_t *const times = json_object_get(parameters, "source_times");
    const long long hits = app_member_integer(parameters, "hits");
    plan->count = listed(masses);
    for (int place = 0; place < plan->count; place++) {
        const json_t *const twist = item_for(json_object_get(parameters, "twist"), place);
        plan->masses[place] = json_number_value(item_for(masses, place));
        plan->naik_epsilons[place] =
            json_number_value(item_for(json_object_get(parameters, "naik_epsilon"), place));
        for (size_t mu = 0; mu < 3; mu++)
            plan->twists[place][mu] = json_number_value(json_array_get(twist, mu));
    }
    plan->sources.hits = hits >= 1 && hits <= LATTASK_MAX_HITS ? (int)hits : 1;
    plan->sources.time_count = listed(times);
    for (int i = 0; i < plan->sources.time_count; i++)
        plan->sources.given_times[i] = (int)json_integer_value(item_for(times, i));
}

/* A worst holds while no source is dropped. The mean of Wilson quarks' PCAC masses holds only for the same
 * sources in the same order, or where it is of one. */
static bool worst_serves(const struct quark_plan *now, const struct source_plan *then,
                         const struct match *match)
{
    int kept = 0, unmoved = 0;
    for (int i = 0; i < now->sources.time_count; i++) {
        kept += match->times[i] != UNMATCHED;
        unmoved += match->times[i] == i;
    }
    if (!now->is_wilson || app_source_count(then) == 1)
        return kept == then->time_count && now->sources.hits >= then->hits;
    return unmoved == then->time_count && now->sources.hits == then->hits &&
           now->sources.time_count == then->time_count;
}

static const json_t *list_of_quarks(const json_t *result)
{
    const json_t *const solves = json_object_get(result, "solves");
    const json_t *const condensates = json_object_get(result, "condensates");
    if (solves || condensates)
        return solves ? solves : condensates;
    return json_object_get(result, "correlators");
}

struct earlier app_earlier_open(const struct job *job, const struct quark_plan *plan, const json_t *signature)
{
    if (!job->earlier)
        return (struct earlier){.match = app_match(signature, NULL)};
    const json_t *const provenance = json_object_get(json_object_get(job->earlier, "run"), "provenance");
    const json_t *const files = json_object_get(provenance, "files");
    struct quark_plan then = *plan;
    restore_plan(&then, json_object_get(json_object_get(provenance, "recipe"), "parameters"));
    if (json_object_get(job->earlier, "seed")) /* which a placeholder may have given */
        then.sources.seed = (uint64_t)app_member_integer(job->earlier, "seed");
    json_t *const theirs = app_signature(&then);
    struct earlier earlier = {app_match(signature, theirs), list_of_quarks(job->earlier),
                              json_object_get(provenance, "solves"), json_object(),
                              .source_count = app_source_count(&then.sources)};
    json_decref(theirs);
    const bool has_variants = json_object_get(json_array_get(earlier.quarks, 0), "vectors") != NULL;
    earlier.worst_serves = !has_variants && worst_serves(plan, &then.sources, &earlier.match);
    for (size_t i = 0; i < json_array_size(files); i++)
        json_object_set_new(earlier.files, app_member_text(json_array_get(files, i), "name"), json_true());
    return earlier;
}

void app_earlier_close(const struct earlier *earlier)
{
    json_decref(earlier->files);
}

const json_t *app_earlier_quark(const struct earlier *earlier, int place)
{
    const int theirs = earlier->match.places[place];
    return theirs != UNMATCHED ? json_array_get(earlier->quarks, (size_t)theirs) : NULL;
}

const json_t *app_earlier_outcomes(const struct earlier *earlier, int place, int source)
{
    const int theirs = app_matching_source(&earlier->match, place, source);
    if (theirs == UNMATCHED)
        return NULL;
    const json_t *const outcomes = json_array_get(
        json_array_get(earlier->outcomes, (size_t)earlier->match.places[place]), (size_t)theirs);
    return json_object_size(outcomes) > 0 ? outcomes : NULL;
}

bool app_earlier_numbers(const json_t *list, int count, int stride, double *numbers)
{
    if (json_array_size(list) != (size_t)count)
        return false;
    for (ptrdiff_t i = 0; i < count; i++)
        numbers[i * stride] = app_real_at(list, (size_t)i);
    return true;
}
