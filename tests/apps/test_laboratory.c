/* What `machine`, `--trace` and `schedule` tell is consistent, and a policy loads from a shared object. */
#include "tests/apps/campaign.h"

#include <math.h>
#include <string.h>

#define ON_TWO_NODES(words) report_of(shell(TWO_MEMORY_NODES " lattask " words " --devices cpu --json"))
#define OWN_POLICY "\"$(dirname \"$0\")/example_by_tile.so\""
#define JOB_POLICY "\"$(dirname \"$0\")/example_by_job.so\""

static void tiles_cover_the_lattice_from_both_numa_nodes(void)
{
    json_t *rank = member(ON_TWO_NODES("machine --lattice 8x8x6x10 --tiles 2,3"), "run/by_rank/0");
    double planes[2] = {0};
    for (size_t i = 0; i < json_array_size(member(rank, "tiles")); i++) {
        json_t *tile = json_array_get(member(rank, "tiles"), i);
        const int node =
            (int)number_at(rank, test_format("workers/%.0f/numa_node", number_at(tile, "worker")));
        REQUIRE(node == (i >= 3));
        planes[node] += number_at(tile, "extent/0") * number_at(tile, "extent/1");
    }
    CHECK(planes[0] + planes[1] == 6 * 10);
    CHECK(number_at(rank, "memories/0/gbytes_to/1") > 0 && number_at(rank, "cpu_triad_gbytes") > 0);
}

static void a_trace_has_every_task_and_transfer(void)
{
    make_sample("4x4x4x8");
    json_t *report = ON_TWO_NODES("smear " SAMPLE " --method ape --steps 3 --tiles 1,2 --trace t.json");
    json_t *events = member(report_of(shell("cat t.json")), "traceEvents");
    int tasks = 0, transfers = 0, last_steps[2] = {0};
    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i);
        transfers += strcmp(text_at(event, "ph"), "b") == 0 && number_at(event, "args/bytes") > 0;
        if (strcmp(text_at(event, "ph"), "X") != 0)
            continue;
        tasks++;
        CHECK(number_at(event, "dur") >= 0 && number_at(event, "ts") > 0);
        if (strcmp(text_at(event, "name"), "halo") != 0 && number_at(event, "args/iteration") == 2)
            last_steps[number_at(event, "args/tile") == 1]++;
    }
    CHECK(tasks == number_at(report, "run/tasks"));
    CHECK(transfers >= 3 * 4 && last_steps[0] > 0 && last_steps[1] > 0);
    CHECK_REFUSED(lattask("info " SAMPLE " --trace " SAMPLE), 1, "the same file as the input");
}

static bool has_phase(json_t *event, const char *phase)
{
    return strcmp(text_at(event, "ph"), phase) == 0;
}

static json_t *read_events(const char *phase)
{
    json_t *events = member(report_of(shell("cat t.json")), "traceEvents");
    for (size_t i = json_array_size(events); i > 0; i--)
        if (!has_phase(json_array_get(events, i - 1), phase))
            json_array_remove(events, i - 1);
    return events;
}

static bool encloses(json_t *slice, json_t *event)
{
    const double since = number_at(event, "ts") - number_at(slice, "ts");
    return number_at(slice, "tid") == number_at(event, "tid") && since >= 0 &&
           since <= number_at(slice, "dur");
}

/* Perfetto drops a slice that overlaps another on its thread, and a flow with an end outside a slice. */
static void check_slices_and_flows(json_t *slices)
{
    json_t *starts = read_events("s"), *ends = read_events("f");
    size_t flow = 0;
    for (size_t i = 0; i < json_array_size(slices); i++) {
        json_t *slice = json_array_get(slices, i), *after = member(slice, "args/after");
        for (size_t k = 0; k < json_array_size(slices); k++)
            REQUIRE(k == i || !encloses(slice, json_array_get(slices, k)));
        for (size_t k = 0; k < json_array_size(after); k++, flow++) {
            json_t *before = json_array_get(slices, (size_t)json_integer_value(json_array_get(after, k)));
            json_t *start = json_array_get(starts, flow), *end = json_array_get(ends, flow);
            REQUIRE(number_at(before, "ts") + number_at(before, "dur") <= number_at(slice, "ts"));
            REQUIRE(encloses(before, start) && encloses(slice, end));
            REQUIRE(number_at(start, "id") == (double)flow && number_at(end, "id") == (double)flow);
        }
    }
    CHECK(flow > 0 && flow == json_array_size(starts) && flow == json_array_size(ends));
}

