#include "table.h"

#include "particles.h"
#include "steps/quarks/multigrid/multigrid.h"
#include "steps/quarks/solves.h"

#include <stdio.h>
#include <string.h>

/* Entries that agree in these members share a heading. */
static bool share_heading(const json_t *a, const json_t *b)
{
    static const char *const keys[] = {"kappa", "kappas", "masses", "naik_epsilons", "momentum", "sink"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        const json_t *const of_a = json_object_get(a, keys[i]), *const of_b = json_object_get(b, keys[i]);
        if ((of_a || of_b) && !json_equal(of_a, of_b))
            return false;
    }
    for (size_t quark = 0; quark < 2; quark++) {
        const json_t *const of_a = json_array_get(json_object_get(a, "twists"), quark);
        const json_t *const of_b = json_array_get(json_object_get(b, "twists"), quark);
        if ((of_a || of_b) && !json_equal(of_a, of_b))
            return false;
    }
    return true;
}

static void print_quarks_of(const json_t *entry)
{
    const json_t *const twists = json_object_get(entry, "twists");
    if (json_object_get(entry, "kappa"))
        printf(", kappa %.15g", app_member_real(entry, "kappa"));
    app_print_list(", kappas ", ",", json_object_get(entry, "kappas"));
    app_print_list(", masses ", ",", json_object_get(entry, "masses"));
    for (size_t i = 0; i < json_array_size(twists); i++)
        app_print_list(i == 0 ? ", twists " : ":", ",", json_array_get(twists, i));
    if (json_object_get(entry, "sink"))
        printf(", %s sink", app_member_text(entry, "sink"));
}

enum { COLUMN_WIDTH = 16 };

/* As in "pion G5X" or "a0+pion G5T", with the partner second. */
static void print_particles(const json_t *entry)
{
    const char *const steady = app_particle_in(entry, false), *const partner = app_particle_in(entry, true),
                      *const taste = app_member_text(entry, "taste");
    char words[PHRASE_SIZE];
    snprintf(words, sizeof words, "%s%s%s%s%s", steady ? steady : "", partner ? "+" : "",
             partner ? partner : "", taste ? " " : "", taste ? taste : "");
    printf("%*s", COLUMN_WIDTH, words);
}

/* One member of a few channels side by side. */
static void print_columns(const json_t *correlators, size_t first, size_t end, const char *key)
{
    const json_t *const leader = json_array_get(correlators, first);
    printf("\n%4s", "t");
    for (size_t i = first; i < end; i++)
        printf("%*s", COLUMN_WIDTH, app_member_text(json_array_get(correlators, i), "channel"));
    if (json_array_size(json_object_get(leader, "masses")) < 3) {
        printf("\n%4s", "");
        for (size_t i = first; i < end; i++)
            print_particles(json_array_get(correlators, i));
    }
    for (size_t t = 0; t < json_array_size(json_object_get(leader, "values")); t++) {
        printf("\n%4zu", t);
        for (size_t i = first; i < end; i++)
            printf("%*.7e", COLUMN_WIDTH,
                   app_real_at(json_object_get(json_array_get(correlators, i), key), t));
    }
    putchar('\n');
}

/* A new array of those entries, with the pion's first. */
static json_t *by_particle(const json_t *correlators, size_t first, size_t end)
{
    json_t *const sorted = json_array();
    for (int rank = 0; rank < PARTICLE_RANKS; rank++) {
        for (size_t i = first; i < end; i++) {
            json_t *const entry = json_array_get(correlators, i);
            if (app_particle_rank(app_particle_in(entry, app_wants_oscillating(entry))) == rank)
                json_array_insert(sorted, app_channel_is(entry, "g5") ? 0 : json_array_size(sorted), entry);
        }
    }
    return sorted;
}

/* Entries with one heading: their C(t), and its parts where it is averaged over low modes. */
static void print_group(const json_t *group, bool names_quarks)
{
    enum { COLUMNS = 6 };
    static const struct {
        const char *key, *title;
    } members[] = {{"values", "C(t)"}, {"low", "its low modes' part"}, {"correction", "its correction"}};
    const json_t *const leader = json_array_get(group, 0);
    for (size_t k = 0; k < sizeof members / sizeof *members && json_object_get(leader, members[k].key); k++) {
        printf("\n%s", members[k].title);
        app_print_list(" at momentum ", ",", json_object_get(leader, "momentum"));
        if (names_quarks)
            print_quarks_of(leader);
        for (size_t i = 0, count = json_array_size(group); i < count; i += COLUMNS)
            print_columns(group, i, i + COLUMNS < count ? i + COLUMNS : count, members[k].key);
    }
}

static void print_entries(const json_t *correlators, size_t first, size_t end, bool names_quarks)
{
    while (first < end) {
        const json_t *const leader = json_array_get(correlators, first);
        size_t last = first + 1;
        while (last < end && share_heading(leader, json_array_get(correlators, last)))
            last++;
        json_t *const sorted = by_particle(correlators, first, last);
        print_group(sorted, names_quarks);
        json_decref(sorted);
        first = last;
    }
}

/* Those that every run on Wilson quarks has, and that stand below their solves. */
static size_t count_basic_entries(const json_t *correlators)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(correlators); i++) {
        const json_t *const entry = json_array_get(correlators, i);
        if (json_object_get(entry, "kappa") && !json_object_get(entry, "sink") &&
            strcmp(app_member_text(entry, "channel"), "nucleon") == 0)
            count += LATTASK_CHANNELS;
    }
    return count;
}

static void print_source(const json_t *report)
{
    const char *const source = app_member_text(report, "source");
    app_print_quarks(report, source ? source : "point");
    if (json_object_get(report, "source_width"))
        printf("; width %g, and %g at the sink", app_member_real(report, "source_width"),
               app_member_real(report, "sink_width"));
    putchar('\n');
}

void app_print_hadrons(const json_t *report)
{
    const json_t *const solves = json_object_get(report, "solves");
    const json_t *const correlators = json_object_get(report, "correlators");
    const size_t basic = count_basic_entries(correlators), each = basic / json_array_size(solves);
    print_source(report);
    app_print_deflation(report);
    app_print_multigrid(report);
    for (size_t i = 0; i < json_array_size(solves); i++) {
        app_print_solve(json_array_get(solves, i));
        print_entries(correlators, i * each, (i + 1) * each, false);
    }
    print_entries(correlators, basic, json_array_size(correlators), true);
}
