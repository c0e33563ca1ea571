/* The identities that tie each level to the one above. */
#include "operators/fields/source.h"
#include "operators/multigrid/coarse.h"
#include "operators/multigrid/null_vectors.h"
#include "runtime/base/error.h"
#include "tests/operators/multigrid/quarks.h"

#include <complex.h>
#include <math.h>

/* All is stored in 16 bits, as multiples of 1/32767 of the largest number in a row or a spinor. A row of n
 * complex numbers so gets an error of 0.4 sqrt(n) of those steps. */
static double tolerance_for(int n)
{
    return sqrt(n) / 32767;
}

static const double KAPPA = 0.134, OTHER_KAPPA = 0.12;

/* M at the set-up's kappa, and at the other. */
typedef struct level {
    struct lt_grid grid;
    lattask_operator *m[2];
    struct lt_transfer transfer; /* from the level above */
    struct lt_galerkin galerkin;
    struct lt_coarse_fields fields[2];
} level;

static void release_level(void *object)
{
    level *own = object;
    for (int i = 0; i < 2; i++) {
        lattask_operator_free(own->m[i]);
        lt_coarse_fields_free(&own->fields[i]);
    }
    lt_galerkin_free(&own->galerkin);
    lt_transfer_end(&own->transfer);
}

static void release_field(void *field)
{
    lattask_field_free(field);
}

static lattask_field *noise_in(lattask_space space, int batch, uint64_t seed)
{
    lattask_field *field = defer(release_field, lt_field_of(space, lt_lowest_precision(space.kind), batch));
    lt_noise(field, LATTASK_GAUSSIAN, seed, 0);
    REQUIRE_OK(lt_finish());
    return field;
}

/* Summed over the members. */
static double complex dot_of(lattask_field *a, lattask_field *b)
{
    lattask_result *result = make_result((setting){.lattice = a->lattice});
    REQUIRE_OK(lattask_dot(a, b, result));
    const double *values = wait_for(result, 2 * (size_t)a->shape.batch);
    double complex sum = 0;
    for (ptrdiff_t k = 0; k < a->shape.batch; k++)
        sum += CMPLX(values[2 * k], values[2 * k + 1]);
    return sum;
}

static double length_of(lattask_field *a)
{
    return sqrt(creal(dot_of(a, a)));
}

/* It uses `actual` up. */
static double deviation(lattask_field *actual, lattask_field *expected)
{
    REQUIRE_OK(lt_finish());
    REQUIRE_OK(lattask_axpy(-1, expected, actual));
    return length_of(actual) / length_of(expected);
}

static lattask_field *applied(lattask_operator *m, lattask_field *in, bool dagger)
{
    lattask_field *out = noise_in(lattask_field_space(in), in->shape.batch, 0);
    REQUIRE_OK(lattask_operator_apply(m, out, in, dagger));
    return out;
}

/* A coarse operator's dagger is gamma_5 M gamma_5, so it is the adjoint only if M is gamma_5-hermitian. With
 * b = M a the products are large, and any error shows in them. */
static void check_gamma5_hermitian(lattask_operator *m, int batch, double tolerance)
{
    lattask_field *a = noise_in(m->definition.space, batch, 3),
                  *other = noise_in(m->definition.space, batch, 4);
    lattask_field *ma = applied(m, a, false), *const probes[] = {ma, other};
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        const double complex direct = dot_of(probes[i], ma), adjoint = dot_of(applied(m, probes[i], true), a);
        CHECK_CLOSE(cabs(direct - adjoint) / length_of(probes[i]), 0,
                    tolerance * (probes[i] == ma ? length_of(ma) : 5));
    }
}

static void check_level(const level *fine, const level *coarse, int batch)
{
    const struct lt_transfer *transfer = &coarse->transfer;
    const double tolerance = tolerance_for(coarse->grid.components);
    const lattask_space above = fine->m[0]->definition.space, below = coarse->m[0]->definition.space;
    lattask_field *phi = noise_in(below, batch, 1), *p_phi = noise_in(above, batch, 0),
                  *back = noise_in(below, batch, 0);
    lt_prolong(transfer, p_phi, phi, phi);
    lt_restrict(transfer, back, p_phi);
    CHECK_CLOSE(deviation(back, phi), 0, tolerance);
    CHECK_CLOSE(length_of(p_phi) / length_of(phi), 1, tolerance);

    lattask_field *psi = noise_in(above, batch, 2);
    lt_restrict(transfer, back, psi);
    REQUIRE_OK(lt_finish());
    CHECK_CLOSE(cabs(dot_of(psi, p_phi) - dot_of(back, phi)) / length_of(phi), 0, 5 * tolerance);

    for (int i = 0; i < 2; i++) {
        lt_restrict(transfer, back, applied(fine->m[i], p_phi, false));
        CHECK_CLOSE(deviation(back, applied(coarse->m[i], phi, false)), 0, tolerance);
        check_gamma5_hermitian(coarse->m[i], batch, tolerance);
        check_gamma5_hermitian(coarse->m[i]->even_odd.reduced, batch, tolerance);
    }
}

