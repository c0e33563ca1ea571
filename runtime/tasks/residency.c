#include "runtime/tasks/residency.h"

#include "runtime/base/simulation.h"
#include "runtime/data/spares.h"
#include "runtime/tasks/eviction.h"

/* Of a GPU's memory: what tenants and their vacancies may hold, and the most that is fetched ahead. */
static const double held_share = 0.98, fetched_share = 0.15;

static bool is_settled(const struct lt_visit *visit)
{
    return visit->settled == visit->use_count;
}

/* The best first. */
enum readiness { IS_THERE, ON_ITS_WAY, MISSING };

static enum readiness readiness_of(const struct lt_visit *visit)
{
    for (const struct lt_use *use = visit->uses; use < visit->uses + visit->use_count; use++) {
        const enum lt_presence state = lt_presence_of(use->tenant, visit->node);
        if (use->reads ? state != LT_VALID : state == LT_ABSENT && !is_settled(visit))
            return is_settled(visit) ? ON_ITS_WAY : MISSING;
    }
    return IS_THERE;
}

struct starpu_task *lt_take_resident(struct starpu_task_list *ready, unsigned node)
{
    struct lt_node_schedule *schedule = lt_schedule_lock(node);
    struct starpu_task *best = NULL;
    enum readiness least = MISSING;
    for (struct starpu_task *task = starpu_task_list_begin(ready); task != starpu_task_list_end(ready);
         task = starpu_task_list_next(task)) {
        const struct lt_visit *visit = lt_visit_of(task);
        if (visit == NULL || visit->node != node) {
            lt_schedule_unlock();
            starpu_task_list_erase(ready, task);
            return task;
        }
        const bool is_earlier = best == NULL || visit->number < lt_visit_of(best)->number;
        const enum readiness readiness = is_earlier || least != IS_THERE ? readiness_of(visit) : MISSING;
        if (readiness < least || (readiness == least && is_earlier)) {
            best = task;
            least = readiness;
        }
    }
    best = least == MISSING && schedule->running > 0 ? NULL : best;
    if (best != NULL) {
        lt_visit_of(best)->has_started = true;
        schedule->running++;
        starpu_task_list_erase(ready, best);
    }
    lt_schedule_unlock();
    return best;
}

/* Not what an earlier task may yet write. */
static bool can_fetch(const struct lt_use *use)
{
    return use->reads && use == TAILQ_FIRST(&use->tenant->uses) && !use->visit->has_started &&
           lt_presence_of(use->tenant, use->visit->node) < LT_REQUESTED &&
           lt_is_valid_elsewhere(use->tenant, use->visit->node);
}

/* Outputs wait until they are urgent, since earlier tasks may leave them room. */
static struct lt_use *next_to_fetch(struct lt_visit *visit)
{
    while (visit->foreseen < visit->use_count && !can_fetch(&visit->uses[visit->foreseen]))
        visit->foreseen++;
    return visit->foreseen < visit->use_count ? &visit->uses[visit->foreseen] : NULL;
}

static struct lt_claim next_claim(struct lt_node_schedule *schedule, int places, double capacity)
{
    struct lt_claim claim = {schedule, .use = NULL};
    double fetched_bytes = 0;
    for (struct lt_visit *visit = TAILQ_FIRST(&schedule->visits); visit != NULL && claim.place < places;
         visit = TAILQ_NEXT(visit, link), claim.place++) {
        if (lt_is_urgent(claim))
            claim.use = is_settled(visit) ? NULL : &visit->uses[visit->settled];
        else if (claim.place == LT_UNDER_WAY || fetched_bytes < fetched_share * capacity)
            claim.use = next_to_fetch(visit);
        if (claim.use != NULL)
            break;
        fetched_bytes += visit->fetched_bytes;
    }
    return claim;
}

static struct lt_moves settle(struct lt_claim claim)
{
    struct lt_tenant *tenant = claim.use->tenant;
    struct lt_visit *visit = claim.use->visit;
    const bool fetches = can_fetch(claim.use);
    lt_tenant_enter(tenant, visit->node);
    ++*(lt_is_urgent(claim) ? &visit->settled : &visit->foreseen);
    visit->fetched_bytes += fetches ? (double)tenant->bytes : 0;
    return (struct lt_moves){.fetch = fetches ? tenant : NULL};
}

static struct lt_moves next_moves(struct lt_node_schedule *schedule, unsigned node, int places)
{
    const double capacity = (double)starpu_memory_get_total(node);
    const struct lt_claim claim = next_claim(schedule, places, capacity);
    if (claim.use == NULL)
        return (struct lt_moves){.is_last = true};
    const struct lt_tenant *tenant = claim.use->tenant;
    if (tenant->nodes >> node & 1 || lt_presence_of(tenant, node) != LT_ABSENT ||
        lt_vacancies_of(schedule, tenant->bytes) != NULL ||
        schedule->held_bytes + (double)tenant->bytes <= held_share * capacity)
        return settle(claim);
    const struct lt_moves moves = lt_make_room(claim);
    return moves.is_last && lt_is_urgent(claim) ? settle(claim) : moves;
}

static void hold(struct lt_tenant *tenant)
{
    if (tenant != NULL)
        tenant->references++;
}

static void start_copy(struct lt_tenant *tenant, unsigned node)
{
    if (tenant == NULL)
        return;
    (void)starpu_data_prefetch_on_node(tenant->handle, node, 1);
    lt_tenant_drop(tenant);
}

/* False where it is in use just now, as by a copy to the host, and so stays. */
static bool evict(struct lt_tenant *tenant, unsigned node)
{
    if (tenant == NULL)
        return true;
    lt_evict_to_spares(tenant->handle, node);
    (void)lt_schedule_lock(node);
    const bool stays = lt_presence_of(tenant, node) != LT_ABSENT;
    if (stays)
        lt_tenant_enter(tenant, node);
    lt_schedule_unlock();
    lt_tenant_drop(tenant);
    return !stays;
}

/* For so many tasks. */
static void serve(unsigned node, int places)
{
    bool has_visits = true;
    for (struct lt_moves moves = {0}; !moves.is_last;) {
        struct lt_node_schedule *schedule = lt_schedule_lock(node);
        has_visits = !TAILQ_EMPTY(&schedule->visits);
        moves = next_moves(schedule, node, places);
        hold(moves.evict);
        hold(moves.save);
        hold(moves.fetch);
        lt_schedule_unlock();
        moves.is_last |= !evict(moves.evict, node);
        start_copy(moves.save, STARPU_MAIN_RAM);
        start_copy(moves.fetch, node);
    }
    if (!has_visits)
        lt_free_spares(node);
}

/* A simulation launches no kernels, and has all the time that it needs. */
void lt_make_resident(unsigned node)
{
    serve(node, LT_SIMULATED ? LT_MOST_AHEAD : LT_UNDER_WAY);
}

void lt_look_ahead(unsigned node)
{
    serve(node, LT_MOST_AHEAD);
}
