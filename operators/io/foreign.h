/* Formats that lattask knows and does not read, so that a refusal can name them. */
#ifndef LT_OPERATORS_IO_FOREIGN_H
#define LT_OPERATORS_IO_FOREIGN_H

#include "operators/io/bytes.h"

/* Fails where the file is in one of them. */
void lt_refuse_foreign(const struct lt_input *input);

#endif
