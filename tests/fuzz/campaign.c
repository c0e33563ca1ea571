/* Fuzzes all that reads what lattask has stored: a results folder, a chain with its history and checkpoint,
 * and the cache. An input chooses a finished campaign, some damage to a copy of it, and a command to run
 * there. */
#include "tests/fuzz/damage.h"
#include "tests/fuzz/input.h"

#include "cli/shell.h"
#include "command/host.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#define CHAIN(options)                                                                                       \
    "configurations:\n  generate: {lattice: 4x4x4x8, seed: 1, separation: 1, output: e, " options            \
    "}\nsteps:\n"
#define ONE CHAIN("beta: 5.8, thermalization: 2, count: 1")
#define ENOUGH_TO_FIT CHAIN("beta: 5.8, thermalization: 8, count: 8")
#define HEAT_BATH(count) CHAIN("beta: 5.8, thermalization: 0, bits: 32, count: " count) "- {name: a, info: }"
#define TRAJECTORIES(count)                                                                                  \
    CHAIN("action: symanzik, beta: 8, thermalization: 4, trajectory-length: 0.02, integrator: leapfrog, "    \
          "bits: 32, count: " count)                                                                         \
    "- {name: a, info: }"
#define QUARKS(command, options) "- {name: a, " command ": {tolerance: 1e-3, " options "}}\n"
#define STAGGERED(command, options) QUARKS(command, "action: naive, " options)
#define WILSON(command, options) QUARKS(command, "action: wilson, " options)
#define TAKER                                                                                                \
    "- {name: b, propagators: a, hadrons: {action: naive, mass: [4, 5], tolerance: 1e-3, source: wall, "     \
    "seed: $number, channels: pion5}}"

/* `later` asks for more, which the stored results are a part of. */
static const struct campaign {
    const char *first, *later;
    int status;
} CAMPAIGNS[] = {
    {HEAT_BATH("2"), .later = HEAT_BATH("3")},
    {TRAJECTORIES("2"), .later = TRAJECTORIES("3")},
    {.first = ENOUGH_TO_FIT "- {name: a, flow: {action: wilson, dt: 0.05, time: 0.2, reference: 0.02}}"},
    {.first = ENOUGH_TO_FIT "- {name: a, loops: {r-max: 4, t-max: 4}}"},
    {.first = ENOUGH_TO_FIT "- {name: a, own: }"},
    {.first =
         ENOUGH_TO_FIT STAGGERED("hadrons", "mass: 1, channels: [pion5, pioni5, nucleon, pion5/pion05]")},
    {.first = ENOUGH_TO_FIT WILSON("hadrons", "kappa: 0.08, axial: true")},
    {.first = ONE "- {name: a, fix: {gauge: landau, tolerance: 0.1, output: fixed}}\n"
                  "- {name: b, from: a, smear: {method: stout, rho: 0.3, steps: 1}}\n"
                  "- {name: c, fix: {gauge: coulomb, max-iterations: 1}}",
     .status = 1},
    {.first = ONE "- {name: b, eigen: {action: naive, count: 1, tolerance: 0.1, output: modes}}\n"
                  "- {name: a, eigenvectors: b, lma: {action: naive, mass: 4, channels: pion5}}"},
    {ONE STAGGERED("pion", "mass: 4, source: wall, hits: 2, seed: $number, propagators: saved"),
     .later = ONE STAGGERED("pion", "mass: [4, 5], source: wall, hits: 3, seed: $number, propagators: "
                                    "saved") TAKER},
    {ONE STAGGERED("condensate", "mass: 4, hits: 2"),
     .later = ONE STAGGERED("condensate", "mass: [4, 5], hits: 3")},
    {ONE STAGGERED("hadrons", "mass: 4, channels: [pion5, nucleon], source-shift: 1, twist: [1, 0, 0]"),
     .later = ONE STAGGERED("hadrons",
                            "mass: 4, channels: [pion5, nucleon, rhox], source-shift: 1, twist: [1, 0, 0], "
                            "source-times: [0, 2]")},
    {ONE WILSON("pion", "kappa: 0.01, source: wall"),
     .later = ONE WILSON("pion", "kappa: 0.01, source: wall, source-times: [0, 1]")},
};

