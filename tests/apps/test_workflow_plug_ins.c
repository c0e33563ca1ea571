/* A plug-in's steps are loaded only when that is allowed, and are then like the others. */
#include "tests/apps/campaign.h"

#include <math.h>

#define ALLOWED "run w.yaml --output out --allow-code"

static void write_with_plug_in(const char *file, const char *steps)
{
    write_text("w.yaml", test_format("load: %s\nconfigurations: e/*.ildg\nsteps:\n%s\n", file, steps));
}

static void prepare(void)
{
    make_ensemble("4x4x4x4", 2);
    REQUIRE(shell("cp \"$(dirname \"$0\")/example_steps.so\" mine.so").status == 0);
}

static void its_results_are_stored_exported_and_kept(void)
{
    prepare();
    write_with_plug_in("mine.so", "- {name: s, smear: {method: stout, steps: 2}}\n"
                                  "- {name: i, from: s, info: {}}\n"
                                  "- {name: p$k, from: s, scan: {k: [1, 2]}, polyakov: {powers: [$k, 4]}}");
    CHECK_TEXT(dump_at(lattask_json(ALLOWED), "done"), "[\"" FIRST "\",\"" SECOND "\"]");
    json_t *info = stored_result(SECOND, "i"), *own = stored_result(SECOND, "p2");
    const double modulus = hypot(number_at(info, "polyakov_re"), number_at(info, "polyakov_im"));
    CHECK(fabs(number_at(own, "values/modulus") / modulus - 1) < 1e-14);
    CHECK(fabs(number_at(own, "values/moments/0") / (modulus * modulus) - 1) < 1e-14);
    CHECK_TEXT(dump_at(own, "run/provenance/recipe/parameters/powers"), "[2.0,4.0]");
    CHECK_TEXT(text_at(own, "run/provenance/recipe/code"), checksum_of("mine.so"));
    CHECK_TEXT(shell("awk '/^p2/ { print $1, NF - 1 }' out/results.txt | sort -u").out,
               "p2/modulus 1\np2/moments 2\n");

    json_t *report = lattask_json("report out");
    const double mean = (number_at(stored_result(FIRST, "p2"), "values/modulus") + modulus) / 2;
    CHECK(fabs(number_at(report, "steps/3/lattices/0/means/modulus/mean") / mean - 1) < 1e-14);
    CHECK(fabs(number_at(report, "steps/2/lattices/0/lists/moments/mean/0") / mean - 1) < 1e-14);
    CHECK_TEXT(dump_at(lattask_json(ALLOWED), "done"), "[]");

    const char *others = list_files("out/*/[is].json");
    REQUIRE(shell("echo >>mine.so").status == 0);
    CHECK_TEXT(shell(RUN "--output out --allow-code --dry-run | grep -c 'code goes from'").out, "2\n");
    CHECK_TEXT(dump_at(lattask_json(ALLOWED), "replaced/1/step"), "\"p2\"");
    CHECK_TEXT(list_files("out/*/[is].json"), others);
}

static void code_is_not_opened_unless_allowed(void)
{
    prepare();
    write_with_plug_in("[mine.so]", "- {name: p, polyakov: {}}");
    CHECK_REFUSED(
        lattask("run w.yaml --dry-run"), 1,
        ":1: load: the workflow would run the code in mine.so; if you trust that, give --allow-code");
    CHECK_TEXT(shell("LD_DEBUG=files " RUN "--output out 2>&1 | grep -c 'file=.*mine.so'").out, "0\n");
    CHECK(!scratch_has("out"));
}

static void faults_are_named(void)
{
    static const char *const cases[][3] = {
        {"none.so", "polyakov: {}", ":1: load: none.so: "},
        {"w.yaml", "polyakov: {}", "a plug-in is a shared library"},
        {"other.so", "polyakov: {}", "other.so is no plug-in: it does not define lattask_steps"},
        {"mine.py", "polyakov: {}", "mine.py: Python steps need the command that `pip install` brings"},
        {"[mine.so, mine.so]", "polyakov: {}", "there are two kinds of step named 'polyakov'"},
        {"mine.so", "poljakov: {}", "loops, polyakov"},
        {"mine.so", "polyakov: {power: 2}", ":4: unknown key 'power' for polyakov, which has powers"},
        {"mine.so", "polyakov: {powers: x}", "--powers: 'x' is not a number"},
        {"mine.so", "polyakov: {}}\n- {name: q, from: p, info: {}",
         "'p' is a step of polyakov, which leaves no field"},
    };
    prepare();
    REQUIRE(shell("touch mine.py && cp \"$(dirname \"$0\")/example_by_tile.so\" other.so").status == 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_with_plug_in(cases[i][0], test_format("- {name: p, %s}", cases[i][1]));
        CHECK_REFUSED(lattask(ALLOWED), 1, cases[i][2]);
    }
}

TEST_SUITE(TEST(its_results_are_stored_exported_and_kept), TEST(code_is_not_opened_unless_allowed),
           TEST(faults_are_named))
