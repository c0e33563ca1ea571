/* Builds the links of the naive, asqtad and HISQ actions, or takes an application's. */
#include "operators/dirac/staggered/actions.h"

#include "operators/dirac/staggered/links.h"
#include "operators/fields/gauge_field.h"
#include "runtime/base/error.h"

#include <lattask/gauge.h>

const lattask_path_weights lt_hisq_first_level = {
    .one = 1.0 / 8, .three = 1.0 / 16, .five = 1.0 / 64, .seven = 1.0 / 384};

lattask_path_weights lt_hisq_second_level(double epsilon)
{
    return (lattask_path_weights){.one = 1 + epsilon / 8,
                                  .three = 1.0 / 16,
                                  .five = 1.0 / 64,
                                  .seven = 1.0 / 384,
                                  .lepage = -1.0 / 8,
                                  .naik = -(1 + epsilon) / 24};
}

static lattask_path_weights asqtad(double u0)
{
    const double t = 1 / (u0 * u0);
    return (lattask_path_weights){.one = 5.0 / 8,
                                  .three = t / 16,
                                  .five = t * t / 64,
                                  .seven = t * t * t / 384,
                                  .lepage = -t * t / 16,
                                  .naik = -t / 24};
}

static lattask_path_weights weights_of(const lattask_staggered_options *options)
{
    return options->action == LATTASK_HISQ ? lt_hisq_second_level(options->naik_epsilon)
                                           : asqtad(options->u0);
}

static void build_naive(lattask_staggered *links, lattask_field *gauge)
{
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        lt_links_place(links, LT_NEAR, mu, (struct lt_link_source){gauge, mu, .steps = 1});
}

static void build_improved(lattask_staggered *links, lattask_field *gauge,
                           const lattask_staggered_options *options)
{
    const bool hisq = options->action == LATTASK_HISQ;
    const struct lt_brackets brackets = lt_brackets_new(gauge);
    lattask_field *smoothed = hisq ? lt_field_like(gauge) : NULL;
    if (smoothed != NULL) {
        lt_fatten_all(smoothed, gauge, lt_hisq_first_level, brackets);
        lt_try(lattask_unitarize(smoothed, smoothed, NULL, NULL));
        gauge = smoothed;
    }

    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        lt_fatten((struct lt_members){brackets.inner, 0}, gauge, mu, weights_of(options), brackets);
        lt_links_place(links, LT_NEAR, mu, (struct lt_link_source){brackets.inner, 0, .steps = 1});
        lt_links_place(links, LT_FAR, mu, (struct lt_link_source){gauge, mu, .steps = 3});
    }
    lattask_field_free(smoothed);
    lt_brackets_free(brackets);
}

bool lt_check_staggered_options(const lattask_staggered_options *options)
{
    const double least_u0 = 1e-3, most = 1e3;
    const int reals = options->link_reals;
    return LT_REQUIRE(options->action <= LATTASK_HISQ, "unknown action %u", options->action) &&
           lt_check_boundary(options->time_boundary) && lt_require_range("u0", options->u0, least_u0, most) &&
           lt_require_range("naik_epsilon", options->naik_epsilon, -most, most) &&
           LT_REQUIRE(reals == 0 || reals == LT_SU3_REALS || reals == LT_U3_REALS || reals == LT_FULL_REALS,
                      "link_reals is %d, but must be 12, 13, 18 or 0", reals) &&
           LT_REQUIRE(reals != LT_SU3_REALS || options->action != LATTASK_HISQ,
                      "HISQ's long links are in U(3), and need 13 reals or 18, not 12") &&
           lt_check_twist(options->twist) &&
           LT_REQUIRE(reals != LT_SU3_REALS || !lt_is_twisted(options->twist),
                      "twisted staggered links are in U(3), and need 13 reals or 18, not 12");
}

/* Fat links are far from unitary, so only the longest hop's links are ever compressed. */
static lattask_staggered *new_links(const lattask_field *gauge, const lattask_staggered_options *options,
                                    double naik_weight)
{
    const bool naive = options->action == LATTASK_NAIVE,
               antiperiodic = options->time_boundary == LATTASK_ANTIPERIODIC;
    const struct lt_link_form forms[LT_RANGES] = {
        [LT_NEAR] = {1, naive ? options->link_reals : LT_FULL_REALS, 1, antiperiodic},
        [LT_FAR] = {3, options->link_reals, naik_weight, antiperiodic},
    };
    return lt_links_new(gauge, naive ? 1 : LT_RANGES, forms, options->twist);
}

lattask_staggered *lt_built_links_new(const lattask_field *gauge, lattask_staggered_options options)
{
    if (options.link_reals == 0)
        options.link_reals = options.action == LATTASK_HISQ ? LT_U3_REALS : LT_FULL_REALS;
    return new_links(gauge, &options, weights_of(&options).naik);
}

static lattask_status hand_over(lattask_staggered *made, lattask_staggered **links)
{
    if (lt_ok())
        *links = made;
    else
        lattask_staggered_free(made);
    return lt_finish();
}

lattask_status lattask_staggered_create(lattask_field *gauge, const lattask_staggered_options *options,
                                        lattask_staggered **links)
{
    lattask_staggered_options chosen = LATTASK_STAGGERED_OPTIONS;
    if (!LT_GIVEN(links))
        return lt_finish();
    *links = NULL;
    if (!lt_require_gauge(gauge, "gauge") || !lt_take_options(&chosen, options) ||
        !lt_check_staggered_options(&chosen))
        return lt_finish();

    lattask_staggered *made = lt_built_links_new(gauge, chosen);
    if (chosen.action == LATTASK_NAIVE)
        build_naive(made, gauge);
    else
        build_improved(made, gauge, &chosen);
    return hand_over(made, links);
}

static bool check_naik_links(const lattask_field *fat, const lattask_field *naik,
                             const lattask_staggered_options *options)
{
    if (options->action == LATTASK_NAIVE)
        return LT_REQUIRE(naik == NULL, "naik is given, but the naive action has no long links");
    return lt_require_gauge(naik, "naik") && lt_require_alike(fat, "fat", naik, "naik") &&
           LT_REQUIRE(options->link_reals == LT_FULL_REALS || weights_of(options).naik != 0,
                      "long links of weight zero cannot be compressed");
}

lattask_status lattask_staggered_adopt(lattask_field *fat, lattask_field *naik,
                                       const lattask_staggered_options *options, lattask_staggered **links)
{
    lattask_staggered_options chosen = LATTASK_STAGGERED_OPTIONS;
    if (!LT_GIVEN(links))
        return lt_finish();
    *links = NULL;
    if (!lt_require_gauge(fat, "fat") || !lt_take_options(&chosen, options) ||
        !lt_check_staggered_options(&chosen))
        return lt_finish();
    if (chosen.link_reals == 0)
        chosen.link_reals = LT_FULL_REALS;
    if (!check_naik_links(fat, naik, &chosen))
        return lt_finish();

    lattask_staggered *made =
        new_links(fat, &chosen, chosen.link_reals == LT_FULL_REALS ? 1 : weights_of(&chosen).naik);
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        lt_links_place(made, LT_NEAR, mu, (struct lt_link_source){fat, mu, 1, .is_complete = true});
        if (naik != NULL)
            lt_links_place(made, LT_FAR, mu, (struct lt_link_source){naik, mu, 1, .is_complete = true});
    }
    return hand_over(made, links);
}
