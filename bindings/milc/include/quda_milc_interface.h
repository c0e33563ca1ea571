/* lattask in QUDA's place, for MILC's staggered programs (docs/milc.md). The names, argument lists and struct
 * layouts are those that MILC expects.
 *
 * A `precision` is that of the caller's arrays: 1 for floats, and 2 for doubles. An array has this rank's
 * even sites, and then its odd ones. Links are four 3x3 matrices at each site, by rows. A momentum is ten
 * reals: P_01, P_02 and P_12, the imaginary parts of the diagonal, and one that is unused.
 *
 * All ranks make the same calls, each from one thread. A call that fails prints why, and ends the program. */
#ifndef LATTASK_QUDA_MILC_INTERFACE_H
#define LATTASK_QUDA_MILC_INTERFACE_H

#include "quda.h"

#include <stddef.h>

#ifdef USE_EIG_GPU
#error "lattask does not serve MILC's WANT_EIG_GPU. Turn it off; LATTASK_MILC_MODES deflates solves."
#endif
#ifdef USE_GAUGEFIX_OVR_GPU
#error "lattask does not serve MILC's WANT_GAUGEFIX_OVR_GPU. Turn it off."
#endif
#ifdef USE_GSMEAR_GPU
#error "lattask does not serve MILC's WANT_GSMEAR_GPU. Turn it off."
#endif
#ifdef USE_KS_CONT_GPU
#error "lattask does not serve MILC's WANT_KS_CONT_GPU. Turn it off."
#endif
#ifdef USE_SHIFT_GPU
#error "lattask does not serve MILC's WANT_SHIFT_GPU. Turn it off."
#endif
#ifdef USE_SPIN_TASTE_GPU
#error "lattask does not serve MILC's WANT_SPIN_TASTE_GPU. Turn it off."
#endif
#ifdef MULTIGRID
#error "lattask does not serve MILC's WANT_MULTIGRID. Turn it off; LATTASK_MILC_MODES deflates solves."
#endif

/* MILC's quark_action.h has these, and comes first. The calls do not pass them on. */
#if defined(UNITARIZATION_METHOD) && (defined(USE_FL_GPU) || defined(USE_FF_GPU))
#if UNITARIZATION_GROUP != UNITARIZE_U3 ||                                                                   \
    (UNITARIZATION_METHOD != UNITARIZE_ANALYTIC && UNITARIZATION_METHOD != UNITARIZE_ROOT &&                 \
     UNITARIZATION_METHOD != UNITARIZE_RATIONAL)
#error "lattask serves only links that are projected on U(3). Turn WANT_FL_GPU and WANT_FF_GPU off."
#endif
#endif

/* The switches for these do no harm in programs that make no such call. */
#define qudaAsqtadForce(...) _Pragma("GCC error \"lattask has no asqtad force. Turn WANT_FF_GPU off.\"")
#define qudaComputeOprod(...) qudaAsqtadForce()
#define qudaUpdateU(...) _Pragma("GCC error \"lattask does not serve WANT_GF_GPU here. Turn it off.\"")
#define qudaCloverInvert(...) _Pragma("GCC error \"lattask does not serve WANT_CL_BCG_GPU. Turn it off.\"")

