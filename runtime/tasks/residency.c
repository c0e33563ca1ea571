#include "runtime/tasks/residency.h"

#include "runtime/base/simulation.h"
#include "runtime/data/schedule.h"
#include "runtime/data/spares.h"

#include <math.h>

/* In tasks. Those that a GPU has under way get room at any price, and later ones only where that is cheap. */
enum { UNDER_WAY = 2, MOST_AHEAD = 64, LONG_TIME = 512 };

/* Of a GPU's memory: what tenants and their vacancies may hold, and the most that is fetched ahead. */
static const double held_share = 0.98, fetched_share = 0.15;

enum state { ABSENT, ALLOCATED, REQUESTED, VALID };

static enum state state_of(const struct lt_tenant *tenant, unsigned node)
{
    int is_allocated = 0, is_valid = 0, is_requested = 0;
    starpu_data_query_status2(tenant->handle, (int)node, &is_allocated, &is_valid, NULL, &is_requested);
    if (is_valid || is_requested)
        return is_valid ? VALID : REQUESTED;
    return is_allocated ? ALLOCATED : ABSENT;
}

static bool is_valid_elsewhere(const struct lt_tenant *tenant, unsigned node)
{
    for (unsigned other = 0; other < starpu_memory_nodes_get_count(); other++)
        if (other != node && state_of(tenant, other) == VALID)
            return true;
    return false;
}

static bool is_only_copy(const struct lt_tenant *tenant, unsigned node)
{
    return state_of(tenant, node) == VALID && !is_valid_elsewhere(tenant, node);
}

static bool is_settled(const struct lt_visit *visit)
{
    return visit->settled == visit->use_count;
}

/* The best first. */
enum readiness { IS_THERE, ON_ITS_WAY, MISSING };

