/* Under MPI every command gives one rank's bits, and one rank's error ends all with one message. */
#include "tests/apps/campaign.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Rows of 3 straddle SIMD vectors, and four ranks get uneven tiles that are thinner than a long hop. */
#define LATTICE "6x4x6x10"
#define DEVICES " --devices \"${LATTASK_TEST_DEVICES:-all}\""

static outcome on_ranks(int ranks, const char *words)
{
    return shell(MPIRUN " -n %d \"$0\" %s --json" DEVICES, ranks, words);
}

static const char *checksums_of_files(void)
{
    return shell("find out -type f | sort | xargs -r cksum; rm -rf out; mkdir out").out;
}

static void commands_give_one_ranks_bits(void)
{
    static const char *const jobs[] = {
        "generate --lattice " LATTICE
        " --beta 5.8 --count 2 --seed 3 --thermalization 1 --separation 1 --output out",
        "convert " SAMPLE " out/field --format milc",
        "smear " SAMPLE
        " --method hyp --steps 2 --slices --five-loop --output out/field --format nersc --tiles 3,2",
        "fix " SAMPLE " --gauge coulomb --tolerance 1e-3 --output out/field",
        "flow " SAMPLE " --action symanzik --adaptive 1e-3 --time 0.05 --output out/field",
        "pion " SAMPLE " --action hisq --mass 0.8,4 --source wall --source-times 7 --propagators out",
        "pion " SAMPLE
        " --action wilson --kappa 0.08 --source wall --precision half --solver gcr --propagators out",
        "hadrons " SAMPLE " --action clover --kappa 0.08 --tolerance 1e-7 --source-times 7 --source-width 1 "
        "--sink-width 1 --stout-steps 1 --momenta 1,0,1",
    };
    make_sample(LATTICE);
    checksums_of_files();
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        const char *results = dump_results(lattask_json("%s", jobs[i])), *files = checksums_of_files();
        REQUIRE(files[0] != '\0' || !strstr(jobs[i], " out"));
        for (int ranks = 2; ranks <= 4; ranks += 2) {
            json_t *report = report_of(on_ranks(ranks, jobs[i]));
            CHECK(number_at(report, "run/devices/ranks") == ranks);
            CHECK(number_at(report, test_format("run/by_rank/%d/tasks", ranks - 1)) > 0);
            CHECK_TEXT(dump_results(report), results);
            CHECK_TEXT(checksums_of_files(), files);
        }
    }
}

static void eigenvectors_give_one_ranks_bits_and_load_on_any_number(void)
{
#define LIGHT "pion e/" FIRST " --action hisq --mass 0.01,0.5 --naik-epsilon 0,-0.1 "
#define AVERAGED                                                                                             \
    "lma e/" FIRST " --action hisq --mass 1,2 --naik-epsilon -0.1 --channels G5-GT,G5-G5T --eigenvectors "   \
    "modes --source-times 3"
#define MODES "eigen e/" FIRST " --action hisq --naik-epsilon -0.1 --count 4 --output modes"
    make_ensemble("4x4x4x4", 1);
    const char *values = dump_results(lattask_json(MODES));
    const char *correlators = dump_results(lattask_json(LIGHT "--eigenvectors modes"));
    REQUIRE(shell("mv modes alone").status == 0);
    CHECK_TEXT(dump_results(report_of(on_ranks(2, MODES))), values);
    CHECK(shell("cmp modes alone").status == 0);
    CHECK_TEXT(dump_results(report_of(on_ranks(2, LIGHT "--eigenvectors modes"))), correlators);
    CHECK_TEXT(dump_results(report_of(on_ranks(2, AVERAGED))), dump_results(lattask_json(AVERAGED)));

    write_workflow("- {name: modes, eigen: {action: hisq, naik-epsilon: -0.1, count: 4}}\n"
                   "- {name: light, eigenvectors: modes, pion: {action: hisq, mass: [0.01, 0.5], "
                   "naik-epsilon: [0, -0.1]}}\n"
                   "- {name: other, pion: {action: naive, mass: 1, eigenvectors: alone}}\n");
    const outcome ran = on_ranks(2, "run w.yaml --output out");
    CHECK_TEXT(dump_at(parse_output(ran), "failures/0/steps"), "[\"other\"]");
    CHECK_TEXT(dump_results(stored_result(FIRST, "light")), correlators);
}

/* Blocks straddle tiles, on one rank and between two. The last of three levels is a single tile, so one rank
 * has none of it. The second kappa adapts the coarse operators. */
