#include "runtime/tasks/eviction.h"

#include <math.h>

enum { LONG_TIME = 512 }; /* in tasks */

static bool is_only_copy(const struct lt_tenant *tenant, unsigned node)
{
    return lt_presence_of(tenant, node) == LT_VALID && !lt_is_valid_elsewhere(tenant, node);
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

static bool is_chosen(const struct lt_tenant *tenant, struct lt_claim claim, enum choice choice)
{
    if (choice == OF_ITS_SIZE)
        return tenant->bytes == claim.use->tenant->bytes;
    return choice == ANY || claim.schedule->ended - tenant->last_used > LONG_TIME;
}

/* `least` has the times that they must exceed. */
static struct victims victims_for(struct lt_claim claim, enum choice choice, struct victims least)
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
        if (is_dirty && tenant->is_being_saved && !lt_is_urgent(claim))
            found.bytes_being_saved += (double)tenant->bytes;
        else if (time > best->time)
            *best = (struct victim){tenant, time};
    }
    return found;
}

static struct lt_tenant *if_host_has_room(struct lt_tenant *tenant)
{
    const starpu_ssize_t available = starpu_memory_get_available(STARPU_MAIN_RAM);
    return tenant != NULL && (available < 0 || (size_t)available >= tenant->bytes ||
                              lt_presence_of(tenant, STARPU_MAIN_RAM) != LT_ABSENT)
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
static struct lt_moves make_room_now(struct lt_claim claim)
{
    const struct victims alike = victims_for(
        claim, OF_ITS_SIZE, (struct victims){.clean.time = LT_MOST_AHEAD, .dirty.time = LONG_TIME});
    if (alike.clean.tenant != NULL)
        return (struct lt_moves){alike.clean.tenant, .save = if_host_has_room(alike.dirty.tenant)};
    if (alike.dirty.tenant != NULL)
        return (struct lt_moves){.evict = alike.dirty.tenant};
    if (free_a_vacancy(claim.schedule, 0))
        return (struct lt_moves){0};
    const struct victims any = victims_for(claim, ANY, (struct victims){0});
    struct lt_tenant *victim = any.dirty.time > any.clean.time ? any.dirty.tenant : any.clean.tenant;
    return (struct lt_moves){victim, .is_last = victim == NULL};
}

/* It waits for no transfer, and saves what will soon be needed only for the very next task. */
static struct lt_moves make_room_ahead(struct lt_claim claim)
{
    const struct victims least = {.dirty.time = claim.place == LT_UNDER_WAY ? 0 : LONG_TIME};
    if (free_a_vacancy(claim.schedule, LONG_TIME))
        return (struct lt_moves){0};
    struct victims victims = victims_for(claim, OF_ITS_SIZE, least);
    if (victims.clean.tenant == NULL && victims.dirty.tenant == NULL && victims.bytes_being_saved == 0)
        victims = victims_for(claim, LONG_UNUSED, least);
    if (victims.clean.tenant != NULL &&
        (victims.dirty.tenant == NULL || victims.clean.time >= victims.dirty.time))
        return (struct lt_moves){.evict = victims.clean.tenant};
    struct lt_tenant *saved = victims.bytes_being_saved < (double)claim.use->tenant->bytes
                                  ? if_host_has_room(victims.dirty.tenant)
                                  : NULL;
    return (struct lt_moves){.save = saved, .is_last = saved == NULL};
}

struct lt_moves lt_make_room(struct lt_claim claim)
{
    const struct lt_moves moves = lt_is_urgent(claim) ? make_room_now(claim) : make_room_ahead(claim);
    if (moves.save != NULL)
        moves.save->is_being_saved = true;
    if (moves.evict == NULL)
        return moves;
    lt_tenant_leave(moves.evict, claim.use->visit->node);
    struct lt_vacancies *vacancies = lt_vacancies_of(claim.schedule, moves.evict->bytes);
    if (vacancies != NULL && vacancies->bytes != claim.use->tenant->bytes)
        lt_remove_vacancy(claim.schedule, vacancies);
    return moves;
}
