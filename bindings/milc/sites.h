/* The links and momenta in MILC's site structs. Each take is followed by a return, and in between the field
 * is the caller's. Within a trajectory the fields stay on the device, and the next take finds them there. */
#ifndef LATTASK_MILC_SITES_H
#define LATTASK_MILC_SITES_H

#include "call.h"

/* Without their phases. The second fails where they are not within MILC_SU3_TOLERANCE of SU(3). */
lattask_field *milc_take_gauge(const QudaMILCSiteArg_t *sites, bool phased);
lattask_field *milc_take_su3_gauge(const QudaMILCSiteArg_t *sites, bool phased);

/* The first is for links that have not changed. The second stores them, and with `keep` keeps them too. */
void milc_return_gauge(lattask_field *gauge);
void milc_store_gauge(lattask_field *gauge, const QudaMILCSiteArg_t *sites, bool phased, bool keep);

/* NULL unless qudaMomLoad() has put them on the device. */
lattask_field *milc_resident_momenta(void);

lattask_field *milc_take_momenta(const QudaMILCSiteArg_t *sites);
void milc_return_momenta(lattask_field *momenta, const QudaMILCSiteArg_t *sites, bool have_changed);

/* Fails unless the links are within `tolerance` of SU(3). Links that move may be as far as MILC allows. */
#define MILC_SU3_TOLERANCE 1e-4
void milc_require_su3(lattask_field *gauge, double tolerance);

void milc_forget_sites(void);

#endif
