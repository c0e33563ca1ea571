#include "preview.h"

#include "assessment.h"
#include "maker.h"
#include "nodes.h"
#include "replacements.h"
#include "workflow/store/store.h"

#include <math.h>
#include <stdlib.h>

/* Lattices that are not cut for all the workers share those. So do a GPU's streams, in part. */
static double overlap_of(const struct configuration *configuration)
{
    const struct campaign *const campaign = configuration->campaign;
    const lattask_runtime_info *const info = lattask_runtime_describe(campaign->job->runtime);
    const int *const tiles = lattask_lattice_tiles(configuration->lattice);
    const double workers = info->gpus > 0 ? info->gpus * fmin(info->streams, 2) : info->cpu_workers;
    return campaign->team.groups *
           fmax(1, fmin(campaign->graph_options.width, workers / (tiles[0] * tiles[1])));
}

static const char *work_of(const struct campaign *campaign, const struct item *item)
{
    return item->series != NO_PRODUCT ? campaign->plan.products[item->series].key.type->name
                                      : campaign->workflow.steps[item->step].command->name;
}

static void add_item(const struct campaign *campaign, int number, json_t *nodes, json_t *costs)
{
    const struct item *const item = &campaign->plan.items[number];
    const struct step *const steps = campaign->workflow.steps;
    const int from = steps[item->step].from;
    double bytes = 0, seconds = 0;
    int count = 0;
    for (const struct configuration *each = campaign->configurations;
         each < campaign->configurations + campaign->count; each++) {
        if (!each->sizing)
            continue;
        const bool needed = app_piece_is_needed(&each->pieces[number]);
        count += needed;
        bytes = fmax(bytes, each->sizing->costs[number].bytes);
        seconds += needed * (1 - each->pieces[number].kept_share) * each->sizing->costs[number].seconds /
                   overlap_of(each);
    }
    json_array_append_new(
        nodes,
        json_pack("{s:s, s:o, s:s?, s:i}", "work", work_of(campaign, item), "steps",
                  app_step_names(&campaign->workflow, item->steps.count > 0 ? item->steps : item->serves),
                  "from", from != NO_STEP ? steps[from].name : NULL, "configurations", count));
    json_array_append_new(costs, json_pack("{s:I, s:f}", "bytes", (json_int_t)bytes, "seconds", seconds));
}

static void add_chain(const struct maker *maker, json_t *nodes, json_t *costs)
{
    json_array_append_new(nodes, json_pack("{s:s, s:[], s:n, s:i, s:o}", "work", app_generate_command.name,
                                           "steps", "from", "configurations", maker->lacking, "output",
                                           app_json_text(maker->generator.chain.directory)));
    json_array_append_new(costs, json_pack("{s:I, s:f}", "bytes", (json_int_t)maker->cost.bytes, "seconds",
                                           maker->cost.seconds));
}

/* All is to do on a file that is yet to be made. */
static void assess(struct configuration *configuration)
{
    if (!configuration->is_awaited)
        app_assess(configuration);
    for (int i = 0; configuration->is_awaited && i < configuration->campaign->workflow.step_count; i++)
        configuration->to_do[i] = true;
}

void app_preview_estimate(struct campaign *campaign, json_t *report)
{
    double least = 0, seconds = 0;
    for (struct configuration *each = campaign->configurations;
         each < campaign->configurations + campaign->count; each++) {
        if (!each->sizing || campaign->stopping)
            continue;
        app_progress_say(campaign->job->progress, "checking %s", each->path);
        assess(each);
        least = fmax(least, each->sizing->least_bytes);
    }
    json_t *const nodes = json_array(), *const costs = json_array();
    for (size_t i = 0; i < campaign->workflow.chain_count; i++)
        add_chain(&campaign->makers[i], nodes, costs);
    for (int i = 0; i < campaign->plan.item_count; i++)
        add_item(campaign, i, nodes, costs);
    for (size_t i = 0; i < json_array_size(costs); i++)
        seconds += app_member_real(json_array_get(costs, i), "seconds");
    const int width = campaign->graph_options.width;
    const double budget = campaign->graph_options.bytes;
    json_t *const estimate = json_pack("{s:o, s:i, s:I, s:I, s:f}", "nodes", costs, "side_by_side", width,
                                       "least_bytes", (json_int_t)least, "most_bytes",
                                       (json_int_t)fmin(width * least, budget), "seconds", seconds);
    json_object_update_new(
        report, json_pack("{s:{s:o}, s:{s:o}}", "plan", "nodes", nodes, "run", "estimate", estimate));
}

