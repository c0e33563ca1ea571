/* Holds today's code to a release, as tests/release/record has pinned it: its answers, what it stored, and
 * the programs that were written for it. LATTASK_TEST_RELEASE names it, if it is not the first. */
#include "tests/apps/command.h"

#include <dlfcn.h>
#include <float.h>
#include <hdf5.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Release 0.1 kept compressed long links as floats in single precision, so solves that iterate on them now
 * end elsewhere within their tolerance. As |M^-1| <= 1 / 2m, two such solutions differ by at most tolerance /
 * m of the source. Answers are held to that share of themselves, at the lightest recorded mass. */
#define SOLVER_TOLERANCE 1e-10
#define SOLUTION_TOLERANCE (SOLVER_TOLERANCE / 0.05)

#define FIRST_RELEASE "0.1"

static const char *release(void)
{
    const char *named = getenv("LATTASK_TEST_RELEASE");
    return named ? named : FIRST_RELEASE;
}

static bool is_first_release(void)
{
    return strcmp(release(), FIRST_RELEASE) == 0;
}

static const char *in_record(const char *name)
{
    return test_format(RECORDS "/%s/%s", release(), name);
}

/* For next_line(). */
static char *read_record(const char *name)
{
    const outcome ran = shell("cat '%s'", in_record(name));
    REQUIRE(ran.status == 0 && ran.out[0] != '\0');
    return test_format("%s", ran.out);
}

static char *next_line(char **rest)
{
    char *line = strsep(rest, "\n");
    return line && line[0] ? line : NULL;
}

static void copy_stored(void)
{
    REQUIRE(shell("cp -R '%s' . && chmod -R u+w stored", in_record("stored")).status == 0);
}

static bool tells_of_the_run(const char *key)
{
    return strcmp(key, "run") == 0 || strcmp(key, "version") == 0 || strcmp(key, "directory") == 0;
}

/* Later releases may add members. What depends on the machine keeps only its keys and types. */
// NOLINTNEXTLINE(misc-no-recursion)
static void check_kept(json_t *now, json_t *then, const char *path, bool in_bits)
{
    if ((!in_bits && json_is_null(then) && now) ||
        !CHECK_THAT(now && json_typeof(now) == json_typeof(then), "%s is missing or of another type", path))
        return;
    const char *key = NULL;
    json_t *value = NULL;
    if (json_is_object(then)) {
        json_object_foreach (then, key, value)
            check_kept(json_object_get(now, key), value, test_format("%s/%s", path, key),
                       in_bits && !tells_of_the_run(key));
    } else if (json_is_array(then)) {
        CHECK_THAT(!in_bits || json_array_size(now) == json_array_size(then), "%s has another length", path);
        for (size_t i = 0; i < json_array_size(then) && (in_bits || i == 0); i++)
            check_kept(json_array_get(now, i), json_array_get(then, i), test_format("%s/%zu", path, i),
                       in_bits);
    } else if (in_bits) {
        CHECK_THAT(json_equal(now, then), "%s has changed: as a number it is %.17g, and was %.17g", path,
                   json_number_value(now), json_number_value(then));
    }
}

static bool iterates_on_single_compressed_long_links(json_t *answer)
{
    return is_first_release() && json_object_get(answer, "correlators") &&
           (strcmp(text_at(answer, "action"), "hisq") == 0 ||
            strcmp(text_at(answer, "action"), "asqtad") == 0) &&
           strcmp(text_at(answer, "precision"), "single") == 0 && number_at(answer, "link_reals") != 18;
}

static void check_close_and_drop(json_t *now, json_t *then, const char *key)
{
    const size_t count = json_array_size(member(then, key));
    CHECK(json_array_size(member(now, key)) == count);
    for (size_t i = 0; i < count; i++) {
        const char *path = test_format("%s/%zu", key, i);
        const double recorded = number_at(then, path);
        CHECK_CLOSE(number_at(now, path), recorded, SOLUTION_TOLERANCE * fabs(recorded));
    }
    json_object_del(then, key);
}

/* Takes what it has checked out of the record, whose rest must have the same bits. */
static void check_solutions_and_drop(json_t *answer, json_t *recorded)
{
    for (size_t i = 0; i < json_array_size(member(recorded, "correlators")); i++) {
        const char *path = test_format("correlators/%zu", i);
        json_t *now = member(answer, path), *then = member(recorded, path);
        check_close_and_drop(now, then, "values");
        check_close_and_drop(now, then, "effective_mass");
        for (size_t k = 0; k < json_array_size(member(then, "sources")); k++) {
            const char *source = test_format("sources/%zu", k);
            check_close_and_drop(member(now, source), member(then, source), "values");
        }
        CHECK(number_at(now, "true_residual") <= SOLVER_TOLERANCE);
        CHECK(number_at(now, "relative_residual") <=
              number_at(then, "relative_residual") * SOLVER_TOLERANCE / number_at(then, "true_residual"));
        CHECK_CLOSE(number_at(now, "iterations"), number_at(then, "iterations"), 1);
        json_object_del(then, "iterations");
        json_object_del(then, "true_residual");
        json_object_del(then, "relative_residual");
    }
}

