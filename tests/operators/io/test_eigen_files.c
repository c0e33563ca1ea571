/* Files of eigenpairs: what is in their bytes, what comes back, and for which operators. */
#include "tests/operators/io/eigenpairs.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

static const int SMALL[4] = {4, 4, 4, 4};

static void every_space_comes_back_on_another_tiling(void)
{
    static const int dims[4] = {6, 4, 4, 6}, counts[] = {1, 12, 13, 5, 25};
    static const lattask_kind kinds[] = {LATTASK_SCALAR, LATTASK_COMPLEX, LATTASK_VECTOR,
                                         LATTASK_SPINOR, LATTASK_MATRIX,  LATTASK_ALGEBRA};
    const setting whole = make_setting(dims, 1, 1, LATTASK_DOUBLE),
                  cut = make_setting(dims, 2, 3, LATTASK_DOUBLE);
    for (size_t turn = 0; turn < COUNT_OF(kinds) * 6; turn++) {
        const size_t mark = defer_mark();
        const lattask_kind kind = kinds[turn / 6];
        const lattask_parity parity = (lattask_parity)(LATTASK_EVEN + turn % 3);
        const lattask_precision precision = turn % 2 == 0 ? LATTASK_DOUBLE : LATTASK_SINGLE;
        const int count = counts[turn % COUNT_OF(counts)];
        test_context("kind %u, parity %u, precision %u, %d vectors", kind, parity, precision, count);
        const lattask_eigenpairs *pairs = sample_pairs(identity_on(whole, kind, parity), precision, count);
        const blob file = file_of_pairs(pairs, "first", NULL);
        const lattask_eigenpairs *read = read_pairs(scratch_path("first"), identity_on(cut, kind, parity));
        check_same_pairs(read, pairs);
        CHECK(same_bytes(file_of_pairs(read, "second", NULL), file));

        lattask_eigen_header header = {.size = sizeof header};
        REQUIRE_OK(lattask_eigenpairs_inspect(scratch_path("first"), &header));
        CHECK(memcmp(header.dims, dims, sizeof dims) == 0 && header.kind == kind && header.parity == parity);
        CHECK(header.precision == precision && header.count == count && header.info[0] == '\0');
        release_to(mark);
    }
}

/* Vector 1, in single precision. */
static blob stored_sites(const lattask_eigenpairs *pairs, const int dims[4], lattask_parity parity)
{
    const blob panel = panel_values(pairs, 0);
    blob stored = {test_alloc(panel.size, 1), 0};
    for (int site = 0; site < dims[0] * dims[1] * dims[2] * dims[3]; site++) {
        int sum = 0;
        for (int mu = 0, rest = site; mu < 4; rest /= dims[mu++])
            sum += rest % dims[mu];
        for (int k = 0; k < 6 && (parity & (sum % 2 == 0 ? LATTASK_EVEN : LATTASK_ODD));
             k++, stored.size += 4) {
            const float real = (float)((const double *)panel.bytes)[(site * LATTASK_PANEL + 1) * 6 + k];
            uint32_t word;
            memcpy(&word, &real, sizeof word);
            put_integer(stored.bytes + stored.size, word, 4, true);
        }
    }
    return stored;
}

/* Planes have enough sites for each rotation of the checksums to come an odd and an even number of times. */
static void the_bytes_are_scidacs(void)
{
    enum { SITE_BYTES = 24, TYPE_BYTES = 128 };
    static const int dims[4] = {14, 10, 4, 4};
    const setting on = make_setting(dims, 2, 2, LATTASK_DOUBLE);
    for (lattask_parity parity = LATTASK_EVEN; parity <= LATTASK_BOTH; parity++) {
        const lattask_eigenpairs *pairs =
            sample_pairs(identity_on(on, LATTASK_VECTOR, parity), LATTASK_SINGLE, 2);
        const blob file = file_of_pairs(pairs, "pairs", NULL), expected = stored_sites(pairs, dims, parity);
        CHECK(position(file, parity == LATTASK_BOTH ? "<dims>14 10 4 4 <" : "<dims>7 10 4 4 <") <
              position(file, "<lattice>14 10 4 4</lattice><kind>vector</kind>"));
        CHECK(position(file, "<Nvecs>2</Nvecs>") < position(file, "<datatype>USQCD_F3_ColorVector<"));
        CHECK(file.size < 2 * expected.size + 4096);

        const size_t label = position(file, "<eigVal>1.4285714285714285e-01</eigVal>");
        const blob rest = {file.bytes + label, file.size - label};
        const size_t data = position(rest, "scidac-binary-data") + TYPE_BYTES;
        CHECK(same_bytes((blob){rest.bytes + data, expected.size}, expected));
        uint32_t suma = 0, sumb = 0;
        for (size_t site = 0; site < expected.size / SITE_BYTES; site++) {
            const uint32_t crc = (uint32_t)crc32(0, expected.bytes + site * SITE_BYTES, SITE_BYTES);
            suma ^= rotate_left(crc, site % 29);
            sumb ^= rotate_left(crc, site % 31);
        }
        CHECK(position(rest, test_format("<suma>%08x</suma><sumb>%08x</sumb>", suma, sumb)) > data);
    }
}