static void print_replacements(const json_t *replaced)
{
    json_t *const texts = app_describe_replacements(replaced);
    for (size_t i = 0; i < json_array_size(texts); i++)
        printf("%sIt will replace %s.\n", i == 0 ? "\n" : "", app_text_at(texts, i));
    json_decref(texts);
    long long files = 0;
    for (size_t i = 0; i < json_array_size(replaced); i++)
        files += app_member_integer(json_array_get(replaced, i), "files");
    if (replaced)
        puts("The old results will be kept in each configuration's folder '" REPLACED_FOLDER "'.");
    if (files > 0)
        printf("Their files (%lld) will not be kept where a new one takes the same name.\n", files);
}

void app_print_preview(const json_t *report)
{
    print_replacements(json_object_get(report, "replaced"));
    const json_t *const nodes = json_object_get(json_object_get(report, "plan"), "nodes");
    const json_t *const estimate = json_object_get(json_object_get(report, "run"), "estimate");
    printf("\n%-10s%14s%12s%12s  %s\n", "work", "configurations", "MB", "seconds", "steps");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *const node = json_array_get(nodes, i), *const steps = json_object_get(node, "steps");
        const json_t *const cost = json_array_get(json_object_get(estimate, "nodes"), i);
        printf("%-10s%14lld%12.1f%12.3g ", app_member_text(node, "work"),
               app_member_integer(node, "configurations"), 1e-6 * app_member_real(cost, "bytes"),
               app_member_real(cost, "seconds"));
        for (size_t k = 0; k < json_array_size(steps); k++)
            printf("%s %s", k > 0 ? "," : "", app_text_at(steps, k));
        if (app_member_text(node, "from"))
            printf(" (from %s)", app_member_text(node, "from"));
        if (app_member_text(node, "output"))
            printf(" (into %s)", app_member_text(node, "output"));
        putchar('\n');
    }
    putchar('\n');
    app_print_label("memory for fields");
    printf("%.3g GB at least, and up to %.3g GB for %lld steps side by side\n",
           1e-9 * app_member_real(estimate, "least_bytes"), 1e-9 * app_member_real(estimate, "most_bytes"),
           app_member_integer(estimate, "side_by_side"));
    app_print_label("estimated time");
    const double seconds = app_member_real(estimate, "seconds"), hour = 3600;
    printf(seconds < hour ? "%.1f s\n" : "%.1f h\n", seconds < hour ? seconds : seconds / hour);
}

/* Graphviz reads escapes and HTML's entities in a label. */
static void print_as_label(FILE *file, const char *text)
{
    for (; *text; text++) {
        if (*text == '&')
            fputs("&amp;", file);
        else
            fprintf(file, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    }
}

/* A configuration's node 0 is its claim, which is drawn only before the items that follow nothing else. */
static void draw_item(FILE *file, const struct campaign *campaign, size_t configuration, int number)
{
    const struct item *const item = &campaign->plan.items[number];
    fprintf(file, "    n%zu_%d [%slabel=\"%s", configuration, 1 + number,
            item->steps.count > 0 ? "shape=box, " : "", work_of(campaign, item));
    for (int i = 0; i < item->steps.count; i++) {
        fputs("\\n", file);
        print_as_label(file, campaign->workflow.steps[item->steps.each[i]].name);
    }
    fputs("\"];\n", file);
    for (int k = 0; k == 0 || k < item->after_count; k++)
        fprintf(file, "    n%zu_%d -> n%zu_%d;\n", configuration,
                item->after_count > 0 ? 1 + item->after[k] : 0, configuration, 1 + number);
}

/* Outside the configurations' frames. */
static void draw_chain(FILE *file, const struct listed_chain *chain)
{
    for (size_t c = chain->first; c < chain->first + chain->count; c++) {
        fprintf(file, "  g%zu [label=\"%s\"];\n  g%zu -> n%zu_0;\n", c, chain->step.command->name, c, c);
        if (c > chain->first)
            fprintf(file, "  g%zu -> g%zu;\n", c - 1, c);
    }
}

static bool draw(FILE *file, void *context)
{
    const struct campaign *const campaign = context;
    fputs(CAMPAIGN_GRAPH_START "\n  rankdir=LR;\n", file);
    for (size_t c = 0; c < campaign->count; c++) {
        fprintf(file, "  subgraph cluster_%zu {\n    label=\"", c);
        print_as_label(file, campaign->configurations[c].name);
        fputs("\";\n", file);
        fprintf(file, "    n%zu_0 [label=\"check\"];\n", c);
        for (int i = 0; i < campaign->plan.item_count; i++)
            draw_item(file, campaign, c, i);
        fputs("  }\n", file);
    }
    for (size_t i = 0; i < campaign->workflow.chain_count; i++)
        draw_chain(file, &campaign->workflow.chains[i]);
    fputs("}\n", file);
    return true;
}

bool app_preview_draw(struct campaign *campaign, const char *path)
{
    return app_job_try(campaign->job, lattask_output_write(path, draw, campaign));
}
