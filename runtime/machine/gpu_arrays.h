/* GPU memory that is handed to the application (lattask_device_array_create). */
#ifndef LT_RUNTIME_MACHINE_GPU_ARRAYS_H
#define LT_RUNTIME_MACHINE_GPU_ARRAYS_H

/* Frees the array that is kept for reuse. */
void lt_gpu_arrays_trim(void);

#endif
