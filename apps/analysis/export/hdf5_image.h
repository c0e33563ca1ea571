/* An HDF5 file that is built in memory, since that library does not survive a full disk. It records no times,
 * so the same results give the same bytes. */
#ifndef APP_ANALYSIS_EXPORT_HDF5_IMAGE_H
#define APP_ANALYSIS_EXPORT_HDF5_IMAGE_H

#include "analysis/table.h"

struct hdf5_image *app_hdf5_new(void);
void app_hdf5_free(struct hdf5_image *image);

/* As a group with a dataset for each series. */
void app_hdf5_add(struct hdf5_image *image, const struct table *table);

/* A chain of chains.h, as a group with a dataset for each array of its history. */
void app_hdf5_add_chain(struct hdf5_image *image, const char *name, const json_t *chain);

/* For lattask_output_write(). False if anything has failed so far. */
bool app_hdf5_fill(FILE *file, void *context);

#endif
