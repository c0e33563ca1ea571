#include "link_options.h"

#include "steps/gauge/files.h"

#include <stdio.h>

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

/* HISQ's long links are always in U(3). */
bool app_link_plan(struct job *job, const struct link_entries *entries, lattask_staggered_options *links)
{
    *links = (lattask_staggered_options)LATTASK_STAGGERED_OPTIONS;
    links->action = (lattask_staggered_action)app_job_integer(job, entries->action);
    links->time_boundary = (lattask_boundary)app_job_integer(job, entries->time_boundary);
    links->u0 = app_job_real(job, entries->u0);
    const bool is_default_hisq = links->action == LATTASK_HISQ && !app_job_given(job, entries->link_reals);
    links->link_reals = is_default_hisq ? 13 : app_link_reals(job, entries->link_reals);
    return links->action != LATTASK_HISQ || links->link_reals != 12 ||
           MISUSE_OF(&job->failure, entries->link_reals,
                     " 12: HISQ's long links are in U(3), and need 13 or 18");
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
    return phrase;
}
