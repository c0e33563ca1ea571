/* Low-mode averaging of staggered mesons: the same correlators, with a smaller error. docs/low-modes.md
 * explains it. Each source gives the estimate
 *
 *     C = C_low(all sources) + C(source) - C_low(source),
 *
 * where C_low has the low modes' part of both propagators (all_to_all.h). The two C_low have one mean,
 * whatever the modes' number and errors. */
#ifndef LATTASK_LOW_MODE_AVERAGE_H
#define LATTASK_LOW_MODE_AVERAGE_H

#include <lattask/all_to_all.h>

LATTASK_BEGIN_DECLARATIONS

/* As lattask_staggered_hadrons(), for points or random walls and without the nucleon. The spectrum's `mesons`
 * get each source's estimate, and `low` gets C_low(all sources), ordered [pair][momentum][meson].
 *
 * The modes are the `deflation` of the first quark that has one, and serve all quarks on its links. A meson
 * with any other quark has a C_low of zero. What is skipped stays as it is, in `low` too if all sources skip
 * it.
 */
lattask_status lattask_low_mode_average(int count, const lattask_staggered_quark *quarks,
                                        const lattask_staggered_hadron_options *options,
                                        const lattask_solve_options *solver,
                                        lattask_staggered_spectrum *spectrum, double *low);

LATTASK_END_DECLARATIONS

#endif
