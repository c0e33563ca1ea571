/* Sizes a campaign from the volume of its lattices and from the machine. */
#include <lattask/campaign.h>

#include "runtime/base/error.h"

#include <float.h>
#include <math.h>

static bool take_options(lattask_campaign_options *chosen, const lattask_campaign_options *given)
{
    *chosen = (lattask_campaign_options)LATTASK_CAMPAIGN_OPTIONS;
    return lt_take_options(chosen, given) &&
           lt_require_range("the volume", (double)chosen->volume, 0, 0x1p48) &&
           lt_require_range("width", chosen->width, 0, LATTASK_MAX_GRAPH_WIDTH) &&
           lt_require_range("bytes", chosen->bytes, 0, INFINITY);
}

/* Below this a GPU's kernels are not worth tuning, which needs one stream. */
static bool is_small(const lattask_campaign_options *campaign)
{
    return campaign->volume < 1 << 16;
}

/* So many of the largest nodes fill a GPU. Even on a large lattice, a second fills the first's gaps. */
static int abreast_on_a_gpu(const lattask_campaign_options *campaign)
{
    const double filling_volume = 1 << 17, fewest = 2, most = 5;
    return (int)fmax(fewest, fmin(most, filling_volume / (double)campaign->volume));
}

/* Beside those, others read, write or do less. */
static int width_on_a_gpu(const lattask_campaign_options *campaign)
{
    return abreast_on_a_gpu(campaign) + (abreast_on_a_gpu(campaign) + 1) / 2;
}

/* Cores lose little by sharing a lattice that has so many sites for each. Again one more fills the gaps. */
static int abreast_on_cores(const lattask_campaign_options *campaign, int cores)
{
    const double sites_per_core = 1 << 15;
    return 1 + (int)fmax(1, fmin(cores, cores * sites_per_core / (double)campaign->volume));
}

static int count_abreast(const lattask_campaign_options *campaign, const lattask_runtime_info *info)
{
    if (campaign->width > 0)
        return campaign->width;
    if (info->ranks > 1)
        return 2; /* each has all the workers, and one computes while the other's messages travel */
    return info->gpus > 0 ? info->gpus * abreast_on_a_gpu(campaign)
                          : abreast_on_cores(campaign, info->cpu_workers);
}

static int width_of(const lattask_campaign_options *campaign, const lattask_runtime_info *info)
{
    if (campaign->width > 0)
        return campaign->width;
    const double fewest = 3; /* more nodes than cores would only make the last ones end later */
    return (int)fmin(LATTASK_MAX_GRAPH_WIDTH, info->gpus > 0 && info->ranks == 1
                                                  ? info->gpus * width_on_a_gpu(campaign)
                                                  : fmax(fewest, count_abreast(campaign, info) - 1));
}

lattask_status lattask_campaign_streams(const lattask_campaign_options *options, int *streams)
{
    lattask_campaign_options campaign;
    if (LT_GIVEN(streams) && take_options(&campaign, options))
        *streams = is_small(&campaign)
                       ? (int)fmin(LATTASK_MAX_STREAMS,
                                   campaign.width > 0 ? campaign.width : width_on_a_gpu(&campaign))
                       : 1;
    return lt_finish();
}

/* A budget that is met at once keeps a long campaign from taking more than a short one, by some coincidence.
 */
static double budget_of(const lattask_campaign_options *campaign, const lattask_runtime_info *info,
                        double least)
{
    if (campaign->bytes > 0)
        return fmin(campaign->bytes, (double)info->most_bytes);
    const double usable =
        fmax(0.8 * (double)info->most_bytes, info->gpus > 0 ? (double)info->memory_bytes : 0);
    if (least == 0 || least > usable)
        return usable;
    const double at_home = fmin(usable, (double)info->memory_bytes);
    return fmax(least, fmin(at_home, count_abreast(campaign, info) * least));
}

lattask_status lattask_campaign_budget(const lattask_runtime *runtime,
                                       const lattask_campaign_options *options, double least_bytes,
                                       lattask_graph_options *graph)
{
    lattask_campaign_options campaign;
    lattask_graph_options known = LATTASK_GRAPH_OPTIONS;
    if (!LT_GIVEN(runtime) || !LT_GIVEN(graph) || !lt_take_options(&known, graph) ||
        !take_options(&campaign, options) || !lt_require_range("least_bytes", least_bytes, 0, DBL_MAX))
        return lt_finish();
    const lattask_runtime_info *info = lattask_runtime_describe(runtime);
    known.width = width_of(&campaign, info);
    known.bytes = budget_of(&campaign, info, least_bytes);
    known.core_bytes = campaign.width > 0 ? 0 : -1;
    if (campaign.width == 0 && campaign.bytes > 0) { /* the cores get what the GPUs cannot use of it */
        known.core_bytes =
            info->gpus > 0 && least_bytes > 0 ? fmax(0, known.bytes - known.width * least_bytes) : 0;
        known.bytes -= known.core_bytes;
    }
    (void)lt_give_description(graph, &known, sizeof known);
    return LATTASK_OK;
}
