/* Workflow files as people write them work, and a wrong one is refused with its line before any work. */
#include "tests/apps/campaign.h"

#define STEP "- {name: a, smear: {method: stout, steps: 1}}\n"

static void faults_in_steps_name_their_line(void)
{
    static const char *const cases[][2] = {
        {"- name: a\n  smear:\n    method: stout\n    rhoo: 1\n", ":6: unknown key 'rhoo' for smear"},
        {"- name: a\n  smear:\n    method: stout\n    steps: many\n",
         ":6: step 'a': --steps: 'many' is not a whole"},
        {"- name: a\n  smear:\n    method: ape\n    steps: 1\n    rho: 0.1\n",
         ":7: step 'a': --rho applies only"},
        {"- name: a\n  smear:\n    steps: [1, 2]\n", ":5: steps must be a single value, not a list"},
        {"- name: a\n  smear:\n    steps:\n", ":5: steps is empty"},
        {"- name: a\n  smear: stout\n", ":4: a command's options must be a mapping"},
        {"- name: a\n  smear: {method: stout}\n", ":3: step 'a': --steps is required"},
        {"- {name: a, info: {slices: 3}}\n", ":3: slices is true or false"},
        {"- {name: a, info: {tiles: [1, 2]}}\n", ":3: tiles is for the whole run"},
        {"- {name: a, info: {five-loop: yes, five_loop: no}}\n", ":3: 'five-loop' is already given"},
        {"- {name: a, pion: {action: hisq, mass: 0.05,0.1}}\n",
         ":3: unknown key '0.1': several numbers need brackets, as in mass: [0.05, 0.1]"},
        {"- {name: a, hadrons: {momenta: -1,0,0, kappa: 0.1}}\n", "as in momenta: [-1, 0, 0]"},
        {"- {name: a, pion: {action: hisq, mass: []}}\n", ":3: mass is an empty list"},
        {"- {name: a, pion: {action: hisq, mass: 1, link-reals: 12}}\n", ":3: step 'a': --link-reals 12"},
        {"- {name: a, pion: {action: hisq, mass: 1, source-times: 4}}\n", ":3: step 'a': --source-times: 4"},
        {"- {name: a, smear: {metod: stout}}\n", "did you mean 'method'?"},
        {"- {name: a, smear: {--method: stout}}\n", "did you mean 'method'?"},
        {"- {name: a, smear: {method:stout}}\n", "a colon needs a space after it"},
        {"- {name: a, smear: {from: b}}\n", "that goes beside the step's name"},
        {"- {name: a, hadrons: {channels: pion5, nucleon}}\n", "several values need brackets"},
        {"- {name: a, pions: }\n", "did you mean 'pion'?"},
        {"- {name: a, form: b}\n", "did you mean 'from'?"},
        {"- name: a\n  pion:\n  source_times: 1\n", ":5: 'source_times' is an option of pion: indent it"},
        {STEP "generate: {beta: 6}\n", "indent it under `configurations:`"},
        {"- {name: a, bench: }\n", ":3: unknown key 'bench'"},
        {"- name: a\n  info:\n  flow: {}\n", ":5: a step has one command"},
        {"- name: a\n  name: b\n", ":4: 'name' is already given on line 3"},
        {"- name: a\n", ":3: the step 'a' has no command"},
        {"- info:\n", ":3: the step has no name"},
        {"- {name: ../a, info: }\n", ":3: a step's name becomes a file's"},
        {"- {name: \"a\\0b\", info: }\n", ":3: the step's name holds a zero byte"},
        {STEP STEP, ":4: the step on line 3 is already named 'a'"},
        {STEP "- {name: b, from: c, info: }\n", ":4: from: there is no step named 'c'"},
        {STEP "- {name: b, from: a, info: {no-reunitarize: true}}\n",
         ":4: step 'b': --no-reunitarize applies only"},
        {"- {name: a, info: }\n- {name: b, from: a, info: }\n",
         ":4: from: 'a' is a step of info, which leaves no field"},
        {"- {name: a, from: a, flow: }\n", ":3: from: a cycle"},
        {"- {name: a, from: b, flow: }\n- {name: b, from: c, flow: }\n- {name: c, from: b, flow: }\n",
         ":5: from: a cycle"},
        {"- {name: a, smear: {method: ape, steps: 1, output: one}}\n",
         ":3: output: several configurations would write one"},
        {"- {name: a, smear: {method: ape, steps: 1, output: e/$number.ildg}}\n",
         ":3: output: e/0000.ildg would be among"},
        {"- {name: a, smear: {method: ape, steps: 1, output: ./e/$configuration}}\n",
         "would be among the configurations"},
        {"- &s {name: a, smear: {method: ape, steps: 1, output: $number}}\n- {<<: *s, name: b}\n",
         "'a' writes 0000 too"},
        {"- {name: a, smear: {method: ape, steps: 1, output: f/..//e/./$number.ildg}}\n",
         "would be among the configurations"},
        {"- {name: a, smear: {method: ape, steps: 1, output: w.yaml}}\n", "or is this file"},
        {"- {name: a, smear: {method: ape, steps: 1, output: $HOME/$number}}\n",
         ":3: output: '$HOME/$number' is neither"},
        {"- {name: a, smear: {method: ape, steps: 1.5}}\n", "'1.5' is not a whole"},
        {"- name: a\n  smear:\n    method: ape\n    steps: 1\n    output: ${number}\n"
         "- {name: b, smear: {method: hyp, steps: 1, output: ./$number}}\n",
         "'a' writes ./0000 too"},
        {"- name: a\n  smear: {method: ape, steps: 1, output: sm/${configuration}}\n",
         ":4: inside braces or brackets, a value with ${...} needs quotes"},
        {"- {name: a, pion: {seed: ${number}, source: wall}}\n", "needs quotes, as in {output: \""},
        {"- &s {name: a, <<: *s}\n", ":3: << merges at most"},
        {"- name: a\n\tinfo:\n", "spaces, not tabs"},
        {"- name: caf\xe9\n", ":3: incomplete UTF-8"},
        {"- [[[[[[[[[[[[[[[[[[a]]]]]]]]]]]]]]]]]]\n", ":3: lists and mappings are nested at most 16 deep"},
        {STEP "---\nsteps:\n", ":5: a second YAML document"},
        {STEP "step: 1\n", ":4: unknown key 'step'"},
        {"  name: a\n", ":2: steps must be a list"},
    };
    make_ensemble("4x4x4x4", 2);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_workflow(cases[i][0]);
        CHECK_REFUSED(lattask("run w.yaml --output out"), 1, cases[i][1]);
    }
    CHECK(!scratch_has("out"));
}

