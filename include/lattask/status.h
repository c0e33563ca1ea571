/* How calls fail. The library's own code never prints, exits or aborts; docs/api.md says when StarPU may. */
#ifndef LATTASK_STATUS_H
#define LATTASK_STATUS_H

#include <lattask/linkage.h>

LATTASK_BEGIN_DECLARATIONS

typedef enum lattask_status {
    LATTASK_OK = 0,
    LATTASK_ERROR_ARGUMENT, /* a value out of range, or operands that do not match */
    LATTASK_ERROR_MEMORY,
    LATTASK_ERROR_DEVICE,   /* no such device, or the device failed */
    LATTASK_ERROR_FILE,     /* the system refused to open, read or write */
    LATTASK_ERROR_FORMAT,   /* a damaged or unknown file */
    LATTASK_ERROR_CHECKSUM, /* the data contradict what the file says of them */
    LATTASK_ERROR_NUMERIC,  /* the numbers in a field allow no answer */
    LATTASK_ERROR_INTERRUPTED,
} lattask_status;

/* The cause of this thread's latest failure, valid until its next call. */
const char *lattask_error_message(void);

LATTASK_END_DECLARATIONS

#endif
