/* The public calls on propagator files. Errors about a file start with its path. */
#include <lattask/propagator_file.h>

#include "operators/fields/space.h"
#include "operators/io/output.h"
#include "operators/io/scidac_records.h"
#include "operators/io/vectors/propagator_contents.h"
#include "operators/io/xml.h"
#include "runtime/base/error.h"
#include "runtime/ranks/ranks.h"

#include <stdlib.h>

enum { LONGEST_INFO = 4096 };

/* USQCD's names for staggered and for Wilson propagators. */
static const struct kind {
    int reals;
    const char *field, *pairs, *prefix;
} kinds[2] = {{LT_VECTOR_REALS, "ColorVector", LT_VECTOR_PAIRS, "usqcdKSProp"},
              {LT_SPINOR_REALS, "DiracFermion", LT_SPINOR_PAIRS, "usqcdProp"}};

static void describe_solution(struct lt_sink *sink, struct lt_lime_record *record, const struct kind *kind,
                              int member)
{
    if (kind->reals == LT_VECTOR_REALS)
        lt_scidac_append_xml(sink, record, LT_USER_FIELD_RECORD, LT_LIME_WITHIN,
                             "<usqcdKSPropInfo><version>1.0</version><color>%d</color>"
                             "<info>solution</info></usqcdKSPropInfo>",
                             member);
    else
        lt_scidac_append_xml(sink, record, LT_USER_FIELD_RECORD, LT_LIME_WITHIN,
                             "<usqcdPropInfo><version>1.0</version><spin>%d</spin><color>%d</color>"
                             "<info>solution</info></usqcdPropInfo>",
                             member / 3, member % 3);
}

static void append_data(struct lt_sink *sink, struct lt_lime_record *record, struct lt_vector_record *vector)
{
    lt_lime_append(sink, record, LT_SCIDAC_DATA, LT_LIME_WITHIN, NULL, lt_vector_record_size(vector));
    vector->offset = record->offset;
    lt_scidac_append_checksums(sink, record, (const uint32_t[]){vector->checksums[0], vector->checksums[1]});
}

/* Writes all but the vectors, whose places do not depend on the checksums. */
static void write_descriptions(struct lt_sink *sink, const lattask_propagator *propagator, const char *info,
                               struct lt_vector_record *sources, struct lt_vector_record *solutions)
{
    const struct kind *kind = &kinds[propagator->source->shape.kind == LATTASK_SPINOR];
    struct lt_lime_record record = {0};
    lt_scidac_append_extents(sink, &record, propagator->source->lattice->dims);
    lt_scidac_append_xml(sink, &record, LT_USER_FILE_RECORD, LT_LIME_LAST,
                         "<%sFile><version>1.0</version><type>%s</type><info>%s</info></%sFile>",
                         kind->prefix, kind->pairs, info, kind->prefix);
    for (int i = 0; i < propagator->count; i++) {
        lt_scidac_append_type(sink, &record, "USQCD", kind->field, sources[i].bits, kind->reals, 1);
        lt_scidac_append_xml(sink, &record, LT_USER_FIELD_RECORD, LT_LIME_WITHIN,
                             "<usqcdSourceInfo><version>1.0</version><info>source</info></usqcdSourceInfo>");
        append_data(sink, &record, &sources[i]);
        lt_scidac_append_type(sink, &record, "USQCD", kind->field, solutions[i].bits, kind->reals, 1);
        describe_solution(sink, &record, kind, i);
        append_data(sink, &record, &solutions[i]);
    }
}

static void write_file(struct lt_output *output, const lattask_propagator *propagator, int bits,
                       const char *info)
{
    struct lt_vector_record sources[LATTASK_MAX_BATCH], solutions[LATTASK_MAX_BATCH];
    for (int i = 0; i < propagator->count; i++)
        sources[i] = solutions[i] =
            (struct lt_vector_record){.box = lt_all_sites(propagator->source->lattice->dims),
                                      .bits = bits,
                                      .reals = propagator->source->shape.member_reals,
                                      .items = 1,
                                      .member = propagator->first + i};
    write_descriptions(NULL, propagator, info, sources, solutions);
    lt_vectors_write(&output->sink, propagator->source, sources, propagator->count);
    lt_vectors_write(&output->sink, propagator->solution, solutions, propagator->count);
    if (lt_ok())
        write_descriptions(output->describing, propagator, info, sources, solutions);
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
        !LT_REQUIRE(bits == 32 || bits == 64, "a file has 32 or 64 bits, not %d", bits))
        return lt_finish();
    char *escaped = lt_xml_escape(info != NULL ? info : "", LONGEST_INFO);
    lt_blame("info");
    if (!lt_agree(&propagator->source->lattice->runtime->ranks)) {
        free(escaped);
        return lt_finish();
    }
    struct lt_output output;
    if (lt_output_begin(&output, path, &propagator->source->lattice->runtime->ranks))
        write_file(&output, propagator, bits, escaped);
    lt_output_end(&output);
    free(escaped);
    lt_blame(path);
    return lt_finish();
}

/* NULL where the list is empty. */
static lattask_field *read_field(const struct lt_input *input, lattask_lattice *lattice,
                                 const struct lt_propagator_contents *contents, struct lt_record_list *list)
{
    if (list->count == 0)
        return NULL;
    lattask_field *field = lt_field_of(
        (lattask_space){lattice, contents->member_reals == LT_SPINOR_REALS ? LATTASK_SPINOR : LATTASK_VECTOR,
                        LATTASK_BOTH},
        LATTASK_DOUBLE, contents->members);
    if (lt_agree(&lattice->runtime->ranks))
        lt_vectors_read(input->descriptor, field, list->records, list->count);
    for (int i = 0; i < list->count; i++) {
        const uint32_t *stated = list->notes[i].checksums;
        if (stated[0] != list->records[i].checksums[0] || stated[1] != list->records[i].checksums[1])
            lt_fail(LATTASK_ERROR_CHECKSUM, "field %d has a wrong checksum", list->notes[i].number);
    }
    return field;
}

static void read_file(const struct lt_input *input, lattask_lattice *lattice,
                      struct lt_propagator_contents *contents, lattask_propagator *propagator)
{
    lattask_field *source = read_field(input, lattice, contents, &contents->sources);
    lattask_field *solution = read_field(input, lattice, contents, &contents->solutions);
    *propagator = (lattask_propagator){lt_field_if_ok(source), lt_field_if_ok(solution),
                                       .count = lt_ok() ? contents->members : 0};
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
    struct lt_propagator_contents contents = {0};
    if (lt_input_open(&input, path))
        lt_list_propagator(&input, lattice->dims, &contents);
    if (lt_agree(&lattice->runtime->ranks))
        read_file(&input, lattice, &contents, propagator);
    lt_input_close(&input);
    lt_blame(path);
    return lt_finish();
}
