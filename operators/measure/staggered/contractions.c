#include "operators/measure/staggered/contractions.h"

#include "codelets/contraction/colours.h"
#include "operators/measure/contraction.h"
#include "runtime/base/error.h"

#include <string.h>

lattask_field *lt_item_vectors(const struct lt_spectrum_run *m, int items)
{
    return lt_field_of((lattask_space){m->lattice, LATTASK_VECTOR, LATTASK_BOTH}, LATTASK_DOUBLE,
                       items * m->variants.vectors);
}

void lt_shift_quark(const struct lt_spectrum_run *m, struct lt_item item, int quark, struct lt_signed_shift o,
                    lattask_field *out, lattask_field *in)
{
    lattask_spin_taste_options options = lt_shifting_like(m->quarks[quark].links);
    memcpy(options.origin, item.origin, sizeof options.origin);
    lt_apply_signed_shift(out, m->options.gauge, in, o, &options);
}

/* The momenta that a second quark serves, and where the correlator of the first of all goes. */
struct destination {
    int first_momentum, momentum_count;
    double *correlator;
    ptrdiff_t stride; /* in correlators, from one momentum to the next */
    double factor;
    lattask_boundary sign; /* that it takes across the time boundary */
};

static void project(const struct lt_spectrum_run *m, struct lt_item item, lattask_field *density,
                    struct destination to)
{
    const int extent = m->lattice->dims[LT_T];
    const ptrdiff_t length = (ptrdiff_t)2 * extent;
    lattask_slice_options projection = LATTASK_SLICE_OPTIONS;
    memcpy(projection.origin, item.origin, sizeof projection.origin);
    projection.momentum_count = to.momentum_count;
    projection.momenta =
        m->options.momenta != NULL ? m->options.momenta + (ptrdiff_t)3 * to.first_momentum : NULL;
    if (!lt_ok() || !lt_try(lattask_slice_sums(density, &projection, m->sums)))
        return;
    for (int i = 0; i < to.momentum_count; i++) {
        double *correlator = to.correlator + ((to.first_momentum + i) * to.stride + item.source) * length;
        for (ptrdiff_t k = 0; k < length; k++)
            correlator[k] = to.factor * m->sums[i * length + k];
        lt_sign_baryon(correlator, extent, item.origin[LT_T], to.sign);
    }
}

/* Of so many correlators for each source. */
static ptrdiff_t numbers_in(const struct lt_spectrum_run *m, ptrdiff_t correlators)
{
    return correlators * m->sources * 2 * m->lattice->dims[LT_T];
}

static void contract_nucleon(const struct lt_spectrum_run *m, struct lt_item item, int quark,
                             lattask_field *x)
{
    const int momenta = m->options.momentum_count;
    lattask_field *density = lt_densities_new(x, 1);
    lt_submit((struct lt_call){&lt_corner_determinant_codelet, .parts = 1},
              &(struct lt_corner_determinant){lattask_write(density),
                                              lattask_read(x),
                                              {item.origin[LT_X], item.origin[LT_Y], item.origin[LT_Z]}});
    project(m, item, density,
            (struct destination){0, momenta,
                                 m->spectrum->nucleons + numbers_in(m, (ptrdiff_t)quark * momenta),
                                 m->sources, 1, lt_shifting_like(m->quarks[quark].links).time_boundary});
    lattask_field_free(density);
}

/* With this quark and each later one as the second. `first` has the sink's operator already. */
static void contract_meson(const struct lt_spectrum_run *m, struct lt_item item, int quark, int meson,
                           lattask_field *first, double factor)
{
    const int waves = m->variants.kept_count, momenta = m->options.momentum_count;
    const ptrdiff_t mesons = m->options.meson_count;
    ptrdiff_t pair = lt_pair_number(m->quark_count, quark, quark);
    lattask_field *density = lt_densities_new(first, 1);
    for (int other = quark; other < m->quark_count; other++, pair++)
        for (int wave = 0; wave < waves && lt_ok(); wave++)
            if ((waves == 1 || lt_wants_correlator(&m->options, item.source, wave, meson)) &&
                lt_try(lattask_dot_density(density, first, m->kept[other * waves + wave])))
                project(
                    m, item, density,
                    (struct destination){wave, momenta / waves,
                                         m->spectrum->mesons + numbers_in(m, pair * momenta * mesons + meson),
                                         mesons * m->sources, factor, LATTASK_PERIODIC});
    lattask_field_free(density);
}

void lt_contract_first_quark(const struct lt_spectrum_run *m, struct lt_item item, int quark,
                             struct lt_members x)
{
    const int *dims = m->lattice->dims;
    const double norm =
        m->options.source == LATTASK_RANDOM_WALL ? 1 / ((double)dims[LT_X] * dims[LT_Y] * dims[LT_Z]) : 1;
    lattask_field *own = lt_item_vectors(m, 1), *at_sink = lt_item_vectors(m, 1);
    lt_copy_members((struct lt_members){own, 0}, x, m->variants.vectors);
    for (int i = 0; i < m->options.meson_count && lt_ok(); i++) {
        const lattask_staggered_meson *meson = &m->options.mesons[i];
        const int sign = lt_multiple_of_variant(item.variant, meson->source, m->options.source, item.origin);
        if (sign == 0 || !lt_wants_correlator(&m->options, item.source, LT_ANY_MOMENTUM, i))
            continue;
        lt_shift_quark(m, item, quark, lt_signed_shift_of(meson->sink, item.origin), at_sink, own);
        contract_meson(m, item, quark, i, at_sink, sign * norm);
    }
    lattask_field_free(own);
    lattask_field_free(at_sink);
}

void lt_keep_second_quark(const struct lt_spectrum_run *m, struct lt_item item, int quark,
                          struct lt_members x)
{
    lattask_field *kept = m->kept[quark * m->variants.kept_count + item.variant->kept_as];
    lt_copy_members((struct lt_members){kept, 0}, x, m->variants.vectors);
    if (lt_wants_correlator(&m->options, item.source, LT_ANY_MOMENTUM, m->options.meson_count) && lt_ok())
        contract_nucleon(m, item, quark, kept);
}
