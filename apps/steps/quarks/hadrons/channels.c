#include "channels.h"

#include <stdio.h>
#include <string.h>

/* The sixteen tastes, in the order of their usual masses. None shifts in time. */
static const char *const all_pions[] = {"G5-G5",   "G5T-G5T", "G5-G5X", "G5-G5Y", "G5-G5Z", "G5T-GYZ",
                                        "G5T-GZX", "G5T-GXY", "G5-GXT", "G5-GYT", "G5-GZT", "G5T-GX",
                                        "G5T-GY",  "G5T-GZ",  "G5-GT",  "G5T-G1", NULL};

struct reading {
    struct job *job;
    const struct option_spec *option;
    struct channels *channels;
};

static bool read_operator(const struct reading *r, const char *name, lattask_spin_taste *found)
{
    return lattask_spin_taste_named(name, found) == LATTASK_OK ||
           MISUSE_OF(&r->job->failure, r->option,
                     ": %s. A channel is one of those, SOURCE/SINK of two, nucleon, or all-pions",
                     lattask_error_message());
}

static bool add_meson(const struct reading *r, const char *name)
{
    struct channels *const channels = r->channels;
    for (int i = 0; i < channels->meson_count; i++)
        if (strcmp(channels->names[i], name) == 0)
            return MISUSE_OF(&r->job->failure, r->option, ": %s is given twice", name);
    if (channels->meson_count == MAX_MESONS)
        return MISUSE_OF(&r->job->failure, r->option, " takes at most %d mesons", MAX_MESONS);
    char source[CHANNEL_NAME_SIZE];
    snprintf(source, sizeof source, "%.*s", (int)strcspn(name, "/"), name);
    const char *const slash = strchr(name, '/');
    lattask_staggered_meson *const meson = &channels->mesons[channels->meson_count];
    snprintf(channels->names[channels->meson_count++], CHANNEL_NAME_SIZE, "%s", name);
    return read_operator(r, source, &meson->source) &&
           read_operator(r, slash ? slash + 1 : name, &meson->sink);
}

static bool add_channel(const struct reading *r, const char *name)
{
    if (strcmp(name, "nucleon") == 0) {
        const bool is_new = !r->channels->has_nucleon;
        r->channels->has_nucleon = true;
        return is_new || MISUSE_OF(&r->job->failure, r->option, ": nucleon is given twice");
    }
    if (strcmp(name, "all-pions") != 0)
        return add_meson(r, name);
    const char *const *pion = all_pions;
    while (*pion && add_meson(r, *pion))
        pion++;
    return !*pion;
}

bool app_read_channels(struct job *job, const struct option_spec *option, struct channels *channels)
{
    const struct reading r = {job, option, channels};
    channels->has_nucleon = false;
    channels->meson_count = 0;
    for (const char *text = app_job_text(job, option);; text++) {
        const int length = (int)strcspn(text, ",");
        if (length == 0)
            return MISUSE_OF(&job->failure, option, " has an empty name");
        if (length >= CHANNEL_NAME_SIZE)
            return MISUSE_OF(&job->failure, option,
                             ": '%.*s' is too long for a channel; commas separate them", length, text);
        char name[CHANNEL_NAME_SIZE];
        snprintf(name, sizeof name, "%.*s", length, text);
        if (!add_channel(&r, name))
            return false;
        text += length;
        if (*text == '\0')
            return true;
    }
}

/* A partner has gamma_5 gamma_t times the spin and the taste, which exchanges these axes. */
enum { SPATIAL_AXES = 7, TIME_AXIS = 8 };

static int spatial_count(int spin)
{
    return __builtin_popcount((unsigned)spin & SPATIAL_AXES);
}

/* At equal masses gamma_t is the density of a conserved charge, and makes no particle. */
static const char *lightest_with(int spin, bool has_equal_masses)
{
    switch (spatial_count(spin)) {
    case 0:
        return spin & TIME_AXIS && has_equal_masses ? NULL : "a0";
    case 1:
        return "rho";
    case 2:
        return spin & TIME_AXIS ? "a1" : "b1";
    default:
        return "pion";
    }
}

static const char *in_both(const char *at_source, const char *at_sink)
{
    return at_source && at_sink && strcmp(at_source, at_sink) == 0 ? at_sink : NULL;
}

struct particles app_particles_in(lattask_staggered_meson meson, bool has_equal_masses)
{
    const lattask_spin_taste source = meson.source, sink = meson.sink;
    const int taste = spatial_count(sink.spin) % 2 ? sink.taste : sink.taste ^ SPATIAL_AXES;
    return (struct particles){
        in_both(lightest_with(source.spin, has_equal_masses), lightest_with(sink.spin, has_equal_masses)),
        in_both(lightest_with(source.spin ^ SPATIAL_AXES, has_equal_masses),
                lightest_with(sink.spin ^ SPATIAL_AXES, has_equal_masses)),
        source.spin == sink.spin && source.taste == sink.taste ? lattask_spin_taste_label(taste) : NULL};
}
