#include "operators/dirac/wilson/fields.h"

#include "codelets/algebra/narrow.h"
#include "codelets/wilson/clover.h"
#include "codelets/wilson/links.h"
#include "operators/fields/assign.h"
#include "operators/fields/gauge_field.h"
#include "operators/fields/marks.h"
#include "runtime/base/error.h"

#include <stdlib.h>

static void judge_links(const lattask_lattice *lattice, const double *marks)
{
    const int64_t site = lt_first_marked(lattice, marks, LT_DIRECTIONS, 1).site;
    if (site >= 0)
        lt_fail(LATTASK_ERROR_NUMERIC,
                "a link at site %s is not in SU(3): Wilson quarks need it within 1e-10 for 12 reals, and "
                "1e-4 for 18",
                lt_site_name(lattice, site).text);
}

static void judge_clover(const lattask_lattice *lattice, const double *marks)
{
    const int64_t site = lt_first_marked(lattice, marks, LT_CHIRALITIES, 1).site;
    if (site >= 0)
        lt_fail(LATTASK_ERROR_NUMERIC,
                "the clover term is singular at site %s: kappa c_sw is too large for this field",
                lt_site_name(lattice, site).text);
}

static void build_links(struct lt_wilson_fields *fields, lattask_field *gauge, bool compressed)
{
    fields->links = lt_stored_field(gauge->lattice, LATTASK_DOUBLE, 1, LT_WILSON_LINKS * LT_TWO_ROW_REALS);
    fields->third_rows =
        compressed ? NULL : lt_stored_field(gauge->lattice, LATTASK_DOUBLE, LT_WILSON_LINKS, LT_VECTOR_REALS);
    lattask_result *marks = lt_result_new(gauge->lattice, LT_DIRECTIONS);
    lt_submit((struct lt_call){&lt_place_wilson_links_codelet, .parts = LT_DIRECTIONS, .sums = marks},
              &(struct lt_place_wilson_links){lattask_write(fields->links), lattask_write(fields->third_rows),
                                              lattask_read_axes(gauge, 1), compressed ? 1e-10 : 1e-4});
    lt_submit_check(fields->links, marks, judge_links);
}

static void build_clover(struct lt_wilson_fields *fields, lattask_field *gauge, double coefficient)
{
    fields->term = lt_stored_field(gauge->lattice, LATTASK_DOUBLE, 1, LT_CLOVER_REALS);
    fields->inverse = lt_field_like(fields->term);
    lattask_result *marks = lt_result_new(gauge->lattice, LT_CHIRALITIES);
    lt_submit((struct lt_call){&lt_clover_codelet, .parts = LT_CHIRALITIES, .sums = marks},
              &(struct lt_clover){lattask_write(fields->term), lattask_write(fields->inverse),
                                  lattask_read_box(gauge, 1), coefficient});
    lt_submit_check(fields->inverse, marks, judge_clover);
}

static bool take_options(lattask_wilson_options *options, const lattask_wilson_options *given)
{
    if (!lt_take_options(options, given))
        return false;
    if (options->link_reals == 0)
        options->link_reals = LT_TWO_ROW_REALS;
    return LT_REQUIRE(options->kappa > 0 && options->kappa <= 0.25,
                      "kappa is %g, but must be above 0 and at most 0.25", options->kappa) &&
           lt_require_range("csw", options->csw, -100, 100) && lt_check_boundary(options->time_boundary) &&
           LT_REQUIRE(options->link_reals == LT_TWO_ROW_REALS || options->link_reals == LT_MATRIX_REALS,
                      "link_reals is %d, but must be 12 or 18", options->link_reals) &&
           lt_check_twist(options->twist);
}