/* As the release would have written them, with its own version. */
static const char *take_outputs(void)
{
    return shell("find out -type f -exec env LC_ALL=C sed -i 's/\\<%s\\>/%s.0/' {} + && "
                 "find out -type f | LC_ALL=C sort | xargs -r cksum; rm -r out",
                 lattask_version(), release())
        .out;
}

static void commands_give_the_released_answers(void)
{
    copy_stored();
    for (char *rest = read_record("answers.jsonl"), *line = NULL; (line = next_line(&rest));) {
        json_t *recorded = parse_output((outcome){.out = line, .err = ""});
        const char *words = text_at(recorded, "command");
        REQUIRE(shell("mkdir out").status == 0);
        json_t *answer = lattask_json("%s", words);
        const char *files = take_outputs();
        test_context("%s", words);
        if (iterates_on_single_compressed_long_links(member(recorded, "answer")))
            check_solutions_and_drop(answer, member(recorded, "answer"));
        check_kept(answer, member(recorded, "answer"), "", strncmp(words, "bench ", strlen("bench ")) != 0);
        CHECK_TEXT(test_format("%s%s", files, files[0] ? "" : "\n"), text_at(recorded, "files"));
    }
}

static void every_option_is_still_there(void)
{
    const char *command = "", *help = "";
    for (char *rest = read_record("options"), *option = NULL; (option = next_line(&rest));) {
        const char *name = strsep(&option, " ");
        if (strcmp(name, command) != 0)
            help = shell("lattask %s --help", command = name).out;
        CHECK_THAT(strstr(help, test_format("  %s ", option)) || strstr(help, test_format("  %s\n", option)),
                   "%s is gone", option);
    }
}

static herr_t list_link(hid_t group, const char *name, const H5L_info_t *info, void *list)
{
    (void)group, (void)info;
    return json_array_append_new(list, json_string(name));
}

static const char *read_dataset(hid_t file, const char *name)
{
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    REQUIRE(dataset >= 0);
    const hid_t space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    const size_t count = (size_t)H5Sget_simple_extent_npoints(space);
    const char *text = test_format("%zu:", count);
    double *values = test_alloc(count, sizeof *values);
    if (H5Tget_class(type) != H5T_STRING)
        CHECK(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    for (size_t i = 0; i < count; i++)
        text = test_format("%s %a", text, values[i]);
    H5Tclose(type);
    H5Sclose(space);
    H5Dclose(dataset);
    return text;
}

static void check_datasets_kept(const char *path)
{
    const hid_t now = H5Fopen(scratch_path(path), H5F_ACC_RDONLY, H5P_DEFAULT),
                then = H5Fopen(in_record(path), H5F_ACC_RDONLY, H5P_DEFAULT);
    json_t *names = json_array();
    CHECK(H5Lvisit(then, H5_INDEX_NAME, H5_ITER_INC, list_link, names) >= 0 && json_array_size(names) > 0);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const hid_t object = H5Oopen(then, name, H5P_DEFAULT);
        test_context("%s", name);
        if (H5Iget_type(object) == H5I_DATASET)
            CHECK_TEXT(read_dataset(now, name), read_dataset(then, name));
        H5Oclose(object);
    }
    json_decref(names);
    H5Fclose(then);
    H5Fclose(now);
}

static void a_stored_campaign_is_kept_and_exported_whole(void)
{
    copy_stored();
    REQUIRE(shell("rm stored/results/results.*").status == 0);
    json_t *report = lattask_json("run stored/workflow.yaml --output stored/results");
    CHECK(json_array_size(member(report, "skipped")) == 2 && json_array_size(member(report, "done")) == 0);
    CHECK_TEXT(shell("diff -r -x '*.json' -x 'results.*' -x '.*' stored '%s'", in_record("stored")).out, "");

    const char *rows = "grep -v '^#' '%s/stored/results/results.txt'";
    CHECK_TEXT(shell(rows, ".").out, shell(rows, in_record(".")).out);
    check_datasets_kept("stored/results/results.h5");
    char *rest = test_format("%s", shell("cd '%s' && ls stored/results/*/*.json", in_record(".")).out);
    for (const char *path = NULL; (path = next_line(&rest));)
        check_kept(report_of(shell("cat %s", path)), report_of(shell("cat '%s'", in_record(path))), path,
                   true);
}

/* What an application's CUDA kernels call. A build without CUDA never had those. */
static bool is_for_gpu_kernels(const char *name)
{
    return strcmp(name, "lt_fold_on_gpu") == 0 || strcmp(name, "lt_gpu_launch") == 0;
}

