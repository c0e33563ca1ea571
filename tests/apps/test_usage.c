/* Wrong usage and exit statuses. */
#include "tests/apps/command.h"

#define PION "pion absent --action hisq --mass 0.1 "
#define SMEAR "smear absent --method stout --steps 1 "
#define FLOW "flow absent --action wilson --time 1 "
#define GENERATE "generate --lattice 4x4x4x4 --beta 6 --count 1 --seed 1 --output made "

/* The input does not exist, so status 2 shows that the options were checked first. */
static void wrong_usage_names_the_option(void)
{
    static const struct {
        const char *words, *message;
    } cases[] = {
        {"", "a command is required"},
        {"plot", "unknown command 'plot'"},
        {"pino", "unknown command 'pino'; did you mean 'pion'?"},
        {"version", "did you mean '--version'?"},
        {"generate", "Usage: lattask generate --lattice XxYxZxT --beta B --count N --seed S --output DIR"},
        {GENERATE "--flavors 2", "unknown option '--flavors'; did you mean '--flavours'?"},
        {GENERATE "--mass=0.1", "did you mean '--sea-masses'?"},
        {GENERATE "--output", "--output needs a value"},
        {PION "--masses 0.1", "did you mean '--mass'?"},
        {PION "--Naik_Epsilon 0", "did you mean '--naik-epsilon'?"},
        {PION "--tol 1e-8", "did you mean '--tolerance'?"},
        {PION "--output x", "unknown option '--output'\n"},
        {PION "--$(printf %0200d 0)", "unknown option"},
        {PION "—csw 1", "unexpected argument '—csw'; did you mean '--csw'?"},
        {PION "hits=2", "did you mean '--hits'?"},
        {PION "0.2", "unexpected argument '0.2'; a list is one word"},
        {PION "--mass 0.1, 0.2", "a list is one word"},
        {PION "--mass '0.1, 0.2'", "a list is one word"},
        {"info absent other", "the file is 'absent', and only 'lattask run' takes several"},
        {"schedule lowmode",
         "unknown workload 'lowmode', and there is no such file; did you mean 'low-mode'?"},
        {"schedule --scheduler lws,dmda", "--scheduler takes one name, and --schedulers several"},
        {"bench plaquete", "did you mean 'plaquette'?"},
        {"help plot", "unknown command 'plot'"},
        {"--json info absent", "before '--json'"},
        {"info", "needs FILE"},
        {"info ''", "empty"},
        {"info absent extra", "'extra'"},
        {"info absent --colour", "unknown option '--colour'"},
        {"info absent --js", "unknown option '--js'"},
        {"info absent --thread=1", "unknown option '--thread'"},
        {"info absent -json", "unknown option '-json'"},
        {"info absent --overwrite", "--overwrite applies only with an option that names an output"},
        {"report absent --threads 1", "--threads does not apply to report"},
        {"info absent -q", "unknown option '-q'"},
        {"info absent --mass 0.1", "unknown option '--mass'"},
        {"info absent --json=yes", "--json takes no value"},
        {"info absent --threads", "--threads needs a value"},
        {"info absent --threads 0", "--threads: 0 must be from 1"},
        {"info absent --threads 1.5", "--threads: '1.5' is not a whole number"},
        {"info absent --threads 4294967297", "--threads"},
        {"info absent --devices tpu", "--devices takes all|cpu|gpu"},
        {"info absent --simd mmx", "--simd takes"},
        {"info absent --scheduler ''", "--scheduler is empty"},
        {"info absent --tiles 2", "--tiles takes Z,T"},
        {"info absent --tiles 1,2,3", "--tiles takes Z,T"},
        {"info absent --tiles 0,1", "--tiles: 0"},
        {"info absent --tiles 1,", "--tiles: ''"},
        {"convert absent", "needs IN OUT"},
        {"convert absent made --format scidac", "--format takes ildg|milc|nersc"},
        {"convert absent made --bits 16", "--bits takes 32|64"},
        {"convert absent made --format milc --bits 64", "--bits 64"},
        {"pion absent --mass 0.1", "--action is required"},
        {"pion absent --action hisq", "--mass is required"},
        {PION "--action overlap", "--action takes"},
        {PION "--mass 0", "--mass: 0 must be from 1e-12"},
        {PION "--mass 1e-13", "--mass: 1e-13"},
        {PION "--mass 0.1,-0.2", "--mass: -0.2"},
        {PION "--mass nan", "--mass: 'nan' is not a number"},
        {PION "--mass inf", "--mass: inf"},
        {PION "--mass 1e-999", "--mass: 1e-999"},
        {PION "--mass 0.1GeV", "--mass: '0.1GeV' is not a number"},
        {PION "--mass ' 0.1'", "--mass: ' 0.1'"},
        {PION "--mass 0.1,,0.2", "--mass: ''"},
        {PION "--mass $(seq -s, 65)", "--mass takes at most 64"},
        {PION "--u0 0.9", "--u0 applies only with --action asqtad"},
        {PION "--action naive --naik-epsilon 0", "--naik-epsilon applies only with --action hisq"},
        {PION "--action asqtad --u0 0", "--u0: 0"},
        {PION "--naik-epsilon 0,-0.1", "--naik-epsilon has 2 values and --mass has 1"},
        {PION "--link-reals 12", "--link-reals 12"},
        {PION "--link-reals 8", "--link-reals takes 12|13|18"},
        {PION "--source volume", "--source takes point|wall"},
        {PION "--source-times 2,0,2", "--source-times: 2 is given twice"},
        {PION "--source-times -1", "--source-times: -1"},
        {PION "--hits 2", "--hits applies only with --source wall"},
        {PION "--source wall --hits 0", "--hits: 0"},
        {PION "--batch 97", "--batch: 97"},
        {PION "--bits 32", "--bits applies only with --propagators"},
        {PION "--tolerance 0", "--tolerance: 0"},
        {PION "--tolerance 1", "--tolerance: 1"},
        {PION "--tolerance 1e-8,1e-9", "--tolerance"},
        {PION "--relative-tolerance -1e-6", "--relative-tolerance: -1e-6"},
        {PION "--relative-tolerance 1", "--relative-tolerance: 1"},
        {PION "--max-iterations 0", "--max-iterations: 0"},
        {PION "--precision quad", "--precision takes"},
        {PION "--time-boundary open", "--time-boundary takes"},
        {"smear absent --steps 1", "--method is required"},
        {SMEAR "--steps -1", "--steps: -1"},
        {SMEAR "--dims 2", "--dims takes 3|4"},
        {SMEAR "--rho nan", "--rho: 'nan' is not a number"},
        {SMEAR "--rho -0.1", "--rho: -0.1"},
        {SMEAR "--epsilon 0", "--epsilon applies only with --method overimproved"},
        {SMEAR "--alpha 0.5", "--alpha applies only with --method ape"},
        {SMEAR "--method ape --alpha 1.5", "--alpha: 1.5"},
        {SMEAR "--method ape --alpha 0.5,0.4,0.3", "--alpha"},
        {SMEAR "--method hyp --alpha 0.5", "--alpha"},
        {SMEAR "--every 0", "--every: 0"},
        {SMEAR "--format milc", "--format applies only with --output"},
        {SMEAR "--output-every 1", "--output-every applies only with --output"},
        {"flow absent --action wilson", "--time is required"},
        {FLOW "--dt 0", "--dt: 0"},
        {FLOW "--time nan", "--time: 'nan'"},
        {FLOW "--time 1000 --dt 1e-6", "more than 100000 steps"},
        {FLOW "--adaptive 1e-8 --precision single", "--adaptive"},
        {FLOW "--stop-at 0", "--stop-at: 0"},
        {"generate --lattice 4x4x4x4 --beta 6 --count 1 --output made", "--seed is required"},
        {GENERATE "--lattice 4x4x4", "--lattice takes XxYxZxT"},
        {GENERATE "--lattice 4x4x4x5", "--lattice: 5 must be even"},
        {GENERATE "--lattice 2x4x4x4", "--lattice: 2"},
        {GENERATE "--lattice 4x4x4x1073741824", "--lattice: 1073741824"},
        {GENERATE "--beta -6", "--beta: -6"},
        {GENERATE "--count 0", "--count: 0"},
        {GENERATE "--seed -1", "--seed: -1"},
        {GENERATE "--seed 99999999999999999999", "--seed"},
        {GENERATE "--separation 0", "--separation: 0"},
        {GENERATE "--output ''", "--output is empty"},
        {GENERATE "--format milc --bits 64", "--bits 64"},
        {GENERATE "--no-reunitarize", "--no-reunitarize applies only with --start"},
        {GENERATE "--ignore-checksum", "--ignore-checksum applies only with --start"},
        {"schedule --tiles 1,1 --tilings 2,2", "give --tiles or --tilings, not both"},
        {"schedule --scheduler lws --schedulers dmda", "give --scheduler or --schedulers, not both"},
        {"schedule --tilings 2x2", "--tilings takes Z,T[:Z,T...]"},
        {"bench plaquette gluon", "unknown case 'gluon'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t mark = defer_mark();
        const outcome ran = shell("lattask %s", cases[i].words);
        CHECK_REFUSED(ran, 2, cases[i].message);
        CHECK_CONTAINS(ran.err, "--help");
        CHECK(!scratch_has("made"));
        release_to(mark);
    }
}

static void what_the_runtime_refuses_is_wrong_usage(void)
{
    make_sample("4x4x4x4");
    const outcome scheduler = lattask("info " SAMPLE " --scheduler fastest");
    CHECK_REFUSED(scheduler, 2, "--scheduler fastest");
    CHECK_CONTAINS(scheduler.err, "dmda");
    const outcome tiles = lattask("info " SAMPLE " --tiles 1,3");
    CHECK_REFUSED(tiles, 2, "--tiles 1,3");
    CHECK_CONTAINS(tiles.err, "smallest tile");
}

static void scheduler_option_beats_the_variable(void)
{
    make_sample("4x4x4x4");
    CHECK_TEXT(
        text_at(report_of(shell("STARPU_SCHED=eager lattask info " SAMPLE " --json")), "run/scheduler"),
        "eager");
    CHECK_TEXT(text_at(report_of(shell("STARPU_SCHED=eager lattask info " SAMPLE " --json --scheduler lws")),
                       "run/scheduler"),
               "lws");
}

static void gpu_is_no_quiet_fallback(void)
{
    make_sample("4x4x4x4");
    CHECK_REFUSED(shell("CUDA_VISIBLE_DEVICES= lattask info " SAMPLE " --devices gpu"), 1, "--devices gpu");
}

static void a_count_in_the_environment_must_be_one(void)
{
    make_sample("4x4x4x4");
    CHECK_REFUSED(shell("STARPU_NCPU=abc lattask info " SAMPLE), 1, "STARPU_NCPU is \"abc\"");
}

static void lost_output_is_a_failure(void)
{
    make_sample("4x4x4x4");
    CHECK_REFUSED(shell("lattask --help >/dev/full"), 1, "standard output");
    CHECK_REFUSED(lattask("info " SAMPLE " >/dev/full"), 1, "standard output");
    CHECK_REFUSED(lattask("info " SAMPLE " --json >/dev/full"), 1, "standard output");
    CHECK_REFUSED(lattask("info " SAMPLE " --json >&-"), 1, "standard output");
}

static void a_file_may_look_like_an_option(void)
{
    make_sample("4x4x4x4");
    CHECK_TEXT(
        dump_at(report_of(shell("mv " SAMPLE " ./--gauge && lattask info --json --tiles=1,2 -- --gauge")),
                "dims"),
        "[4,4,4,4]");
}

TEST_SUITE(TEST(wrong_usage_names_the_option), TEST(what_the_runtime_refuses_is_wrong_usage),
           TEST(scheduler_option_beats_the_variable), TEST(gpu_is_no_quiet_fallback),
           TEST(a_count_in_the_environment_must_be_one), TEST(lost_output_is_a_failure),
           TEST(a_file_may_look_like_an_option))
