#include "runtime/operations/operands.h"

#include "runtime/lattice/field.h"
#include "runtime/lattice/result.h"

static struct lt_operand operand_at(const struct lt_declaration *declared, size_t offset,
                                    const void *arguments)
{
    const void *given = (const char *)arguments + offset;
    if (declared->form == LT_SCALARS) {
        const struct lattask_scalars *scalars = given;
        return (struct lt_operand){declared, offset, .scalars = scalars->result, .access = scalars->access};
    }
    const struct lattask_local *local = given;
    struct lt_operand operand = {declared, offset, .field = local->field, .access = local->access};
    if (declared->form == LT_STENCIL && local->field != NULL) {
        const struct lattask_stencil *stencil = given;
        operand.reach = stencil->reach;
        operand.corners = stencil->corners;
    }
    return operand;
}

void lt_list_operands(struct lt_operands *operands, const struct lattask_codelet *codelet,
                      const void *arguments)
{
    operands->count = 0;
    for (const struct lt_declaration *declared = codelet->operands; declared->name != NULL; declared++)
        for (size_t at = 0; at < declared->bytes; at += LT_OPERAND_BYTES(declared->form))
            operands->each[operands->count++] = operand_at(declared, declared->offset + at, arguments);
    const lattask_field *first = operands->each[0].field;
    for (struct lt_operand *operand = operands->each; operand < operands->each + operands->count; operand++)
        operand->is_foreign =
            first != NULL && operand->field != NULL && operand->field->lattice != first->lattice;
}

unsigned lt_shared_parities(const struct lt_operands *operands)
{
    unsigned parities = LATTASK_BOTH;
    for (int i = 0; i < operands->count; i++)
        if (operands->each[i].field != NULL && operands->each[i].reach == 0 && !operands->each[i].is_foreign)
            parities &= operands->each[i].field->shape.parity;
    return parities;
}

static struct lt_checks *checks_of(const struct lt_operand *operand)
{
    if (operand->field != NULL)
        return &operand->field->checks;
    return operand->scalars != NULL ? &operand->scalars->checks : NULL;
}

void lt_mark_outputs(const struct lt_operands *operands, lattask_result *sums)
{
    const struct lt_operand *end = operands->each + operands->count;
    struct lt_checks inherited = {0};
    for (const struct lt_operand *operand = operands->each; operand < end; operand++)
        if (operand->access & LATTASK_READ && checks_of(operand) != NULL)
            lt_checks_inherit(&inherited, checks_of(operand));
    for (const struct lt_operand *operand = operands->each; operand < end; operand++) {
        if (operand->access & LATTASK_WRITE && checks_of(operand) != NULL)
            lt_checks_replace(checks_of(operand), &inherited);
        if (operand->access & LATTASK_WRITE && operand->field != NULL)
            lt_field_mark_written(operand->field);
    }
    if (sums != NULL)
        lt_checks_replace(&sums->checks, &inherited);
    lt_checks_clear(&inherited);
}