static void every_function_is_still_there(void)
{
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    REQUIRE(library);
    for (char *rest = read_record("functions"), *name = NULL; (name = next_line(&rest));)
        if (WITH_CUDA || !is_for_gpu_kernels(name))
            CHECK_THAT(dlsym(library, name) != NULL, "%s is gone", name);
}

/* Printed numbers that come from compressed long links in single precision, each by the text before it. */
static const struct inexact_number {
    const char *program, *label;
    double tolerance;
} INEXACT_NUMBERS[] = {{"client", "single, HISQ stencil: ", FLT_EPSILON},
                       {"client", "single, the heavier of two masses: ", SOLUTION_TOLERANCE},
                       {"client", "single, CG from a guess: ", SOLUTION_TOLERANCE},
                       {"pion", " ", SOLUTION_TOLERANCE},
                       {"campaign", "C(1) = ", SOLUTION_TOLERANCE}};

static const struct inexact_number *inexact_number_in(const char *program, const char *line)
{
    for (size_t i = 0; is_first_release() && i < COUNT_OF(INEXACT_NUMBERS); i++)
        if (strcmp(INEXACT_NUMBERS[i].program, program) == 0 && strstr(line, INEXACT_NUMBERS[i].label))
            return &INEXACT_NUMBERS[i];
    return NULL;
}

/* Up to there the line must be the recorded one. Only a checksum may follow the number. */
static double number_after(const char *label, const char *line, const char *recorded)
{
    const int length = (int)(strstr(recorded, label) - recorded) + (int)strlen(label);
    if (!CHECK_TEXT(test_format("%.*s", length, line), test_format("%.*s", length, recorded)))
        return NAN;
    char *end = NULL;
    const double value = strtod(line + length, &end);
    return end == line + length ? NAN : value;
}

static void check_prints(outcome ran, const char *name)
{
    CHECK_THAT(ran.status == 0, "status %d: %s", ran.status, ran.err);
    char *now = test_format("%s", ran.out), *then = read_record(test_format("printed/%s.txt", name));
    bool follows_inexact = false;
    for (const char *recorded = NULL; (recorded = next_line(&then));) {
        const char *line = strsep(&now, "\n");
        REQUIRE(line != NULL);
        const struct inexact_number *inexact = inexact_number_in(name, recorded);
        if (inexact != NULL) {
            const double expected = number_after(inexact->label, recorded, recorded);
            CHECK_CLOSE(number_after(inexact->label, line, recorded), expected,
                        inexact->tolerance * fabs(expected));
        } else if (follows_inexact && strstr(recorded, "residual ")) {
            CHECK(number_after("residual ", line, recorded) <= SOLVER_TOLERANCE);
        } else {
            CHECK_TEXT(line, recorded);
        }
        follows_inexact = inexact != NULL;
    }
}

static void programs_print_the_same_with_old_and_new_headers(void)
{
    copy_stored();
    for (char *rest = read_record("programs"), *arguments = NULL; (arguments = next_line(&rest));) {
        const char *name = strsep(&arguments, " ");
        for (int is_new = 0; is_new < 2; is_new++)
            check_prints(shell("'" PROGRAMS "/released_%s_%s_%s' %s", release(), name, is_new ? "new" : "old",
                               arguments ? arguments : ""),
                         name);
    }
}

static const char *rows_of_plug_in(const char *path)
{
    REQUIRE(shell("rm -rf out && cp \"%s\" mine.so && printf '%%s\\n' 'load: mine.so' 'configurations: "
                  "stored/chain/*.ildg' "
                  "'steps: [{name: a, polyakov: }]' >w.yaml",
                  path)
                .status == 0);
    lattask_json("run w.yaml --allow-code --output out");
    return shell("cat out/results.txt").out;
}

static void released_policies_and_plug_ins_still_load(void)
{
    copy_stored();
    const char *job = "info stored/chain/gauge.0000.ildg --tiles 2,2";
    CHECK_TEXT(
        dump_results(lattask_json("%s --scheduler '" PROGRAMS "/released_%s_policy.so'", job, release())),
        dump_results(lattask_json("%s", job)));
    if (!is_first_release())
        CHECK_TEXT(rows_of_plug_in(test_format(PROGRAMS "/released_%s_steps.so", release())),
                   rows_of_plug_in("$(dirname \"$0\")/example_steps.so"));
}

TEST_SUITE(TEST(commands_give_the_released_answers), TEST(every_option_is_still_there),
           TEST(a_stored_campaign_is_kept_and_exported_whole), TEST(every_function_is_still_there),
           TEST(programs_print_the_same_with_old_and_new_headers),
           TEST(released_policies_and_plug_ins_still_load))
