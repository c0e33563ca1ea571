/* The public calls that read files of eigenpairs. Errors about a file start with its path. */
#include "operators/io/vectors/eigen_listing.h"
#include "runtime/base/error.h"

#include <stdio.h>
#include <stdlib.h>

static void require_space(const lattask_eigen_header *header, lattask_space space)
{
    const int *found = header->dims, *dims = space.lattice->dims;
    LT_REQUIRE(memcmp(found, dims, sizeof header->dims) == 0,
               "the eigenvectors are %dx%dx%dx%d, but the lattice is %dx%dx%dx%d", found[0], found[1],
               found[2], found[3], dims[0], dims[1], dims[2], dims[3]);
    LT_REQUIRE(header->kind == space.kind, "the eigenvectors are %s fields, but the operator takes %s fields",
               lt_stored_kinds[header->kind].name, lt_stored_kinds[space.kind].name);
    LT_REQUIRE(header->parity == space.parity,
               "the eigenvectors are on %s sites, but the operator is on %s sites",
               lt_stored_parities[header->parity], lt_stored_parities[space.parity]);
}

static void require_room(const lattask_eigen_header *header, lattask_space space)
{
    char purpose[48];
    (void)snprintf(purpose, sizeof purpose, "reading %d eigenvectors", header->count);
    lt_require_panels(space, header->precision, lt_panels_for(header->count), purpose);
}

/* The signature comes last, since it alone takes work. */
static bool check_suits(const struct lt_eigen_contents *contents, lattask_operator *a)
{
    const lattask_space space = a->definition.space;
    require_space(&contents->header, space);
    require_room(&contents->header, space);
    if (lt_agree(&space.lattice->runtime->ranks))
        (void)lt_shift_from(contents->signature, a);
    const lattask_status status = lt_finish();
    if (status == LATTASK_ERROR_ARGUMENT && contents->header.info[0] != '\0')
        lt_fail(status, "%s; the file says it is for: %s", lattask_error_message(), contents->header.info);
    return lt_try(status);
}

/* Its vectors have no content yet. */
static lattask_eigenpairs *pairs_of(const struct lt_eigen_contents *contents, lattask_space space)
{
    lattask_subspace *vectors = lt_subspace_new(space, contents->header.precision, contents->header.count);
    lattask_eigenpairs *pairs = vectors != NULL ? lt_eigenpairs_new(vectors) : NULL;
    if (pairs == NULL)
        return NULL;
    pairs->info.converged = contents->converged;
    pairs->info.products = contents->products;
    pairs->info.tolerance = contents->tolerance;
    pairs->info.largest = contents->largest;
    pairs->signature = contents->signature;
    for (int i = 0; i < contents->header.count; i++) {
        pairs->values[i] = contents->entries[i].value;
        pairs->residuals[i] = contents->entries[i].residual;
    }
    return pairs;
}

static void read_panel(const struct lt_input *input, const struct lt_eigen_contents *contents, int panel,
                       lattask_subspace *v)
{
    struct lt_vector_record records[LATTASK_PANEL];
    const int count = lt_panel_records(contents, panel, records);
    lt_vectors_read(input->descriptor, v->panels[panel], records, count);
    for (int i = 0, number = panel * LATTASK_PANEL; i < count; i++, number++) {
        const uint32_t *stated = contents->entries[number].checksums;
        if (stated[0] != records[i].checksums[0] || stated[1] != records[i].checksums[1])
            lt_fail(LATTASK_ERROR_CHECKSUM, "damaged: eigenvector %d has a wrong checksum", number);
    }
}

static lattask_eigenpairs *read_pairs(const struct lt_input *input, const struct lt_eigen_contents *contents,
                                      lattask_space space)
{
    lattask_eigenpairs *pairs = pairs_of(contents, space);
    for (int panel = 0;
         lt_agree(&space.lattice->runtime->ranks) && panel < lt_panels_for(contents->header.count); panel++)
        read_panel(input, contents, panel, pairs->vectors);
    if (lt_ok())
        return pairs;
    lattask_eigenpairs_free(pairs);
    return NULL;
}

lattask_status lattask_eigenpairs_read(const char *path, lattask_operator *a, lattask_eigenpairs **pairs)
{
    if (!LT_GIVEN(pairs))
        return lt_finish();
    *pairs = NULL;
    if (!LT_GIVEN(path) || !LT_GIVEN(a))
        return lt_finish();
    const lattask_space space = a->definition.space;
    struct lt_input input;
    struct lt_eigen_contents *contents = lt_input_open(&input, path) ? lt_list_eigenpairs(&input) : NULL;
    if (lt_agree(&space.lattice->runtime->ranks) && contents != NULL && check_suits(contents, a))
        *pairs = read_pairs(&input, contents, space);
    free(contents);
    lt_input_close(&input);
    lt_blame(path);
    return lt_finish();
}

lattask_status lattask_eigenpairs_inspect(const char *path, lattask_eigen_header *header)
{
    if (!LT_GIVEN(path) || !LT_GIVEN(header) ||
        !LT_REQUIRE(header->size > sizeof header->size, "the header has size %zu: set it to its sizeof",
                    header->size))
        return lt_finish();
    struct lt_input input;
    struct lt_eigen_contents *contents = lt_input_open(&input, path) ? lt_list_eigenpairs(&input) : NULL;
    if (contents != NULL)
        lt_give_description(header, &contents->header, sizeof contents->header);
    free(contents);
    lt_input_close(&input);
    lt_blame(path);
    return lt_finish();
}