static void a_trace_names_configurations_steps_and_dependencies(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow("- {name: cooled, smear: {method: ape, steps: 2}}\n"
                   "- {name: 'the \"last\"', from: cooled, flow: {action: wilson, dt: 0.02, time: 0.04}}\n");
    lattask_json("run w.yaml --output out --tiles 1,2 --trace t.json --scheduler " JOB_POLICY);
    json_t *slices = read_events("X");
    check_slices_and_flows(slices);
    double farthest[2][2] = {{0}}, threads[2] = {0};
    for (size_t i = 0; i < json_array_size(slices); i++) {
        json_t *slice = json_array_get(slices, i);
        const bool is_second = number_at(slice, "args/job") == 1;
        const bool is_last = strcmp(text_at(slice, "args/step"), "cooled") != 0;
        CHECK_TEXT(text_at(slice, "args/configuration"), is_second ? SECOND : FIRST);
        CHECK_TEXT(text_at(slice, "args/step"), is_last ? "the \"last\"" : "cooled");
        farthest[is_second][is_last] =
            fmax(farthest[is_second][is_last], number_at(slice, "args/seconds_to_end"));
        CHECK(threads[is_second] == 0 || threads[is_second] == number_at(slice, "tid"));
        threads[is_second] = number_at(slice, "tid");
    }
    for (int job = 0; job < 2; job++)
        CHECK(farthest[job][0] > farthest[job][1] && farthest[job][1] > 0);

    lattask_json("info e/" FIRST " --trace t.json");
    CHECK_TEXT(text_at(read_events("X"), "0/args/configuration"), FIRST);
    CHECK_TEXT(text_at(read_events("X"), "0/args/step"), "info");
}

static void a_study_keeps_to_its_bounds_and_its_bits(void)
{
    enum { WORKLOADS = 6, POLICIES = 3 };
    json_t *report = ON_TWO_NODES(
        "schedule --lattice 4x4x4x8 --length 1 --tiles 2,2 --schedulers lattask,random," OWN_POLICY
        " --output study");
    json_t *trials = member(report, "run/trials");
    CHECK(json_is_true(member(report, "bits_agree")) && json_is_false(member(report, "simulated")));
    CHECK(json_object_size(member(report, "values")) == WORKLOADS);
    CHECK(json_array_size(trials) == (size_t)WORKLOADS * POLICIES);
    for (size_t i = 0; i < json_array_size(trials); i++) {
        json_t *trial = json_array_get(trials, i);
        const double makespan = number_at(trial, "makespan"), area = number_at(trial, "area_bound");
        test_context("%s under %s", text_at(trial, "workload"), text_at(trial, "scheduler"));
        CHECK_TEXT(dump_at(member(report, "values"), text_at(trial, "workload")), dump_at(trial, "values"));
        CHECK(area > 0 && number_at(trial, "critical_path") > 0 && number_at(trial, "gap") >= 0);
        CHECK_CLOSE(number_at(trial, "cpu_idle"), 1 - area / makespan, 1e-9);
        CHECK(number_at(trial, "bytes_moved") > 0 && fabs(number_at(trial, "values/0")) > 0);
    }
    CHECK_TEXT(shell("grep -c '<figure' study/schedule.html").out, test_format("%d\n", WORKLOADS * POLICIES));
    CHECK_TEXT(shell("grep -c measured_us study/cg-2x2.dot").out,
               test_format("%.0f\n", number_at(trials, "0/tasks")));
}

