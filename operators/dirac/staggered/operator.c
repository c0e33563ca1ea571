#include "operators/dirac/staggered/operator.h"

#include "operators/dirac/staggered/hop.h"
#include "operators/dirac/staggered/links.h"
#include "runtime/base/error.h"

#include <stdlib.h>

static const double least_mass = 1e-12, largest_mass = 1e6;

struct staggered {
    lattask_staggered *links;
    double mass;
    struct lt_scratch other_parity;
};

static lattask_status apply_full(void *context, const lattask_product *product)
{
    const struct staggered *m = context;
    lt_staggered_hop(m->links, (struct lt_hopping){.out = product->out,
                                                   .scale = product->dagger ? -1 : 1,
                                                   .in = product->in,
                                                   .a = 2 * m->mass,
                                                   .x = product->in,
                                                   .dot = product->dot});
    return lt_finish();
}

static lattask_status apply_normal(void *context, const lattask_product *product)
{
    struct staggered *m = context;
    lattask_field *in = product->in,
                  *between = lt_scratch_for(&m->other_parity, in, lt_other_parity(in->shape.parity));
    lt_staggered_hop(m->links, (struct lt_hopping){.out = between, .scale = 1, .in = in});
    lt_staggered_hop(m->links, (struct lt_hopping){.out = product->out,
                                                   .scale = -1,
                                                   .in = between,
                                                   .a = 4 * m->mass * m->mass,
                                                   .x = in,
                                                   .dot = product->dot});
    return lt_finish();
}

/* The even sites solve (4m^2 - D^2) d_e = 2m r_e - D r_o, and then d_o = (r_o - D d_e) / 2m. */
static void reduce(const void *context, lattask_field *source, lattask_field *r)
{
    const struct staggered *m = context;
    lt_staggered_hop(m->links,
                     (struct lt_hopping){.out = source, .scale = -1, .in = r, .a = 2 * m->mass, .x = r});
}

static void complete(const void *context, lattask_field *odd, lattask_field *even, lattask_field *r)
{
    const struct staggered *m = context;
    const double m2 = 2 * m->mass;
    lt_staggered_hop(m->links,
                     (struct lt_hopping){.out = odd, .scale = -1 / m2, .in = even, .a = 1 / m2, .x = r});
}

static void release(void *context)
{
    lt_scratch_free(&((struct staggered *)context)->other_parity);
    free(context);
}

static lattask_operator *on_sites(lattask_staggered *links, double mass, lattask_parity parity)
{
    struct staggered *m = lt_allocate(1, sizeof *m, "an operator");
    if (m == NULL)
        return NULL;
    *m = (struct staggered){.links = links, .mass = mass};
    lattask_operator *a = lt_operator_new((lattask_operator_definition){
        .space = {links->lattice, LATTASK_VECTOR, parity},
        .flags = LATTASK_GIVES_DOT | (parity == LATTASK_BOTH ? LATTASK_HAS_DAGGER : LATTASK_POSITIVE),
        .precision = LATTASK_HALF,
        .apply = parity == LATTASK_BOTH ? apply_full : apply_normal,
        .release = release,
        .context = m,
    });
    if (a != NULL && parity != LATTASK_BOTH) {
        a->least = 4 * mass * mass;
        a->largest = a->least + LT_LARGEST_SQUARE;
    }
    return a;
}

lattask_operator *lt_staggered_operator(lattask_staggered *links, double mass, lattask_parity parity)
{
    lattask_operator *m = on_sites(links, mass, parity);
    if (m != NULL && parity == LATTASK_BOTH)
        m->even_odd =
            (struct lt_even_odd){on_sites(links, mass, LATTASK_EVEN), 2 * mass, reduce, .complete = complete};
    return m;
}

bool lt_check_masses(int count, const double *masses)
{
    if (!LT_REQUIRE(count >= 1 && count <= LATTASK_MAX_MASSES,
                    "there are %d masses, but must be from 1 to %d", count, LATTASK_MAX_MASSES) ||
        !LT_REQUIRE(masses != NULL, "the list of masses is NULL"))
        return false;
    for (int i = 0; i < count; i++)
        lt_require_range("the mass", masses[i], least_mass, largest_mass);
    return lt_ok();
}

bool lt_check_solvable(const lattask_staggered *links)
{
    return LT_REQUIRE(links->precision == LATTASK_DOUBLE, "a solve needs its links in double precision");
}

lattask_status lattask_staggered_operator(lattask_staggered *links, double mass, lattask_parity parity,
                                          lattask_operator **m)
{
    const bool fine =
        LT_GIVEN(links) && lt_check_solvable(links) &&
        lt_check_space((lattask_space){links->lattice, LATTASK_VECTOR, parity}, LATTASK_DOUBLE) &&
        lt_require_range("the mass", mass, parity == LATTASK_BOTH ? least_mass : 0, largest_mass);
    return lt_hand_over(fine ? lt_staggered_operator(links, mass, parity) : NULL, m);
}
