#include "operators/io/vectors/eigen_contents.h"

#include "runtime/base/error.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <math.h>
#include <stdio.h>

const struct lt_stored_kind lt_stored_kinds[LT_KINDS] = {
    [LATTASK_SCALAR] = {"scalar", "lattask", "Real", 1},
    [LATTASK_COMPLEX] = {"complex", "lattask", "Complex", LT_SCALAR_REALS},
    [LATTASK_VECTOR] = {"vector", "USQCD", "ColorVector", LT_VECTOR_REALS},
    [LATTASK_SPINOR] = {"spinor", "USQCD", "DiracFermion", LT_SPINOR_REALS},
    [LATTASK_MATRIX] = {"matrix", "USQCD", "ColorMatrix", LT_MATRIX_REALS},
    [LATTASK_ALGEBRA] = {"algebra", "lattask", "Algebra", LT_GENERATOR_REALS},
};

const char *const lt_stored_parities[LATTASK_BOTH + 1] = {
    [LATTASK_EVEN] = "even", [LATTASK_ODD] = "odd", [LATTASK_BOTH] = "all"};

static struct lt_vector_record record_at(const lattask_eigen_header *header, int64_t offset, int member)
{
    return (struct lt_vector_record){.offset = offset,
                                     .box = lt_sites_of_parity(header->dims, header->parity),
                                     .bits = lt_bits(header->precision),
                                     .reals = lt_stored_kinds[header->kind].reals,
                                     .items = 1,
                                     .member = member};
}

int64_t lt_eigenvector_size(const lattask_eigen_header *header)
{
    const struct lt_vector_record record = record_at(header, 0, 0);
    return lt_vector_record_size(&record);
}

int lt_panel_records(const struct lt_eigen_contents *contents, int panel,
                     struct lt_vector_record records[LATTASK_PANEL])
{
    int count = 0;
    for (int i = panel * LATTASK_PANEL; i < contents->header.count && count < LATTASK_PANEL; i++, count++)
        records[count] = record_at(&contents->header, contents->entries[i].offset, count);
    return count;
}

bool lt_check_eigen_numbers(const struct lt_eigen_contents *contents, lattask_status status)
{
    const struct lt_signature *signature = &contents->signature;
    if (!isfinite(signature->mean) || !isfinite(signature->spread) || !isfinite(signature->cross[0]) ||
        !isfinite(signature->cross[1]))
        lt_fail(status, "the operator's signature is not finite");
    if (!isfinite(contents->tolerance) || !isfinite(contents->largest))
        lt_fail(status, "the tolerance or the largest eigenvalue is not finite");
    for (int i = 0; i < contents->header.count; i++)
        if (!isfinite(contents->entries[i].value) || !isfinite(contents->entries[i].residual))
            lt_fail(status, "eigenvalue %d or its residual is not finite", i);
    return lt_ok();
}

static uint32_t add_bytes(uint32_t crc, int descriptor, int64_t from, int64_t to)
{
    unsigned char bytes[4096];
    for (int64_t at = from; at < to && lt_ok(); at += (int64_t)sizeof bytes) {
        const size_t size = to - at < (int64_t)sizeof bytes ? (size_t)(to - at) : sizeof bytes;
        if (lt_check_read(lt_read_at(descriptor, at, bytes, size)))
            crc = libdeflate_crc32(crc, bytes, size);
    }
    return crc;
}

struct lt_seal lt_seal_of(int descriptor, const struct lt_eigen_contents *contents, int64_t offset)
{
    uint32_t crc = 0;
    int64_t from = 0;
    for (int i = 0; i < contents->header.count; i++) {
        crc = add_bytes(crc, descriptor, from, contents->entries[i].offset);
        from = contents->entries[i].offset + lt_eigenvector_size(&contents->header);
    }
    struct lt_seal seal;
    char text[sizeof seal.digits + 1];
    (void)snprintf(text, sizeof text, "%08" PRIx32, add_bytes(crc, descriptor, from, offset));
    memcpy(seal.digits, text, sizeof seal.digits);
    return seal;
}
