#include "signature.h"

#include "base/memory.h"

#include <stdlib.h>

static int compare_reals(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Their order changes no bit. */
static json_t *company_of(const struct quark_plan *plan, int place)
{
    double masses[MAX_LIST];
    int count = 0;
    for (int other = 0; other < plan->count; other++)
        if (app_share_links(plan, place, other))
            masses[count++] = plan->masses[other];
    qsort(masses, (size_t)count, sizeof *masses, compare_reals);
    return app_json_reals(masses, count);
}

static json_t *modes_of(const struct quark_plan *plan, int place)
{
    const struct product_key *const pairs = &plan->deflation.pairs;
    if (plan->deflation.path)
        return app_json_text(plan->deflation.path);
    if (!app_pairs_deflate(plan, place))
        return json_string("none");
    return json_pack("{s:i, s:f, s:i, s:b}", "count", pairs->options.eigen.count, "tolerance",
                     pairs->options.eigen.tolerance, "max-restarts", pairs->options.eigen.max_restarts,
                     "single", pairs->precision == LATTASK_SINGLE);
}

static json_t *levels_of(const lattask_multigrid_options *options)
{
    json_t *const levels = json_pack("[i]", options->levels);
    for (const lattask_multigrid_level *level = options->level; level < options->level + LATTASK_MAX_LEVELS;
         level++)
        json_array_append_new(levels, json_pack("[o, i, i, i, i, f]", app_json_integers(level->blocks, 4),
                                                level->vectors, level->setup_iterations, level->smoothing,
                                                level->iterations, level->tolerance));
    return levels;
}

/* Its keys are words for a message, and the likeliest cause of a difference comes first. */
static json_t *sign_quark(const struct quark_plan *plan, int place)
{
    json_t *const quark =
        json_pack("{s:s, s:f, s:f, s:o, s:f, s:f, s:i}", "the action",
                  plan->is_wilson ? "wilson" : app_action_names[plan->action], app_quark_key(plan),
                  plan->masses[place], "naik-epsilon", plan->naik_epsilons[place], "twist",
                  app_json_reals(plan->twists[place], 3), "u0", plan->links.u0, "csw", plan->wilson.csw,
                  "link_reals", plan->is_wilson ? plan->wilson.link_reals : plan->links.link_reals);
    app_describe_solver(plan, quark);
    json_object_update_new(quark, json_pack("{s:i, s:o, s:o, s:f, s:o}", "max-iterations",
                                            plan->solver.max_iterations, "the masses solved together",
                                            company_of(plan, place), "the eigenvectors",
                                            modes_of(plan, place), "multigrid-kappa", plan->multigrid.kappa,
                                            "the multigrid options", levels_of(&plan->multigrid.options)));
    return quark;
}

static json_t *sign_sources(const struct source_plan *plan)
{
    const int64_t *const steps = plan->steps;
    return json_pack("{s:s, s:o, s:I, s:o, s:[I, I, I, I], s:f, s:i, s:i, s:f}", "the source",
                     app_source_names[plan->kind], "source-site", app_json_integers(plan->given_site, 3),
                     "seed", (json_int_t)plan->seed, "source-stride", app_json_integers(plan->stride, 4),
                     "sources moved by the strides", (json_int_t)steps[0], (json_int_t)steps[1],
                     (json_int_t)steps[2], (json_int_t)steps[3], "source-width", plan->width,
                     "gaussian-steps", plan->gaussian_steps, "stout-steps", plan->stout_steps, "stout-rho",
                     plan->stout_rho);
}

json_t *app_signature(const struct quark_plan *plan)
{
    const struct source_plan *const sources = &plan->sources;
    json_t *const quarks = json_array();
    for (int place = 0; place < plan->count; place++)
        json_array_append_new(quarks, sign_quark(plan, place));
    return json_pack("{s:o, s:o, s:o, s:i}", "quarks", quarks, "sources", sign_sources(sources), "times",
                     app_json_integers(sources->given_times, app_source_count(sources) / sources->hits),
                     "hits", sources->hits);
}

/* Gives each item of our list its place in theirs, and returns how many have one. */
static size_t find_each(const json_t *ours, const json_t *theirs, const char *key, int places[MAX_LIST])
{
    const json_t *const wanted = json_object_get(ours, key), *const there = json_object_get(theirs, key);
    size_t found = 0;
    for (size_t i = 0; i < MAX_LIST; i++) {
        places[i] = UNMATCHED;
        for (size_t k = 0; places[i] == UNMATCHED && k < json_array_size(there); k++)
            if (json_equal(json_array_get(wanted, i), json_array_get(there, k)))
                places[i] = (int)k;
        found += places[i] != UNMATCHED;
    }
    return found;
}

struct match app_match(const json_t *ours, const json_t *theirs)
{
    const bool are_alike = json_equal(json_object_get(ours, "sources"), json_object_get(theirs, "sources"));
    struct match match = {.our_hits = (int)app_member_integer(ours, "hits"),
                          .their_hits = (int)app_member_integer(theirs, "hits")};
    find_each(ours, theirs, "quarks", match.places);
    find_each(ours, are_alike ? theirs : NULL, "times", match.times);
    return match;
}

int app_matching_source(const struct match *match, int place, int source)
{
    const int time = match->times[source / match->our_hits], hit = source % match->our_hits;
    const bool is_there = match->places[place] != UNMATCHED && time != UNMATCHED && hit < match->their_hits;
    return is_there ? time * match->their_hits + hit : UNMATCHED;
}

/* For free(). */
static char *contrast(const char *key, const json_t *ours, const json_t *theirs)
{
    const size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);
    char *const here = json_dumps(ours, flags), *const there =
                                                    json_dumps(theirs ? theirs : json_null(), flags);
    char *const text = app_format("%s %s, and this step needs %s", key, there, here);
    free(there);
    free(here);
    return text;
}

