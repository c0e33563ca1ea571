/* The fat and long links: making them for MILC, and keeping those that it solves with. */
#ifndef LATTASK_MILC_LINKS_H
#define LATTASK_MILC_LINKS_H

#include <lattask/staggered.h>

/* Those of the last call, unless MILC says that they are new or has visibly changed them. */
lattask_staggered *milc_links(const void *fat, const void *naik, bool are_new);

void milc_forget_links(void);

#endif
