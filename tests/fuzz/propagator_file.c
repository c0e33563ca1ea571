/* Fuzzes the reader of propagator files, from point sources of vectors and spinors. */
#include "tests/fuzz/input.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) // NOLINT(readability-non-const-parameter)
{
    (void)argc, (void)argv;
    for (int spins = 0; spins < 2; spins++) {
        lattask_field *field = NULL;
        expect((spins ? lattask_spinor_create : lattask_vector_create)(
                   fuzzed_lattice(), LATTASK_DOUBLE, LATTASK_BOTH, 2, &field) == LATTASK_OK);
        expect(lattask_point_source(field, (int[4]){0}) == LATTASK_OK);
        for (int count = 1; count <= 2; count++) {
            const lattask_propagator propagator = {field, field, 0, count};
            expect(lattask_propagator_write(&propagator, FUZZED_FILE, 32 * count, "a seed") == LATTASK_OK);
            add_seed();
        }
        lattask_field_free(field);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unfold(data, size);
    lattask_propagator propagator = {0};
    const lattask_status status = lattask_propagator_read(FUZZED_FILE, fuzzed_lattice(), &propagator);
    expect_read_or_refused(status);
    expect((status == LATTASK_OK) == (propagator.solution != NULL));
    lattask_field_free(propagator.source);
    lattask_field_free(propagator.solution);
    return 0;
}
