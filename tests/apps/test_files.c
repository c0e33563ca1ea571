/* info and convert. */
#include "tests/apps/command.h"
#include "tests/support/fixtures.h"

#include <stdio.h>
#include <string.h>

static const char *const observables[] = {"plaq_spatial", "plaq_temporal", "link_trace", "polyakov_re",
                                          "polyakov_im",  "E_clover",      "E_plaq",     "Q"};

static void info_on_unit_links(void)
{
    lattask_json("generate --lattice 4x6x8x10 --beta 6 --seed 1 --count 1 --thermalization 0 --output .");
    json_t *info = lattask_json("info " SAMPLE " --tiles 2,3 --threads 1");
    CHECK_TEXT(dump_at(info, "dims"), "[4,6,8,10]");
    CHECK_TEXT(text_at(info, "format"), "ildg");
    CHECK(number_at(info, "bits") == 64);
    static const double expected[] = {1, 1, 1, 1, 0, 0, 0, 0};
    for (size_t i = 0; i < COUNT_OF(observables); i++)
        CHECK_CLOSE(number_at(info, observables[i]), expected[i], 1e-14);

    CHECK_TEXT(text_at(info, "run/version"), lattask_version());
    CHECK_TEXT(dump_at(info, "run/tiles"), "[2,3]");
    CHECK(number_at(info, "run/devices/cpu") == 1);
    CHECK(number_at(info, "run/tasks") >= 6);
    CHECK(number_at(info, "run/peak_field_bytes") >= 4 * 6 * 8 * 10 * 576);
    CHECK(number_at(info, "run/seconds") > 0);
    CHECK(json_array_size(member(info, "run/by_rank")) == 1);
    CHECK(number_at(info, "run/by_rank/0/tasks") == number_at(info, "run/tasks"));
}

/* Also shows that the JSON's digits lose nothing. */
static void info_prints_the_librarys_numbers(void)
{
    make_sample("4x4x4x6");
    json_t *info = lattask_json("info " SAMPLE);
    const outcome table = lattask("info " SAMPLE);
    CHECK(number_at(info, "run/reading_seconds") > 0 &&
          number_at(info, "run/reading_seconds") < number_at(info, "run/seconds"));

    const setting on = make_setting((const int[]){4, 4, 4, 6}, 1, 1, LATTASK_DOUBLE);
    lattask_field *read = read_sample(on.lattice);
    const double *plaquette = measure(on, lattask_plaquette, read, 2);
    const double *trace = measure(on, lattask_link_trace, read, 1);
    const double *loop = measure(on, lattask_polyakov_loop, read, 2);
    const double *topology = measure(on, lattask_topology, read, 2);
    const double expected[] = {plaquette[0],
                               plaquette[1],
                               trace[0],
                               loop[0],
                               loop[1],
                               topology[0],
                               18 * (2 - plaquette[0] - plaquette[1]),
                               topology[1]};

    CHECK(table.status == 0);
    CHECK_CONTAINS(table.out, "4x4x4x6");
    CHECK_CONTAINS(table.out, text_at(info, "checksums/scidac_suma"));
    for (size_t i = 0; i < COUNT_OF(observables); i++) {
        CHECK_CLOSE(number_at(info, observables[i]), expected[i], 0);
        CHECK_CONTAINS(table.out, test_format("%.12f", expected[i]));
    }
}

static void convert_prints_as_info_does(void)
{
    static const struct {
        const char *words, *format, *checksum;
        int bits;
    } cases[] = {
        {"", "ildg", "scidac_sumb", 64},
        {"--bits 32", "ildg", "scidac_suma", 32},
        {"--format milc", "milc", "milc_sum29", 32},
        {"--format milc --bits 32", "milc", "milc_sum31", 32},
        {"--format nersc", "nersc", "nersc_checksum", 64},
        {"--format nersc --bits 32", "nersc", "nersc_checksum", 32},
    };
    make_sample("4x4x4x6");
    json_t *original = lattask_json("info " SAMPLE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *converted = lattask_json("convert " SAMPLE " copy %s", cases[i].words);
        CHECK_TEXT(text_at(converted, "format"), cases[i].format);
        CHECK(number_at(converted, "bits") == cases[i].bits);
        const char *checksum = text_at(member(converted, "checksums"), cases[i].checksum);
        CHECK(strlen(checksum) == 8 && strspn(checksum, "0123456789abcdef") == 8);
        for (size_t k = 0; k < COUNT_OF(observables); k++)
            CHECK_CLOSE(number_at(converted, observables[k]), number_at(original, observables[k]),
                        cases[i].bits == 64 ? 1e-13 : 1e-6);
        CHECK_TEXT(dump_results(lattask_json("info copy")), dump_results(converted));
    }
}

