/* What the builder of staggered links shares with the HISQ force. */
#ifndef LT_OPERATORS_DIRAC_STAGGERED_ACTIONS_H
#define LT_OPERATORS_DIRAC_STAGGERED_ACTIONS_H

#include "operators/dirac/staggered/fattening.h"

#include <lattask/staggered.h>

extern const lattask_path_weights lt_hisq_first_level;

/* Epsilon changes only the weights of the single link and of the long one. */
lattask_path_weights lt_hisq_second_level(double epsilon);

bool lt_check_staggered_options(const lattask_staggered_options *options);

/* With no content yet, for links that lattask builds. */
lattask_staggered *lt_built_links_new(const lattask_field *gauge, lattask_staggered_options options);

#endif