static void info_comes_back_as_it_was(void)
{
    lattask_operator *a = identity_on(make_setting(SMALL, 1, 1, LATTASK_DOUBLE), LATTASK_SCALAR, LATTASK_ODD);
    const lattask_eigenpairs *pairs = sample_pairs(a, LATTASK_SINGLE, 1);
    const char *longest = memset(test_alloc(LATTASK_MAX_EIGEN_INFO + 1, 1), '"', LATTASK_MAX_EIGEN_INFO);
    const char *const texts[] = {" \xce\xb5 = 0\r\n\t", "</info><Nvecs>9</Nvecs> &amp; <!-- ]]>", longest};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        lattask_eigen_header header = {.size = sizeof header};
        file_of_pairs(pairs, "pairs", texts[i]);
        REQUIRE_OK(lattask_eigenpairs_inspect(scratch_path("pairs"), &header));
        CHECK(strcmp(header.info, texts[i]) == 0 && header.count == 1);
    }
    CHECK_FAILS(lattask_eigenpairs_inspect(scratch_path("pairs"), &(lattask_eigen_header){0}),
                LATTASK_ERROR_ARGUMENT, "size 0");
}

static lattask_operator *quarks_on(setting on, unsigned seed, lattask_staggered_options options, double mass)
{
    return staggered_operator(make_links(upload(on, ref_random_gauge(on.dims, seed, 0.3)), options), mass,
                              LATTASK_EVEN);
}

static void only_the_mass_may_differ(void)
{
    const setting on = make_setting(SMALL, 1, 1, LATTASK_DOUBLE),
                  cut = make_setting(SMALL, 2, 2, LATTASK_DOUBLE);
    const lattask_staggered_options hisq = action_options(LATTASK_HISQ);
    lattask_staggered_options charm = hisq, periodic = hisq;
    charm.naik_epsilon = -0.01;
    periodic.time_boundary = LATTASK_PERIODIC;
    const lattask_eigenpairs *pairs = sample_pairs(quarks_on(on, 1, hisq, 0), LATTASK_SINGLE, 3);
    const blob file = file_of_pairs(pairs, "pairs", "hisq on a.ildg");
    check_same_pairs(read_pairs(scratch_path("pairs"), quarks_on(cut, 1, hisq, 0.7)), pairs);

    /* Reading this one's vectors would give another error. */
    file.bytes[position(file, "scidac-binary-data") + 200] ^= 1;
    const char *path = save("pairs", file);
    const struct {
        lattask_operator *a;
        const char *cause;
    } others[] = {
        {quarks_on(on, 2, hisq, 0), "another gauge field or operator"},
        {quarks_on(on, 1, action_options(LATTASK_ASQTAD), 0), "another gauge field or operator"},
        {quarks_on(on, 1, charm, 0), "another gauge field or operator"},
        {quarks_on(on, 1, periodic, 0), "another gauge field or operator"},
        {identity_on(on, LATTASK_VECTOR, LATTASK_ODD), "on even sites, but the operator is on odd sites"},
        {identity_on(on, LATTASK_SPINOR, LATTASK_EVEN),
         "vector fields, but the operator takes spinor fields"},
        {identity_on(make_setting(DIMS, 1, 1, LATTASK_DOUBLE), LATTASK_VECTOR, LATTASK_EVEN),
         "4x4x4x4, but the lattice is 4x6x8x10"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        test_context("operator %zu", i);
        check_pairs_refused(path, others[i].a, LATTASK_ERROR_ARGUMENT,
                            test_format("%s; the file says it is for: hisq on a.ildg", others[i].cause));
    }
    file_of_pairs(pairs, "pairs", NULL);
    check_pairs_refused(path, others[0].a, LATTASK_ERROR_ARGUMENT, others[0].cause);
    CHECK(strstr(lattask_error_message(), "says") == NULL);
}

static void a_failed_write_keeps_the_old_file(void)
{
    lattask_operator *a =
        identity_on(make_setting(SMALL, 1, 2, LATTASK_DOUBLE), LATTASK_VECTOR, LATTASK_EVEN);
    lattask_eigenpairs *pairs = sample_pairs(a, LATTASK_SINGLE, 13);
    const size_t size = file_of_pairs(pairs, "kept", NULL).size, limits[] = {10, size / 2, size - 1};
    const char *path = save("kept", text_blob("old"));
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        limit_file_size(limits[i]);
        const lattask_status status = lattask_eigenpairs_write(pairs, path, NULL);
        lift_file_size_limit();
        CHECK_FAILS(status, LATTASK_ERROR_FILE, test_format("%s: cannot write: File too large", path));
    }
    CHECK_FAILS(lattask_eigenpairs_write(NULL, path, NULL), LATTASK_ERROR_ARGUMENT, "NULL");
    CHECK_FAILS(lattask_eigenpairs_write(pairs, path, "\xff"), LATTASK_ERROR_ARGUMENT, "UTF-8");
    CHECK_FAILS(lattask_eigenpairs_write(pairs, path, test_format("%4097s", "")), LATTASK_ERROR_ARGUMENT,
                "longer than 4096");
    CHECK_FAILS(lattask_eigenpairs_write(pairs, scratch_path("no/folder"), NULL), LATTASK_ERROR_FILE,
                "no/folder");
    pairs->values[12] = NAN;
    CHECK_FAILS(lattask_eigenpairs_write(pairs, path, NULL), LATTASK_ERROR_NUMERIC, "eigenvalue 12");
    CHECK(same_bytes(load(path), text_blob("old")));
    CHECK(files_in_scratch_folder() == 1);
}

TEST_SUITE(TEST(every_space_comes_back_on_another_tiling), TEST(the_bytes_are_scidacs),
           TEST(info_comes_back_as_it_was), TEST(only_the_mass_may_differ),
           TEST(a_failed_write_keeps_the_old_file))
