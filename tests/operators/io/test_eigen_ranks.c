/* Files of eigenpairs pass between one process and several ranks, for which this program starts itself. */
#include "tests/operators/io/eigenpairs.h"
#include "tests/support/ranks.h"

/* A plane of a vector covers whole pages of the file, and shares two. */
static const int WIDE[4] = {20, 22, 4, 6};
enum { COUNT = 14 };

static lattask_operator *operator_on(int z_tiles, int t_tiles)
{
    return identity_on(make_setting(WIDE, z_tiles, t_tiles, LATTASK_DOUBLE), LATTASK_VECTOR, LATTASK_ODD);
}

static void copy_and_refuse(void)
{
    const char *folder = ranks_folder();
    spread_test_runtime(test_runtime_options());
    lattask_operator *a = operator_on(1, 3);
    check_pairs_refused(test_format("%s/damaged", folder), a, LATTASK_ERROR_CHECKSUM, "eigenvector 13");
    const lattask_eigenpairs *pairs = read_pairs(test_format("%s/first", folder), a);
    REQUIRE_OK(lattask_eigenpairs_write(pairs, test_format("%s/copied", folder), "text"));
    REQUIRE_OK(lattask_eigenpairs_write(sample_pairs(operator_on(2, 2), LATTASK_DOUBLE, COUNT),
                                        test_format("%s/made", folder), "text"));
}

static void ranks_read_and_write_one_process_bytes(void)
{
    const blob file = file_of_pairs(sample_pairs(operator_on(1, 1), LATTASK_DOUBLE, COUNT), "first", "text"),
               damaged = copy_of(file.bytes, file.size);
    damaged.bytes[file.size - 1000] ^= 1;
    save("damaged", damaged);
    for (int ranks = 2; ranks <= 3; ranks++) {
        run_on_ranks(ranks, "copy_and_refuse");
        CHECK(same_bytes(load(scratch_path("copied")), file));
        CHECK(same_bytes(load(scratch_path("made")), file));
        CHECK(unlink(scratch_path("copied")) == 0 && unlink(scratch_path("made")) == 0);
    }
}

int main(int argc, char **argv)
{
    if (ranks_folder() != NULL)
        return run_suite_as_a_rank(&TEST(copy_and_refuse), 1, argc, argv);
    return run_suite(&TEST(ranks_read_and_write_one_process_bytes), 1, argc, argv);
}
