#include "operators/dirac/staggered/fattening.h"

#include "codelets/staggered/fatten.h"
#include "codelets/staggered/path_gradient.h"
#include "operators/algebra/combine.h"
#include "operators/fields/gauge_field.h"
#include "operators/gauge/transport.h"
#include "runtime/base/error.h"

#include <math.h>

/* The brackets around one field of links. */
struct nest {
    lattask_field *centre;
    struct lt_bracket_weights inner, middle;
};

static struct lt_brackets brackets_for(const lattask_field *gauge, int nests)
{
    return (struct lt_brackets){lt_matrices_new(gauge, LATTASK_BOTH, LT_TRANSVERSE * nests),
                                lt_matrices_new(gauge, LATTASK_BOTH, LT_TRANSVERSE * nests)};
}

struct lt_brackets lt_brackets_new(const lattask_field *gauge)
{
    return brackets_for(gauge, 1);
}

void lt_brackets_free(struct lt_brackets brackets)
{
    lattask_field_free(brackets.inner);
    lattask_field_free(brackets.middle);
}

static void fill_brackets(struct lt_brackets brackets, lattask_field *gauge, int mu, const struct nest *nests,
                          int count)
{
    struct lt_fill_brackets op = {lattask_write(brackets.inner), lattask_read_box(gauge, 1), .mu = mu,
                                  .centre_count = count};
    for (int c = 0; c < count; c++) {
        op.centres[c] = lattask_read_axes(nests[c].centre, 1);
        op.weights[c] = nests[c].inner;
    }
    lt_submit((struct lt_call){&lt_fatten_inner_codelet, .parts = LT_TRANSVERSE * count}, &op);

    op.out = lattask_write(brackets.middle);
    op.inner = lattask_read_axes(brackets.inner, 1);
    for (int c = 0; c < count; c++)
        op.weights[c] = nests[c].middle;
    lt_submit((struct lt_call){&lt_fatten_middle_codelet, .parts = count}, &op);
}

void lt_fatten(struct lt_members out, lattask_field *gauge, int mu, lattask_path_weights weights,
               struct lt_brackets brackets)
{
    const struct nest nest = {gauge, .inner = {.centre = weights.five, .staples = weights.seven},
                              .middle = {.centre = weights.three, .staples = 1}};
    fill_brackets(brackets, gauge, mu, &nest, 1);
    lt_submit((struct lt_call){.codelet = &lt_fatten_outer_codelet},
              &(struct lt_fatten){
                  lattask_update(out.field), lattask_read_box(gauge, weights.lepage != 0 ? 2 : 1),
                  lattask_read_axes(brackets.middle, 1), weights.one, weights.lepage, mu, out.first});
}

void lt_fatten_all(lattask_field *out, lattask_field *gauge, lattask_path_weights weights,
                   struct lt_brackets brackets)
{
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        lt_fatten((struct lt_members){out, mu}, gauge, mu, weights, brackets);
}

/* out = weight times the product of so many links in a row. */
static void set_straight_paths(lattask_field *out, lattask_field *gauge, int length, double weight)
{
    lattask_field *path = lt_matrices_new(gauge, LATTASK_BOTH, 1);
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        lt_transport(path, gauge, NULL, length, (const int[]){mu + 1, mu + 1, mu + 1}, LATTASK_PERIODIC);
        lt_combine((struct lt_pass){.out = path, .terms = {lt_times(weight, path)}});
        lt_copy_members((struct lt_members){out, mu}, (struct lt_members){path, 0}, 1);
    }
    lattask_field_free(path);
}

static bool check_output(const lattask_field *out, const char *name, const lattask_field *links)
{
    return lt_require_gauge(out, name) && lt_require_alike(out, name, links, "links") &&
           LT_REQUIRE(out != links, "%s and links are the same field", name);
}

lattask_status lattask_fatten(lattask_field *fat, lattask_field *naik, lattask_field *links,
                              const lattask_path_weights *weights)
{
    if (!lt_require_gauge(links, "links") || !check_output(fat, "fat", links) ||
        (naik != NULL && !check_output(naik, "naik", links)) ||
        !LT_REQUIRE(fat != naik, "fat and naik are the same field") || !LT_GIVEN(weights))
        return lt_finish();
    const lattask_path_weights w = *weights;
    const double of_staples = fabs(w.three) + fabs(w.five) + fabs(w.seven) + fabs(w.lepage);
    if (!LT_REQUIRE(isfinite(w.one + of_staples + w.naik), "the weights of the paths must be finite"))
        return lt_finish();
    if (of_staples == 0) {
        set_straight_paths(fat, links, 1, w.one);
    } else {
        const struct lt_brackets brackets = lt_brackets_new(links);
        lt_fatten_all(fat, links, w, brackets);
        lt_brackets_free(brackets);
    }
    if (naik != NULL)
        set_straight_paths(naik, links, 3, w.naik);
    return lt_finish();
}

/* The brackets around the gradient have all the shorter paths, so those around the links need only the
 * longest. */
void lt_add_path_gradient(lattask_field *gradient, lattask_field *gauge, lattask_field *fat_gradient,
                          lattask_path_weights weights)
{
    const double straight = weights.lepage / weights.seven,
                 one_link = weights.one - 2 * LT_TRANSVERSE * weights.lepage;
    const struct nest nests[LT_MAX_CENTRES] = {
        {fat_gradient, .inner = {.centre = weights.five, .staples = weights.seven},
         .middle = {.centre = weights.three - straight * weights.five, .staples = 1, .straight = straight}},
        {gauge, .inner = {.staples = 1}, .middle = {.staples = weights.seven, .straight = straight}},
    };
    const struct lt_brackets brackets = brackets_for(gauge, LT_MAX_CENTRES);
    lattask_field *const far_sides[2] = {lt_matrices_new(gauge, LATTASK_BOTH, LT_TRANSVERSE),
                                         lt_matrices_new(gauge, LATTASK_BOTH, LT_TRANSVERSE)};
    lattask_field *waiting = NULL;
    for (int mu = 0; mu < LT_DIRECTIONS; mu++) {
        fill_brackets(brackets, gauge, mu, nests, LT_MAX_CENTRES);
        lt_submit((struct lt_call){&lt_path_gradient_codelet, .parts = LT_DIRECTIONS},
                  &(struct lt_path_gradient){
                      lattask_update(gradient), lattask_write(far_sides[mu % 2]), lattask_read_box(gauge, 1),
                      lattask_read_axes(fat_gradient, 1), lattask_read_axes(brackets.inner, 1),
                      lattask_read_axes(brackets.middle, 1), lattask_read_axes(waiting, 1), one_link, mu});
        waiting = far_sides[mu % 2];
    }
    lt_submit((struct lt_call){&lt_add_far_sides_codelet, .parts = LT_DIRECTIONS},
              &(struct lt_add_far_sides){lattask_update(gradient), lattask_read_axes(waiting, 1), LT_T});
    lattask_field_free(far_sides[0]);
    lattask_field_free(far_sides[1]);
    lt_brackets_free(brackets);
}
