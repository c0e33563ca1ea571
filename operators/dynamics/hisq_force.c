/* The HISQ force: the builder of links in reverse. Each step turns the gradient for its output into that for
 * its input (codelets/staggered/path_gradient.h). */
#include "codelets/staggered/gradients.h"
#include "operators/dirac/staggered/actions.h"
#include "operators/dirac/staggered/hop.h"
#include "operators/dynamics/action.h"
#include "operators/dynamics/hisq.h"
#include "runtime/base/error.h"

#include <math.h>

/* For the fat links, the long links with their weight, and W. */
struct gradients {
    lattask_field *near, *far, *thin;
    bool have_content;
};

/* Members of terms with one epsilon, which share the links and one pass over the gradients. */
struct batch {
    double naik_epsilon;
    int count;
    struct lt_members x[LT_MAX_OUTER_PRODUCTS], dx[LT_MAX_OUTER_PRODUCTS];
    double weights[LT_MAX_OUTER_PRODUCTS];
};

/* The stencil takes three members in little more time than one, so the last is repeated to fill a three. */
static lattask_field *packed(const struct lt_members *members, int count)
{
    const int size = count == 1 ? 1 : (count + 2) / 3 * 3;
    lattask_field *x = lt_field_of(lattask_field_space(members[0].field), LATTASK_DOUBLE, size);
    for (int k = 0; k < size; k++)
        lt_copy_members((struct lt_members){x, k}, members[k < count ? k : count - 1], 1);
    return x;
}

static lattask_field *packed_dx(const struct batch *batch, lattask_hisq *hisq, lattask_field *x)
{
    int given = 0;
    while (given < batch->count && batch->dx[given].field != NULL)
        given++;
    if (given == batch->count)
        return packed(batch->dx, batch->count);
    lattask_field *dx = lt_field_on(x, LATTASK_DOUBLE, LATTASK_ODD);
    lt_staggered_hop(lt_hisq_links(hisq, batch->naik_epsilon), (struct lt_hopping){dx, x, .scale = 1});
    return dx;
}

/* Leaves the batch empty. */
static void add_batch(struct gradients *gradients, lattask_hisq *hisq, struct batch *batch)
{
    if (batch->count == 0)
        return;
    lattask_field *x = packed(batch->x, batch->count), *dx = packed_dx(batch, hisq, x);

    const double extra = lt_extra_link_weight(batch->naik_epsilon);
    const bool adds = gradients->have_content;
    struct lt_outer_products op = {lattask_update(gradients->near),
                                   lattask_update(gradients->far),
                                   lattask_update(adds && extra == 0 ? NULL : gradients->thin),
                                   {lattask_read_axes(x, 3), lattask_read_axes(dx, 3)},
                                   .far_weight = lt_hisq_second_level(batch->naik_epsilon).naik,
                                   .thin_weight = extra,
                                   .count = batch->count,
                                   .antiperiodic = hisq->options.time_boundary == LATTASK_ANTIPERIODIC,
                                   .adds = adds};
    memcpy(op.weights, batch->weights, sizeof op.weights);
    lt_submit((struct lt_call){&lt_outer_products_codelet, .parts = LT_DIRECTIONS}, &op);
    lattask_field_free(x);
    lattask_field_free(dx);
    gradients->have_content = true;
    batch->count = 0;
}

static void add_terms_with(double naik_epsilon, struct gradients *gradients, lattask_hisq *hisq, int count,
                           const lattask_hisq_term *terms)
{
    struct batch batch = {.naik_epsilon = naik_epsilon};
    for (const lattask_hisq_term *term = terms; term < terms + count; term++) {
        for (int k = 0; term->naik_epsilon == naik_epsilon && k < term->x->shape.batch; k++) {
            batch.x[batch.count] = (struct lt_members){term->x, k};
            batch.dx[batch.count] = (struct lt_members){term->dx, k};
            batch.weights[batch.count++] = term->weight;
            if (batch.count == LT_MAX_OUTER_PRODUCTS)
                add_batch(gradients, hisq, &batch);
        }
    }
    add_batch(gradients, hisq, &batch);
}

