/* Judges the accesses of checked kernels (site/checks.h). The fields may have been freed by now, so it looks
 * at the arguments alone. */
#include <lattask/site/checks.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Other workers meet the same fault, and wait here for the end. */
__attribute__((format(printf, 2, 3))) static _Noreturn void fault(const struct lattask_codelet *codelet,
                                                                  const char *format, ...)
{
    va_list values;
    va_start(values, format);
    flockfile(stderr);
    fprintf(stderr, "lattask: the kernel %s ", codelet->name);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    abort();
}

static const struct lt_declaration *declaration_of(const struct lt_touch *touch)
{
    const uintptr_t offset = (uintptr_t)touch->operand - (uintptr_t)touch->arguments;
    for (const struct lt_declaration *declared = touch->codelet->operands; declared->name != NULL; declared++)
        if (offset >= declared->offset && offset < declared->offset + declared->bytes)
            return declared;
    fault(touch->codelet, "uses an operand that is not among its arguments; pass operands by pointer");
}

static void check_shift(const struct lt_touch *touch)
{
    const int *by = touch->shift;
    if (by[LT_X] == 0 && by[LT_Y] == 0 && by[LT_Z] == 0 && by[LT_T] == 0)
        return;
    const struct lt_declaration *declared = declaration_of(touch);
    if (declared->form != LT_STENCIL)
        fault(touch->codelet, "reads %s at (%d, %d, %d, %d), but that operand is local", declared->name,
              by[LT_X], by[LT_Y], by[LT_Z], by[LT_T]);
    const struct lattask_stencil *stencil = (const struct lattask_stencil *)touch->operand;
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        if (abs(by[mu]) > stencil->reach)
            fault(touch->codelet, "reads %s at (%d, %d, %d, %d), beyond its reach of %d", declared->name,
                  by[LT_X], by[LT_Y], by[LT_Z], by[LT_T], stencil->reach);
    if (by[LT_Z] != 0 && by[LT_T] != 0 && !stencil->corners)
        fault(touch->codelet,
              "reads %s at (%d, %d, %d, %d), along both z and t, which needs lattask_read_box()",
              declared->name, by[LT_X], by[LT_Y], by[LT_Z], by[LT_T]);
}

void lt_check_touch(const struct lt_touch *touch)
{
    const struct lattask_local *operand = touch->operand;
    const int *by = touch->shift;
    const bool is_odd = (touch->odd + by[LT_X] + by[LT_Y] + by[LT_Z] + by[LT_T]) & 1;
    if (operand->view.own.base == NULL)
        fault(touch->codelet, "uses %s, which is absent", declaration_of(touch)->name);
    check_shift(touch);
    if (operand->view.parities == 1 && operand->view.is_odd != is_odd)
        fault(touch->codelet, "reads %s at an %s site, which that field lacks", declaration_of(touch)->name,
              is_odd ? "odd" : "even");
    if (touch->first_row < 0 || touch->first_row + touch->rows > operand->view.rows)
        fault(touch->codelet, "uses a member that %s does not have", declaration_of(touch)->name);
    if (touch->access == LATTASK_WRITE && !(operand->access & LATTASK_WRITE))
        fault(touch->codelet, "writes %s, which it may only read", declaration_of(touch)->name);
}

void lt_check_term(const struct lattask_codelet *codelet, int k)
{
    if (k < 0 || k >= codelet->sums + codelet->maxima)
        fault(codelet, "contributes to number %d, but has %d sums and maxima", k,
              codelet->sums + codelet->maxima);
}
