#include "codelets/vector/algebra.h"

#include "codelets/site/define.h"

enum { VECTOR_REALS = 2 * COLOURS };

typedef struct {
    cplx c[COLOURS];
} vector;

SITE_FUNCTION vector read_part(const struct site *site, const struct lt_operand *operand)
{
    vector v;
    load(v.c, COLOURS, site, operand, site->part * COLOURS);
    return v;
}

SITE_FUNCTION void write_part(const struct site *site, const struct lt_operand *operand, vector v)
{
    store(v.c, COLOURS, site, operand, site->part * COLOURS);
}

SITE_FUNCTION vector zero_vector(void)
{
    const vector v = {{cplx_of(0), cplx_of(0), cplx_of(0)}};
    return v;
}

SITE_FUNCTION vector ax_plus_y(real a, vector x, vector y)
{
    UNROLL
    for (int i = 0; i < COLOURS; i++)
        y.c[i] = scaled_plus(a, x.c[i], y.c[i]);
    return y;
}

SITE_FUNCTION void axpy_site(const struct lt_axpy *op, const struct site *site)
{
    const vector x = read_part(site, &op->x),
                 y = is_present(&op->y) ? read_part(site, &op->y) : zero_vector();
    const vector out = ax_plus_y(coefficient(op->a, &op->a_each, site->part), x, y);
    write_part(site, &op->out, out);
    contribute(site, 0, length2(out.c));
}

COST_FUNCTION axpy_cost(const struct lt_axpy *op)
{
    return cost(4 * VECTOR_REALS, (op->y.field != NULL ? 3 : 2) * VECTOR_REALS);
}

SITE_CODELET(axpy, lt_axpy, OPERANDS(4), SUMS(1), MAXIMA(0))

SITE_FUNCTION void cg_update_site(const struct lt_cg_update *op, const struct site *site)
{
    const vector x = read_part(site, &op->x), p = read_part(site, &op->p), r = read_part(site, &op->r);
    const real alpha = coefficient(1, &op->alpha, site->part), beta = coefficient(1, &op->beta, site->part);
    write_part(site, &op->x, ax_plus_y(alpha, p, x));
    write_part(site, &op->p, ax_plus_y(beta, p, r));
}

FIXED_COST(cg_update, 4 * VECTOR_REALS, 5 * VECTOR_REALS)
SITE_CODELET(cg_update, lt_cg_update, OPERANDS(5), SUMS(0), MAXIMA(0))

SITE_FUNCTION void norm2_site(const struct lt_norm2 *op, const struct site *site)
{
    const vector x = read_part(site, &op->x);
    contribute(site, 0, length2(x.c));
}

FIXED_COST(norm2, 2 * VECTOR_REALS, VECTOR_REALS)
SITE_CODELET(norm2, lt_norm2, OPERANDS(1), SUMS(1), MAXIMA(0))

SITE_FUNCTION void assign_site(const struct lt_assign *op, const struct site *site)
{
    vector v = zero_vector();
    if (is_present(&op->in))
        load_converted(v.c, COLOURS, site, &op->in, site->part * COLOURS);
    write_part(site, &op->out, v);
}

COST_FUNCTION assign_cost(const struct lt_assign *op)
{
    return cost(0, (op->in.field != NULL ? 2 : 1) * VECTOR_REALS);
}

SITE_CODELET(assign, lt_assign, OPERANDS(2), SUMS(0), MAXIMA(0))

SITE_FUNCTION void point_site(const struct lt_point *op, const struct site *site)
{
    const bool in_plane = global_z(site) == op->site[LT_Z] && global_t(site) == op->site[LT_T];
    const mask hit = (site->x == op->site[LT_X]) & (site->y == op->site[LT_Y]);
    vector v;
    UNROLL
    for (int i = 0; i < COLOURS; i++)
        v.c[i] = choose_cplx(hit, cplx_of(in_plane && i == site->part % COLOURS ? 1 : 0), cplx_of(0));
    write_part(site, &op->out, v);
}

FIXED_COST(point, 0, VECTOR_REALS)
SITE_CODELET(point, lt_point, OPERANDS(1), SUMS(0), MAXIMA(0))
