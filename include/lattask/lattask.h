/* The public API of lattask.
 *
 * Calls submit tasks and return, unless their description says that they wait. A runtime and all that is
 * made from it belong to one thread at a time, or to the nodes of a graph (graph.h). Free fields, operators
 * and results before their lattice, and lattices before their runtime; every `free` accepts NULL, and may be
 * called while tasks are pending.
 *
 * An option struct starts as its LATTASK_..._OPTIONS initialiser, which holds its size and the defaults.
 * NULL in its place means the defaults. Members named `reserved` stay zero.
 *
 * A field holds a batch of independent members, such as the right-hand sides of a solve. A lattice is cut
 * along z and t into tiles, each of which has a worker as its home. docs/glossary.md has the other words. */
#ifndef LATTASK_LATTASK_H
#define LATTASK_LATTASK_H

#include <lattask/action.h>
#include <lattask/algebra.h>
#include <lattask/all_to_all.h>
#include <lattask/campaign.h>
#include <lattask/chain.h>
#include <lattask/codelet.h>
#include <lattask/condensate.h>
#include <lattask/contraction.h>
#include <lattask/cost.h>
#include <lattask/dynamics.h>
#include <lattask/eigen.h>
#include <lattask/eigen_file.h>
#include <lattask/fattening.h>
#include <lattask/field.h>
#include <lattask/gauge.h>
#include <lattask/gauge_action.h>
#include <lattask/gauge_file.h>
#include <lattask/gauge_fixing.h>
#include <lattask/graph.h>
#include <lattask/hadrons.h>
#include <lattask/hisq_force.h>
#include <lattask/hmc.h>
#include <lattask/host_array.h>
#include <lattask/integrator.h>
#include <lattask/low_mode_average.h>
#include <lattask/machine.h>
#include <lattask/momenta.h>
#include <lattask/multigrid.h>
#include <lattask/operator.h>
#include <lattask/output.h>
#include <lattask/paths.h>
#include <lattask/pion.h>
#include <lattask/propagator_file.h>
#include <lattask/rational.h>
#include <lattask/rhmc.h>
#include <lattask/runtime.h>
#include <lattask/smooth.h>
#include <lattask/solve.h>
#include <lattask/sources.h>
#include <lattask/spin_taste.h>
#include <lattask/staggered.h>
#include <lattask/staggered_hadrons.h>
#include <lattask/statistics.h>
#include <lattask/status.h>
#include <lattask/subspace.h>
#include <lattask/trace.h>
#include <lattask/version.h>
#include <lattask/wilson.h>

#endif