#ifdef __cplusplus
extern "C" {
#endif

/* Starting and stopping. */

typedef struct {
    const int *latsize;  /* the whole lattice's extents */
    const int *machsize; /* the ranks along each direction, which count with x fastest */
    int device;          /* unused: the ranks of a node share out its GPUs */
} QudaLayout_t;

typedef struct {
    QudaVerbosity verbosity;
    QudaLayout_t layout;
} QudaInitArgs_t;

/* Before qudaInit(). `communicator` points to an MPI_Comm, or is NULL. */
void qudaSetMPICommHandle(void *communicator);
void qudaInit(QudaInitArgs_t arguments);
void qudaFinalize(void);

void *qudaAllocatePinned(size_t bytes);
void qudaFreePinned(void *memory);

/* Fat and long links. All links here carry the staggered phases and the boundary's sign. The weights are of
 * the link, Naik's path, the staples of 3, 5 and 7 links, and Lepage's path. */

typedef struct {
    int su3_source, use_pinned_memory; /* unused */
} QudaFatLinkArgs_t;

/* `naik` may be NULL. */
void qudaLoadKSLink(int precision, QudaFatLinkArgs_t arguments, const double weights[6], void *links,
                    void *fat, void *naik);

/* `unitary` gets the fat links' projection on U(3). `fat` may be NULL. */
void qudaLoadUnitarizedLink(int precision, QudaFatLinkArgs_t arguments, const double weights[6], void *links,
                            void *fat, void *unitary);

/* D and its solves. Each writes the sites of one parity, and leaves the others. The links stay on the device
 * until one of the two calls above, or until `*iterations` is -1 on entry. */

typedef struct {
    int max_iter;
    QudaParity evenodd;
    int mixed_precision; /* the iteration is in `inner_precision` for 0, in single for 1, in 16 bits for 2 */
    /* The rest is unused. */
    double boundary_phase[4];
    int make_resident_solution, use_resident_solution, solver_type;
    double tadpole, naik_epsilon;
} QudaInvertArgs_t;

/* out = D in. They may be one array. */
void qudaDslash(int precision, int inner_precision, QudaInvertArgs_t arguments, const void *fat,
                const void *naik, void *in, void *out, int *iterations);

/* Solves (4 mass^2 - D^2) x = b from the given x. A tolerance of 0 leaves it to the other. Two zeros ask for
 * as much as the precision allows. */
void qudaInvert(int precision, int inner_precision, double mass, QudaInvertArgs_t arguments, double tolerance,
                double relative_tolerance, const void *fat, const void *naik, void *b, void *x,
                double *residual, double *relative_residual, int *iterations);

/* The same for `count` sources. It reports the worst. */
void qudaInvertMsrc(int precision, int inner_precision, double mass, QudaInvertArgs_t arguments,
                    double tolerance, double relative_tolerance, const void *fat, const void *naik, void **b,
                    void **x, double *residual, double *relative_residual, int *iterations, int count);

/* Solves (shifts[i] - D^2) x[i] = b from zero, with tolerances and residuals for each shift. A higher shift
 * with a tolerance of 0 goes on for as long as the lowest does. */
void qudaMultishiftInvert(int precision, int inner_precision, int count, const double *shifts,
                          QudaInvertArgs_t arguments, const double *tolerances,
                          const double *relative_tolerances, const void *fat, const void *naik, void *b,
                          void **x, double *residuals, double *relative_residuals, int *iterations);

/* The gauge field and its momenta. With `phased`, the links carry the staggered phases and the sign of an
 * antiperiodic boundary. Observables are those of the links without them. */

/* Members of an array of site structs or, where `site` is NULL, arrays of their own. */
typedef struct {
    void *site;
    void *link;
    size_t link_offset;
    void *mom;
    size_t mom_offset;
    size_t size;
} QudaMILCSiteArg_t;

/* The mean, the spatial and the temporal one, each 1 for unit links. */
void qudaPlaquettePhased(int precision, double plaquette[3], QudaMILCSiteArg_t *sites, int phased);

/* The mean trace, which is 3 for unit links. `direction` is 3, for time. */
void qudaPolyakovLoopPhased(int precision, double loop[2], int direction, QudaMILCSiteArg_t *sites,
                            int phased);

/* For each path, both parts of `factor` times its weight times the sum of its traces. The steps 0 to 3 go
 * forward along x to t, and 7 to 4 back. */
void qudaGaugeLoopTracePhased(int precision, double *traces, int **paths, const int *lengths,
                              const double *weights, int count, int max_length, double factor,
                              QudaMILCSiteArg_t *sites, int phased);

/* Those three at once. */
void qudaGaugeMeasurementsPhased(int precision, double plaquette[3], double loop[2], int direction,
                                 double *traces, int **paths, const int *lengths, const double *weights,
                                 int count, int max_length, double factor, QudaMILCSiteArg_t *sites,
                                 int phased);

/* Makes each link SU(3), and fails if one misses that by `tolerance`. */
void qudaUnitarizeSU3Phased(int precision, double tolerance, QudaMILCSiteArg_t *sites, int phased);

/* From the first to the second, the momenta live on the device, and the caller's are neither read nor
 * changed. */
void qudaMomLoad(int precision, QudaMILCSiteArg_t *sites);
void qudaMomSave(int precision, QudaMILCSiteArg_t *sites);

/* The sum of Tr P^dagger P / 2 - 4 over all links. */
double qudaMomAction(int precision, QudaMILCSiteArg_t *sites);

/* U = exp(step P) U. With `keep`, the caller leaves the links as they are until qudaUnitarizeSU3Phased(), so
 * they need not be read again. */
void qudaUpdateUPhasedPipeline(int precision, double step, QudaMILCSiteArg_t *sites, int phased, int keep);
void qudaUpdateUPhased(int precision, double step, QudaMILCSiteArg_t *sites, int phased);

/* Adds `step` times the force of the sum of weight (3 - Re Tr U) over plaquettes, rectangles and
 * parallelograms, or over the first `count` of those. */
void qudaGaugeForcePhased(int precision, int count, const double *weights, double step,
                          QudaMILCSiteArg_t *sites, int phased);

typedef struct {
    int reunit_allow_svd, reunit_svd_only; /* unused, as are the next two */
    double reunit_svd_abs_error, reunit_svd_rel_error;
    double force_filter;
} QudaHisqParams_t;

void qudaHisqParamsInit(QudaHisqParams_t parameters);

/* Sets `momenta` to `step` times the force of HISQ quarks. If the momenta live on the device, it adds that to
 * those, and gives zeros. A vector has x on the even sites, and D x on the odd ones. `weights` has, for each
 * vector, the weights of the fat and the long link. Then it has those of Naik's epsilon, for the last
 * `naik_count` vectors. Of the three levels of links, it reads only `links`. */
void qudaHisqForce(int precision, int count, int naik_count, double step, double **weights, void **vectors,
                   const double second_level[6], const double first_level[6], const void *unitary,
                   const void *fat, const void *links, void *momenta);

#ifdef __cplusplus
}
#endif

#endif
