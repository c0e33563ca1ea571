/* `schedule` studies a workflow without touching its files, repeats its trials, and exports what they did. */
#include "tests/apps/campaign.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SCHEDULE "TMPDIR=$PWD/tmp \"$0\" schedule --devices \"${LATTASK_TEST_DEVICES:-all}\" --json "
#define LIST_ALL "find . -path ./study -prune -o -type f -printf '%p %i %C@\n' -o -print | sort"

static void write_one_with_outputs(double rho)
{
    write_text(
        "w.yaml",
        test_format(
            "configurations:\n"
            "  generate: {lattice: 4x4x4x4, beta: 5.8, count: 2, seed: 1, thermalization: 1, separation: 1, "
            "output: e}\n"
            "steps:\n"
            "- {name: cooled, smear: {method: stout, rho: %g, steps: 1, output: link/../smeared/$number}}\n"
            "- {name: copy, convert: {format: nersc}}\n"
            "- {name: light, pion: {action: naive, mass: 2, propagators: props}}\n",
            rho));
}

static void a_workflow_is_studied_apart_from_its_files(void)
{
    REQUIRE(shell("mkdir tmp deep deep/er && ln -s deep/er link").status == 0);
    write_one_with_outputs(0.1);
    run_workflow();
    const char *before = shell("%s", LIST_ALL).out;
    json_t *report = report_of(shell(SCHEDULE "w.yaml --schedulers lattask,lws --repeat 2 --output study"));
    CHECK_TEXT(shell("%s", LIST_ALL).out, before);
    CHECK_TEXT(shell("ls study").out, "schedule.html\nw.dot\nw.wfformat.json\n");
    CHECK(json_is_true(member(report, "bits_agree")) && json_array_size(member(report, "run/trials")) == 2);
    CHECK(number_at(report, "run/trials/1/tasks") > 0 && number_at(report, "run/trials/1/makespans/1") > 0);

    /* Another study has the same values, and another rho changes those of its own step. */
    write_one_with_outputs(0.11);
    json_t *other = report_of(shell(SCHEDULE "w.yaml --scheduler eager --tiles 1,2"));
    CHECK_TEXT(dump_at(other, "run/trials/0/tiles"), "[1,2]");
    CHECK_TEXT(text_at(other, "values/w/light"), text_at(report, "values/w/light"));
    CHECK_TEXT(text_at(other, "values/w/copy"), text_at(report, "values/w/copy"));
    CHECK(strcmp(text_at(other, "values/w/cooled"), text_at(report, "values/w/cooled")) != 0);
}

static void a_killed_study_leaves_nothing(void)
{
    REQUIRE(shell("mkdir tmp").status == 0);
    write_one_with_outputs(0.1);
    /* The pipe ends with the last of its processes. */
    const outcome ran = shell("{ " SCHEDULE "w.yaml --repeat 1000 & "
                              "while kill -0 $! && ! ls tmp/*/results; do sleep 0.01; done; kill -KILL $! && "
                              "echo killed; } 2>&1 | cat");
    CHECK_CONTAINS(ran.out, "killed");
    CHECK_TEXT(shell("find . -mindepth 1 | sort").out, "./tmp\n./w.yaml\n");
}

static void bits_that_differ_are_a_failure(void)
{
    make_ensemble("4x4x4x4", 1);
    write_text("w.yaml",
               "load: " COUNTING_STEP "\nconfigurations: e/*.ildg\nsteps: [{name: c, count: {}}]\n");
    CHECK_REFUSED(lattask("schedule w.yaml"), 1, "--allow-code");
    CHECK(json_is_true(member(lattask_json("schedule w.yaml --allow-code --scheduler lws"), "bits_agree")));
    const outcome ran = lattask("schedule w.yaml --allow-code --scheduler lws --repeat 2 --json");
    CHECK(ran.status == 1 && json_is_false(member(parse_output(ran), "bits_agree")));
    CHECK_CONTAINS(ran.err, "w gave other bits under lws");
}

static void faults_are_found_before_any_trial(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, info: {}}\n");
    REQUIRE(shell("cp w.yaml cg.yaml && sed s/info/inof/ w.yaml >bad.yaml && mkfifo pipe").status == 0);
    static const struct {
        const char *words, *message;
        int status;
    } cases[] = {
        {"smear bad.yaml", "bad.yaml:3", 1},
        {"absent.yaml", "absent.yaml: No such file", 1},
        {"pipe", "must be a regular file", 1},
        {"cg cg.yaml", "would both be the workload 'cg'", 2},
        {"w.yaml --length 2", "--length applies only to the built-in workloads", 2},
        {"cg --side-by-side 2", "--side-by-side applies only to workflows", 2},
        {"w.yaml --repeat 0", "--repeat", 2},
        {"w.yaml --tilings 1,1:3,3", "--tilings 3,3: ", 2},
        {"w.yaml --schedulers lws,dmdaa", "--schedulers dmdaa: there is no scheduler", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK_REFUSED(lattask("schedule %s --output study", cases[i].words), cases[i].status,
                      cases[i].message);
        CHECK(!scratch_has("study"));
    }
    CHECK_REFUSED(shell(SCHEDULE "w.yaml"), 1, "TMPDIR");
}

