#include "tests/operators/io/eigenpairs.h"

#include "runtime/base/error.h"

#include <float.h>
#include <string.h>

static lattask_status copy(void *context, const lattask_product *product)
{
    (void)context;
    return lattask_field_copy(product->out, product->in);
}

lattask_operator *identity_on(setting on, lattask_kind kind, lattask_parity parity)
{
    lattask_operator_definition definition = LATTASK_OPERATOR_DEFINITION;
    definition.space = (lattask_space){on.lattice, kind, parity};
    definition.apply = copy;
    lattask_operator *a = NULL;
    REQUIRE_OK(lattask_operator_create(&definition, &a));
    return keep_operator(a);
}

static void release_pairs(void *pairs)
{
    lattask_eigenpairs_free(pairs);
}

lattask_eigenpairs *sample_pairs(lattask_operator *a, lattask_precision precision, int count)
{
    const lattask_space space = lattask_operator_space(a);
    lattask_subspace *vectors = NULL;
    REQUIRE_OK(lattask_subspace_create(space, precision, count, &vectors));
    lattask_eigenpairs *pairs = defer(release_pairs, lt_eigenpairs_new(vectors));
    REQUIRE(pairs != NULL);
    lattask_field *noise =
        make_field((setting){.lattice = space.lattice, .precision = precision}, space.kind, space.parity, 1);
    for (int i = 0; i < count; i++) {
        REQUIRE_OK(lattask_noise(noise, LATTASK_GAUSSIAN, 7, (uint32_t)i));
        REQUIRE_OK(lattask_subspace_set(vectors, i, noise));
        pairs->values[i] = i == 0 ? -0.0 : i / 7.0;
        pairs->residuals[i] = i == 0 ? DBL_TRUE_MIN : 1e-7 / i;
    }
    pairs->info.converged = count - 1;
    pairs->info.products = INT64_MAX - count;
    pairs->info.tolerance = 0.1 + 0.2;
    pairs->info.largest = DBL_MAX;
    pairs->signature = lt_signature_of(a);
    REQUIRE_OK(lt_finish());
    return pairs;
}

blob file_of_pairs(const lattask_eigenpairs *pairs, const char *name, const char *info)
{
    REQUIRE_OK(lattask_eigenpairs_write(pairs, scratch_path(name), info));
    return load(scratch_path(name));
}

lattask_eigenpairs *read_pairs(const char *path, lattask_operator *a)
{
    lattask_eigenpairs *pairs = NULL;
    REQUIRE_OK(lattask_eigenpairs_read(path, a, &pairs));
    return defer(release_pairs, pairs);
}

blob panel_values(const lattask_eigenpairs *pairs, int panel)
{
    lattask_field *field = lattask_subspace_panel(pairs->vectors, panel);
    const size_t size = (size_t)lattask_lattice_volume(field->lattice) * LATTASK_PANEL *
                        (size_t)field->shape.member_reals * sizeof(double);
    const blob values = {test_alloc(size, 1), size};
    REQUIRE_OK(lattask_field_export(field, values.bytes, size, NULL));
    return values;
}

void check_same_pairs(const lattask_eigenpairs *actual, const lattask_eigenpairs *expected)
{
    const lattask_eigen_info *got = lattask_eigenpairs_describe(actual), *due = &expected->info;
    REQUIRE(got->count == due->count && lattask_subspace_count(actual->vectors) == due->count);
    CHECK(got->converged == due->converged && got->products == due->products);
    CHECK(got->precision == due->precision && actual->vectors->precision == due->precision);
    CHECK_SAME_BITS(got->values, due->values, (size_t)due->count);
    CHECK_SAME_BITS(got->residuals, due->residuals, (size_t)due->count);
    CHECK_SAME_BITS(&got->tolerance, &due->tolerance, 1);
    CHECK_SAME_BITS(&got->largest, &due->largest, 1);
    CHECK_SAME_BITS(&actual->signature.mean, &expected->signature.mean, 1);
    CHECK_SAME_BITS(&actual->signature.spread, &expected->signature.spread, 1);
    CHECK_SAME_BITS(actual->signature.cross, expected->signature.cross, 2);
    for (int panel = 0; panel < lt_panels_for(due->count); panel++)
        CHECK_THAT(same_bytes(panel_values(actual, panel), panel_values(expected, panel)), "panel %d", panel);
}

void check_pairs_refused(const char *path, lattask_operator *a, lattask_status status, const char *cause)
{
    lattask_eigenpairs *pairs = &(lattask_eigenpairs){0};
    CHECK_FAILS(lattask_eigenpairs_read(path, a, &pairs), status, cause);
    CHECK(strncmp(lattask_error_message(), path, strlen(path)) == 0);
    CHECK(pairs == NULL);
}
