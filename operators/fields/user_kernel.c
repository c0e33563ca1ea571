/* Submits an application's kernel as any other, once its operands are found to fit it. */
#include "operators/fields/space.h"
#include "runtime/base/error.h"
#include "runtime/lattice/result.h"
#include "runtime/operations/operands.h"

#include <lattask/kernel.h>

/* Of one submission, in the result: a GPU keeps as many for each block of sites. */
enum { MAX_VALUES = 4096 };

static bool is_scalar_codelet(const struct lattask_codelet *codelet)
{
    return codelet->cost == NULL;
}

static bool is_present(const struct lt_operand *operand)
{
    return operand->field != NULL || operand->scalars != NULL;
}

static lattask_lattice *lattice_of(const struct lt_operand *operand)
{
    return operand->field != NULL ? operand->field->lattice : operand->scalars->lattice;
}

static void check_scalars(const struct lattask_codelet *codelet, const struct lt_operand *operand,
                          const lattask_result *result)
{
    const char *name = operand->declared->name;
    LT_REQUIRE(operand->scalars->data.written, "nothing has been measured into %s", name);
    LT_REQUIRE(operand->scalars->interpreter == NULL,
               "%s holds a measurement that only lattask_result_wait() completes", name);
    LT_REQUIRE(operand->access == LATTASK_READ || is_scalar_codelet(codelet),
               "%s is a result, which a site function may only read", name);
    LT_REQUIRE(operand->scalars != result, "%s is also the result of the sums", name);
}

static unsigned local_parities(const struct lt_operands *operands)
{
    unsigned parities = LATTASK_BOTH;
    for (const struct lt_operand *operand = operands->each; operand < operands->each + operands->count;
         operand++)
        if (operand->field != NULL && operand->declared->form == LT_LOCAL)
            parities &= operand->field->shape.parity;
    return parities;
}

/* Tiles would see their neighbours' sites before or after the write, by chance. */
static void check_stencil(const struct lt_operands *operands, const struct lt_operand *stencil)
{
    const char *name = stencil->declared->name;
    const int *dims = stencil->field->lattice->dims;
    int shortest = dims[LT_X];
    for (int mu = LT_Y; mu < LT_DIRECTIONS; mu++)
        shortest = dims[mu] < shortest ? dims[mu] : shortest;
    LT_REQUIRE(stencil->reach >= 0 && stencil->reach <= shortest,
               "the reach of %s is %d, but must be from 0 to the lattice's shortest extent, %d", name,
               stencil->reach, shortest);
    LT_REQUIRE(stencil->access == LATTASK_READ, "%s is a stencil operand, which can only be read", name);
    const unsigned own = stencil->field->shape.parity, sites = local_parities(operands);
    LT_REQUIRE(own == LATTASK_BOTH || sites != LATTASK_BOTH,
               "%s has one parity, but the kernel runs at all sites", name);
    LT_REQUIRE(stencil->reach > 0 || (own & sites) == sites,
               "%s has a reach of 0, and lacks the parity that the kernel runs on", name);
    for (const struct lt_operand *other = operands->each; other < operands->each + operands->count; other++)
        LT_REQUIRE(other->field != stencil->field || !(other->access & LATTASK_WRITE),
                   "%s is read at neighbours, so it cannot be the same field as the output %s", name,
                   other->declared->name);
}

static void check_operand(const struct lattask_codelet *codelet, const struct lt_operands *operands,
                          const struct lt_operand *operand, const lattask_result *result)
{
    const struct lt_declaration *declared = operand->declared, *first = operands->each->declared;
    LT_REQUIRE(lattice_of(operand) == lattice_of(operands->each), "%s and %s are on different lattices",
               first->name, declared->name);
    LT_REQUIRE(operand->access >= LATTASK_READ && operand->access <= LATTASK_UPDATE,
               "%s is neither read nor written", declared->name);
    if (operand->field == NULL) {
        check_scalars(codelet, operand, result);
        return;
    }
    LT_REQUIRE(!is_scalar_codelet(codelet), "%s is a field, but a scalar codelet takes only results",
               declared->name);
    if (declared->kind != LT_NO_KIND)
        lt_require_kind(operand->field, declared->name, (lattask_kind)declared->kind);
    if (declared->form == LT_STENCIL)
        check_stencil(operands, operand);
}

/* The most that any tiling needs, so that none takes a kernel that another refuses. The rest of a step's
 * bindings are for its gate and its sums. */
static bool check_operand_count(const struct lt_operands *operands)
{
    const int most = LT_MAX_BINDINGS - 4, for_box = 10, for_axes = 6;
    int count = 0;
    for (const struct lt_operand *operand = operands->each; operand < operands->each + operands->count;
         operand++) {
        if (is_present(operand) && operand->declared->form == LT_STENCIL)
            count += operand->corners ? for_box : for_axes;
        else
            count += is_present(operand);
    }
    return LT_REQUIRE(
        count <= most,
        "it has %d operands, where a box counts as %d and a stencil along the axes as %d, but the most is %d",
        count, for_box, for_axes, most);
}

static bool check_operands(const struct lattask_codelet *codelet, const struct lt_operands *operands,
                           const lattask_result *result)
{
    const struct lt_operand *first = operands->each;
    if (!LT_REQUIRE(is_present(first), "%s is NULL", first->declared->name))
        return false;
    LT_REQUIRE(first->field != NULL || is_scalar_codelet(codelet),
               "%s is a result, but a site function's first operand must be a field", first->declared->name);
    for (const struct lt_operand *operand = first; operand < first + operands->count && lt_ok(); operand++) {
        if (is_present(operand))
            check_operand(codelet, operands, operand, result);
        else
            LT_REQUIRE(!operand->declared->is_required, "%s is NULL", operand->declared->name);
    }
    return lt_ok() && check_operand_count(operands) &&
           LT_REQUIRE(local_parities(operands) != 0, "its local fields have no parity in common");
}

