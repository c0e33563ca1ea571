/* The help of each command, the manual page and the completion all have every option. */
#include "tests/apps/command.h"

#define EACH_COMMAND "for c in $(lattask help | sed -n 's/^  \\([a-z]*\\) .*/\\1/p'); do "
#define OPTIONS_IN_HELP "lattask $c --help | sed -n 's/^  \\(--[a-z0-9-]*\\).*/\\1/p'"

static const char *const commands[] = {"info",  "convert", "pion",     "eigen",
                                       "smear", "flow",    "generate", "bench"};

static void overview_lists_the_commands(void)
{
    const outcome ran = shell("lattask --help");
    CHECK(ran.status == 0);
    CHECK_TEXT(ran.err, "");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        CHECK_CONTAINS(ran.out, test_format("\n  %s ", commands[i]));
    CHECK_TEXT(shell("lattask help").out, ran.out);
}

static void every_command_has_help(void)
{
    static const char *const common[] = {"--json",           "--devices all|cpu|gpu",
                                         "--threads N",      "--tiles Z,T",
                                         "--scheduler NAME", "--simd",
                                         "--no-fuse",        "Example"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const outcome ran = shell("lattask %s --help", commands[i]);
        CHECK(ran.status == 0);
        CHECK_CONTAINS(ran.out, test_format("Usage: lattask %s ", commands[i]));
        for (size_t k = 0; k < COUNT_OF(common); k++)
            CHECK_CONTAINS(ran.out, common[k]);
        CHECK_TEXT(shell("lattask %s -h", commands[i]).out, ran.out);
        CHECK_TEXT(shell("lattask help %s", commands[i]).out, ran.out);
    }
    CHECK_CONTAINS(shell("lattask pion --help").out,
                   "FILE --action naive|asqtad|hisq|wilson|clover --mass M[,M...] | --kappa K");
    CHECK_CONTAINS(shell("lattask bench --help").out, " hisq-solve-light-deflated-x12\n ");
}

static void version_is_the_librarys(void)
{
    const outcome ran = shell("lattask --version");
    CHECK(ran.status == 0);
    CHECK_TEXT(ran.out, test_format("lattask %s\n", lattask_version()));
}

static void the_manual_is_sound_and_has_every_option(void)
{
    if (shell("echo x | man -l - | grep -q x").status != 0)
        skip_test("there is no man");
    const outcome shown =
        shell("lattask help manual >page && MANWIDTH=200 man --warnings -l page | tee text");
    CHECK_TEXT(shown.err, "");
    CHECK_CONTAINS(shown.out, test_format("lattask %s", lattask_version()));
    CHECK_CONTAINS(shown.out, "   smear: {method: overimproved, steps: 20}\n");
    CHECK_CONTAINS(shown.out, "hisq-stencil-double\n");
    CHECK_CONTAINS(shown.out, "on the true residual |b - Mx| / |b|; above 0 and below 1 [1e-10]\n");
    CHECK_TEXT(shell(EACH_COMMAND "for o in $(" OPTIONS_IN_HELP "); do grep -qE -e \"^ +$o( |\\$)\" text && "
                                  "echo found || echo $o; done; done | sort -u")
                   .out,
               "found\n");
}

/* Takes the words after `lattask`, and prints the offers for the last. */
static void write_completer(void)
{
    REQUIRE(shell("lattask help completion >offer && cat >>offer <<'END'\n"
                  "COMP_WORDS=(lattask \"$@\") COMP_CWORD=$#\n"
                  "$(complete -p lattask | cut -d ' ' -f 3)\n"
                  "echo \"${COMPREPLY[*]}\"\n"
                  "END")
                .status == 0);
}

static void bash_completes_commands_options_and_values(void)
{
    static const char *const cases[][2] = {
        {"h", "hadrons help"},
        {"run", "run"},
        {"help m", "machine manual"},
        {"pion x --act", "--action"},
        {"pion x --action ''", "naive asqtad hisq wilson clover"},
        {"eigen x --action ''", "naive asqtad hisq"},
        {"pion x --eigenvectors my\\ fi", "my file"},
        {"flow x --action = s", "symanzik"},
        {"convert --bits =", "32 64"},
        {"pion x --mass ''", ""},
        {"report --t", ""},
        {"generate --output my", "my folder"},
        {"info --json my\\ fi", "my file"},
        {"schedule c", "cg campaign"},
    };
    write_completer();
    REQUIRE(shell("mkdir 'my folder' && touch 'my file'").status == 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const outcome offered = shell("bash offer %s", cases[i][0]);
        CHECK_TEXT(offered.out, test_format("%s\n", cases[i][1]));
        CHECK_TEXT(offered.err, "");
    }
    const char *options = shell(EACH_COMMAND OPTIONS_IN_HELP " | paste -s -d ' '; done").out;
    CHECK_CONTAINS(options, "--stout-rho");
    CHECK_TEXT(shell(EACH_COMMAND "bash offer $c --; done").out, options);
}

TEST_SUITE(TEST(overview_lists_the_commands), TEST(every_command_has_help), TEST(version_is_the_librarys),
           TEST(the_manual_is_sound_and_has_every_option), TEST(bash_completes_commands_options_and_values))
