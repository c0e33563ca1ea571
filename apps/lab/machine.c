/* `lattask machine`: the devices, their rates, and where a lattice's tiles would live. */
#include "command/command.h"

enum { LATTICE, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
    [LATTICE] = {LATTICE_OPTION, .fallback = "32x32x32x32"}};

static const struct option_group machine_options = {"The lattice to place", options};

static json_t *describe_workers(const lattask_runtime *runtime)
{
    json_t *const workers = json_array();
    lattask_worker worker = {.size = sizeof worker};
    for (int i = 0; lattask_worker_describe(runtime, i, &worker); i++)
        json_array_append_new(workers, json_pack("{s:s, s:i, s:i, s:i, s:f, s:f}", "kind",
                                                 worker.is_gpu ? "gpu" : "cpu", "device", worker.device,
                                                 "memory", worker.memory, "numa_node", worker.numa_node,
                                                 "model_gbytes", 1e-9 * worker.bytes_per_second,
                                                 "model_gflops", 1e-9 * worker.flops_per_second));
    return workers;
}

static json_t *describe_memories(const lattask_runtime *runtime)
{
    json_t *const memories = json_array();
    lattask_memory memory = {.size = sizeof memory}, other = {.size = sizeof other};
    for (int from = 0; lattask_memory_describe(runtime, from, &memory); from++) {
        json_t *const rates = json_array();
        for (int to = 0; lattask_memory_describe(runtime, to, &other); to++)
            json_array_append_new(
                rates, to == from ? json_null()
                                  : app_json_real(1e-9 * lattask_bus_bytes_per_second(runtime, from, to)));
        json_array_append_new(memories, json_pack("{s:s, s:o, s:o}", "kind", memory.is_gpu ? "gpu" : "host",
                                                  "bytes", app_json_real(memory.bytes), "gbytes_to", rates));
    }
    return memories;
}

static json_t *describe_tiles(const lattask_lattice *lattice)
{
    json_t *const tiles = json_array();
    lattask_home home = {.size = sizeof home};
    for (int tile = 0; lattask_home_describe(lattice, tile, &home); tile++)
        if (home.worker >= 0)
            json_array_append_new(tiles, json_pack("{s:i, s:o, s:o, s:i}", "tile", tile, "origin",
                                                   app_json_integers(home.origin, 2), "extent",
                                                   app_json_integers(home.extent, 2), "worker", home.worker));
    return tiles;
}

static json_t *measure(struct job *job, lattask_devices devices, int workers)
{
    double rate = 0;
    if (workers == 0 || lattask_runtime_describe(job->runtime)->simulated)
        return json_null();
    app_job_try(job, lattask_measure_bandwidth(job->runtime, devices, &rate));
    return app_json_real(rate);
}

static json_t *run_machine(struct job *job)
{
    int dims[4];
    app_job_integers(job, &options[LATTICE], dims);
    if (!app_job_start(job, dims))
        return NULL;
    const lattask_runtime_info *const info = lattask_runtime_describe(job->runtime);
    app_progress_say(job->progress, "measuring");
    json_t *const own = job->of_rank;
    json_object_set_new(own, "workers", describe_workers(job->runtime));
    json_object_set_new(own, "memories", describe_memories(job->runtime));
    json_object_set_new(own, "cache_bytes", json_integer((json_int_t)info->cache_bytes));
    json_object_set_new(own, "gpu_copy_gbytes", measure(job, LATTASK_DEVICES_GPU, info->gpus));
    json_object_set_new(own, "cpu_triad_gbytes", measure(job, LATTASK_DEVICES_CPU, info->cpu_workers));
    json_object_set_new(own, "tiles", describe_tiles(job->lattice));
    return json_pack("{s:o}", "dims", app_json_integers(dims, 4));
}

static bool is_gpu(const json_t *worker)
{
    return app_member_text(worker, "kind")[0] == 'g';
}

static bool alike(const json_t *a, const json_t *b)
{
    return b && !is_gpu(a) && !is_gpu(b) &&
           app_member_integer(a, "numa_node") == app_member_integer(b, "numa_node");
}