static const level *coarsened(const level *fine, const lattask_multigrid_info *plan, int index)
{
    const lattask_multigrid_options silent = LATTASK_MULTIGRID_OPTIONS;
    level *made = defer(release_level, test_alloc(1, sizeof *made));
    made->grid.components = 2 * plan->level[index].vectors;
    memcpy(made->grid.extents, plan->extents[index + 1], sizeof made->grid.extents);
    lt_transfer_begin(
        &made->transfer, (struct lt_blocking){fine->grid, made->grid},
        lt_find_null_vectors(fine->m[0], &plan->level[index], (struct lt_set_up_progress){&silent, 0, 1}));
    made->galerkin = lt_galerkin_of(fine->m[0], &made->transfer);
    for (int i = 0; i < 2; i++) {
        made->fields[i] =
            lt_coarse_fields_for(&made->galerkin, &made->grid, i == 0 ? 1 : OTHER_KAPPA / KAPPA);
        made->m[i] = lt_coarse_operator(&made->fields[i]);
    }
    REQUIRE_OK(lt_finish());
    return made;
}

static void check_levels(lattask_field *gauge, lattask_multigrid_options options, int batch)
{
    const size_t mark = defer_mark();
    lattask_multigrid_info plan = {.size = sizeof plan};
    REQUIRE_OK(lattask_multigrid_plan(gauge->lattice->dims, &options, &plan));
    REQUIRE(plan.levels == options.levels);
    level finest = {.grid.components = 1};
    memcpy(finest.grid.extents, plan.extents[0], sizeof finest.grid.extents);
    for (int i = 0; i < 2; i++)
        finest.m[i] = wilson_operator(make_wilson(gauge, wilson_options(i == 0 ? KAPPA : OTHER_KAPPA, CSW)),
                                      LATTASK_BOTH);
    check_gamma5_hermitian(finest.m[0], batch, tolerance_for(12));
    const level *fine = &finest;
    for (int index = 0; index + 1 < plan.levels; index++) {
        test_context("level %d, with %d vectors", index + 1, plan.level[index].vectors);
        const level *coarse = coarsened(fine, &plan, index);
        check_level(fine, coarse, batch);
        fine = coarse;
    }
    release_to(mark);
}

/* The blocks are 2 and 3 thick, and the tiles cut through some. */
static void identities_hold_on_three_levels(void)
{
    lattask_multigrid_options options = small_multigrid(3);
    options.level[1].vectors = 16;
    check_levels(thermal_gauge(make_setting((const int[]){10, 8, 8, 8}, 1, 3, LATTASK_DOUBLE)), options, 4);
}

static void identities_hold_for_thick_and_uneven_blocks(void)
{
    static const int shapes[][4] = {{14, 4, 4, 6}, {4, 10, 14, 4}};
    for (int i = 0; i < 2; i++) {
        lattask_multigrid_options options = small_multigrid(2);
        memset(options.level[0].blocks, 0, sizeof options.level[0].blocks);
        check_levels(thermal_gauge(make_setting(shapes[i], 1 + 2 * i, 2, LATTASK_DOUBLE)), options,
                     1 + 11 * i);
    }
}

static void identities_hold_for_every_number_of_vectors(void)
{
    lattask_field *gauge = thermal_gauge(make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE));
    lattask_multigrid_options options = small_multigrid(2);
    for (int *count = &options.level[0].vectors; *count <= LATTASK_MAX_NULL_VECTORS;
         *count += LATTASK_VECTOR_MULTIPLE)
        check_levels(gauge, options, 1);
}

/* Its null vectors are a few plane waves, which are not independent within a block. */
static void the_free_field_gets_orthonormal_blocks(void)
{
    lattask_multigrid_options options = small_multigrid(2);
    options.level[0].vectors = 24;
    options.level[0].setup_iterations = 120;
    check_levels(make_gauge(make_setting((const int[]){4, 4, 4, 8}, 1, 1, LATTASK_DOUBLE)), options, 1);
}

TEST_SUITE(TEST(identities_hold_on_three_levels), TEST(identities_hold_for_thick_and_uneven_blocks),
           TEST(identities_hold_for_every_number_of_vectors), TEST(the_free_field_gets_orthonormal_blocks))
