/* Makes fields of each kind, and checks those that a call is given. */
#ifndef LT_OPERATORS_FIELDS_SPACE_H
#define LT_OPERATORS_FIELDS_SPACE_H

#include "runtime/operations/submit.h"

#include <lattask/site/sizes.h>

/* What is stored in a form of its own, such as an operator's links, has no kind and reaches no caller. */
enum { LT_NO_KIND, LT_KINDS = LATTASK_ALGEBRA + 1 };

/* These have no content yet. */
lattask_field *lt_field_of(lattask_space space, lattask_precision precision, int batch);
lattask_field *lt_stored_field(lattask_lattice *lattice, lattask_precision precision, int batch, int reals);
lattask_field *lt_field_like(const lattask_field *model);
lattask_field *lt_field_in(const lattask_field *model, lattask_precision precision);
lattask_field *lt_field_on(const lattask_field *model, lattask_precision precision, lattask_parity parity);

/* The field in `*kept` where that has the shape of lt_field_on(); otherwise a new one takes its place. */
lattask_field *lt_field_renew(lattask_field **kept, const lattask_field *model, lattask_precision precision,
                              lattask_parity parity);

/* The same for lt_field_of(). */
lattask_field *lt_field_kept(lattask_field **kept, lattask_space space, lattask_precision precision,
                             int batch);

/* What this rank's part of such a field takes, in double or single precision. */
double lt_bytes_of(lattask_space space, lattask_precision precision, int batch);

/* The most vectors that can be independent. */
int64_t lt_dimension_of(lattask_space space);

static inline lattask_parity lt_other_parity(lattask_parity parity)
{
    return parity == LATTASK_BOTH ? parity : LATTASK_BOTH - parity;
}

static inline bool lt_is_fermion(lattask_kind kind)
{
    return kind == LATTASK_VECTOR || kind == LATTASK_SPINOR;
}

/* Whether its coefficients are real. */
static inline bool lt_is_real(lattask_kind kind)
{
    return kind == LATTASK_SCALAR || kind == LATTASK_ALGEBRA;
}

static inline lattask_precision lt_lowest_precision(lattask_kind kind)
{
    return lt_is_fermion(kind) ? LATTASK_HALF : LATTASK_SINGLE;
}

static inline bool lt_same_space(lattask_space a, lattask_space b)
{
    return a.lattice == b.lattice && a.kind == b.kind && a.parity == b.parity;
}

/* These fail with a message that names the argument and the mismatch. A fermion is a vector or a spinor, and
 * all kinds but links are linear. */
bool lt_check_space(lattask_space space, lattask_precision precision);
bool lt_check_boundary(lattask_boundary time_boundary);
bool lt_require_kind(const lattask_field *field, const char *name, lattask_kind kind);
bool lt_require_fermion(const lattask_field *field, const char *name);
bool lt_require_linear(const lattask_field *field, const char *name);
bool lt_require_in_space(const lattask_field *field, const char *name, lattask_space space);
bool lt_require_in_space_of(const lattask_field *field, const char *name, lattask_space space,
                            const char *owner);
bool lt_require_same_members(const lattask_field *a, const char *a_name, const lattask_field *b,
                             const char *b_name);
/* As the last, and in one precision. */
bool lt_require_alike(const lattask_field *a, const char *a_name, const lattask_field *b, const char *b_name);

#endif
