#include "dealer.h"

#include "base/memory.h"
#include "ranks/desk.h"
#include "ranks/ranks.h"

#include <stdlib.h>

enum { NOBODY = -1, SOMEBODY_ELSE = -2 };

struct slip {
    int group, in_hand;
    size_t wanted;

    enum deal deal;
    size_t others_end; /* those from the wanted one up to this are other groups' */
};

/* Who has which configuration. */
struct books {
    int *owners;
    size_t count, undealt;
    int groups;
    int *in_hand; /* of each group, when it last asked */
};

struct dealer {
    struct desk *desk;
    struct books books; /* only the first rank's are used */

    pthread_mutex_t lock;
    int in_hand;
    struct slip last;
};

/* A group takes several at once to fill its workers, but none that would leave another with fewer. */
static bool is_within_share(const struct books *books, int in_hand)
{
    size_t unfinished = books->undealt;
    for (int group = 0; group < books->groups; group++)
        unfinished += (size_t)books->in_hand[group];
    return in_hand == 0 || (size_t)in_hand < unfinished / (size_t)books->groups;
}

static bool is_of_others(const struct books *books, size_t configuration, int group)
{
    return books->owners[configuration] != NOBODY && books->owners[configuration] != group;
}

static void answer(void *context, void *question)
{
    struct books *const books = context;
    struct slip *const slip = question;
    int *const owner = &books->owners[slip->wanted];
    books->in_hand[slip->group] = slip->in_hand;
    if (*owner == NOBODY && is_within_share(books, slip->in_hand)) {
        *owner = slip->group;
        books->undealt--;
    }
    books->in_hand[slip->group] += *owner == slip->group;
    slip->deal = *owner == NOBODY ? NOT_DEALT_YET : *owner == slip->group ? DEALT_HERE : DEALT_TO_OTHERS;
    slip->others_end = slip->wanted;
    while (slip->others_end < books->count && is_of_others(books, slip->others_end, slip->group))
        slip->others_end++;
}

/* No group asks for one whose header could not be read. */
static struct books new_books(const struct campaign *campaign)
{
    struct books books = {app_new(campaign->count, sizeof(int)), campaign->count,
                          .groups = campaign->team.groups,
                          .in_hand = app_new((size_t)campaign->team.groups, sizeof(int))};
    for (size_t i = 0; i < campaign->count; i++) {
        books.owners[i] = campaign->configurations[i].dims[0] > 0 ? NOBODY : SOMEBODY_ELSE;
        books.undealt += books.owners[i] == NOBODY;
    }
    return books;
}

bool app_dealer_open(struct campaign *campaign)
{
    if (!campaign->team.deals)
        return true;
    struct dealer *const dealer = campaign->team.dealer = app_new(1, sizeof *dealer);
    *dealer = (struct dealer){.books = new_books(campaign), .lock = PTHREAD_MUTEX_INITIALIZER};
    dealer->desk =
        app_desk_open(app_all_ranks(), sizeof(struct slip), answer, &dealer->books, &campaign->job->failure);
    return campaign->job->failure.status == STATUS_DONE;
}

void app_dealer_close(struct campaign *campaign)
{
    struct dealer *const dealer = campaign->team.dealer;
    if (!dealer)
        return;
    app_desk_close(dealer->desk);
    free(dealer->books.owners);
    free(dealer->books.in_hand);
    free(dealer);
    campaign->team.dealer = NULL;
}

enum deal app_deal(const struct configuration *configuration)
{
    const struct campaign *const campaign = configuration->campaign;
    struct dealer *const dealer = campaign->team.dealer;
    if (!dealer)
        return DEALT_HERE;
    const size_t wanted = (size_t)(configuration - campaign->configurations);
    pthread_mutex_lock(&dealer->lock);
    struct slip *const slip = &dealer->last;
    if (wanted < slip->wanted || wanted >= slip->others_end) {
        *slip = (struct slip){campaign->team.number, dealer->in_hand, .wanted = wanted};
        app_desk_ask(dealer->desk, slip);
    }
    const enum deal deal = slip->deal;
    dealer->in_hand += deal == DEALT_HERE;
    pthread_mutex_unlock(&dealer->lock);
    return deal;
}

void app_deal_end(const struct configuration *configuration)
{
    struct dealer *const dealer = configuration->campaign->team.dealer;
    if (!dealer)
        return;
    pthread_mutex_lock(&dealer->lock);
    dealer->in_hand--;
    pthread_mutex_unlock(&dealer->lock);
}
