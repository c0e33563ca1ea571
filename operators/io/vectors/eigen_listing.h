/* Reads the descriptions in a file of eigenpairs. */
#ifndef LT_OPERATORS_IO_VECTORS_EIGEN_LISTING_H
#define LT_OPERATORS_IO_VECTORS_EIGEN_LISTING_H

#include "operators/io/vectors/eigen_contents.h"

/* For free(); NULL unless the file is whole, and undamaged but perhaps for its vectors. */
struct lt_eigen_contents *lt_list_eigenpairs(const struct lt_input *input);

#endif