#define ON_ONE_CORE "--output", "work/out", "--devices", "cpu", "--threads", "1"
enum { REPORT, REPORT_ON_RANGES, RUN_FIRST, RUN_LATER, DRY_RUN, RESUME, COMMAND_COUNT };
static char *const COMMANDS[COMMAND_COUNT][20] = {
    [REPORT] = {"lattask", "report", "work/out"},
    [REPORT_ON_RANGES] = {"lattask", "report", "work/out", "--bin=2", "--fit-range=1,4",
                          "--potential-times=1,2", "--potential-range=1,4"},
    [RUN_FIRST] = {"lattask", "run", "work/first.yaml", ON_ONE_CORE},
    [RUN_LATER] = {"lattask", "run", "work/later.yaml", ON_ONE_CORE},
    [DRY_RUN] = {"lattask", "run", "work/later.yaml", ON_ONE_CORE, "--dry-run"},
    [RESUME] = {"lattask", "generate", "--resume", "--output=work/e", "--devices=cpu", "--threads=1",
                "--lattice=4x4x4x8", "--seed=1", "--separation=1", "--action=symanzik", "--beta=8",
                "--thermalization=4", "--trajectory-length=0.02", "--integrator=leapfrog", "--bits=32",
                "--count=3"}};

/* The results have the most to damage, and so come several times. */
static const char *const STORED[] = {
    "work/out/*/*.json",     "work/out/*/*.json",     "work/out/*/*.json", "work/out/campaign.json",
    "work/out/.chains.json", "work/out/*/.*.files/*", "work/e/chain.json", "work/e/trajectories.txt",
    "work/*/.chain.*",       "work/cache/lattask/*"};

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's name
void __wrap__Exit(int status);

/* No file may end the process, which could be Python's. */
void __wrap__Exit(int status)
{
    (void)status;
    abort();
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

static lattask_status store_each_rank(lattask_step *step)
{
    static const char *const names[] = {"number", "list", "matrix"};
    for (int rank = 0; rank < 3; rank++)
        expect(step->store(step, names[rank], (double[]){1, 2, 3, 4}, rank, (size_t[]){2, 2}) == LATTASK_OK);
    return LATTASK_OK;
}

/* As a guest, which leaves the signals to libFuzzer. Returns the exit status. */
static int run(size_t command)
{
    static const lattask_step_kind own = {sizeof own, "own", store_each_rank, .version = "1"};
    struct host host = {.kinds = (const lattask_step_kind *[]){&own, NULL},
                        .owns_process = true,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    int count = 0;
    while (COMMANDS[command][count])
        count++;
    return app_main(count, COMMANDS[command], &host);
}

static void shell(const char *format, size_t campaign)
{
    char line[128];
    snprintf(line, sizeof line, format, campaign);
    expect(system(line) == 0); // NOLINT(cert-env33-c)
}

static void write_text(const char *path, const char *text)
{
    FILE *const file = fopen(path, "we");
    expect(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* It stays for later runs, as the corpus does. */
static void finish(size_t campaign)
{
    const struct campaign *const own = &CAMPAIGNS[campaign];
    char folder[32];
    snprintf(folder, sizeof folder, "campaign-%zu", campaign);
    if (access(folder, F_OK) == 0)
        return;
    shell("rm -rf work && mkdir work", campaign);
    write_text("work/first.yaml", own->first);
    write_text("work/later.yaml", own->later ? own->later : own->first);
    expect(run(RUN_FIRST) == own->status && run(DRY_RUN) == own->status && rename("work", folder) == 0);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) // NOLINT(readability-non-const-parameter)
{
    (void)argc, (void)argv;
    expect(setenv("XDG_CACHE_HOME", "work/cache", 1) == 0 && freopen("/dev/null", "w", stdout));
    for (size_t campaign = 0; campaign < COUNT_OF(CAMPAIGNS); campaign++)
        finish(campaign);
    return 0;
}

struct harm {
    uint8_t pattern, match; /* half of the harms go to every match */
    uint8_t place[2], kind;
};

static void do_harm(const struct harm *harm)
{
    glob_t found;
    if (glob(STORED[harm->pattern % COUNT_OF(STORED)], 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (harm->match >= 128 || i == harm->match % found.gl_pathc)
            damage(found.gl_pathv[i], harm->place[0] + 256U * harm->place[1], harm->kind);
    globfree(&found);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const size_t campaign = size > 0 ? data[0] % COUNT_OF(CAMPAIGNS) : 0;
    const size_t command = size > 1 ? data[1] % COMMAND_COUNT : REPORT;
    shell("rm -rf work && cp -R campaign-%zu work", campaign);
    for (size_t at = 2; at + sizeof(struct harm) <= size; at += sizeof(struct harm))
        do_harm((const struct harm *)(data + at));
    const int status = run(command);
    expect(status == 0 || status == 1);
    if (status == 0 && command == RUN_LATER)
        expect(run(REPORT) == 0);
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

/* Runs are slow, and small changes alone would take long to reach each campaign. So half the inputs are new.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    if (rand_r(&seed) % 2)
        return LLVMFuzzerMutate(data, size, most);
    for (size_t i = 0; i < most; i++)
        data[i] = (uint8_t)rand_r(&seed);
    return (size_t)rand_r(&seed) % (most + 1);
}
