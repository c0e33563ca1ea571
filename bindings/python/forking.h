/* For a forked child of a process that uses a GPU. */
#ifndef LATTASK_PYTHON_FORKING_H
#define LATTASK_PYTHON_FORKING_H

/* From now on exit() only flushes the streams. CUDA's own handlers would crash on the parent's mappings. */
void forking_skip_exit_handlers(void);

#endif
