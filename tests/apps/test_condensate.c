/* `lattask condensate`, as a command and as a step. */
#include "tests/apps/campaign.h"

#define CONDENSATE                                                                                           \
    "condensate e/" FIRST " --action hisq --mass 0.6,0.3 --naik-epsilon -0.2,0 --seed 7 --tolerance 1e-4 "

static void a_step_takes_anothers_modes_and_gives_the_commands_bits(void)
{
    make_ensemble("4x4x4x4", 1);
    check_planned_memory("- {name: modes, eigen: {action: hisq, count: 2}}\n"
                         "- {name: chiral, eigenvectors: modes, condensate: {action: hisq, mass: [0.6, 0.3], "
                         "naik-epsilon: [-0.2, 0], seed: 7, tolerance: 1e-4, hits: 3}}\n");
    json_t *report = lattask_json(CONDENSATE "--hits 3 --deflate 2 --batch 2 --tiles 2,2");
    CHECK_TEXT(dump_results(stored_result(FIRST, "chiral")), dump_results(report));
    CHECK(number_at(report, "condensates/0/naik_epsilon") == -0.2 &&
          number_at(report, "deflation/masses/0") == 0.3);
    CHECK(number_at(report, "condensates/1/error") > 0);

    json_t *one = lattask_json(CONDENSATE "--hits 1");
    CHECK_TEXT(dump_at(one, "condensates/0/value"), dump_at(report, "condensates/0/by_hit/0"));
    CHECK(json_is_null(member(one, "condensates/0/error")));

    const outcome cut_short = lattask(CONDENSATE "--hits 2 --max-iterations 2");
    CHECK(cut_short.status == 1);
    CHECK_CONTAINS(cut_short.err, "mass 0.6 did not converge");
    CHECK_CONTAINS(cut_short.out, " +- ");
}

TEST_SUITE(TEST(a_step_takes_anothers_modes_and_gives_the_commands_bits))
