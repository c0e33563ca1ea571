/* Fuzzes the reader of files of eigenpairs, from vectors of the identity on the even sites. */
#include "operators/eigen/pairs.h"
#include "tests/fuzz/input.h"

static lattask_operator *identity;

static lattask_status copy(void *context, const lattask_product *product)
{
    (void)context;
    return lattask_field_copy(product->out, product->in);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) // NOLINT(readability-non-const-parameter)
{
    (void)argc, (void)argv;
    lattask_operator_definition definition = LATTASK_OPERATOR_DEFINITION;
    definition.space = (lattask_space){fuzzed_lattice(), LATTASK_VECTOR, LATTASK_EVEN};
    definition.apply = copy;
    expect(lattask_operator_create(&definition, &identity) == LATTASK_OK);
    for (int count = 1; count <= 2; count++) {
        lattask_subspace *vectors = NULL;
        expect(lattask_subspace_create(definition.space, count == 1 ? LATTASK_DOUBLE : LATTASK_SINGLE, count,
                                       &vectors) == LATTASK_OK);
        lattask_eigenpairs *pairs = lt_eigenpairs_new(vectors);
        pairs->signature = lt_signature_of(identity);
        expect(lattask_eigenpairs_write(pairs, FUZZED_FILE, "a <seed>") == LATTASK_OK);
        add_seed();
        lattask_eigenpairs_free(pairs);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unfold(data, size);
    lattask_eigen_header header = {.size = sizeof header};
    const lattask_status inspected = lattask_eigenpairs_inspect(FUZZED_FILE, &header);
    expect_read_or_refused(inspected);

    lattask_eigenpairs *pairs = NULL;
    const lattask_status status = lattask_eigenpairs_read(FUZZED_FILE, identity, &pairs);
    expect_read_or_refused(status);
    expect((status == LATTASK_OK) == (pairs != NULL));
    expect(inspected == LATTASK_OK ? pairs == NULL || pairs->info.count == header.count
                                   : status == inspected);
    lattask_eigenpairs_free(pairs);
    return 0;
}
