/* Builds the links of the naive, asqtad and HISQ actions. */
#include "operators/staggered/links.h"

#include "codelets/staggered/fatten.h"
#include "codelets/staggered/stencil.h"
#include "codelets/staggered/stencil_links.h"
#include "operators/gauge_field.h"
#include "operators/vector.h"
#include "runtime/error.h"

#include <lattask/gauge.h>

#include <math.h>
#include <stdlib.h>

static const struct lt_path_weights hisq_first_level = {1.0 / 8, 1.0 / 16, 1.0 / 64, 1.0 / 384, 0, 0};

static struct lt_path_weights hisq_second_level(double epsilon)
{
    return (struct lt_path_weights){1 + epsilon / 8, 1.0 / 16, 1.0 / 64,
                                    1.0 / 384,       -1.0 / 8, -(1 + epsilon) / 24};
}

static struct lt_path_weights asqtad(double u0)
{
    const double t = 1 / (u0 * u0);
    return (struct lt_path_weights){5.0 / 8, t / 16, t * t / 64, t * t * t / 384, -t * t / 16, -t / 24};
}

/* Three matrices per site each, for the two inner levels of fattening. */
struct workspace {
    lattask_field *inner, *middle;
};

/* `out` may be the workspace's `inner`, which the last level no longer needs. */
static void fatten(lattask_field *out, int member, lattask_field *gauge, int mu,
                   struct lt_path_weights weights, struct workspace work)
{
    struct lt_fatten op = {lt_write(work.inner), lt_read_box(gauge, 1), .weights = weights, .mu = mu};
    lt_submit((struct lt_call){&lt_fatten_inner_codelet, .parts = 3}, &op);

    op.out = lt_write(work.middle);
    op.inner = lt_read_axes(work.inner, 1);
    lt_submit((struct lt_call){&lt_fatten_middle_codelet, .parts = 3}, &op);

    op.out = lt_update(out);
    op.out_member = member;
    op.gauge = lt_read_box(gauge, weights.lepage != 0 ? 2 : 1);
    op.inner = lt_read_axes(work.middle, 1);
    lt_submit((struct lt_call){.codelet = &lt_fatten_outer_codelet}, &op);
}

static void place(lattask_links *links, struct lt_place_links op, const lattask_links_options *options)
{
    op.links = lt_update(links->fields[links->precision]);
    op.antiperiodic = options->time_boundary == LATTASK_ANTIPERIODIC;
    lt_submit((struct lt_call){&lt_place_links_codelet, .parts = links->hops}, &op);
}

static void build_naive(lattask_links *links, lattask_field *gauge, const lattask_links_options *options)
{
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        place(links, (struct lt_place_links){.fat = lt_read_axes(gauge, 1), .mu = mu, .fat_member = mu},
              options);
}

static void build_improved(lattask_links *links, lattask_field *gauge, const lattask_links_options *options)
{
    const bool hisq = options->action == LATTASK_HISQ;
    const struct workspace work = {lt_matrices_new(gauge, LATTASK_BOTH, 3),
                                   lt_matrices_new(gauge, LATTASK_BOTH, 3)};
    lattask_field *smoothed = hisq ? lt_field_like(gauge) : NULL;
    if (smoothed != NULL) {
        for (int mu = 0; mu < LT_DIRECTIONS; mu++)
            fatten(smoothed, mu, gauge, mu, hisq_first_level, work);
        lt_try(lattask_unitarize(smoothed, smoothed, NULL));
        gauge = smoothed;
    }

    const struct lt_path_weights weights =
        hisq ? hisq_second_level(options->naik_epsilon) : asqtad(options->u0);
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        fatten(work.inner, 0, gauge, mu, weights, work);
        place(links,
              (struct lt_place_links){.fat = lt_read_axes(work.inner, 1),
                                      .gauge = lt_read_axes(gauge, 3),
                                      .mu = mu,
                                      .naik = weights.naik},
              options);
    }
    lattask_field_free(smoothed);
    lattask_field_free(work.inner);
    lattask_field_free(work.middle);
}

static bool check_options(const lattask_links_options *options)
{
    const double least_u0 = 1e-3, most = 1e3;
    return LT_REQUIRE(options->action <= LATTASK_HISQ, "unknown action %u", options->action) &&
           LT_REQUIRE(options->time_boundary <= LATTASK_PERIODIC, "unknown time boundary %u",
                      options->time_boundary) &&
           LT_REQUIRE(options->u0 >= least_u0 && options->u0 <= most, "u0 is %g, but must be from %g to %g",
                      options->u0, least_u0, most) &&
           LT_REQUIRE(fabs(options->naik_epsilon) <= most, "naik_epsilon is %g, but must be from %g to %g",
                      options->naik_epsilon, -most, most);
}

lattask_status lattask_links_create(lattask_field *gauge, const lattask_links_options *options,
                                    lattask_links **links)
{
    lattask_links_options chosen = LATTASK_LINKS_OPTIONS;
    if (!LT_GIVEN(links))
        return lt_finish();
    *links = NULL;
    if (!lt_require_gauge(gauge, "gauge") || !lt_take_options(&chosen, options) || !check_options(&chosen))
        return lt_finish();
    lattask_links *made = lt_allocate(1, sizeof *made, "links");
    if (made == NULL)
        return lt_finish();
    made->lattice = gauge->lattice;
    made->precision = gauge->shape.precision;
    made->hops = chosen.action == LATTASK_NAIVE ? LT_NAIVE_HOPS : LT_IMPROVED_HOPS;
    made->fields[made->precision] = lt_matrices_new(gauge, LATTASK_BOTH, LT_DIRECTIONS * made->hops);

    (chosen.action == LATTASK_NAIVE ? build_naive : build_improved)(made, gauge, &chosen);
    if (lt_ok())
        *links = made;
    else
        lattask_links_free(made);
    return lt_finish();
}

void lattask_links_free(lattask_links *links)
{
    for (int precision = 0; links != NULL && precision < LT_PRECISIONS; precision++)
        lattask_field_free(links->fields[precision]);
    free(links);
}

lattask_field *lt_links_in(lattask_links *links, lattask_precision precision)
{
    if (links->fields[precision] == NULL) {
        lattask_field *own = links->fields[links->precision];
        lattask_field *copy = lt_field_in(own, precision);
        lt_copy(copy, own);
        links->fields[precision] = lt_field_if_ok(copy);
    }
    return links->fields[precision];
}

static bool check_target(const lattask_links *links, const lattask_field *out, const char *name)
{
    return out == NULL ||
           (lt_require_gauge(out, name) &&
            LT_REQUIRE(out->lattice == links->lattice, "%s and the links are on different lattices", name) &&
            LT_REQUIRE(out->shape.precision == links->precision, "%s and the links differ in precision",
                       name));
}

static void extract(lattask_links *links, lattask_field *out, int hop)
{
    if (out != NULL && hop >= links->hops)
        lt_zero(out);
    else if (out != NULL)
        lt_submit((struct lt_call){&lt_extract_links_codelet, .parts = LT_DIRECTIONS},
                  &(struct lt_extract_links){lt_write(out), lt_read(links->fields[links->precision]), hop,
                                             links->hops});
}

lattask_status lattask_links_extract(lattask_links *links, lattask_field *fat, lattask_field *naik)
{
    if (LT_GIVEN(links) && check_target(links, fat, "fat") && check_target(links, naik, "naik")) {
        extract(links, fat, 0);
        extract(links, naik, LT_NAIVE_HOPS);
    }
    return lt_finish();
}