static void stored_links_survive_a_round_trip(void)
{
    make_sample("4x4x4x6");
    json_t *wide = lattask_json("info " SAMPLE " --no-reunitarize");
    lattask_json("convert " SAMPLE " nersc --format nersc --no-reunitarize");
    CHECK_TEXT(dump_results(lattask_json("convert nersc back --no-reunitarize")), dump_results(wide));

    json_t *narrow = lattask_json("convert " SAMPLE " milc --format milc --no-reunitarize");
    lattask_json("convert milc ildg --no-reunitarize");
    CHECK_TEXT(dump_results(lattask_json("convert ildg back --format milc --no-reunitarize")),
               dump_results(narrow));
    CHECK(mean_plaquette(lattask_json("info milc")) != mean_plaquette(narrow));
}

static void bad_files_are_named(void)
{
    make_sample("4x4x4x4");
    REQUIRE(shell("head -c 5000 " SAMPLE " >short && seq 1000 >text && : >empty && mkdir folder").status ==
            0);
    static const char *const names[] = {"absent", "short", "text", "empty", "folder"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *message = test_format("lattask: %s: ", names[i]);
        CHECK_REFUSED(lattask("info %s --json", names[i]), 1, message);
        CHECK_REFUSED(lattask("pion %s --action naive --mass 1", names[i]), 1, message);
        CHECK_REFUSED(lattask("convert %s copy", names[i]), 1, message);
        CHECK(!scratch_has("copy"));
    }
}

static void a_checksum_can_be_overridden(void)
{
    make_sample("4x4x4x4");
    json_t *whole = lattask_json("convert " SAMPLE " damaged --format nersc");
    FILE *file = fopen(scratch_path("damaged"), "r+b");
    REQUIRE(file);
    CHECK(fseek(file, -1, SEEK_END) == 0);
    const int last = fgetc(file);
    CHECK(fseek(file, -1, SEEK_END) == 0 && fputc(last ^ 1, file) != EOF);
    REQUIRE(fclose(file) == 0);

    const outcome refused = lattask("info damaged");
    CHECK_REFUSED(refused, 1, "damaged: wrong checksum");
    CHECK_CONTAINS(refused.err, "--ignore-checksum");
    const outcome warned = lattask("info damaged --ignore-checksum --json");
    CHECK_CONTAINS(warned.err, "warning: damaged: ");
    CHECK_CLOSE(mean_plaquette(report_of(warned)), mean_plaquette(whole), 1e-14);
}

static void each_contradiction_in_a_nersc_header_has_its_own_message(void)
{
    static const char *const cases[][2] = {
        {"s/^DIMENSION_4 = 6/DIMENSION_4 = 10/", "truncated, or the header's extents are wrong"},
        {"s/^DIMENSION_3 = 10/DIMENSION_3 = 8/", "trailing data, or the header's extents are wrong"},
        {"s/^DIMENSION_1 = 4/DIMENSION_1 = 1073741824/", "1073741824"},
        {"s/^DIMENSION_2 = 4/DIMENSION_2 = four/", "the header's DIMENSION_2 is \"four\""},
        {"s/_3x3$//", "type contradicts the size of the data: 4x4x10x6 links of 2 rows in 64 bits"},
        {"s/IEEE64/IEEE32/", "type contradicts the size of the data: 4x4x10x6 links of 3 rows in 32 bits"},
        {"s/4D_SU3/4D_SU2/", "the header's DATATYPE is"},
        {"s/^CHECKSUM.*/CHECKSUM = 1/", "wrong checksum: the file gives nersc_checksum as 00000001"},
        {"s/^PLAQUETTE.*/PLAQUETTE = 0.123456/", "wrong plaquette: the header gives 0.123456,"},
        {"s/^LINK_TRACE.*/LINK_TRACE = 0.987654/", "wrong link trace: the header gives 0.987654,"},
    };
    make_sample("4x4x10x6");
    lattask_json("convert " SAMPLE " whole --format nersc");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REQUIRE(shell("LC_ALL=C sed '1,/^END_HEADER/{%s}' whole >bad", cases[i][0]).status == 0);
        const outcome ran = lattask("info bad");
        CHECK_REFUSED(ran, 1, "lattask: bad: ");
        for (size_t k = 0; k < COUNT_OF(cases); k++)
            CHECK_THAT(!strstr(ran.err, cases[k][1]) == (k != i), "%s: %s", cases[i][0], ran.err);
    }
}