static enum readiness readiness_of(const struct lt_visit *visit)
{
    for (const struct lt_use *use = visit->uses; use < visit->uses + visit->use_count; use++) {
        const enum state state = state_of(use->tenant, visit->node);
        if (use->reads ? state != VALID : state == ABSENT && !is_settled(visit))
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

/* A use that is to get room. */
struct claim {
    struct lt_node_schedule *schedule;
    struct lt_use *use; /* NULL where enough tasks have theirs */
    int place;          /* of its task, among those that are left */
};

static bool is_urgent(struct claim claim)
{
    return claim.place < UNDER_WAY;
}

/* Not what an earlier task may yet write. */
static bool can_fetch(const struct lt_use *use)
{
    return use->reads && use == TAILQ_FIRST(&use->tenant->uses) && !use->visit->has_started &&
           state_of(use->tenant, use->visit->node) < REQUESTED &&
           is_valid_elsewhere(use->tenant, use->visit->node);
}

/* Outputs wait until they are urgent, since earlier tasks may leave them room. */
static struct lt_use *next_to_fetch(struct lt_visit *visit)
{
    while (visit->foreseen < visit->use_count && !can_fetch(&visit->uses[visit->foreseen]))
        visit->foreseen++;
    return visit->foreseen < visit->use_count ? &visit->uses[visit->foreseen] : NULL;
}

static struct claim next_claim(struct lt_node_schedule *schedule, int places, double capacity)
{
    struct claim claim = {schedule, .use = NULL};
    double fetched_bytes = 0;
    for (struct lt_visit *visit = TAILQ_FIRST(&schedule->visits); visit != NULL && claim.place < places;
         visit = TAILQ_NEXT(visit, link), claim.place++) {
        if (is_urgent(claim))
            claim.use = is_settled(visit) ? NULL : &visit->uses[visit->settled];
        else if (claim.place == UNDER_WAY || fetched_bytes < fetched_share * capacity)
            claim.use = next_to_fetch(visit);
        if (claim.use != NULL)
            break;
        fetched_bytes += visit->fetched_bytes;
    }
    return claim;
}

/* How many tasks after the claim's the tenant is needed on that node: 0 for none or if one is running with
 * it. */
static double time_to_use(const struct lt_tenant *tenant, const struct lt_visit *claiming)
{
    for (const struct lt_use *use = TAILQ_FIRST(&tenant->uses); use != NULL; use = TAILQ_NEXT(use, link))
        if (use->visit->node == claiming->node)
            return use->visit->has_started ? 0 : fmax(0, (double)(use->visit->number - claiming->number));
    return INFINITY;
}

/* Of some tenants, those that are needed last. The host has a copy of a clean one. */
struct victims {
    struct victim {
        struct lt_tenant *tenant;
        double time;
    } clean, dirty;
    double bytes_being_saved;
};

enum choice { OF_ITS_SIZE, LONG_UNUSED, ANY };

static bool is_chosen(const struct lt_tenant *tenant, struct claim claim, enum choice choice)
{
    if (choice == OF_ITS_SIZE)
        return tenant->bytes == claim.use->tenant->bytes;
    return choice == ANY || claim.schedule->ended - tenant->last_used > LONG_TIME;
}

/* `least` has the times that they must exceed. */
static struct victims victims_for(struct claim claim, enum choice choice, struct victims least)
{
    const struct lt_visit *visit = claim.use->visit;
    struct victims found = least;
    for (struct lt_tenant *tenant = TAILQ_FIRST(&claim.schedule->tenants); tenant != NULL;
         tenant = TAILQ_NEXT(tenant, links[visit->node])) {
        const double time = is_chosen(tenant, claim, choice) ? time_to_use(tenant, visit) : 0;
        if (time <= found.clean.time && time <= found.dirty.time)
            continue;
        const bool is_dirty = is_only_copy(tenant, visit->node);
        struct victim *best = is_dirty ? &found.dirty : &found.clean;
        if (is_dirty && tenant->is_being_saved && !is_urgent(claim))
            found.bytes_being_saved += (double)tenant->bytes;
        else if (time > best->time)
            *best = (struct victim){tenant, time};
    }
    return found;
}

/* What to do once the lock is given up. Each tenant has a reference meanwhile. */
struct moves {
    struct lt_tenant *evict, *save, *fetch;
    bool is_last;
};

static struct moves settle(struct claim claim)
{
    struct lt_tenant *tenant = claim.use->tenant;
    struct lt_visit *visit = claim.use->visit;
    const bool fetches = can_fetch(claim.use);
    lt_tenant_enter(tenant, visit->node);
    ++*(is_urgent(claim) ? &visit->settled : &visit->foreseen);
    visit->fetched_bytes += fetches ? (double)tenant->bytes : 0;
    return (struct moves){.fetch = fetches ? tenant : NULL};
}

static struct lt_tenant *if_host_has_room(struct lt_tenant *tenant)
{
    const starpu_ssize_t available = starpu_memory_get_available(STARPU_MAIN_RAM);
    return tenant != NULL && (available < 0 || (size_t)available >= tenant->bytes ||
                              state_of(tenant, STARPU_MAIN_RAM) != ABSENT)
               ? tenant
               : NULL;
}

/* Gives up one of those that have been unused for longest, and for longer than that. */
static bool free_a_vacancy(struct lt_node_schedule *schedule, int64_t unused_for)
{
    struct lt_vacancies *oldest = NULL;
    for (struct lt_vacancies *each = schedule->vacancies; each < schedule->vacancies + LT_VACANT_SIZES;
         each++)
        if (each->count > 0 && (oldest == NULL || each->last_used < oldest->last_used))
            oldest = each;
    if (oldest == NULL || schedule->ended - oldest->last_used < unused_for)
        return false;
    lt_remove_vacancy(schedule, oldest);
    return true;
}

/* Memory that changes its size must be freed, which stops the GPU. So a tenant rather replaces one like it,
 * and another is saved for the next. */
static struct moves make_room_now(struct claim claim)
{
    const struct victims alike =
        victims_for(claim, OF_ITS_SIZE, (struct victims){.clean.time = MOST_AHEAD, .dirty.time = LONG_TIME});
    if (alike.clean.tenant != NULL)
        return (struct moves){alike.clean.tenant, .save = if_host_has_room(alike.dirty.tenant)};
    if (alike.dirty.tenant != NULL)
        return (struct moves){.evict = alike.dirty.tenant};
    if (free_a_vacancy(claim.schedule, 0))
        return (struct moves){0};
    const struct victims any = victims_for(claim, ANY, (struct victims){0});
    struct lt_tenant *victim = any.dirty.time > any.clean.time ? any.dirty.tenant : any.clean.tenant;
    return victim != NULL ? (struct moves){.evict = victim} : settle(claim);
}

/* It waits for no transfer, and saves what will soon be needed only for the very next task. */
static struct moves make_room_ahead(struct claim claim)
{
    const struct victims least = {.dirty.time = claim.place == UNDER_WAY ? 0 : LONG_TIME};
    if (free_a_vacancy(claim.schedule, LONG_TIME))
        return (struct moves){0};
    struct victims victims = victims_for(claim, OF_ITS_SIZE, least);
    if (victims.clean.tenant == NULL && victims.dirty.tenant == NULL && victims.bytes_being_saved == 0)
        victims = victims_for(claim, LONG_UNUSED, least);
    if (victims.clean.tenant != NULL &&
        (victims.dirty.tenant == NULL || victims.clean.time >= victims.dirty.time))
        return (struct moves){.evict = victims.clean.tenant};
    struct lt_tenant *saved = victims.bytes_being_saved < (double)claim.use->tenant->bytes
                                  ? if_host_has_room(victims.dirty.tenant)
                                  : NULL;
    return (struct moves){.save = saved, .is_last = saved == NULL};
}

static struct moves next_moves(struct lt_node_schedule *schedule, unsigned node, int places)
{
    const double capacity = (double)starpu_memory_get_total(node);
    const struct claim claim = next_claim(schedule, places, capacity);
    if (claim.use == NULL)
        return (struct moves){.is_last = true};
    const struct lt_tenant *tenant = claim.use->tenant;
    if (tenant->nodes >> node & 1 || state_of(tenant, node) != ABSENT ||
        lt_vacancies_of(schedule, tenant->bytes) != NULL ||
        schedule->held_bytes + (double)tenant->bytes <= held_share * capacity)
        return settle(claim);
    const struct moves moves = is_urgent(claim) ? make_room_now(claim) : make_room_ahead(claim);
    if (moves.evict != NULL)
        lt_tenant_leave(moves.evict, node);
    if (moves.evict != NULL && moves.evict->bytes != tenant->bytes &&
        lt_vacancies_of(schedule, moves.evict->bytes) != NULL)
        lt_remove_vacancy(schedule, lt_vacancies_of(schedule, moves.evict->bytes));
    if (moves.save != NULL)
        moves.save->is_being_saved = true;
    return moves;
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
    const bool stays = state_of(tenant, node) != ABSENT;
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
    for (struct moves moves = {0}; !moves.is_last;) {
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
    serve(node, LT_SIMULATED ? MOST_AHEAD : UNDER_WAY);
}

void lt_look_ahead(unsigned node)
{
    serve(node, MOST_AHEAD);
}
