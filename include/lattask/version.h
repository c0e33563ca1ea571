/* The version of these headers, and of the library that is running. */
#ifndef LATTASK_VERSION_H
#define LATTASK_VERSION_H

#include <lattask/linkage.h>

LATTASK_BEGIN_DECLARATIONS

#define LATTASK_VERSION_MAJOR 0
#define LATTASK_VERSION_MINOR 2
#define LATTASK_VERSION_PATCH 0

/* Such as "0.2.0". */
const char *lattask_version(void);

LATTASK_END_DECLARATIONS

#endif