static void print_workers(const json_t *rank)
{
    const json_t *const workers = json_object_get(rank, "workers");
    printf("%-10s%-34s%8s%11s%13s%15s\n", "worker", "device", "memory", "NUMA node", "model GB/s",
           "model GFLOP/s");
    for (size_t first = 0, end = 1; first < json_array_size(workers); first = end++) {
        const json_t *const worker = json_array_get(workers, first);
        while (alike(worker, json_array_get(workers, end)))
            end++;
        printf("%*s", 10 - (end > first + 1 ? printf("%zu-%zu", first, end - 1) : printf("%zu", first)), "");
        printf("%-34s%8lld%11lld%13.0f%15.0f\n",
               is_gpu(worker) ? app_member_text(json_object_get(rank, "devices"), "gpu_name") : "a core each",
               app_member_integer(worker, "memory"), app_member_integer(worker, "numa_node"),
               app_member_real(worker, "model_gbytes"), app_member_real(worker, "model_gflops"));
    }
}

static void print_memories(const json_t *rank)
{
    const json_t *const memories = json_object_get(rank, "memories");
    printf("\n%-10s%-8s%10s   %s\n", "memory", "kind", "usable GB", "measured GB/s to each memory");
    for (size_t from = 0; from < json_array_size(memories); from++) {
        const json_t *const memory = json_array_get(memories, from), *const rates =
                                                                         json_object_get(memory, "gbytes_to");
        printf("%-10zu%-8s%10.1f", from, app_member_text(memory, "kind"),
               1e-9 * app_member_real(memory, "bytes"));
        for (size_t to = 0; to < json_array_size(rates); to++)
            printf(to == from ? "       -" : "%8.1f", app_real_at(rates, to));
        putchar('\n');
    }
    putchar('\n');
    static const char *const keys[][2] = {{"gpu_copy_gbytes", "copy on a GPU"},
                                          {"cpu_triad_gbytes", "triad on all cores"}};
    for (size_t i = 0; i < 2; i++) {
        if (json_is_number(json_object_get(rank, keys[i][0]))) {
            app_print_label(keys[i][1]);
            printf("%.1f GB/s\n", app_member_real(rank, keys[i][0]));
        }
    }
}

static void print_tiles(const json_t *rank)
{
    const json_t *const tiles = json_object_get(rank, "tiles");
    printf("\n%6s%12s%12s  %s\n", "tile", "z", "t", "home");
    for (size_t i = 0; i < json_array_size(tiles); i++) {
        const json_t *const tile = json_array_get(tiles, i);
        const json_t *const worker =
            json_array_get(json_object_get(rank, "workers"), (size_t)app_member_integer(tile, "worker"));
        printf("%6lld", app_member_integer(tile, "tile"));
        for (size_t axis = 0; axis < 2; axis++)
            printf("%7lld-%-4lld", app_integer_at(json_object_get(tile, "origin"), axis),
                   app_integer_at(json_object_get(tile, "origin"), axis) +
                       app_integer_at(json_object_get(tile, "extent"), axis) - 1);
        printf("  %s %lld\n", is_gpu(worker) ? "GPU" : "core", app_member_integer(worker, "device"));
    }
}

static void print_machine(const json_t *report)
{
    const json_t *const ranks = json_object_get(json_object_get(report, "run"), "by_rank");
    app_print_lattice(report);
    for (size_t rank = 0; rank < json_array_size(ranks); rank++) {
        printf(json_array_size(ranks) > 1 ? "\nRank %zu\n" : "\n", rank);
        print_workers(json_array_get(ranks, rank));
        print_memories(json_array_get(ranks, rank));
        print_tiles(json_array_get(ranks, rank));
    }
}

const struct command app_machine_command = {
    .name = "machine",
    .summary = "show the devices, their rates, and where a lattice's tiles would live",
    .description =
        "Prints the workers and memories with their NUMA nodes, the measured rates of memories and buses, "
        "the\n"
        "cost model's rates, and the tiles and homes that the options below would give a lattice.\n",
    .example = "--lattice 48x48x48x96 --gpu-memory 20",
    .groups = {&machine_options},
    .run = run_machine,
    .print_table = print_machine,
};
