/* What a correlator holds, from its dataset's attributes. */
#ifndef APP_STEPS_QUARKS_HADRONS_PARTICLES_H
#define APP_STEPS_QUARKS_HADRONS_PARTICLES_H

#include <jansson.h>
#include <stdbool.h>

bool app_is_staggered(const json_t *attributes);
bool app_channel_is(const json_t *attributes, const char *channel);

/* The staggered pion whose operator is local, and obeys the Ward identity. */
bool app_is_goldstone(const json_t *attributes);

/* Whether it has no momentum, also by a twist. */
bool app_is_at_rest(const json_t *attributes);

/* The lightest state of its steady or its oscillating part. NULL where that has no name. */
const char *app_particle_in(const json_t *attributes, bool oscillating);

/* Whether it may have a part with (-1)^t, and whether that holds the particle that one measures it for. */
bool app_may_oscillate(const json_t *attributes);
bool app_wants_oscillating(const json_t *attributes);

/* The order of tables: the pion has 0, and a particle without a name comes last. */
enum { PARTICLE_RANKS = 8 };
int app_particle_rank(const char *particle);

#endif