static void faults_in_configurations_name_their_line(void)
{
    static const char *const cases[][2] = {
        {"configurations:\n- e/*.ildg\n- e/*.milc\n", "w.yaml:5: 'e/*.milc' matches no file"},
        {"configurations: e\n", ":3: 'e' matches only folders"},
        {"configurations: []\n", ":3: the list of configurations is empty"},
        {"configurations: {a: b}\n", ":3: a configuration's path or pattern must be a single value"},
        {"configurations: *.ildg\n", "a pattern that starts with * needs quotes"},
        {"configurations: [e/*.ildg, ./e/g*]\n", ":3: a configuration is listed twice"},
        {"configurations: [e/${x}]\n", ":3: inside braces or brackets, a value with ${...} needs quotes"},
        {"configurations: results.h5\n", "the output folder needs that file name"},
        {"", ":1: the workflow has no configurations"},
    };
    make_ensemble("4x4x4x4", 1);
    REQUIRE(shell("cp e/" FIRST " . && cp " FIRST " results.h5").status == 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("w.yaml", test_format("steps:\n" STEP "%s", cases[i][0]));
        CHECK_REFUSED(lattask("run w.yaml --output out"), 1, cases[i][1]);
    }
    CHECK(!scratch_has("out"));
}

static void files_past_the_limits_are_refused(void)
{
    static const char *const cases[][2] = {
        {"yes '# x' | head -c 9000000", "at most 8 MiB"},
        {"yes [ | tr -d '\\n' | head -c 4000000", "nested at most 16 deep"},
        {"seq -f '- &a%g x' 100000", ":1025: a file has at most 1024 anchors"},
        {"echo 'configurations: x'; echo steps:; seq -f '- {name: %g, info: }' 10001",
         ":2: a workflow has at most 10000 steps"},
        {"seq -f 'k%g: 1' 100000", ":65: a mapping has at most 64 keys"},
        {"seq -f '%%TAG !t%g! x' 300000; echo ---", ":17: a file has at most 16 %TAG lines"},
        {"echo '--- a'; echo ...; seq -f '%%TAG !t%g! x' 300000; echo ---",
         ":19: a file has at most 16 %TAG"},
        {"printf '%%TAG !t! %04000000d\\n--- [!t!a]' 0",
         ":1: a file has at most 16 %TAG lines, of 256 characters"},
        {"echo '# nothing'", "holds no workflow"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell("(%s) >w.yaml", cases[i][0]);
        CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1, cases[i][1]);
    }
    CHECK_REFUSED(lattask("run missing.yaml --dry-run"), 1, "missing.yaml: cannot read: No such file");
    CHECK_REFUSED(lattask("run . --dry-run"), 1, "Is a directory");
}

