/* `lattask bench`: wall-clock time per operation through the public API, the median of five batches. */
#include "command/command.h"
#include "ranks/ranks.h"
#include "workbench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LATTICE, VECTORS, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
    [LATTICE] = {LATTICE_OPTION, .fallback = "32x32x32x32"},
    [VECTORS] = {"vectors", "the modes of the all-to-all cases; by default 1024 on a GPU, and else 96", "N",
                 .type = OPTION_INTEGER, .min = 1, .max = LATTASK_MAX_EIGENPAIRS},
};

static const struct option_group bench_options = {"The field", options};

enum {
    BATCHES = 5,
    WHOLE_SOLVES = 3,
    FEWEST_OPERATIONS = 4,
    MOST_OPERATIONS = 1000,
    MOST_BEFORE_RESET = 16,
    CACHE_MULTIPLE = 4
};
static const double batch_seconds = 0.2;
static const double trial_seconds = 0.02; /* long enough to size a batch from */

static const struct bench_case *find_case(const char *name)
{
    for (const struct bench_case *which = app_bench_cases; which->name; which++)
        if (strcmp(which->name, name) == 0)
            return which;
    return NULL;
}

/* The cases that the operands name, or else all but the whole solves. The list ends with NULL. */
static bool choose_cases(struct job *job, const struct bench_case *chosen[MAX_OPERANDS + 1])
{
    for (int i = 0; i < job->operand_count; i++) {
        chosen[i] = find_case(job->operands[i]);
        if (!chosen[i])
            return app_job_refuse_word(job, "case", job->operands[i]);
    }
    for (const struct bench_case *which = app_bench_cases; job->operand_count == 0 && which->name; which++)
        if (which->masses == 0)
            *chosen++ = which;
    return true;
}

static int count_sets(const struct job *job, const struct bench_case *which)
{
    const lattask_runtime_info *const info = lattask_runtime_describe(job->runtime);
    if (info->gpus > 0 || which->bytes_per_site == 0)
        return 1;
    const uint64_t bytes = (uint64_t)lattask_lattice_volume(job->lattice) * (uint64_t)which->bytes_per_site;
    int sets = 1;
    while (sets < MAX_SETS && (uint64_t)sets * bytes < CACHE_MULTIPLE * info->cache_bytes)
        sets++;
    app_group_follow_first(app_all_ranks(), &sets, sizeof sets);
    return sets;
}

static int count_vectors(const struct job *job)
{
    enum { ON_GPU = 1024, ON_CPU = 96 };
    if (app_job_given(job, &options[VECTORS]))
        return app_job_integer(job, &options[VECTORS]);
    int count = lattask_runtime_describe(job->runtime)->gpus > 0 ? ON_GPU : ON_CPU;
    app_group_follow_first(app_all_ranks(), &count, sizeof count);
    return count;
}

/* `*count` becomes the number of operations that were done. */
static bool time_batch(struct workbench *bench, int *count, double *seconds)
{
    if (bench->which->reset && !bench->which->reset(bench))
        return false;
    const double start = app_wall_seconds();
    *count = bench->which->run(bench, *count);
    *seconds = app_wall_seconds() - start;
    if (*count > 0)
        app_group_follow_first(app_all_ranks(), seconds,
                               sizeof *seconds); /* so that all choose the same counts */
    return *count > 0;
}

