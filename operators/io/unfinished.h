/* The hidden names that new files have until they are whole, and the removal of what a kill has left. */
#ifndef LT_OPERATORS_IO_UNFINISHED_H
#define LT_OPERATORS_IO_UNFINISHED_H

#include <stdbool.h>

enum { LT_UNFINISHED_NAME_SIZE = 64 };

/* One that was never used, so that no NFS client has an earlier file cached under it. */
bool lt_name_unfinished(char name[LT_UNFINISHED_NAME_SIZE]);

/* Shows that the file is being written, until the descriptor is closed. */
void lt_hold_unfinished(int descriptor);

/* Removes a folder's unfinished files whose writers are gone, as far as it is allowed to. */
void lt_sweep_unfinished(int folder);

#endif
