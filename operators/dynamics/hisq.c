#include "operators/dynamics/hisq.h"

#include "operators/dirac/staggered/actions.h"
#include "operators/dirac/staggered/links.h"
#include "operators/dynamics/action.h"
#include "runtime/base/error.h"

#include <lattask/gauge.h>

#include <stdlib.h>

struct lt_hisq_links {
    double naik_epsilon;
    lattask_staggered *links;
    struct lt_hisq_links *next;
};

static lattask_staggered_options link_options(lattask_boundary time_boundary, double naik_epsilon)
{
    lattask_staggered_options options = LATTASK_STAGGERED_OPTIONS;
    options.time_boundary = time_boundary;
    options.naik_epsilon = naik_epsilon;
    return options;
}

bool lt_check_naik_epsilon(double epsilon)
{
    const lattask_staggered_options options = link_options(LATTASK_ANTIPERIODIC, epsilon);
    return lt_check_staggered_options(&options);
}

double lt_extra_link_weight(double naik_epsilon)
{
    return lt_hisq_second_level(naik_epsilon).one - lt_hisq_second_level(0).one;
}

bool lt_check_hisq_options(const lattask_hisq_options *options)
{
    const lattask_staggered_options of_links = link_options(options->time_boundary, 0);
    return lt_check_staggered_options(&of_links) && lt_require_range("filter", options->filter, 0, 1);
}

static void smear(lattask_hisq *hisq, lattask_field *gauge)
{
    hisq->gauge = lt_field_like(gauge);
    hisq->v = lt_field_like(gauge);
    hisq->w = lt_field_like(gauge);
    const struct lt_brackets brackets = lt_brackets_new(gauge);
    lt_copy(hisq->gauge, gauge);
    lt_fatten_all(hisq->v, hisq->gauge, lt_hisq_first_level, brackets);
    if (lt_ok())
        lt_try(lattask_unitarize(hisq->w, hisq->v, NULL, NULL));
    lt_brackets_free(brackets);
    lt_flush(gauge->lattice); /* before another thread can read them */
}

lattask_status lattask_hisq_create(lattask_field *gauge, const lattask_hisq_options *options,
                                   lattask_hisq **hisq)
{
    lattask_hisq_options chosen = LATTASK_HISQ_OPTIONS;
    if (!LT_GIVEN(hisq))
        return lt_finish();
    *hisq = NULL;
    if (!LT_GIVEN(gauge) || !lt_require_moving_gauge(gauge, gauge->lattice) ||
        !lt_take_options(&chosen, options) || !lt_check_hisq_options(&chosen))
        return lt_finish();
    lattask_hisq *made = lt_allocate(1, sizeof *made, "HISQ's levels");
    if (made == NULL)
        return lt_finish();
    *made = (lattask_hisq){.options = chosen, .lock = PTHREAD_MUTEX_INITIALIZER};
    smear(made, gauge);
    if (lt_ok())
        *hisq = made;
    else
        lattask_hisq_free(made);
    return lt_finish();
}

static void free_entries(struct lt_hisq_links *entry)
{
    while (entry != NULL) {
        struct lt_hisq_links *next = entry->next;
        lattask_staggered_free(entry->links);
        free(entry);
        entry = next;
    }
}

void lattask_hisq_free(lattask_hisq *hisq)
{
    if (hisq == NULL)
        return;
    free_entries(hisq->links);
    lattask_field_free(hisq->gauge);
    lattask_field_free(hisq->v);
    lattask_field_free(hisq->w);
    lattask_field_free(hisq->paths);
    free(hisq);
}

static lattask_field *new_paths(lattask_field *w)
{
    lattask_field *paths = lt_field_like(w);
    const struct lt_brackets brackets = lt_brackets_new(w);
    lt_fatten_all(paths, w, lt_hisq_second_level(0), brackets);
    lt_brackets_free(brackets);
    if (lt_ok())
        return paths;
    lattask_field_free(paths);
    return NULL;
}

static struct lt_hisq_links *new_entry(lattask_hisq *hisq, double naik_epsilon)
{
    struct lt_hisq_links *entry = lt_allocate(1, sizeof *entry, "links");
    if (entry == NULL)
        return NULL;
    lattask_lattice *lattice = hisq->w->lattice;
    const lattask_staggered_options options = link_options(hisq->options.time_boundary, naik_epsilon);
    const struct lt_scope outer = lt_enter_scope(lattice, NULL); /* they outlast a solver's iteration */
    if (hisq->paths == NULL)
        hisq->paths = new_paths(hisq->w);
    *entry = (struct lt_hisq_links){naik_epsilon, .links = lt_built_links_new(hisq->w, options)};
    const double extra = lt_extra_link_weight(naik_epsilon);
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        lt_links_place(entry->links, LT_NEAR, mu,
                       (struct lt_link_source){hisq->paths, mu, .steps = 1,
                                               .thin = extra != 0 ? hisq->w : NULL, .thin_weight = extra});
        lt_links_place(entry->links, LT_FAR, mu, (struct lt_link_source){hisq->w, mu, .steps = 3});
    }
    lt_leave_scope(lattice, outer);
    lt_flush(lattice);
    if (lt_ok())
        return entry;
    free_entries(entry);
    return NULL;
}

lattask_staggered *lt_hisq_links(lattask_hisq *hisq, double naik_epsilon)
{
    (void)pthread_mutex_lock(&hisq->lock);
    struct lt_hisq_links **place = &hisq->links;
    while (*place != NULL && (*place)->naik_epsilon != naik_epsilon)
        place = &(*place)->next;
    if (*place == NULL)
        *place = new_entry(hisq, naik_epsilon);
    lattask_staggered *links = *place != NULL ? (*place)->links : NULL;
    (void)pthread_mutex_unlock(&hisq->lock);
    return links;
}

lattask_status lattask_hisq_links(lattask_hisq *hisq, double naik_epsilon, lattask_staggered **links)
{
    if (!LT_GIVEN(links))
        return lt_finish();
    *links = LT_GIVEN(hisq) && lt_check_naik_epsilon(naik_epsilon) ? lt_hisq_links(hisq, naik_epsilon) : NULL;
    return lt_finish();
}