lattask_status lattask_wilson_create(lattask_field *gauge, const lattask_wilson_options *options,
                                     lattask_wilson **wilson)
{
    lattask_wilson_options chosen = LATTASK_WILSON_OPTIONS;
    if (!LT_GIVEN(wilson))
        return lt_finish();
    *wilson = NULL;
    const bool fine = lt_require_gauge(gauge, "gauge") &&
                      LT_REQUIRE(gauge->shape.precision == LATTASK_DOUBLE,
                                 "a Wilson operator needs its gauge field in double precision") &&
                      take_options(&chosen, options);
    lattask_wilson *made = fine ? lt_allocate(1, sizeof *made, "a Wilson operator") : NULL;
    if (made == NULL)
        return lt_finish();
    *made = (lattask_wilson){gauge->lattice, chosen, .lock = PTHREAD_MUTEX_INITIALIZER,
                             .multigrid_lock = PTHREAD_MUTEX_INITIALIZER};
    for (int mu = 0; mu < LT_TWIST_ANGLES; mu++)
        lt_twist_phase(made->lattice, chosen.twist, mu, 1, made->twist_phases[mu]);
    build_links(&made->fields[LATTASK_DOUBLE], gauge, chosen.link_reals == LT_TWO_ROW_REALS);
    if (chosen.csw != 0)
        build_clover(&made->fields[LATTASK_DOUBLE], gauge, chosen.kappa * chosen.csw);
    if (lt_ok())
        *wilson = made;
    else
        lattask_wilson_free(made);
    return lt_finish();
}

static void free_fields(struct lt_wilson_fields *fields)
{
    lattask_field_free(fields->links);
    lattask_field_free(fields->third_rows);
    lattask_field_free(fields->term);
    lattask_field_free(fields->inverse);
    *fields = (struct lt_wilson_fields){0};
}

void lattask_wilson_free(lattask_wilson *wilson)
{
    if (wilson == NULL)
        return;
    lattask_multigrid_free(wilson->multigrid);
    for (int precision = 0; precision < LT_PRECISIONS; precision++)
        free_fields(&wilson->fields[precision]);
    free(wilson);
}

static lattask_field *narrowed_blocks(lattask_field *wide, lattask_precision precision)
{
    if (wide == NULL)
        return NULL;
    lattask_field *copy = lt_field_in(wide, precision);
    lattask_result *largest = lt_scale_for(wide, precision);
    lt_submit((struct lt_call){.codelet = &lt_narrow_segments_codelet},
              &(struct lt_narrow_segments){lattask_write(copy), lattask_read(wide),
                                           lattask_scalars(largest, LATTASK_READ)});
    lattask_result_free(largest);
    return copy;
}

static void narrow(struct lt_wilson_fields *fields, const struct lt_wilson_fields *wide,
                   lattask_precision precision)
{
    lattask_lattice *lattice = wide->links->lattice;
    const struct lt_scope outer = lt_enter_scope(lattice, NULL); /* they outlast a solver's iteration */
    fields->links = lt_stored_field(
        lattice, precision, 1,
        LT_WILSON_LINKS * (precision == LATTASK_SINGLE ? LT_SINGLE_LINK_WORDS : LT_TWO_ROW_REALS));
    lt_submit((struct lt_call){.codelet = &lt_narrow_wilson_links_codelet},
              &(struct lt_narrow_wilson_links){lattask_write(fields->links), lattask_read(wide->links)});
    fields->term = narrowed_blocks(wide->term, precision);
    fields->inverse = narrowed_blocks(wide->inverse, precision);
    lt_leave_scope(lattice, outer);
    lt_flush(lattice); /* before another thread can read them */
    if (!lt_ok())
        free_fields(fields);
}

const struct lt_wilson_fields *lt_wilson_in(lattask_wilson *wilson, lattask_precision precision)
{
    (void)pthread_mutex_lock(&wilson->lock);
    if (wilson->fields[precision].links == NULL)
        narrow(&wilson->fields[precision], &wilson->fields[LATTASK_DOUBLE], precision);
    (void)pthread_mutex_unlock(&wilson->lock);
    return &wilson->fields[precision];
}
