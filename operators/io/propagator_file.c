/* The public calls on propagator files. Errors about a file start with its path. */
#include <lattask/propagator_file.h>

#include "operators/io/output.h"
#include "operators/io/scidac_records.h"
#include "operators/io/vector_payload.h"
#include "operators/io/xml.h"
#include "operators/vector.h"
#include "runtime/error.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_INFO = 4096, MOST_RECORDS = 2 * LATTASK_MAX_BATCH };

/* USQCD's names for staggered and for Wilson propagators. */
static const struct kind {
    int reals;
    const char *field, *pairs, *prefix;
} kinds[2] = {{LT_VECTOR_REALS, "ColorVector", "USQCD_ColorVector_Source_Sink_Pairs", "usqcdKSProp"},
              {LT_SPINOR_REALS, "DiracFermion", "USQCD_DiracFermion_Source_Sink_Pairs", "usqcdProp"}};

static int64_t record_size(const lattask_lattice *lattice, const struct kind *kind, int bits)
{
    return lattask_lattice_volume(lattice) * kind->reals * bits / 8;
}

static void describe_solution(int descriptor, struct lt_lime_record *record, const struct kind *kind,
                              int member)
{
    if (kind->reals == LT_VECTOR_REALS)
        lt_scidac_append_xml(descriptor, record, LT_USER_FIELD_RECORD, LT_LIME_WITHIN,
                             "<usqcdKSPropInfo><version>1.0</version><color>%d</color>"
                             "<info>solution</info></usqcdKSPropInfo>",
                             member);
    else
        lt_scidac_append_xml(descriptor, record, LT_USER_FIELD_RECORD, LT_LIME_WITHIN,
                             "<usqcdPropInfo><version>1.0</version><spin>%d</spin><color>%d</color>"
                             "<info>solution</info></usqcdPropInfo>",
                             member / 3, member % 3);
}

/* Writes all but the vectors, whose places do not depend on the checksums. */
static void write_descriptions(int descriptor, const lattask_field *field, const char *info,
                               struct lt_vector_record *vectors, int count)
{
    const struct kind *kind = &kinds[lt_member_kind(field) == LT_SPINOR];
    struct lt_lime_record record = {0};
    lt_scidac_append_extents(descriptor, &record, field->lattice->dims);
    lt_scidac_append_xml(descriptor, &record, LT_USER_FILE_RECORD, LT_LIME_LAST,
                         "<%sFile><version>1.0</version><type>%s</type><info>%s</info></%sFile>",
                         kind->prefix, kind->pairs, info, kind->prefix);
    for (int i = 0; i < count; i++) {
        lt_scidac_append_type(descriptor, &record, kind->field, vectors[i].bits, kind->reals, 1);
        if (i % 2 == 0)
            lt_scidac_append_xml(
                descriptor, &record, LT_USER_FIELD_RECORD, LT_LIME_WITHIN,
                "<usqcdSourceInfo><version>1.0</version><info>source</info></usqcdSourceInfo>");
        else
            describe_solution(descriptor, &record, kind, i / 2);
        lt_lime_append(descriptor, &record, LT_SCIDAC_DATA, LT_LIME_WITHIN, NULL,
                       record_size(field->lattice, kind, vectors[i].bits));
        vectors[i].data = record;
        lt_scidac_append_checksums(descriptor, &record,
                                   (const uint32_t[]){vectors[i].checksums[0], vectors[i].checksums[1]});
    }
}

static void write_file(const struct lt_output *output, const lattask_propagator *propagator, int bits,
                       const char *info)
{
    const int count = 2 * propagator->count;
    struct lt_vector_record vectors[MOST_RECORDS] = {0};
    for (int i = 0; i < count; i++)
        vectors[i].bits = bits;
    write_descriptions(output->describing, propagator->source, info, vectors, count);
    lt_vectors_write(output->descriptor, propagator->source, propagator->first, propagator->count, vectors,
                     2);
    lt_vectors_write(output->descriptor, propagator->solution, propagator->first, propagator->count,
                     vectors + 1, 2);
    if (lt_ok())
        write_descriptions(output->describing, propagator->source, info, vectors, count);
}

static bool check_propagator(const lattask_propagator *p)
{
    return lt_require_fermion(p->source, "the source") && lt_require_fermion(p->solution, "the solution") &&
           lt_require_alike(p->source, "the source", p->solution, "the solution") &&
           LT_REQUIRE(p->source->shape.precision == LATTASK_DOUBLE, "a propagator is in double precision") &&
           LT_REQUIRE(p->source->shape.parity == LATTASK_BOTH && p->solution->shape.parity == LATTASK_BOTH,
                      "a propagator needs both parities") &&
           LT_REQUIRE(p->first >= 0 && p->count >= 1 && p->count <= p->source->shape.batch - p->first,
                      "%d members from number %d on are not within a batch of %d", p->count, p->first,
                      p->source->shape.batch);
}

lattask_status lattask_propagator_write(const lattask_propagator *propagator, const char *path, int bits,
                                        const char *info)
{
    if (!LT_GIVEN(propagator) || !LT_GIVEN(path) || !check_propagator(propagator) ||
        !LT_REQUIRE(bits == 32 || bits == 64, "a file has 32 or 64 bits, not %d", bits) ||
        !LT_REQUIRE(info == NULL || strnlen(info, LONGEST_INFO + 1) <= LONGEST_INFO,
                    "info is longer than %d bytes", LONGEST_INFO))
        return lt_finish();
    char *escaped = lt_xml_escape(info != NULL ? info : "");
    if (escaped == NULL) {
        lt_blame("info");
        return lt_finish();
    }
    struct lt_output output;
    if (lt_output_begin(&output, path, propagator->source->lattice->runtime))
        write_file(&output, propagator, bits, escaped);
    lt_output_end(&output);
    free(escaped);
    lt_blame(path);
    return lt_finish();
}