static void multigrid_gives_one_tiles_bits_with_two_levels_and_three(void)
{
#define MULTIGRID                                                                                            \
    "pion " SAMPLE " --action clover --kappa 0.12,0.1 --source wall --tolerance 1e-3 --solver multigrid "
    static const struct {
        const char *lattice, *tiles, *words;
    } cases[] = {
        {LATTICE, "3,3",
         MULTIGRID "--multigrid-vectors 8 --multigrid-setup-iterations 3 --multigrid-smoothing 2,1"},
        {"8x8x8x8", "1,3",
         MULTIGRID "--multigrid-vectors 8,8 --multigrid-setup-iterations 3,3 "
                   "--multigrid-blocks 2x2x2x2,2x2x2x2 --multigrid-smoothing 2,1,1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REQUIRE(shell("rm -f " SAMPLE " chain.json").status == 0);
        make_sample(cases[i].lattice);
        json_t *whole = lattask_json("%s --tiles 1,1", cases[i].words);
        CHECK(json_array_size(member(whole, "multigrid/levels")) == 2 + i);
        const outcome cut = on_ranks(2, test_format("%s --tiles %s", cases[i].words, cases[i].tiles));
        CHECK_TEXT(dump_results(report_of(cut)), dump_results(whole));
    }
}

static void a_host_applications_solve_gives_one_ranks_bits(void)
{
    const char *line = MPIRUN " -n %d \"$(dirname \"$0\")/example_host_blocks\"";
    const outcome alone = shell(line, 1);
    CHECK(alone.status == 0);
    CHECK_CONTAINS(alone.out, "at the last site");
    for (int ranks = 2; ranks <= 4; ranks += 2)
        CHECK_TEXT(shell(line, ranks).out, alone.out);
}

static void check_one_message(outcome ran, int status, const char *part)
{
    CHECK_REFUSED(ran, status, part);
    int messages = 0;
    for (const char *at = ran.err; (at = strstr(at, "lattask: ")); at++)
        messages += at[strlen("lattask: ")] != '['; /* which starts a line of progress */
    CHECK_THAT(messages == 1, "%s", ran.err);
}

static void an_error_ends_all_ranks_with_one_message(void)
{
    make_sample("4x4x4x8");
    REQUIRE(
        shell("mkdir elsewhere && cp " SAMPLE " bad && printf x | dd of=bad bs=1 seek=290000 conv=notrunc")
            .status == 0);
    check_one_message(on_ranks(2, "info bad"), 1, "wrong checksum");
    check_one_message(on_ranks(2, "info " SAMPLE " --tiles 1,1"), 2, "2 ranks need as many tiles");
    check_one_message(shell(MPIRUN " -n 1 \"$0\" info " SAMPLE " : -n 1 -wdir elsewhere \"$0\" info " SAMPLE),
                      1, "rank 1: " SAMPLE ": cannot open");
    check_one_message(
        shell(MPIRUN " -n 1 \"$0\" info " SAMPLE " : -n 1 env STARPU_NCPU=x \"$0\" info " SAMPLE), 1,
        "STARPU_NCPU is \"x\"");
}

static void a_campaign_is_spread_or_dealt(void)
{
    make_ensemble("4x4x4x4", 3);
    REQUIRE(shell("printf x | dd of=e/" SECOND " bs=1 seek=9999 conv=notrunc").status == 0);
    write_workflow("- {name: a, smear: {method: stout, steps: 2, output: f/$number}}\n"
                   "- {name: b, from: a, pion: {action: naive, mass: 2}}\n");
    const char *expected = dump_results(parse_output(lattask("run w.yaml --output one --json")));
    CHECK_CONTAINS(expected, "\"failed\":[\"" SECOND "\"]");
    const char *files = shell("cksum f/* && rm -r f && cd one && cksum results.* campaign.json").out;
    for (int dealt = 0; dealt < 2; dealt++) {
        const outcome ran = on_ranks(2, dealt ? "run w.yaml --output out --deal" : "run w.yaml --output out");
        CHECK(ran.status == 1);
        CHECK_TEXT(dump_results(parse_output(ran)), expected);
        CHECK_TEXT(
            shell("cksum f/* && rm -r f && cd out && cksum results.* campaign.json && rm -r ../out").out,
            files);
    }

    write_workflow("- {name: a, smear: {method: stout, steps: 20}}\n");
    CHECK_CONTAINS(on_ranks(2, "run w.yaml --output out --time-limit 1e-3").err, "stopped at --time-limit");
}

/* The limit on a file's size leaves room for results alone, and none for shared memory between the ranks. */
static void a_spread_step_that_cannot_write_fails_alone(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("- {name: a, smear: {method: stout, steps: 2, output: a}}\n"
                   "- {name: b, smear: {method: stout, steps: 12, output: b, output-every: 3}}\n"
                   "- {name: c, smear: {method: stout, steps: 14}}\n"
                   "- {name: d, from: c, info: }\n");
    const char *expected = dump_results(parse_output(shell("ulimit -f 140; " RUN "--output one")));
    const outcome ran =
        shell(MPIRUN " --mca btl self,tcp -n 2 sh -c 'ulimit -f 140; exec " RUN "--output out' \"$0\"");
    CHECK(ran.status == 1 && json_array_size(member(parse_output(ran), "failures")) == 2);
    CHECK_TEXT(dump_results(parse_output(ran)), expected);
    CHECK_CONTAINS(shell("cat out/results.txt").out, "\nd/Q ");
    CHECK(shell("cmp one/results.txt out/results.txt").status == 0);
}

/* The last time links, whose signs are the highest bits of their numbers, are split between ranks too. */
static void other_codes_files_give_one_ranks_bits(void)
{
    enum { SITES = 6 * 4 * 6 * 10, SLICE = SITES / 10 };
    make_sample(LATTICE);
    lattask_json("convert " SAMPLE " signed --format nersc");
    FILE *file = fopen(scratch_path("signed"), "r+b");
    unsigned char(*sites)[4][18][8] = test_alloc(SLICE, sizeof *sites);
    REQUIRE(file && fseek(file, -SLICE * 576L, SEEK_END) == 0 && fread(sites, 576, SLICE, file) == SLICE);
    for (int i = 0; i < 18 * SLICE; i++)
        sites[i / 18][3][i % 18][0] ^= 0x80; /* which leaves a NERSC checksum as it is */
    CHECK(fseek(file, -SLICE * 576L, SEEK_END) == 0 && fwrite(sites, 576, SLICE, file) == SLICE);
    REQUIRE(fclose(file) == 0);

    lattask_json("convert signed one --format openqcd");
    const char *results = dump_results(lattask_json("info one"));
    CHECK_CLOSE(mean_plaquette(lattask_json("info one")), mean_plaquette(lattask_json("info " SAMPLE)),
                1e-14);
    static const char *const tilings[] = {"3,1", "1,5", "2,2"};
    for (size_t i = 0; i < COUNT_OF(tilings); i++) {
        const outcome ran = on_ranks(
            3, test_format("convert signed all --format openqcd --overwrite --tiles %s", tilings[i]));
        CHECK_CONTAINS(ran.err, "antiperiodic");
        CHECK_TEXT(dump_results(report_of(ran)), results);
        CHECK(shell("cmp one all").status == 0);
    }
}

/* NFS may widen a write to whole pages. Each rank's log has lines that end with `size, offset) = size`. */
static void no_page_of_a_file_has_two_writers(void)
{
    static const char *const jobs[] = {"convert " SAMPLE " out/field --tiles 3,1",
                                       "convert " SAMPLE " out/field --tiles 3,1 --format openqcd",
                                       "pion " SAMPLE " --action wilson --kappa 0.02 --source wall "
                                       "--tolerance 1e-3 --propagators out"};
    make_sample("8x6x6x6");
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        checksums_of_files();
        lattask_json("%s", jobs[i]);
        const char *files = checksums_of_files();
        /* The leak checker cannot run under a tracer. */
        report_of(
            shell("rm -f log.*; LSAN_OPTIONS=detect_leaks=0 " MPIRUN
                  " -n 3 sh -c 'exec strace -f --seccomp-bpf -y -s 0 -e trace=pwrite64 -o log.$$ \"$@\"' "
                  "- \"$0\" %s --json" DEVICES,
                  jobs[i]));
        CHECK_TEXT(checksums_of_files(), files);
        const outcome pages = shell(
            "awk -F', ' -v page=$(getconf PAGESIZE) '/pwrite64.*[.]lattask-/ { writes[FILENAME]; "
            "for (p = int($4 / page); p * page < $4 + $3; p++) { if (p in by && by[p] != FILENAME) shared++; "
            "by[p] = FILENAME } } END { for (rank in writes) n++; print n, shared + 0 }' log.*");
        /* Larger pages may leave all to the first rank. */
        CHECK_CONTAINS(pages.out, sysconf(_SC_PAGESIZE) == 4096 ? "3 0\n" : " 0\n");
    }
}

