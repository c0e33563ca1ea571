/* Lets C++ programs call the library. */
#ifndef LATTASK_LINKAGE_H
#define LATTASK_LINKAGE_H

#ifdef __cplusplus
#define LATTASK_BEGIN_DECLARATIONS extern "C" {
#define LATTASK_END_DECLARATIONS }
#else
#define LATTASK_BEGIN_DECLARATIONS
#define LATTASK_END_DECLARATIONS
#endif

#endif
