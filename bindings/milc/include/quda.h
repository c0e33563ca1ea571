/* The constants that MILC takes from a header of this name. quda_milc_interface.h has the calls. */
#ifndef LATTASK_QUDA_H
#define LATTASK_QUDA_H

typedef enum { QUDA_SILENT, QUDA_SUMMARIZE, QUDA_VERBOSE, QUDA_DEBUG_VERBOSE } QudaVerbosity;

typedef enum { QUDA_EVEN_PARITY, QUDA_ODD_PARITY } QudaParity;

#endif
