/* Chooses a multigrid's sizes from the extents alone, so that they are the same on every machine. */
#ifndef LT_OPERATORS_MULTIGRID_PLAN_H
#define LT_OPERATORS_MULTIGRID_PLAN_H

#include <lattask/multigrid.h>

/* The options are whole, and not yet checked. */
lattask_multigrid_info lt_plan_multigrid(const int dims[4], const lattask_multigrid_options *options);

#endif
