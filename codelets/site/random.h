/* Counter-based random numbers (Philox 4x32-10): a function of the seed, the global site and their use. */
#ifndef LT_CODELETS_SITE_RANDOM_H
#define LT_CODELETS_SITE_RANDOM_H

#include <lattask/site/site.h>

#define R123_USE_SSE 0
#include <Random123/philox.h>

/* The heat bath has the uses below these, one for each direction and pair of rows. */
enum { WALL_USE = 12, NOISE_USE };

struct random_stream {
    uint64_t seed;
    uint32_t sweep;
    uint32_t use; /* below 2^16; site numbers take the other 48 bits of its counter word */
};

/* The stream's draw number `draw`: four numbers, uniform in the open interval from 0 to 1. */
SITE_FUNCTION void draw_uniform(real out[4], const struct site *site, struct random_stream stream,
                                uint32_t draw)
{
    enum { BITS = BY_PRECISION(32, 23) };
    const philox4x32_key_t key = {{(uint32_t)stream.seed, (uint32_t)(stream.seed >> 32)}};
    number drawn[4][LANES];
    EACH_LANE (lane) {
        const uint64_t where = (uint64_t)site_number(site, lane);
        const philox4x32_ctr_t counter = {
            {(uint32_t)where, (uint32_t)(where >> 32) | stream.use << 16, stream.sweep, draw}};
        const philox4x32_ctr_t words = philox4x32_R(10, counter, key);
        UNROLL
        for (int k = 0; k < 4; k++)
            drawn[k][lane] = (number)(words.v[k] >> (32 - BITS));
    }
    UNROLL
    for (int k = 0; k < 4; k++)
        out[k] = (load_real(drawn[k]) + splat(0.5)) * splat(1 / (double)((uint64_t)1 << BITS));
}

#endif