static void a_study_takes_lists_or_the_usual_options(void)
{
    REQUIRE(shell("echo '{\"stout_improved\": 2}' >factors").status == 0);
    json_t *report = lattask_json("schedule smear --lattice 4x4x4x4 --length 1 --tilings 1,2:2,1 --scheduler "
                                  "lws --kernel-factors factors");
    CHECK(json_array_size(member(report, "run/trials")) == 2);
    CHECK_TEXT(dump_at(report, "run/trials/0/tiles"), "[1,2]");
    CHECK_TEXT(dump_at(report, "run/trials/1/tiles"), "[2,1]");
    CHECK_TEXT(text_at(report, "run/trials/1/scheduler"), "lws");
    CHECK_TEXT(text_at(report, "run/scheduler"), "lws");
}

static void a_policy_loads_or_says_why_not(void)
{
    make_sample("4x4x4x4");
    json_t *report = lattask_json("info " SAMPLE " --tiles 2,2 --scheduler " OWN_POLICY ":by_tile");
    CHECK_TEXT(text_at(report, "run/scheduler"), "by_tile");
    CHECK_TEXT(dump_results(report), dump_results(lattask_json("info " SAMPLE)));
    CHECK_REFUSED(lattask("info " SAMPLE " --scheduler " OWN_POLICY ":other"), 2,
                  "has no policy named other");
    CHECK_REFUSED(lattask("info " SAMPLE " --scheduler ./" SAMPLE), 2, "cannot load a policy");
    CHECK_REFUSED(lattask("schedule cg --schedulers none"), 2, "there is no scheduler \"none\"");
    CHECK_REFUSED(lattask("schedule cg --lattice 4x4x4x4 --tilings 3,3"), 2, "smallest tile");
    CHECK_REFUSED(lattask("schedule sleep"), 2, "unknown workload 'sleep'");
}

static void a_job_that_fits_nowhere_is_refused_with_its_size(void)
{
    CHECK_REFUSED(lattask("generate --lattice 512x512x512x512 --beta 6 --count 1 --seed 1 --output huge"), 1,
                  "GB");
    make_sample("8x8x8x8");
    CHECK_REFUSED(
        shell("STARPU_LIMIT_CPU_MEM=8 lattask pion " SAMPLE " --action hisq --mass 1 --devices cpu"), 1,
        "the job needs about");
}

static void half_a_gpu_is_enough(void)
{
    if (!have_gpu())
        skip_test("there is no GPU");
    static const char *const jobs[] = {"smear " SAMPLE " --method hyp --steps 2",
                                       "pion " SAMPLE " --action hisq --mass 0.5"};
    make_sample("12x12x16x32");
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        json_t *whole = lattask_json("%s --devices gpu", jobs[i]);
        const double half = 0.5e-9 * number_at(whole, "run/peak_field_bytes");
        CHECK_TEXT(dump_results(lattask_json("%s --devices gpu --gpu-memory %g", jobs[i], half)),
                   dump_results(whole));
    }
}

static void a_slip_in_a_list_is_found_before_any_trial(void)
{
    static const char *const cases[][2] = {
        {"--schedulers lattask,dmdaa", "--schedulers dmdaa: there is no scheduler"},
        {"--schedulers dmdaa,lattask", "--schedulers dmdaa: there is no scheduler"},
        {"--scheduler dmdaa", "--scheduler dmdaa: there is no scheduler"},
        {"--schedulers lattask,./absent.so", "--schedulers ./absent.so: cannot load"},
        {"--schedulers lattask,", "--schedulers: 'lattask,' has an empty name"},
        {"--scheduler eager --tilings 1,1:3,3", "--tilings 3,3: "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK_REFUSED(lattask("schedule smear --lattice 4x4x4x4 --length 1 --output study %s", cases[i][0]),
                      2, cases[i][1]);
        CHECK(!scratch_has("study"));
    }
}

TEST_SUITE(TEST(a_slip_in_a_list_is_found_before_any_trial),
           TEST(tiles_cover_the_lattice_from_both_numa_nodes), TEST(a_trace_has_every_task_and_transfer),
           TEST(a_trace_names_configurations_steps_and_dependencies),
           TEST(a_study_keeps_to_its_bounds_and_its_bits), TEST(a_study_takes_lists_or_the_usual_options),
           TEST(a_policy_loads_or_says_why_not), TEST(a_job_that_fits_nowhere_is_refused_with_its_size),
           TEST(half_a_gpu_is_enough))
