/* MILC's MPI ranks. */
#ifndef LATTASK_MILC_RANKS_H
#define LATTASK_MILC_RANKS_H

/* For the runtime's options: NULL unless MILC has several ranks. */
const void *milc_communicator(void);

int milc_largest_on_any_rank(int value);

/* With a status that says failure. */
_Noreturn void milc_end_all_ranks(void);

#endif
