/* The staggered channels of `lattask hadrons`, and the particles in them. */
#ifndef APP_STEPS_QUARKS_HADRONS_CHANNELS_H
#define APP_STEPS_QUARKS_HADRONS_CHANNELS_H

#include "command/job.h"

enum { MAX_MESONS = 512, CHANNEL_NAME_SIZE = 32 };

struct channels {
    bool has_nucleon;
    int meson_count;
    lattask_staggered_meson mesons[MAX_MESONS];
    char names[MAX_MESONS][CHANNEL_NAME_SIZE]; /* as they were typed */
};

/* From that option's text. Finds wrong usage. */
bool app_read_channels(struct job *job, const struct option_spec *option, struct channels *channels);

/* The lightest states in a correlator's steady part and in that with (-1)^t, and the taste of the pion or rho
 * among them. Each is NULL for none. */
struct particles {
    const char *steady, *partner, *taste;
};

struct particles app_particles_in(lattask_staggered_meson meson, bool has_equal_masses);

#endif