/* Each must be the same recipe, and so find its result done. */
static void other_spellings_are_the_same_workflow(void)
{
    static const char *const spellings[] = {
        "\xef\xbb\xbf# mine\r\n---\r\nsteps:\r\n  - name: \"a\"\r\n    pion:\r\n      action: 'naive'  # "
        "cheap\r\n"
        "      mass:\r\n        - 5e-1\r\n        - 1\r\n      max_iterations: 900\r\n      overwrite: "
        "False\r\n"
        "configurations:\r\n  - my fields/a [1].ildg\r\n...\r\n",
        "configurations: my fields/a*\nsteps:\n- name: a\n  pion:\n    <<: {action: naive, mass: 3, "
        "max-iterations: +900}\n"
        "    mass: .5, 1.\n---\n",
        "configurations: my fields/a*\nsteps:\n- {name: a, from: null, pion: {action: naive, mass: [0.5, 1], "
        "max-iterations: 9e2, u0: ~}}",
        "{\"configurations\": [\"my fields/a ?1?.ildg\"],\n"
        " \"steps\": [{\"name\": \"a\", \"pion\": {\"action\": \"naive\", \"mass\": \"0.5,1\", "
        "\"max-iterations\": 900}}]}",
    };
    make_sample("4x4x4x4");
    REQUIRE(shell("mkdir -p 'p [*]/my fields' && mv " SAMPLE " 'p [*]/my fields/a [1].ildg'").status == 0);
    write_text("p [*]/w.yaml", "configurations: my fields/*\nsteps:\n- {name: a, pion: {action: naive, mass: "
                               "[0.5, 1], max-iterations: 900}}");
    CHECK_TEXT(dump_at(lattask_json("run 'p [*]/w.yaml' --output out"), "done"), "[\"a [1].ildg\"]");
    REQUIRE(shell("iconv -t UTF-16 'p [*]/w.yaml' >'p [*]/wide.yaml'").status == 0);
    CHECK_TEXT(dump_at(lattask_json("run 'p [*]/wide.yaml' --output out"), "skipped"), "[\"a [1].ildg\"]");
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        write_text("p [*]/w.yaml", spellings[i]);
        CHECK_TEXT(dump_at(lattask_json("run 'p [*]/w.yaml' --output out"), "skipped"), "[\"a [1].ildg\"]");
    }
}

static void a_pattern_passes_over_a_chains_record_and_history(void)
{
    make_ensemble("4x4x4x4", 2);
    REQUIRE(shell("test -e e/chain.json && touch e/trajectories.txt").status == 0);
    write_text("w.yaml", "configurations: e/*\nsteps:\n" STEP);
    CHECK_TEXT(dump_at(run_workflow(), "done"), "[\"" FIRST "\",\"" SECOND "\"]");
}