/* That of the field with the lowest. Kinds that have no half precision are then in single. */
static lattask_precision choose_precision(const struct lt_operands *operands)
{
    static const char *const names[] = {"double", "single", "half"};
    const struct lt_operand *end = operands->each + operands->count, *lowest = operands->each;
    if (lowest->field == NULL)
        return LATTASK_DOUBLE;
    for (const struct lt_operand *operand = lowest; operand < end; operand++)
        if (operand->field != NULL && operand->field->shape.precision > lowest->field->shape.precision)
            lowest = operand;
    const lattask_precision precision = lowest->field->shape.precision;
    for (const struct lt_operand *operand = operands->each; operand < end; operand++) {
        if (operand->field == NULL)
            continue;
        const lattask_field_info shape = operand->field->shape;
        const lattask_precision least = lt_lowest_precision(shape.kind),
                                wanted = precision < least ? precision : least;
        LT_REQUIRE(shape.precision == wanted, "%s is in %s precision, so %s must be in %s, not %s",
                   lowest->declared->name, names[precision], operand->declared->name, names[wanted],
                   names[shape.precision]);
    }
    return precision;
}

static void check_kernels(const struct lattask_codelet *codelet, const lattask_runtime *runtime,
                          lattask_precision precision)
{
    const lattask_runtime_info *info = lattask_runtime_describe(runtime);
    lt_kernel *const *on_cpu = codelet->kernels[runtime->machine.simd];
    LT_REQUIRE(on_cpu[LATTASK_DOUBLE] != NULL, "it was not compiled for %s", info->simd);
    LT_REQUIRE(on_cpu[precision] != NULL,
               "it has no half precision, unless its file starts with #define WITH_HALF_PRECISION");
    LT_REQUIRE(info->gpus == 0 || info->simulated || codelet->kernels[LT_CUDA][precision] != NULL,
               "it was compiled without CUDA, so the runtime must start with LATTASK_DEVICES_CPU");
}

static int count_members(const struct lt_operands *operands)
{
    const struct lt_operand *model = NULL;
    for (const struct lt_operand *operand = operands->each; operand < operands->each + operands->count;
         operand++) {
        if (operand->field == NULL || operand->field->shape.kind == LATTASK_LINKS)
            continue;
        model = model != NULL ? model : operand;
        LT_REQUIRE(operand->field->shape.batch == model->field->shape.batch,
                   "%s and %s differ in batch size, %d and %d, so the options must give the parts",
                   model->declared->name, operand->declared->name, model->field->shape.batch,
                   operand->field->shape.batch);
    }
    return model != NULL ? model->field->shape.batch : 1;
}

/* Up to three sums for each part can be a coefficient in lattask_combine(), as a norm, a dot product or both
 * can. */
static lattask_result *expect_sums(lattask_result *result, const struct lt_call *call,
                                   const lattask_field *field, bool by_slice)
{
    const struct lattask_codelet *codelet = call->codelet;
    const int count = call->parts * (codelet->sums + codelet->maxima);
    if (!LT_REQUIRE(count > 0, "a result is given, but it has no sums") ||
        !LT_REQUIRE(count <= MAX_VALUES, "its parts have %d sums in all, but the most is %d", count,
                    MAX_VALUES) ||
        lt_result_expect(result, field, count, count * (by_slice ? 1 + field->lattice->dims[LT_T] : 1),
                         NULL) == NULL)
        return NULL;
    result->members = codelet->sums <= 3 && codelet->maxima == 0 ? call->parts : 0;
    return result;
}

static void submit_checked(const struct lattask_codelet *codelet, const void *arguments,
                           lattask_result *result, const lattask_submit_options *options)
{
    struct lt_operands operands;
    lt_list_operands(&operands, codelet, arguments);
    if (!lt_require_range("parts", options->parts, 0, LATTASK_MAX_PARTS) ||
        !check_operands(codelet, &operands, result))
        return;
    const lattask_precision precision = choose_precision(&operands);
    check_kernels(codelet, lattice_of(operands.each)->runtime, precision);
    struct lt_call call = {codelet, .packed = precision == LATTASK_HALF,
                           .parts = options->parts > 0 ? options->parts : count_members(&operands)};
    if (result != NULL && lt_ok())
        call.sums = expect_sums(result, &call, operands.each->field, options->by_slice);
    lt_submit(call, arguments);
}

lattask_status lattask_submit(const struct lattask_codelet *codelet, const void *arguments,
                              size_t argument_bytes, lattask_result *result,
                              const lattask_submit_options *options)
{
    lattask_submit_options chosen = LATTASK_SUBMIT_OPTIONS;
    if (!LT_GIVEN(codelet) || !LT_GIVEN(arguments) || !lt_take_options(&chosen, options) ||
        !LT_REQUIRE(codelet->interface == LT_KERNEL_INTERFACE,
                    "the kernel was compiled for another version of lattask, and must be compiled again"))
        return lt_finish();
    if (LT_REQUIRE(argument_bytes == codelet->argument_bytes,
                   "its arguments have %zu bytes, but %zu are given", codelet->argument_bytes,
                   argument_bytes))
        submit_checked(codelet, arguments, result, &chosen);
    lt_blame(codelet->name);
    return lt_finish();
}
