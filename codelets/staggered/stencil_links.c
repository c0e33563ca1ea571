#include "codelets/staggered/stencil_links.h"

#include "codelets/staggered/stored_link.h"
#include <lattask/site/define.h>
#include <lattask/site/paths.h>

SITE_FUNCTION matrix link_to_store(const struct lt_place_links *op, const struct site *site, int backward)
{
    const int distance = backward ? -op->form.length : op->form.length;
    const struct shift start = moved(here(), op->mu, backward ? distance : 0);
    matrix path = link_at(site, any_links(&op->from), op->member, start);
    NO_UNROLL
    for (int step = 1; step < op->steps; step++)
        path = product(path, link_at(site, any_links(&op->from), op->member, moved(start, op->mu, step)));
    const real sign = hop_sign(site, op->mu, distance, op->form.antiperiodic);
    return multiple(op->is_complete ? splat(1 / op->form.weight) : sign, path);
}

SITE_FUNCTION void place_links_site(const struct lt_place_links *op, const struct site *site)
{
    const double tolerance2 = BY_PRECISION(1e-20, 1e-6);
    const struct lt_link_form form = op->form;
    const struct segments links = segments_to_write(site, &op->links, 0);
    cplx arguments = cplx_of(0);
    mask changed = {0};
    NO_UNROLL
    for (int backward = 0; backward < 2; backward++) {
        const matrix link = link_to_store(op, site, backward);
        const int first = first_component(form, op->mu, backward);
        store_segment(link.e, links, first, 2 * COLOURS);
        if (form.reals == LT_FULL_REALS) {
            store_segment(ROW(link, 2), links, first + 2 * COLOURS, COLOURS);
            continue;
        }
        const real argument = 2 * turns_of(determinant(link));
        arguments = backward ? make_cplx(arguments.re, argument) : make_cplx(argument, argument);
        const matrix rebuilt = completed(link, arguments, site, form, op->mu, backward);
        changed |= opposite(frobenius2(difference(rebuilt, link)) < splat(tolerance2));
    }
    if (form.reals == LT_U3_REALS)
        store_segment(&arguments, links, first_component(form, op->mu, 2), 1);
    contribute_first(site, 0, changed);
}

COST_FUNCTION place_links_cost(const struct lt_place_links *op)
{
    const double compressing = op->form.reals == LT_FULL_REALS ? 0 : 550;
    return cost(2 * ((op->steps - 1) * PRODUCT_FLOPS + MATRIX_REALS + compressing),
                member_bytes(&op->links, ELEMENTS + op->form.reals));
}

SITE_CODELET(place_links, lt_place_links, OPERANDS(links, from), SUMS(0), MAXIMA(1))

SITE_FUNCTION void extract_links_site(const struct lt_extract_links *op, const struct site *site)
{
    const int mu = site->part, first = first_component(op->form, mu, 0);
    const struct segments links = segments_to_read(site, &op->links, is_by_vector(&op->links));
    matrix link = diagonal(0);
    load_segment(link.e, links, first, 2 * COLOURS);
    if (op->form.reals == LT_FULL_REALS)
        load_segment(ROW(link, 2), links, first + 2 * COLOURS, COLOURS);
    link = completed(link, stored_arguments(links, op->form, mu), site, op->form, mu, 0);
    store_matrix(multiple(splat(op->form.weight), link), site, &op->out, mu);
}

FIXED_COST(extract_links, MATRIX_REALS, 2 * MATRIX_REALS)
SITE_CODELET(extract_links, lt_extract_links, OPERANDS(out, links), SUMS(0), MAXIMA(0))
