/* What follows from the fits of one step's correlators. Each call returns a new array, whose entries' keys
 * docs/fits.md lists. */
#ifndef APP_ANALYSIS_FIT_SPECTRUM_H
#define APP_ANALYSIS_FIT_SPECTRUM_H

#include "correlator.h"

struct spectrum {
    const json_t *parameters; /* of the step's recipe */
    size_t count;
    struct correlator_fit *fits;
};

json_t *app_list_masses(const struct spectrum *spectrum);
json_t *app_list_decay_constants(const struct spectrum *spectrum);
json_t *app_list_taste_splittings(const struct spectrum *spectrum);

#endif
