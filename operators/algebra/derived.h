/* Operators that are made from another: A^dagger, A^dagger A, and scale A + shift. */
#ifndef LT_OPERATORS_ALGEBRA_DERIVED_H
#define LT_OPERATORS_ALGEBRA_DERIVED_H

#include "operators/algebra/operator.h"

lattask_operator *lt_adjoint_of(lattask_operator *a);
lattask_operator *lt_normal_of(lattask_operator *a);
lattask_operator *lt_shifted(lattask_operator *a, double scale, double shift);

#endif