/* The field takes 2.36 MB. A limit of 1 MiB fails the job's estimate, and one of 2 MiB the reading itself. */
static void too_little_memory_for_reading_is_named_with_the_need(void)
{
    make_sample("8x8x8x8");
    CHECK_REFUSED(shell("STARPU_LIMIT_CPU_MEM=1 lattask info " SAMPLE " --devices cpu --tiles 1,1"), 1,
                  "out of host memory: the job needs about 0.00354 GB"); /* the field, and half as much for
                                                                            its Polyakov loop */
    CHECK_REFUSED(
        shell("STARPU_LIMIT_CPU_MEM=2 lattask generate --lattice 8x8x8x8 --beta 6 --count 1 --seed 1 "
              "--output more --start " SAMPLE " --devices cpu --tiles 1,1"),
        1, SAMPLE ": out of host memory: a field needs 2.36 MB");
}

static void convert_keeps_a_logical_name(void)
{
    lattask_gauge_write_options options = LATTASK_GAUGE_WRITE_OPTIONS;
    options.logical_name = "lfn://group/\"a\".100";
    lattask_field *gauge = make_gauge(make_setting((int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE));
    REQUIRE_OK(lattask_gauge_file_write(gauge, scratch_path("named"), &options));
    CHECK_TEXT(text_at(lattask_json("convert named copy --bits 32"), "logical_name"), options.logical_name);
    CHECK(json_object_get(lattask_json("convert named copy --format nersc"), "logical_name") == NULL);
}

static void convert_loses_nothing_when_it_fails(void)
{
    make_sample("4x4x4x4");
    REQUIRE(shell("cp " SAMPLE " kept && ln -s " SAMPLE " alias && mkdir out && echo old >out/file").status ==
            0);
    CHECK_REFUSED(lattask("convert " SAMPLE " ./" SAMPLE " --format milc"), 1, "same file");
    CHECK_REFUSED(lattask("convert " SAMPLE " alias --format milc"), 1, "same file");
    CHECK_REFUSED(lattask("convert " SAMPLE " absent/copy"), 1, "absent/copy: cannot write");
    CHECK_REFUSED(lattask("convert " SAMPLE " out"), 1, "out: cannot write");
    CHECK(shell("cmp " SAMPLE " kept").status == 0);

    /* A limit on file sizes stands in for a full disk. */
    CHECK_REFUSED(shell("ulimit -f 100; lattask convert " SAMPLE " out/file --overwrite --devices cpu"), 1,
                  "out/file: ");
    CHECK_TEXT(shell("ls -A out && cat out/file").out, "file\nold\n");
}

static void a_name_of_another_format_gets_a_warning(void)
{
    static const struct {
        const char *words, *file, *format;
        bool warns;
    } cases[] = {
        {"convert " SAMPLE, "a.nersc", "ildg", true},
        {"convert " SAMPLE " --format nersc", "b.nersc", "nersc", false},
        {"convert " SAMPLE " --format milc", "c.lime", "milc", true},
        {"convert " SAMPLE, "nersc", "ildg", false},
        {"smear " SAMPLE " --method ape --steps 1 --output", "d.nersc", "ildg", true},
        {"flow " SAMPLE " --action wilson --time 0 --output", "e.MILC", "ildg", true},
    };
    make_sample("4x4x4x4");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const outcome ran = lattask("%s %s", cases[i].words, cases[i].file);
        CHECK(ran.status == 0 && (strstr(ran.err, "despite the name") != NULL) == cases[i].warns);
        CHECK_TEXT(text_at(lattask_json("info %s", cases[i].file), "format"), cases[i].format);
    }
}

static void lattice_gives_the_extents_that_a_file_lacks(void)
{
    static const char *const jobs[] = {"pion %s --action naive --mass 2", "smear %s --method ape --steps 1",
                                       "flow %s --action wilson --time 0.02",
                                       "hadrons %s --action wilson --kappa 0.02 --tolerance 1e-3",
                                       "convert %s copy"};
    make_sample("4x6x4x8");
    REQUIRE(shell("at=$(grep -abo ildg-binary-data " SAMPLE " | cut -d: -f1) && "
                  "tail -c +$((at - 15)) " SAMPLE " >links")
                .status == 0);
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        CHECK_TEXT(dump_results(lattask_json(jobs[i], "links --lattice 4x6x4x8")),
                   dump_results(lattask_json(jobs[i], SAMPLE)));
    const char *const chain = "generate --lattice 4x6x4x8 --beta 6 --seed 1 --count 1 --thermalization 1";
    CHECK_TEXT(dump_at(lattask_json("%s --start links --output a", chain), "plaquettes"),
               dump_at(lattask_json("%s --start " SAMPLE " --output b", chain), "plaquettes"));

    CHECK_REFUSED(lattask("info links"), 1, "768 sites in 64 bits, but no extents (--lattice");
    CHECK_REFUSED(lattask("info links --lattice 4x6x4x16"), 1, "768 sites, but the extents given");
    CHECK_REFUSED(lattask("info " SAMPLE " --lattice 6x4x4x8"), 1, "the field is 4x6x4x8");
    CHECK_REFUSED(lattask("info links --lattice 4x6x4"), 2, "--lattice takes XxYxZxT");
    CHECK_REFUSED(lattask("convert " SAMPLE " links"), 1, "links exists");
}

