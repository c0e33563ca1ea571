#include "link_options.h"

#include "steps/gauge/files.h"

#include <stdio.h>
#include <string.h>

#define STAGGERED_NAMES [LATTASK_NAIVE] = "naive", [LATTASK_ASQTAD] = "asqtad", [LATTASK_HISQ] = "hisq"

const char *const app_staggered_action_names[] = {STAGGERED_NAMES, NULL};
const char *const app_action_names[] = {
    STAGGERED_NAMES, [WILSON_QUARKS] = "wilson", [CLOVER_QUARKS] = "clover", NULL};
const char *const app_boundary_names[] = {
    [LATTASK_ANTIPERIODIC] = "antiperiodic", [LATTASK_PERIODIC] = "periodic", NULL};
const char *const app_link_real_names[] = {"12", "13", "18", NULL};

/* Only reunitarized links are sure to be in SU(3). */
int app_link_reals(const struct job *job, const struct option_spec *link_reals)
{
    if (app_job_given(job, link_reals))
        return app_job_integer(job, link_reals);
    return app_job_reunitarizes(job) ? 12 : 18;
}

void app_link_twist(const struct job *job, const struct option_spec *twist, int place, double angles[3])
{
    const struct setting *const given = app_job_setting(job, twist);
    for (int mu = 0; mu < 3; mu++) {
        const double angle = given->reals[(3 * place + mu) % given->count];
        angles[mu] = angle == 0 ? 0 : angle; /* never -0, since keys are compared by their bytes */
    }
}

bool app_same_twist(const double a[3], const double b[3])
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

bool app_is_twist(const double angles[3])
{
    return !app_same_twist(angles, (const double[3]){0});
}

json_t *app_json_twist(const double angles[3])
{
    return app_is_twist(angles) ? app_json_reals(angles, 3) : NULL;
}

static bool has_any_twist(const struct setting *twists)
{
    int first = 0;
    while (first < twists->count && !app_is_twist(&twists->reals[first]))
        first += 3;
    return first < twists->count;
}

/* HISQ's long links are always in U(3), and a twist takes any links there. */
bool app_link_plan(struct job *job, const struct link_entries *entries, lattask_staggered_options *links)
{
    *links = (lattask_staggered_options)LATTASK_STAGGERED_OPTIONS;
    links->action = (lattask_staggered_action)app_job_integer(job, entries->action);
    links->time_boundary = (lattask_boundary)app_job_integer(job, entries->time_boundary);
    links->u0 = app_job_real(job, entries->u0);
    links->link_reals = app_link_reals(job, entries->link_reals);
    const bool is_hisq = links->action == LATTASK_HISQ,
               are_in_u3 = is_hisq || has_any_twist(app_job_setting(job, entries->twist));
    if (are_in_u3 && !app_job_given(job, entries->link_reals) && (is_hisq || links->link_reals == 12))
        links->link_reals = 13;
    return !are_in_u3 || links->link_reals != 12 ||
           MISUSE_OF(&job->failure, entries->link_reals, " 12: %s links are in U(3), and need 13 or 18",
                     is_hisq ? "HISQ's long" : "twisted staggered");
}

const char *app_links_in_words(const lattask_staggered_options *links, char phrase[PHRASE_SIZE])
{
    const char *const boundary = app_boundary_names[links->time_boundary];
    if (links->action == LATTASK_HISQ)
        snprintf(phrase, PHRASE_SIZE, "hisq with Naik epsilon %.15g, %s in time",
                 links->naik_epsilon == 0 ? 0 : links->naik_epsilon, boundary); /* never "-0" */
    else if (links->action == LATTASK_ASQTAD)
        snprintf(phrase, PHRASE_SIZE, "asqtad with u0 %.15g, %s in time", links->u0, boundary);
    else
        snprintf(phrase, PHRASE_SIZE, "naive, %s in time", boundary);
    const size_t used = strlen(phrase);
    if (app_is_twist(links->twist))
        snprintf(phrase + used, PHRASE_SIZE - used, ", with the twist %.15g,%.15g,%.15g", links->twist[0],
                 links->twist[1], links->twist[2]);
    return phrase;
}