static bool has_new_epsilon(const lattask_hisq_term *terms, int index)
{
    for (int earlier = 0; earlier < index; earlier++)
        if (terms[earlier].naik_epsilon == terms[index].naik_epsilon)
            return false;
    return true;
}

static void submit_for_links(const struct lattask_codelet *codelet, const void *arguments)
{
    lt_submit((struct lt_call){codelet, .parts = LT_DIRECTIONS}, arguments);
}

/* A new field. */
static lattask_field *gradient_for_v(lattask_hisq *hisq, int count, const lattask_hisq_term *terms)
{
    struct gradients gradients = {lt_field_like(hisq->w), lt_field_like(hisq->w), lt_field_like(hisq->w),
                                  false};
    for (int i = 0; i < count; i++)
        if (has_new_epsilon(terms, i))
            add_terms_with(terms[i].naik_epsilon, &gradients, hisq, count, terms);

    submit_for_links(&lt_naik_gradient_codelet,
                     &(struct lt_naik_gradient){lattask_update(gradients.thin), lattask_read_axes(hisq->w, 2),
                                                lattask_read_axes(gradients.far, 2)});
    lattask_field_free(gradients.far);
    const lattask_path_weights level = lt_hisq_second_level(0);
    lt_add_path_gradient(gradients.thin, hisq->w, gradients.near, level);
    submit_for_links(&lt_polar_gradient_codelet,
                     &(struct lt_polar_gradient){
                         lattask_update(gradients.thin), lattask_read(hisq->v), lattask_read_box(hisq->w, 1),
                         lattask_read_box(gradients.near, 1), hisq->options.filter, level.lepage});
    lattask_field_free(gradients.near);
    return gradients.thin;
}

static void kick(lattask_hisq *hisq, int count, const lattask_hisq_term *terms, double step,
                 lattask_field *momenta)
{
    lattask_field *for_v = gradient_for_v(hisq, count, terms), *gradient = lt_field_like(hisq->gauge);
    lt_zero(gradient);
    lt_add_path_gradient(gradient, hisq->gauge, for_v, lt_hisq_first_level);
    submit_for_links(&lt_kick_by_gradient_codelet,
                     &(struct lt_kick_by_gradient){lattask_update(momenta), lattask_read(hisq->gauge),
                                                   lattask_read(gradient), step});
    lattask_field_free(for_v);
    lattask_field_free(gradient);
}

static bool check_term(const lattask_hisq_term *term, lattask_lattice *lattice)
{
    return lt_require_in_space(term->x, "x", (lattask_space){lattice, LATTASK_VECTOR, LATTASK_EVEN}) &&
           LT_REQUIRE(term->x->shape.precision == LATTASK_DOUBLE, "x must be in double precision") &&
           (term->dx == NULL ||
            (lt_require_in_space(term->dx, "dx", (lattask_space){lattice, LATTASK_VECTOR, LATTASK_ODD}) &&
             LT_REQUIRE(term->dx->shape.precision == LATTASK_DOUBLE &&
                            term->dx->shape.batch == term->x->shape.batch,
                        "x and dx differ in precision or batch size"))) &&
           LT_REQUIRE(isfinite(term->weight), "the weight is %g, but must be finite", term->weight) &&
           lt_check_naik_epsilon(term->naik_epsilon);
}

lattask_status lattask_hisq_force(lattask_hisq *hisq, int count, const lattask_hisq_term *terms, double step,
                                  lattask_field *momenta)
{
    bool is_valid = LT_GIVEN(hisq) &&
                    LT_REQUIRE(count >= 0, "count is %d, but must be zero or more", count) &&
                    (count == 0 || LT_GIVEN(terms)) &&
                    LT_REQUIRE(isfinite(step), "the step is %g, but must be finite", step) &&
                    lt_require_momenta(momenta, hisq->gauge->lattice);
    for (int i = 0; is_valid && i < count; i++)
        is_valid = check_term(&terms[i], hisq->gauge->lattice);
    if (is_valid && count > 0)
        kick(hisq, count, terms, step, momenta);
    return lt_finish();
}
