/* fix and loops, as commands and as steps. */
#include "tests/apps/campaign.h"

static void a_fixed_file_is_fixed_and_has_the_same_loops(void)
{
    make_sample("4x4x4x6");
    json_t *first = lattask_json("fix " SAMPLE " --gauge coulomb --tolerance 1e-16 --output c.ildg"),
           *second = lattask_json("fix c.ildg --gauge coulomb --tolerance 1e-15");
    CHECK(json_is_true(member(first, "converged")) && number_at(first, "worst_slice_theta") <= 1e-16);
    CHECK(number_at(first, "theta_start") > 0.1 && number_at(second, "iterations") == 0);
    CHECK_CLOSE(number_at(second, "functional"), number_at(first, "functional"), 1e-14);

#define LOOPS " --r-max 2 --t-max 3"
    json_t *plain = lattask_json("loops " SAMPLE LOOPS),
           *smeared = lattask_json("loops c.ildg --stout-steps 2" LOOPS);
    CHECK_CLOSE(number_at(plain, "wilson_loops/0/0"),
                number_at(lattask_json("info " SAMPLE), "plaq_temporal"), 1e-14);
    CHECK_CLOSE(number_at(smeared, "parallelogram"), number_at(plain, "parallelogram"), 1e-14);
    lattask_json("smear " SAMPLE " --method stout --dims 3 --steps 2 --output s.ildg");
    CHECK_CLOSE(number_at(smeared, "wilson_loops/1/2"),
                number_at(lattask_json("loops s.ildg" LOOPS), "wilson_loops/1/2"), 1e-14);
    CHECK_CONTAINS(lattask("loops " SAMPLE LOOPS).out,
                   test_format("   2    3  % .12e\n", number_at(plain, "wilson_loops/1/2")));
}

static void falling_short_and_wrong_usage_are_told(void)
{
    make_sample("4x4x4x6");
    const outcome ran = lattask("fix " SAMPLE " --gauge landau --max-iterations 3 --output l.ildg --json");
    CHECK(ran.status == 1 && json_is_false(member(parse_output(ran), "converged")) && scratch_has("l.ildg"));
    CHECK_CONTAINS(ran.err, "landau gauge is not reached: after 3 sweeps");
    CHECK_REFUSED(lattask("loops " SAMPLE " --r-max 5 --t-max 1"), 2,
                  "--r-max: a loop of 5 is longer than the lattice, which has 4 sites along x");
    CHECK_REFUSED(lattask("loops " SAMPLE " --r-max 1 --t-max 7"), 2, "--t-max: a loop of 7");
    CHECK_REFUSED(lattask("fix " SAMPLE " --gauge landau --bits 32"), 2, "--output");
}

static void steps_start_from_a_fixed_field_unless_it_fell_short(void)
{
    make_ensemble("4x4x4x4", 1);
    write_workflow("  - {name: landau, fix: {gauge: landau}}\n"
                   "  - {name: traces, from: landau, info: {}}\n"
                   "  - {name: rough, fix: {gauge: landau, max-iterations: 2}}\n"
                   "  - {name: never, from: rough, loops: {r-max: 2, t-max: 2}}\n");
    const outcome ran = shell(RUN "--output out");
    CHECK(ran.status == 1);
    CHECK_CLOSE(number_at(stored_result(FIRST, "traces"), "link_trace"),
                number_at(stored_result(FIRST, "landau"), "functional"), 1e-14);
    CHECK(json_is_false(member(stored_result(FIRST, "rough"), "converged")));
    CHECK(!scratch_has("out/" FIRST "/never.json"));
}

static void memory_is_planned_for_both(void)
{
    make_ensemble("8x8x4x4", 1);
    check_planned_memory("  - {name: fixed, fix: {gauge: coulomb, tolerance: 1e-2}}\n");
    check_planned_memory("  - {name: potential, loops: {r-max: 3, t-max: 2, stout-steps: 2}}\n");
}

TEST_SUITE(TEST(a_fixed_file_is_fixed_and_has_the_same_loops), TEST(falling_short_and_wrong_usage_are_told),
           TEST(steps_start_from_a_fixed_field_unless_it_fell_short), TEST(memory_is_planned_for_both))