/* Of the band under a chart, in percent of the axis. */
static double end_of_band(size_t chart)
{
    return strtod(
        shell("grep -o 'class=\"band\"[^>]*' study/schedule.html | awk -F '\"' 'NR == %zu { print $4 + $8 }'",
              chart + 1)
            .out,
        NULL);
}

static void repeats_give_a_median_and_a_spread_on_one_axis(void)
{
    json_t *trials = member(lattask_json("schedule smear --lattice 4x4x4x4 --length 1 --schedulers "
                                         "lattask,eager --repeat 3 --output study"),
                            "run/trials");
    double longest[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        json_t *trial = json_array_get(trials, i), *makespans = member(trial, "makespans");
        int shorter = 0, longer = 0;
        REQUIRE(json_array_size(makespans) == 3);
        for (size_t k = 0; k < 3; k++) {
            const double makespan = json_number_value(json_array_get(makespans, k));
            shorter += makespan < number_at(trial, "makespan");
            longer += makespan > number_at(trial, "makespan");
            longest[i] = fmax(longest[i], makespan);
        }
        CHECK(shorter <= 1 && longer <= 1);
    }
    for (size_t i = 0; i < 2; i++)
        CHECK_CLOSE(end_of_band(i), 100 * longest[i] / fmax(longest[0], longest[1]), 1e-3);
}

static bool lists(json_t *list, json_t *item)
{
    size_t i = 0;
    while (i < json_array_size(list) && !json_equal(json_array_get(list, i), item))
        i++;
    return i < json_array_size(list);
}

/* The item with an id such as task_7. */
static json_t *find(json_t *items, json_t *id)
{
    json_t *item = json_array_get(items, strtoul(strchr(json_string_value(id), '_') + 1, NULL, 10));
    REQUIRE(item && json_equal(member(item, "id"), id));
    return item;
}

static void check_mirrored(json_t *tasks, json_t *task, const char *key, const char *opposite)
{
    for (size_t k = 0; k < json_array_size(member(task, key)); k++)
        CHECK(lists(member(find(tasks, json_array_get(member(task, key), k)), opposite), member(task, "id")));
}

/* Each file gets its `writer`, who must be the only one, and a parent of its readers. Returns the bytes. */
static double follow_files(json_t *files, json_t *task, const char *key)
{
    double bytes = 0;
    for (size_t k = 0; k < json_array_size(member(task, key)); k++) {
        json_t *file = find(files, json_array_get(member(task, key), k)),
               *writer = json_object_get(file, "writer");
        bytes += number_at(file, "sizeInBytes");
        if (strcmp(key, "inputFiles") == 0)
            CHECK(!writer || lists(member(task, "parents"), writer));
        else
            CHECK(!writer && json_object_set(file, "writer", member(task, "id")) == 0);
    }
    return bytes;
}

static void a_graph_is_exported_with_its_data(void)
{
    json_t *trial =
        member(lattask_json(
                   "schedule smear --lattice 8x8x4x4 --length 1 --tiles 1,2 --scheduler lws --output study"),
               "run/trials/0");
    json_t *graph = report_of(shell("cat study/smear-1x2.wfformat.json"));
    json_t *tasks = member(graph, "workflow/specification/tasks"),
           *files = member(graph, "workflow/specification/files");
    json_t *execution = member(graph, "workflow/execution");
    CHECK_TEXT(text_at(graph, "schemaVersion"), "1.5");
    CHECK((double)json_array_size(tasks) == number_at(trial, "tasks"));
    CHECK_CLOSE(number_at(execution, "makespanInSeconds") / number_at(trial, "makespan"), 1, 1e-8);
    for (size_t i = 0; i < json_array_size(tasks); i++) {
        json_t *task = json_array_get(tasks, i), *run = find(member(execution, "tasks"), member(task, "id"));
        check_mirrored(tasks, task, "parents", "children");
        check_mirrored(tasks, task, "children", "parents");
        CHECK(follow_files(files, task, "inputFiles") == number_at(run, "readBytes"));
        CHECK(follow_files(files, task, "outputFiles") == number_at(run, "writtenBytes"));
        CHECK(number_at(run, "runtimeInSeconds") > 0 && number_at(run, "writtenBytes") > 0);
        CHECK_CONTAINS(dump_at(execution, "machines"), dump_at(run, "machines/0"));
    }
    /* The first task copies a tile of the gauge field. */
    const double tile_bytes = 8 * 8 * 4 * 2 * 4 * 18 * 8;
    CHECK(number_at(find(files, member(tasks, "0/inputFiles/0")), "sizeInBytes") == tile_bytes);
    CHECK(number_at(find(files, member(tasks, "0/outputFiles/0")), "sizeInBytes") == tile_bytes);
}

TEST_SUITE(TEST(a_workflow_is_studied_apart_from_its_files), TEST(a_killed_study_leaves_nothing),
           TEST(bits_that_differ_are_a_failure), TEST(faults_are_found_before_any_trial),
           TEST(repeats_give_a_median_and_a_spread_on_one_axis), TEST(a_graph_is_exported_with_its_data))