/* The first of our members that differs, or NULL. `agreeing` gets the number of those before it. */
static const char *first_difference(json_t *ours, const json_t *theirs, int *agreeing)
{
    const char *key = NULL;
    const json_t *value = NULL;
    *agreeing = 0;
    json_object_foreach (ours, key, value) {
        if (!json_equal(value, json_object_get(theirs, key)))
            return key;
        ++*agreeing;
    }
    return NULL;
}

/* For free(): what our object lacks to be the nearest of theirs, or NULL where it is among them. */
static char *contrast_with_nearest(json_t *ours, const json_t *theirs)
{
    const json_t *nearest = json_array_get(theirs, 0);
    int most = 0, agreeing = 0;
    for (size_t i = 0; i < json_array_size(theirs); i++) {
        first_difference(ours, json_array_get(theirs, i), &agreeing);
        nearest = agreeing > most ? json_array_get(theirs, i) : nearest;
        most = agreeing > most ? agreeing : most;
    }
    const char *const key = first_difference(ours, nearest, &agreeing);
    return key ? contrast(key, json_object_get(ours, key), json_object_get(nearest, key)) : NULL;
}

char *app_mismatch(const json_t *ours, const json_t *theirs)
{
    const json_t *const quarks = json_object_get(ours, "quarks");
    json_t *const their_sources = json_pack("[O]", json_object_get(theirs, "sources"));
    char *text = NULL;
    for (size_t i = 0; !text && i < json_array_size(quarks); i++)
        text = contrast_with_nearest(json_array_get(quarks, i), json_object_get(theirs, "quarks"));
    if (!text)
        text = contrast_with_nearest(json_object_get(ours, "sources"), their_sources);
    json_decref(their_sources);
    int times[MAX_LIST];
    if (!text && find_each(ours, theirs, "times", times) == 0)
        text = contrast("source-times", json_object_get(ours, "times"), json_object_get(theirs, "times"));
    return text;
}