static void noise_that_would_repeat_is_noticed(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow("- {name: a, pion: {action: naive, mass: 1, source: wall}}\n");
    CHECK_CONTAINS(lattask("run w.yaml --dry-run").err, "w.yaml:3: every configuration gets the same noise");
    write_workflow("- {name: a, pion: {action: naive, mass: 1, source: wall, seed: $number}}\n- {name: b, "
                   "pion: {action: naive, mass: 1}}\n");
    CHECK_TEXT(lattask("run w.yaml --dry-run").err, "");
    REQUIRE(shell("cp e/" SECOND " e/other.1.ildg").status == 0);
    CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1, "e/" SECOND " and e/other.1.ildg would both get 1");
}

static void a_name_of_another_format_warns_once_for_its_step(void)
{
    make_ensemble("4x4x4x4", 2);
    write_workflow("- {name: a, smear: {method: ape, steps: 1, output: f/$configuration, format: nersc}}\n"
                   "- {name: b, smear: {method: ape, steps: 1, output: f/$number.ildg}}\n"
                   "- {name: c, convert: {format: milc}}\n");
    CHECK_TEXT(shell(RUN "--output out 2>&1 | grep -o 'f/.*despite the name'").out,
               "f/" FIRST ": the format will be nersc, despite the name\n");
}

static void a_workflow_gives_the_extents_that_files_lack(void)
{
    const char *steps = "configurations: links\nsteps:\n- {name: a, info: }\n- {name: c, from: b, info: }\n"
                        "- {name: b, smear: {method: ape, steps: 1";
    make_sample("4x6x4x4");
    REQUIRE(shell("at=$(grep -abo ildg-binary-data " SAMPLE " | cut -d: -f1) && tail -c +$((at - 15)) " SAMPLE
                  " >links")
                .status == 0);
    write_text("w.yaml", test_format("%s}}\n", steps));
    CHECK_CONTAINS(lattask("run w.yaml --dry-run").err, "no extents (--lattice");
    write_text("w.yaml", test_format("%s}}\nlattice: 4x6x4x4\n", steps));
    CHECK_TEXT(dump_at(run_workflow(), "done"), "[\"links\"]");
    CHECK_TEXT(dump_at(stored_result("links", "a"), "Q"), dump_at(lattask_json("info " SAMPLE), "Q"));
    write_text("w.yaml", test_format("%s, lattice: [4, 6, 4, 4]}}\n", steps));
    CHECK_TEXT(dump_at(run_workflow(), "skipped"), "[\"links\"]");

    write_text("w.yaml", test_format("%s, lattice: 4x6x4x4}}\nlattice: 6x4x4x4\n", steps));
    CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1,
                  ":5: lattice holds for all configurations, and is 6x4x4x4 on line 6");
    write_text("w.yaml", test_format("%s}}\nlattice: 6x4x4\n", steps));
    CHECK_REFUSED(lattask("run w.yaml --dry-run"), 1, ":6: step 'a': --lattice takes XxYxZxT");
    write_text("w.yaml", test_format("%s}}\nlattice: 6x4x4x4\n", steps));
    CHECK_TEXT(dump_at(run_workflow(), "replaced/0/changes"), "[\"the lattice has other extents\"]");
    CHECK_TEXT(dump_at(stored_result("links", "c"), "dims"), "[6,4,4,4]");

    for (int given = 0; given < 2; given++) {
        write_text("w.yaml", test_format("configurations: " SAMPLE "\nsteps: [{name: a, info: }]\n%s",
                                         given ? "lattice: 4x6x4x4" : ""));
        CHECK_TEXT(dump_at(run_workflow(), given ? "skipped" : "done"), "[\"" SAMPLE "\"]");
    }
}

TEST_SUITE(TEST(a_workflow_gives_the_extents_that_files_lack),
           TEST(a_name_of_another_format_warns_once_for_its_step),
           TEST(a_pattern_passes_over_a_chains_record_and_history), TEST(noise_that_would_repeat_is_noticed),
           TEST(faults_in_steps_name_their_line), TEST(faults_in_configurations_name_their_line),
           TEST(files_past_the_limits_are_refused), TEST(other_spellings_are_the_same_workflow))
