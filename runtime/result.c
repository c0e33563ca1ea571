#include "runtime/result.h"

#include "runtime/error.h"
#include "runtime/field.h"
#include "runtime/scalars.h"

#include <stdlib.h>
#include <string.h>

struct lattask_result {
    lattask_lattice *lattice;
    struct lt_scalars *sums;
    size_t value_count;
    int members; /* 0 unless the values are per member of a batch */
    lt_interpreter *interpreter;
};

lattask_status lattask_result_create(lattask_lattice *lattice, lattask_result **result)
{
    if (!LT_GIVEN(result))
        return lt_finish();
    *result = LT_GIVEN(lattice) ? lt_allocate(1, sizeof **result, "a result") : NULL;
    if (*result != NULL)
        (*result)->lattice = lattice;
    return lt_finish();
}

void lattask_result_free(lattask_result *result)
{
    if (result != NULL)
        lt_scalars_free(result->sums);
    free(result);
}

struct lt_scalars *lt_result_expect(lattask_result *result, const lattask_field *field, int sums, int values,
                                    lt_interpreter *interpreter)
{
    if (!lt_ok() || !LT_REQUIRE(result != NULL, "the result is NULL") ||
        !LT_REQUIRE(result->lattice == field->lattice, "the result and the field are on different lattices"))
        return NULL;
    if (result->sums == NULL || result->sums->count != sums) {
        lt_scalars_free(result->sums);
        result->sums = lt_scalars_new(result->lattice, sums);
    }
    result->value_count = (size_t)values;
    result->interpreter = interpreter;
    result->members = 0;
    return result->sums;
}

struct lt_scalars *lt_result_expect_each(lattask_result *result, const lattask_field *field, int each)
{
    const int count = each * field->shape.batch;
    struct lt_scalars *sums = lt_result_expect(result, field, count, count, NULL);
    if (sums != NULL)
        result->members = field->shape.batch;
    return sums;
}

struct lt_scalars *lt_result_of_each(const lattask_result *result, const lattask_field *field)
{
    if (LT_REQUIRE(result->lattice == field->lattice,
                   "a coefficient and its field are on different lattices") &&
        LT_REQUIRE(result->members > 0 && result->sums != NULL,
                   "a coefficient's result holds no norm or dot product") &&
        LT_REQUIRE(result->members == field->shape.batch,
                   "a coefficient and its field differ in batch size: %d and %d", result->members,
                   field->shape.batch))
        return result->sums;
    return NULL;
}

lattask_status lattask_result_wait(lattask_result *result, double *values, size_t count)
{
    if (!LT_GIVEN(result) || !LT_GIVEN(values) ||
        !LT_REQUIRE(result->sums != NULL && result->sums->data.written,
                    "nothing has been measured into this result") ||
        !LT_REQUIRE(count == result->value_count, "count is %zu, but the result has %zu values", count,
                    result->value_count))
        return lt_finish();
    const double *sums = lt_scalars_wait(result->sums);
    if (sums != NULL && result->interpreter != NULL)
        result->interpreter(result->lattice, sums, values);
    else if (sums != NULL)
        memcpy(values, sums, count * sizeof *values);
    return lt_finish();
}
