#include "folding.h"

#include "base/json.h"
#include "base/memory.h"
#include "steps/quarks/hadrons/particles.h"

#include <stdlib.h>
#include <string.h>

/* Two different staggered operators give a correlator that is even or odd. Each pair of slices has a say by
 * its significance. */
static int observed_echo(const struct table *table, const struct series *correlator)
{
    const size_t extent = correlator->columns;
    const struct resamples means = app_resample(correlator->values, table->rows, extent, 1);
    double votes = 0;
    for (size_t t = 1; t < extent / 2; t++) {
        const double errors = app_resamples_error(&means, t) * app_resamples_error(&means, extent - t);
        votes += means.values[t] * means.values[extent - t] / (errors > 0 ? errors : 1);
    }
    free(means.values);
    return votes < 0 ? -1 : 1;
}

static struct folded choose_model(const struct table *table, const struct series *correlator)
{
    const json_t *const attributes = correlator->attributes;
    const char *const channel = app_member_text(attributes, "channel");
    const char *const boundary =
        app_member_text(json_object_get(table->recipe, "parameters"), "time_boundary");
    const int extent = (int)correlator->columns;
    if (app_channel_is(attributes, "nucleon") && app_is_staggered(attributes))
        return boundary && strcmp(boundary, "periodic") == 0
                   ? (struct folded){{extent, 1, true}, .model = "periodic baryon"}
                   : (struct folded){{extent, -1, true}, .model = "antiperiodic baryon"};
    if (app_channel_is(attributes, "nucleon"))
        return (struct folded){{extent, 0, false}, .model = "forward"};
    if (app_channel_is(attributes, "nucleon-minus"))
        return (struct folded){{extent, 0, false}, .is_backward = true, .model = "backward"};
    if (app_channel_is(attributes, "axial") ||
        (channel && strchr(channel, '/') && observed_echo(table, correlator) < 0))
        return (struct folded){{extent, -1, false}, .model = "sinh"};
    return (struct folded){{extent, 1, false}, .model = "cosh"};
}

double app_folded_at(const struct folded *folded, const double *values, int t)
{
    const struct shape *const shape = &folded->shape;
    const double mirrored = values[t > 0 ? shape->extent - t : 0];
    if (t == 0 || shape->echo == 0)
        return folded->is_backward ? mirrored : values[t];
    return (values[t] + shape->echo * app_alternation(shape->echo_alternates, t) * mirrored) / 2;
}

/* In the middle an odd correlator vanishes, and a Wilson nucleon meets its partner. */
struct folded app_fold(const struct table *table, const struct series *correlator, size_t bin)
{
    struct folded folded = choose_model(table, correlator);
    const struct shape *const shape = &folded.shape;
    const bool has_middle = shape->extent < 2 || (shape->echo == 1 && !shape->echo_alternates);
    const size_t count = correlator->columns / 2 + has_middle;
    double *const samples = app_new(table->rows * count, sizeof *samples);
    for (size_t row = 0; row < table->rows; row++)
        for (size_t t = 0; t < count; t++)
            samples[row * count + t] = app_folded_at(&folded, app_series_row(correlator, row), (int)t);
    folded.data = app_fit_data(app_resample(samples, table->rows, count, bin));
    free(samples);
    return folded;
}