static void openqcd_files_are_written_and_read(void)
{
    make_sample("6x4x4x8");
    json_t *original = lattask_json("info " SAMPLE " --no-reunitarize");
    json_t *converted = lattask_json("convert " SAMPLE " copy --format openqcd --no-reunitarize --tiles 2,3");
    CHECK_TEXT(text_at(converted, "format"), "openqcd");
    CHECK_TEXT(dump_at(converted, "checksums"), "{}");
    CHECK_TEXT(dump_results(lattask_json("convert copy back --no-reunitarize")), dump_results(original));
    CHECK_TEXT(dump_results(lattask_json("info copy --no-reunitarize")), dump_results(converted));
    CHECK_REFUSED(lattask("convert back copy --format openqcd"), 1, "copy exists (--overwrite");
    CHECK_REFUSED(lattask("smear back --method ape --steps 1 --output copy"), 1, "copy exists (--overwrite");
    lattask_json("convert back copy --format openqcd --overwrite");
    CHECK_REFUSED(lattask("convert " SAMPLE " copy --format openqcd --bits 32"), 2, "holds 64 bits");
    CHECK_REFUSED(lattask("convert " SAMPLE " copy --format ddalphaamg"), 2, "ildg|milc|nersc|openqcd");
}

static void a_step_replaces_only_its_own_openqcd_files(void)
{
    make_sample("4x4x4x4");
    const char *const line = "echo '{configurations: " SAMPLE ", steps: [{name: a, smear: "
                             "{method: ape, steps: %d, format: openqcd, output: field}}]}' >w.yaml";
    for (int steps = 1; steps <= 2; steps++) {
        REQUIRE(shell(line, steps).status == 0);
        lattask_json("run w.yaml --output out");
    }
    lattask_json("convert " SAMPLE " field --format openqcd --overwrite");
    REQUIRE(shell("cp field theirs").status == 0);
    CHECK_CONTAINS(lattask("run w.yaml --output out").err, "field exists (--overwrite");
    CHECK(shell("cmp field theirs").status == 0);
}

static void a_ddalphaamg_file_is_read_and_never_replaced_unasked(void)
{
    enum { SITES = 4 * 4 * 6 * 8 };
    double(*links)[18] = test_alloc(4 * SITES, sizeof *links);
    for (int i = 0; i < 4 * SITES; i++)
        links[i][0] = links[i][8] = links[i][16] = 1;
    /* The first links, along t and z, lower ten plaquettes to -1/3 and leave the one that they share. */
    links[0][0] = links[0][8] = links[1][0] = links[1][8] = -1;
    const double plaquette = 1 - 10 * 4.0 / 3 / (6 * SITES);
    FILE *file = fopen(scratch_path("field"), "wb");
    REQUIRE(file);
    CHECK(fwrite((int32_t[]){8, 6, 4, 4}, 4, 4, file) == 4 &&
          fwrite(&(double){3 * plaquette}, 8, 1, file) == 1 &&
          fwrite(links, sizeof *links, 4 * SITES, file) == 4 * SITES);
    REQUIRE(fclose(file) == 0);

    json_t *info = lattask_json("convert field copy");
    CHECK_TEXT(dump_at(info, "dims"), "[4,4,6,8]");
    CHECK_CLOSE(number_at(info, "plaq_spatial"), 1 - 4 * 4.0 / 3 / (3 * SITES), 1e-15);
    CHECK_CLOSE(mean_plaquette(info), plaquette, 1e-15);
    CHECK_TEXT(text_at(lattask_json("info field"), "format"), "ddalphaamg");
    CHECK_REFUSED(lattask("convert copy field"), 1, "field exists");
}

TEST_SUITE(TEST(openqcd_files_are_written_and_read), TEST(a_step_replaces_only_its_own_openqcd_files),
           TEST(a_ddalphaamg_file_is_read_and_never_replaced_unasked),
           TEST(lattice_gives_the_extents_that_a_file_lacks), TEST(a_name_of_another_format_gets_a_warning),
           TEST(info_on_unit_links), TEST(info_prints_the_librarys_numbers),
           TEST(convert_prints_as_info_does), TEST(convert_keeps_a_logical_name),
           TEST(stored_links_survive_a_round_trip), TEST(bad_files_are_named),
           TEST(a_checksum_can_be_overridden), TEST(each_contradiction_in_a_nersc_header_has_its_own_message),
           TEST(too_little_memory_for_reading_is_named_with_the_need),
           TEST(convert_loses_nothing_when_it_fails))
