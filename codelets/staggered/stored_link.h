/* Reading and writing the links that link_form.h describes, for site functions. */
#ifndef LT_CODELETS_STAGGERED_STORED_LINK_H
#define LT_CODELETS_STAGGERED_STORED_LINK_H

#include "codelets/site/segments.h"
#include "codelets/staggered/link_form.h"
#include "codelets/staggered/signs.h"
#include <lattask/site/matrix.h>
#include <lattask/site/series.h>

SITE_FUNCTION int direction_components(struct lt_link_form form)
{
    return LT_DIRECTION_COMPONENTS(form, LT_BITS < 64);
}

SITE_FUNCTION int row_components(struct lt_link_form form)
{
    return LT_IS_COARSE(form, LT_BITS < 64) ? 2 : COLOURS;
}

/* Such links are multiplied as the integers that they are stored as, and their weight has the step in it. */
SITE_FUNCTION bool is_in_steps(struct lt_link_form form)
{
    return LT_IS_COARSE(form, LT_BITS == 32);
}

/* What stored_link() lacks. */
SITE_FUNCTION real stored_weight(struct lt_link_form form)
{
    return splat(is_in_steps(form) ? form.weight * COARSE_STEP : form.weight);
}

SITE_FUNCTION int first_component(struct lt_link_form form, int mu, int backward)
{
    const int components = direction_components(form);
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

/* COARSE_STEP exp(i pi argument) for |argument| <= 1, from Chebyshev fits to the sine and cosine of half the
 * angle that are good to 5e-8. It is cheaper than unit_phase() by half of what unpacking a link costs. */
SITE_FUNCTION cplx step_phase(real argument)
{
    enum { DEGREE = 4 };
    const double sines[DEGREE + 1] = {1.57079632, -0.6459637596, 0.07968991833, -0.004674143838,
                                      0.0001516717037};
    const double cosines[DEGREE + 1] = {0.999999953, -1.233698201, 0.2536506744, -0.0208105152,
                                        0.0008581344671};
    const double root_of_two_steps = COARSE_LIMIT / 32768;
    const real square = argument * argument;
    real sine = splat(root_of_two_steps * sines[DEGREE]), cosine = splat(root_of_two_steps * cosines[DEGREE]);
    UNROLL
    for (int k = DEGREE - 1; k >= 0; k--) {
        sine = multiply_add(sine, square, splat(root_of_two_steps * sines[k]));
        cosine = multiply_add(cosine, square, splat(root_of_two_steps * cosines[k]));
    }
    sine *= argument;
    return make_cplx(multiply_subtract(sine, sine, splat(COARSE_STEP)), sine * cosine);
}

/* The cross product of rows `in_steps` is in squared steps, so the determinant brings one step along. */
SITE_FUNCTION matrix completed(matrix link, bool in_steps, cplx arguments, const struct site *site,
                               struct lt_link_form form, int mu, int backward)
{
    if (form.reals == LT_FULL_REALS)
        return link;
    cplx *third = ROW(link, 2);
    conjugate_cross(third, ROW(link, 0), ROW(link, 1));
    const real argument = backward ? arguments.im : arguments.re;
    const cplx phase = in_steps ? step_phase(argument) : unit_phase(splat(0.5) * argument);
    const real sign = hop_sign(site, mu, backward ? -form.length : form.length, form.antiperiodic) *
                      splat(in_steps ? COARSE_STEP : 1);
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        third[k] = form.reals == LT_U3_REALS ? times(phase, third[k]) : scaled(sign, third[k]);
    return link;
}

SITE_FUNCTION struct lines links_ahead(struct segments links, struct lt_link_form form)
{
    return segment_ahead(links, 0, LT_DIRECTIONS * direction_components(form));
}

SITE_FUNCTION void load_link_row(cplx *out, struct segments links, struct lt_link_form form, int first)
{
#if LT_BITS < 64
    if (LT_IS_COARSE(form, true)) {
        load_coarse_segment(out, links, first);
        return;
    }
#else
    (void)form;
#endif
    load_segment(out, links, first, COLOURS);
}

SITE_FUNCTION void store_link_row(const cplx *in, struct segments links, struct lt_link_form form, int first)
{
#if LT_BITS < 64
    if (LT_IS_COARSE(form, true)) {
        store_coarse_segment(in, links, first);
        return;
    }
#else
    (void)form;
#endif
    store_segment(in, links, first, COLOURS);
}

/* Without its stored_weight(). */
SITE_FUNCTION matrix stored_link(struct segments links, cplx arguments, struct lt_link_form form, int mu,
                                 int backward)
{
    matrix link = diagonal(0);
    const int first = first_component(form, mu, backward);
    load_link_row(ROW(link, 0), links, form, first);
    load_link_row(ROW(link, 1), links, form, first + row_components(form));
    if (form.reals == LT_FULL_REALS)
        load_segment(ROW(link, 2), links, first + 2 * COLOURS, COLOURS);
    return completed(link, is_in_steps(form), arguments, links.site, form, mu, backward);
}

#endif
