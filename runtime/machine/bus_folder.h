/* Hands StarPU the rates of the buses, as the files that it would have written in an earlier run.
 *
 * They lie in a private folder for the length of the start, since StarPU aborts on a damaged file and on a
 * folder that it cannot write. */
#ifndef LT_RUNTIME_MACHINE_BUS_FOLDER_H
#define LT_RUNTIME_MACHINE_BUS_FOLDER_H

#include "runtime/base/environment.h"
#include "runtime/machine/bus.h"

/* StarPU cuts paths at 256 bytes. Empty while there is no folder. */
struct lt_bus_folder {
    char path[160];
};

/* Before starpu_init(). Fails where there is nowhere to write. */
void lt_bus_folder_make(struct lt_bus_folder *folder, const struct lt_bus *bus,
                        struct lt_environment *environment);

/* Once StarPU has read the files, so that a run that is killed leaves nothing. */
void lt_bus_folder_clear(const struct lt_bus_folder *folder);

/* After starpu_shutdown(), or a start that failed. */
void lt_bus_folder_remove(struct lt_bus_folder *folder);

#endif
