#include "deflation_options.h"

#include "eigenpairs.h"
#include "files.h"
#include "steps/quarks/operators.h"
#include "steps/quarks/quark_options.h"
#include "steps/step_kind.h"

enum { DEFLATE, EIGENVECTORS, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
    [DEFLATE] = {.name = "deflate",
                 MODE_COUNT_OPTION,
                 .help = "first find so many low modes, for the lightest mass's links"},
    [EIGENVECTORS] = {.name = "eigenvectors",
                      .type = OPTION_TEXT,
                      .placeholder = "FILE",
                      .is_input = true,
                      .help = "or take those that 'lattask eigen' has saved"},
};

const struct option_group app_deflation_options = {"Deflation, which speeds up light staggered quarks",
                                                   options};
const struct option_group app_low_mode_options = {"The low modes, from one of these", options};

static bool has_place(const struct mass_group *group, int place)
{
    int i = 0;
    while (i < group->count && group->places[i] != place)
        i++;
    return i < group->count;
}

static int lightest_place(const struct quark_plan *plan)
{
    int lightest = 0;
    for (int place = 1; place < plan->count; place++)
        lightest = plan->masses[place] < plan->masses[lightest] ? place : lightest;
    return lightest;
}

static int lightest_group(const struct quark_plan *plan, const struct mass_group *groups)
{
    const int lightest = lightest_place(plan);
    int group = 0;
    while (!has_place(&groups[group], lightest))
        group++;
    return group;
}

/* To follow the words for the links of a plan's lightest mass. */
static const char *or_others(const struct quark_plan *plan, int group_count)
{
    for (int place = 1; place < plan->count; place++)
        if (!app_same_twist(plan->twists[place], plan->twists[0]))
            return " (or another of its quarks)";
    return group_count > 1 ? " (or another of its Naik epsilons)" : "";
}

/* The step declares the very keys that the other has, and so they share the making. */
static bool take_modes(struct job *job, struct quark_plan *plan, const struct mass_group *groups, int count)
{
    const struct giver *const giver = job->givers[WARE_MODES];
    const struct modes modes = app_modes_of(giver->job);
    const lattask_staggered_options *const offered = &modes.links.options.staggered;
    if (offered->action == plan->links.action && offered->link_reals != plan->links.link_reals)
        return MISUSE(&job->failure,
                      "the eigenvectors of '%s' are of links with %d reals, and this step's have %d: "
                      "give both the same link-reals",
                      giver->name, offered->link_reals, plan->links.link_reals);
    for (int group = 0; group < count; group++) {
        const struct product_key links = app_staggered_links(app_staggered_options(plan, &groups[group]));
        if (app_same_series(&links, &modes.links)) {
            plan->deflation = (struct deflation_plan){modes.pairs, .group = group, .giver = giver};
            return true;
        }
    }
    char theirs[PHRASE_SIZE], ours[PHRASE_SIZE];
    const lattask_staggered_options needed = app_staggered_options(plan, &groups[plan->deflation.group]);
    return MISUSE(&job->failure, "the eigenvectors of '%s' are for %s; this step needs them for %s%s",
                  giver->name, app_links_in_words(offered, theirs), app_links_in_words(&needed, ours),
                  or_others(plan, count));
}

static bool check_wishes(struct job *job, const struct quark_plan *plan)
{
    const struct giver *const giver = job->givers[WARE_MODES];
    const struct option_spec *given = NULL;
    for (const struct option_spec *option = options; option->name; option++) {
        if (!app_job_given(job, option))
            continue;
        if (plan->is_wilson)
            return MISUSE_OF(&job->failure, option, " applies only to staggered quarks");
        if (giver)
            return MISUSE_OF(&job->failure, option, " cannot go with the eigenvectors of '%s'", giver->name);
        if (given)
            return MISUSE_OF(&job->failure, option, " and --%s exclude each other", given->name);
        given = option;
    }
    if (plan->deflation.lent && (given || plan->is_wilson))
        return MISUSE(&job->failure, "eigenpairs apply only to staggered quarks, and without --deflate");
    return !giver || !plan->is_wilson ||
           MISUSE(&job->failure, "the eigenvectors of '%s' apply only to staggered quarks", giver->name);
}

bool app_deflation_plan(struct job *job, struct quark_plan *plan)
{
    const struct giver *const giver = job->givers[WARE_MODES];
    plan->deflation.lent = job->host ? job->host->modes : NULL;
    if (!check_wishes(job, plan))
        return false;
    const bool finds = app_job_given(job, &options[DEFLATE]);
    plan->deflation.path = app_job_text(job, &options[EIGENVECTORS]);
    if (!finds && !plan->deflation.path && !plan->deflation.lent && !giver)
        return true;

    struct mass_group groups[MAX_LIST];
    const int count = app_quark_groups(plan, groups);
    plan->deflation.group = lightest_group(plan, groups);
    if (finds)
        plan->deflation.pairs = app_eigenpairs(app_job_integer(job, &options[DEFLATE]),
                                               &(const lattask_eigen_options)LATTASK_EIGEN_OPTIONS);
    return !giver || take_modes(job, plan, groups, count);
}

bool app_pairs_deflate(const struct quark_plan *plan, int place)
{
    if (!plan->deflation.giver)
        return plan->deflation.pairs.type && app_share_links(plan, place, lightest_place(plan));
    const lattask_staggered_options links = app_modes_of(plan->deflation.giver->job).links.options.staggered;
    return plan->naik_epsilons[place] == links.naik_epsilon &&
           app_same_twist(plan->twists[place], links.twist);
}

bool app_deflation_inspect(const struct quark_plan *plan, const int dims[4], lattask_eigen_header *header,
                           struct failure *failure)
{
    if (!app_eigenpairs_inspect(plan->deflation.path, dims, header, failure))
        return false;
    struct mass_group groups[MAX_LIST];
    const int count = app_quark_groups(plan, groups);
    for (int group = 0; group < count; group++) {
        const lattask_staggered_options links = app_staggered_options(plan, &groups[group]);
        if (app_eigenpairs_may_be_of(header, &links))
            return true;
    }
    char ours[PHRASE_SIZE];
    const lattask_staggered_options needed = app_staggered_options(plan, &groups[plan->deflation.group]);
    return FAIL(
        failure,
        "%s: the eigenvectors are of another operator: the file says \"%s\", and they are needed for %s%s",
        plan->deflation.path, header->info, app_links_in_words(&needed, ours), or_others(plan, count));
}

bool app_deflation_check_file(struct job *job, const int dims[4])
{
    struct quark_plan plan;
    app_step_quarks(job, &plan);
    lattask_eigen_header header;
    return !plan.deflation.path || app_deflation_inspect(&plan, dims, &header, &job->failure);
}