static void spread_steps_extend_their_results_and_hand_on_propagators(void)
{
#define GROWING(times)                                                                                       \
    "- {name: a, pion: {action: naive, mass: 1, propagators: saved, source-times: " times "}}\n"             \
    "- {name: b, propagators: a, hadrons: {action: naive, mass: 1, channels: rhox, source-times: " times     \
    "}}\n"
    make_ensemble("4x4x4x8", 1);
    write_workflow(GROWING("1"));
    run_workflow();
    write_workflow(GROWING("[6, 1]"));
    report_of(on_ranks(2, "run w.yaml --output out"));
    CHECK(number_at(stored_result(FIRST, "a"), "run/devices/ranks") == 2);
    CHECK(number_at(stored_result(FIRST, "a"), "run/solved_vectors") == 3);
    CHECK(number_at(stored_result(FIRST, "b"), "run/solved_vectors") == 0);
    const char *extended = shell("cksum out/results.* saved/*; rm -r out saved").out;
    run_workflow();
    CHECK_TEXT(shell("cksum out/results.* saved/*").out, extended);
}

TEST_SUITE(TEST(spread_steps_extend_their_results_and_hand_on_propagators),
           TEST(other_codes_files_give_one_ranks_bits), TEST(no_page_of_a_file_has_two_writers),
           TEST(commands_give_one_ranks_bits), TEST(eigenvectors_give_one_ranks_bits_and_load_on_any_number),
           TEST(multigrid_gives_one_tiles_bits_with_two_levels_and_three),
           TEST(a_host_applications_solve_gives_one_ranks_bits),
           TEST(an_error_ends_all_ranks_with_one_message), TEST(a_campaign_is_spread_or_dealt),
           TEST(a_spread_step_that_cannot_write_fails_alone))