/* Uses every set once, which finishes the set-up, and then finds how many operations fill a batch. */
static bool warm_up(struct workbench *bench, int *count)
{
    int trial = bench->sets;
    double seconds = 0;
    if (!time_batch(bench, &trial, &seconds))
        return false;
    *count = bench->which->fixed_count;
    if (*count > 1 && lattask_runtime_describe(bench->job->runtime)->gpus > 0)
        *count = MOST_OPERATIONS; /* a GPU has the time for a solve of a more usual length */
    if (*count > 0)
        return true;
    for (;; trial *= 2) {
        if (!time_batch(bench, &trial, &seconds))
            return false;
        if (seconds >= trial_seconds || trial >= MOST_OPERATIONS)
            break;
    }
    const int fewest = bench->sets > FEWEST_OPERATIONS ? bench->sets : FEWEST_OPERATIONS;
    const double filling = batch_seconds / seconds * trial;
    const int most = bench->which->reset ? MOST_BEFORE_RESET : MOST_OPERATIONS;
    *count = filling < fewest ? fewest : filling > most ? most : (int)filling;
    return true;
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool time_case(struct workbench *bench, json_t *results)
{
    struct job *const job = bench->job;
    const struct bench_case *const which = bench->which;
    int count = 0;
    app_progress_say(job->progress, "%s: warming up", which->name);
    if (!which->prepare(bench) || !warm_up(bench, &count))
        return false;

    const lattask_runtime_info *const counters = lattask_runtime_describe(job->runtime);
    const lattask_runtime_info before = *counters;
    const int batches = which->masses > 0 ? WHOLE_SOLVES : BATCHES;
    double times[BATCHES];
    double operations = 0;
    for (int batch = 0; batch < batches; batch++) {
        app_progress_say(job->progress, "%s: batch %d of %d", which->name, batch + 1, batches);
        if (!time_batch(bench, &count, &times[batch]))
            return false;
        times[batch] /= count;
        operations += count;
    }
    qsort(times, (size_t)batches, sizeof *times, ascending);
    const double median = times[batches / 2];

    json_t *const result = json_pack("{s:s}", "name", which->name);
    json_object_set_new(result, "microseconds", app_json_real(1e6 * median / which->members));
    json_object_set_new(result, "gflops",
                        app_json_real(1e-9 * (counters->flops - before.flops) / operations / median));
    json_object_set_new(result, "gbytes",
                        app_json_real(1e-9 * (counters->bytes - before.bytes) / operations / median));
    json_object_set_new(result, "operations", json_integer(count));
    json_object_set_new(result, "sets", json_integer(bench->sets));
    if (bench->iterations > 0)
        json_object_set_new(result, "iterations", json_integer(bench->iterations));
    json_array_append_new(results, result);
    return true;
}

static bool suit_the_cases(struct job *job, const struct bench_case *const *chosen)
{
    while (*chosen && !(*chosen)->mesons[0])
        chosen++;
    const double vector_bytes = 0.5 * (double)lattask_lattice_volume(job->lattice) * 6 * sizeof(float);
    return !*chosen || app_job_cut_for_all_to_all(job,
                                                  count_vectors(job) * vector_bytes /
                                                      lattask_runtime_describe(job->runtime)->ranks,
                                                  &job->lattice);
}

static json_t *run_bench(struct job *job)
{
    const struct bench_case *chosen[MAX_OPERANDS + 1] = {0};
    int dims[4];
    app_job_integers(job, &options[LATTICE], dims);
    if (!choose_cases(job, chosen) || !app_job_start(job, dims) || !suit_the_cases(job, chosen))
        return NULL;

    double bandwidth = 0;
    app_progress_say(job->progress, "measuring the memory bandwidth");
    if (!app_job_try(job, lattask_measure_bandwidth(job->runtime, LATTASK_DEVICES_ALL, &bandwidth)))
        return NULL;

    struct workbench bench = {job, .vectors = count_vectors(job)};
    double plaquette = 0;
    json_t *const results = json_array();
    app_progress_say(job->progress, "making a rough gauge field");
    bool done = app_workbench_open(&bench, &plaquette);
    for (int i = 0; done && chosen[i]; i++) {
        bench.which = chosen[i];
        bench.sets = count_sets(job, chosen[i]);
        done = time_case(&bench, results);
        app_workbench_clear(&bench);
    }
    app_workbench_close(&bench);
    if (!done) {
        json_decref(results);
        return NULL;
    }
    return json_pack("{s:o, s:o, s:o, s:o}", "dims", app_json_integers(dims, 4), "plaquette",
                     app_json_real(plaquette), "bandwidth", app_json_real(bandwidth), "results", results);
}

static void print_bench(const json_t *report)
{
    const double bandwidth = app_member_real(report, "bandwidth");
    app_print_lattice(report);
    app_print_label("plaquette");
    printf("%.4f\n", app_member_real(report, "plaquette"));
    app_print_label("memory bandwidth");
    printf("%.1f GB/s\n\n", bandwidth);
    printf("%-30s%14s%10s%10s%14s\n", "case", "microseconds", "GFLOP/s", "GB/s", "of bandwidth");
    const json_t *const results = json_object_get(report, "results");
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *const result = json_array_get(results, i);
        const double gbytes = app_member_real(result, "gbytes");
        printf("%-30s%14.1f%10.1f%10.1f%13.0f%%", app_member_text(result, "name"),
               app_member_real(result, "microseconds"), app_member_real(result, "gflops"), gbytes,
               100 * gbytes / bandwidth);
        if (json_object_get(result, "iterations"))
            printf("  (%lld iterations)", app_member_integer(result, "iterations"));
        putchar('\n');
    }
}

static struct operand_word case_at(int index)
{
    return (struct operand_word){app_bench_cases[index].name, app_bench_cases[index].what};
}

const struct command app_bench_command = {
    .name = "bench",
    .summary = "time the main operations",
    .description =
        "Times the named cases, or all but the whole solves: wall-clock time per operation, as the median\n"
        "of five batches after a warm-up. It measures the memory bandwidth in the same run.\n",
    .example = "hisq-stencil-double plaquette --lattice 16x16x16x16",
    .operands = "[NAME...]",
    .most_operands = MAX_OPERANDS,
    .operand_words = {"Cases", case_at, .or_paths = false},
    .groups = {&bench_options},
    .run = run_bench,
    .print_table = print_bench,
};
