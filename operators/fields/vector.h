/* Batches of vectors and spinors, and copies of any field. */
#ifndef LT_OPERATORS_FIELDS_VECTOR_H
#define LT_OPERATORS_FIELDS_VECTOR_H

#include "runtime/lattice/submit.h"
#include <lattask/site/sizes.h>

enum lt_member_kind { LT_VECTOR, LT_MATRIX, LT_SPINOR, LT_MEMBER_KINDS };
enum lt_member_kind lt_member_kind(const lattask_field *field);

/* With no content yet. */
lattask_field *lt_vector_new(lattask_lattice *lattice, lattask_precision precision, lattask_parity parity,
                             int batch);
lattask_field *lt_field_like(const lattask_field *model);
lattask_field *lt_field_in(const lattask_field *model, lattask_precision precision);
lattask_field *lt_field_on(const lattask_field *model, lattask_precision precision, lattask_parity parity);

/* These fail with a message that names the argument and the mismatch. A fermion is a vector or a spinor. */
bool lt_require_vector(const lattask_field *field, const char *name);
bool lt_require_spinor(const lattask_field *field, const char *name);
bool lt_require_fermion(const lattask_field *field, const char *name);
bool lt_require_alike(const lattask_field *a, const char *a_name, const lattask_field *b, const char *b_name);

/* Copying covers the sites that both fields have, and may change the precision. */
void lt_zero(lattask_field *field);
void lt_copy(lattask_field *out, lattask_field *in);

/* For a copy in that precision of a field of segments: new scalars with its largest real, or NULL where none
 * are needed. */
lattask_result *lt_scale_for(lattask_field *segments, lattask_precision precision);

#endif