/* What a file's descriptions say. */
struct contents {
    const struct kind *kind; /* of the first field */
    bool has_extents, in_pairs;
    int count;
    struct lt_vector_record vectors[MOST_RECORDS];
    struct lt_lime_record checksums[MOST_RECORDS];
};

static bool check_extents(const struct lt_input *input, const struct lt_lime_record *record,
                          const int dims[4])
{
    int64_t found[4];
    if (!lt_scidac_extents(input, record, found))
        return false;
    return LT_REQUIRE(
        found[0] == dims[0] && found[1] == dims[1] && found[2] == dims[2] && found[3] == dims[3],
        "the field is %" PRId64 "x%" PRId64 "x%" PRId64 "x%" PRId64 ", but the lattice is %dx%dx%dx%d",
        found[0], found[1], found[2], found[3], dims[0], dims[1], dims[2], dims[3]);
}

static void add_vector(struct contents *file, const struct lt_input *input, const lattask_lattice *lattice,
                       const struct lt_lime_record *type, const struct lt_lime_record *data)
{
    const int bits = lt_scidac_bits(input, type);
    const struct lt_xml_value name = lt_xml_find(input, type, "datatype");
    if (file->count == 0)
        file->kind = &kinds[data->size == record_size(lattice, &kinds[1], bits)];
    if (!file->has_extents)
        lt_fail(LATTASK_ERROR_FORMAT, "no " LT_FILE_RECORD " record gives the extents");
    else if (bits == 0 || data->size != record_size(lattice, file->kind, bits))
        lt_fail(LATTASK_ERROR_FORMAT, "field %d, of type \"%s\", is not one %s at each site", file->count,
                name.text, file->count == 0 ? "colour vector or spinor" : file->kind->field);
    else if (file->count == (file->in_pairs ? MOST_RECORDS : LATTASK_MAX_BATCH))
        lt_fail(LATTASK_ERROR_FORMAT, "holds more solutions than a batch can, which is %d",
                LATTASK_MAX_BATCH);
    else
        file->vectors[file->count++] = (struct lt_vector_record){*data, .bits = bits};
}

static bool names_pairs(const char *type)
{
    return strcmp(type, kinds[0].pairs) == 0 || strcmp(type, kinds[1].pairs) == 0;
}

static void list_contents(struct contents *file, const struct lt_input *input, const lattask_lattice *lattice)
{
    struct lt_lime_record type = {0};
    for (struct lt_lime_record record = {0}; lt_lime_next(input, &record);) {
        if (lt_lime_is(&record, LT_FILE_RECORD))
            file->has_extents = check_extents(input, &record, lattice->dims);
        else if (lt_lime_is(&record, LT_USER_FILE_RECORD))
            file->in_pairs = names_pairs(lt_xml_find(input, &record, "type").text);
        else if (lt_lime_is(&record, LT_FIELD_RECORD))
            type = record;
        else if (lt_lime_is(&record, LT_SCIDAC_DATA))
            add_vector(file, input, lattice, &type, &record);
        else if (lt_lime_is(&record, LT_CHECKSUM_RECORD) && file->count > 0)
            file->checksums[file->count - 1] = record;
    }
    if (file->count == 0)
        lt_fail(LATTASK_ERROR_FORMAT, "holds no SciDAC colour vector or spinor");
    else if (file->in_pairs && file->count % 2 != 0)
        lt_fail(LATTASK_ERROR_FORMAT, "truncated: its last source has no solution");
}

static void verify(const struct contents *file, const struct lt_input *input)
{
    for (int i = 0; i < file->count && lt_ok(); i++) {
        uint32_t stated[2];
        if (!lt_scidac_checksums(input, &file->checksums[i], stated))
            lt_fail(LATTASK_ERROR_FORMAT, "truncated or damaged: field %d has no checksum", i);
        else if (stated[0] != file->vectors[i].checksums[0] || stated[1] != file->vectors[i].checksums[1])
            lt_fail(LATTASK_ERROR_CHECKSUM, "field %d has a wrong checksum", i);
    }
}

static void read_file(const struct lt_input *input, lattask_lattice *lattice, lattask_propagator *propagator)
{
    struct contents file = {.kind = kinds};
    list_contents(&file, input, lattice);
    const int stride = file.in_pairs ? 2 : 1;
    propagator->count = file.count / stride;
    propagator->solution = lt_field_new(
        lattice, (struct lt_shape){LATTASK_DOUBLE, LATTASK_BOTH, propagator->count, file.kind->reals});
    lt_vectors_read(input->descriptor, propagator->solution, file.vectors + stride - 1, stride);
    if (file.in_pairs) {
        propagator->source = lt_field_like(propagator->solution);
        lt_vectors_read(input->descriptor, propagator->source, file.vectors, stride);
    }
    verify(&file, input);
    propagator->source = lt_field_if_ok(propagator->source);
    propagator->solution = lt_field_if_ok(propagator->solution);
}

lattask_status lattask_propagator_read(const char *path, lattask_lattice *lattice,
                                       lattask_propagator *propagator)
{
    if (!LT_GIVEN(propagator))
        return lt_finish();
    *propagator = (lattask_propagator){0};
    if (!LT_GIVEN(path) || !LT_GIVEN(lattice))
        return lt_finish();
    struct lt_input input;
    if (lt_input_open(&input, path))
        read_file(&input, lattice, propagator);
    lt_input_close(&input);
    lt_blame(path);
    return lt_finish();
}
