/* Reading the links that link_form.h describes, for site functions. */
#ifndef LT_CODELETS_STAGGERED_STORED_LINK_H
#define LT_CODELETS_STAGGERED_STORED_LINK_H

#include "codelets/site/segments.h"
#include "codelets/staggered/link_form.h"
#include "codelets/staggered/signs.h"
#include <lattask/site/matrix.h>
#include <lattask/site/series.h>

SITE_FUNCTION int first_component(struct lt_link_form form, int mu, int backward)
{
    const int components = LT_DIRECTION_COMPONENTS(form, PACKED);
    return mu * components + backward * (components / 2);
}

/* The determinants' arguments for both links along mu, where they are stored. */
SITE_FUNCTION cplx stored_arguments(struct segments links, struct lt_link_form form, int mu)
{
    cplx arguments = cplx_of(0);
    if (form.reals == LT_U3_REALS)
        load_segment(&arguments, links, first_component(form, mu, 2), 1);
    return arguments;
}

SITE_FUNCTION matrix completed(matrix link, cplx arguments, const struct site *site, struct lt_link_form form,
                               int mu, int backward)
{
    if (form.reals == LT_FULL_REALS)
        return link;
    cplx *third = ROW(link, 2);
    conjugate_cross(third, ROW(link, 0), ROW(link, 1));
    const cplx phase = unit_phase(splat(0.5) * (backward ? arguments.im : arguments.re));
    const real sign = hop_sign(site, mu, backward ? -form.length : form.length, form.antiperiodic);
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        third[k] = form.reals == LT_U3_REALS ? times(phase, third[k]) : scaled(sign, third[k]);
    return link;
}

/* The backward link's takes in the arguments. */
SITE_FUNCTION struct stretch link_stretch(struct segments links, struct lt_link_form form, int mu,
                                          int backward)
{
    const struct stretch stretch = {links, first_component(form, mu, backward),
                                    (LT_DIRECTION_COMPONENTS(form, PACKED) + backward) / 2};
    return stretch;
}

/* Without its weight. */
SITE_FUNCTION matrix stored_link(struct segments links, cplx arguments, struct lt_link_form form, int mu,
                                 int backward)
{
    matrix link = diagonal(0);
    const int first = first_component(form, mu, backward);
#if PACKED
    if (LT_COARSE_IN_HALF(form)) {
        load_coarse_segment(ROW(link, 0), links, first);
        load_coarse_segment(ROW(link, 1), links, first + 2);
        return completed(link, arguments, links.site, form, mu, backward);
    }
#endif
    load_segment(link.e, links, first, form.reals / 2);
    return completed(link, arguments, links.site, form, mu, backward);
}

#endif
