#include "operators/io/vectors/propagator_contents.h"

#include "operators/fields/space.h"
#include "operators/io/foreign.h"
#include "operators/io/scidac_records.h"
#include "operators/io/xml.h"
#include "runtime/base/error.h"
#include <lattask/site/sizes.h>

#include <inttypes.h>

enum arrangement { NO_SOURCES, PAIRS, ONE_SOURCE };

static const struct {
    const char *name;
    int member_reals;
    enum arrangement arrangement;
} usqcd_types[] = {
    {LT_VECTOR_PAIRS, LT_VECTOR_REALS, PAIRS},
    {"USQCD_ColorVector_ScalarSource_Sink_Pairs", LT_VECTOR_REALS, PAIRS},
    {"USQCD_ColorVector_ScalarSource_ThreeSink", LT_VECTOR_REALS, ONE_SOURCE},
    {LT_SPINOR_PAIRS, LT_SPINOR_REALS, PAIRS},
    {"USQCD_DiracFermion_ScalarSource_Sink_Pairs", LT_SPINOR_REALS, PAIRS},
    {"USQCD_DiracFermion_ScalarSource_TwelveSink", LT_SPINOR_REALS, ONE_SOURCE},
};

struct listing {
    const struct lt_input *input;
    const int *dims;
    struct lt_propagator_contents *contents;
    bool has_extents;
    enum arrangement arrangement;
    int fields;                               /* so far */
    struct lt_lime_record description, label; /* of the next field */
    struct lt_record_note *latest;
};

static bool check_extents(const struct lt_input *input, const struct lt_lime_record *record,
                          const int dims[4])
{
    int64_t found[4];
    if (!lt_scidac_coordinates(input, record, "dims", found))
        return false;
    return LT_REQUIRE(
        found[0] == dims[0] && found[1] == dims[1] && found[2] == dims[2] && found[3] == dims[3],
        "the field is %" PRId64 "x%" PRId64 "x%" PRId64 "x%" PRId64 ", but the lattice is %dx%dx%dx%d",
        found[0], found[1], found[2], found[3], dims[0], dims[1], dims[2], dims[3]);
}

static void take_file_type(struct listing *listing, const struct lt_lime_record *record)
{
    const struct lt_xml_value type = lt_xml_find(listing->input, record, "type");
    for (size_t i = 0; i < sizeof usqcd_types / sizeof *usqcd_types; i++) {
        if (strcmp(type.text, usqcd_types[i].name) == 0) {
            listing->contents->member_reals = usqcd_types[i].member_reals;
            listing->arrangement = usqcd_types[i].arrangement;
        }
    }
}

/* Codes name the type as they like, so go by sizes. 0 for what is no scalar, colour vector or spinor. */
static int reals_of_item(int64_t size, int bits)
{
    const int known[] = {LT_SCALAR_REALS, LT_VECTOR_REALS, LT_SPINOR_REALS};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (bits != 0 && size == known[i] * bits / 8)
            return known[i];
    return 0;
}

static void refuse_type(const struct listing *listing)
{
    const int reals = listing->contents->member_reals;
    const char *expected = reals == LT_SPINOR_REALS ? "spinors" : "colour vectors";
    const struct lt_xml_value name = lt_xml_find(listing->input, &listing->description, "datatype");
    lt_fail(LATTASK_ERROR_FORMAT, "field %d, of type \"%s\", has not the precision and typesize of %s",
            listing->fields, name.text, reals == 0 ? "colour vectors or spinors" : expected);
}

static void take_items(const struct listing *listing, bool is_source, struct lt_vector_record *record)
{
    struct lt_propagator_contents *contents = listing->contents;
    int64_t size = 0, count = 0;
    if (!lt_scidac_integer(listing->input, &listing->description, "typesize", &size) ||
        !lt_scidac_integer(listing->input, &listing->description, "datacount", &count))
        lt_fail(LATTASK_ERROR_FORMAT, "field %d has no typesize or no datacount", listing->fields);
    record->bits = lt_scidac_bits(listing->input, &listing->description);
    record->reals = reals_of_item(size, record->bits);
    if (contents->member_reals == 0 && record->reals != LT_SCALAR_REALS)
        contents->member_reals = record->reals;

    const bool is_member = record->reals == contents->member_reals && record->reals != 0;
    if (!is_member && !(is_source && record->reals == LT_SCALAR_REALS))
        refuse_type(listing);
    else if (count < 1 || (count > 1 && listing->arrangement != NO_SOURCES))
        lt_fail(LATTASK_ERROR_FORMAT, "field %d has a datacount of %" PRId64 ", not 1", listing->fields,
                count);
    else if (count > LATTASK_MAX_BATCH - contents->members)
        lt_fail(LATTASK_ERROR_FORMAT, "holds more solutions than a batch can, which is %d",
                LATTASK_MAX_BATCH);
    else
        record->items = (int)count;
}

static bool find_box(const struct listing *listing, struct lt_site_box *box)
{
    int64_t lower[4], upper[4];
    if (!lt_scidac_coordinates(listing->input, &listing->description, "hyperlower", lower) ||
        !lt_scidac_coordinates(listing->input, &listing->description, "hyperupper", upper))
        return false;
    for (int mu = 0; mu < 4; mu++) {
        if (lower[mu] < 0 || lower[mu] > upper[mu] || upper[mu] >= listing->dims[mu])
            return false;
        box->origin[mu] = (int)lower[mu];
        box->extents[mu] = (int)(upper[mu] - lower[mu] + 1);
    }
    return true;
}

/* MILC packs a field of one parity into half of the time slices, and nothing in its record tells so. */
static void take_sites(const struct listing *listing, bool is_source, struct lt_site_box *box)
{
    const enum lt_scidac_coverage coverage = lt_scidac_coverage_of(listing->input, &listing->description);
    *box = lt_all_sites(listing->dims);
    if (coverage == LT_NO_SITES)
        lt_fail(LATTASK_ERROR_FORMAT, "field %d holds global data, not data for each site", listing->fields);
    else if (coverage == LT_BOX_OF_SITES && !find_box(listing, box))
        lt_fail(LATTASK_ERROR_FORMAT, "field %d has no hyperlower and hyperupper within the lattice",
                listing->fields);
    else if (!is_source && box->extents[LT_T] != 1 && box->extents[LT_T] != listing->dims[LT_T])
        lt_fail(LATTASK_ERROR_FORMAT, "field %d covers %d of %d time slices, which only a source may",
                listing->fields, box->extents[LT_T], listing->dims[LT_T]);
}

static int labelled_component(const struct listing *listing)
{
    int64_t colour = 0, spin = 0;
    if (!lt_scidac_integer(listing->input, &listing->label, "color", &colour) ||
        (listing->contents->member_reals == LT_SPINOR_REALS &&
         !lt_scidac_integer(listing->input, &listing->label, "spin", &spin)))
        return -1;
    return colour >= 0 && colour < LT_COLOURS && spin >= 0 && spin < LT_SPINS
               ? (int)(LT_COLOURS * spin + colour)
               : -1;
}

static void add_field(struct listing *listing, const struct lt_lime_record *data)
{
    struct lt_propagator_contents *contents = listing->contents;
    const bool is_source = listing->arrangement == PAIRS
                               ? contents->sources.count == contents->solutions.count
                               : listing->arrangement == ONE_SOURCE && listing->fields == 0;
    struct lt_vector_record record = {.offset = data->offset, .member = contents->members};
    if (!listing->has_extents || listing->description.offset == 0)
        lt_refuse_foreign(listing->input);
    if (!listing->has_extents)
        lt_fail(LATTASK_ERROR_FORMAT, "no " LT_FILE_RECORD " record gives the extents");
    take_items(listing, is_source, &record);
    take_sites(listing, is_source, &record.box);
    if (lt_ok() && data->size != lt_vector_record_size(&record))
        lt_fail(LATTASK_ERROR_FORMAT,
                "field %d takes %" PRId64 " bytes by its description, but there are %" PRId64,
                listing->fields, lt_vector_record_size(&record), data->size);
    if (!lt_ok())
        return;

    struct lt_record_list *list = is_source ? &contents->sources : &contents->solutions;
    listing->latest = &list->notes[list->count];
    *listing->latest =
        (struct lt_record_note){listing->fields++, .component = is_source ? -1 : labelled_component(listing)};
    list->records[list->count++] = record;
    contents->members += is_source ? 0 : record.items;
    listing->description = listing->label = (struct lt_lime_record){0};
}

static void take_record(struct listing *listing, const struct lt_lime_record *record)
{
    const struct lt_input *input = listing->input;
    if (lt_scidac_marks_a_part(input, record))
        lt_scidac_refuse_part();
    else if (lt_lime_is(record, LT_FILE_RECORD))
        listing->has_extents = check_extents(input, record, listing->dims);
    else if (lt_lime_is(record, LT_USER_FILE_RECORD) && listing->fields == 0)
        take_file_type(listing, record);
    else if (lt_lime_is(record, LT_FIELD_RECORD))
        listing->description = *record;
    else if (lt_lime_is(record, LT_USER_FIELD_RECORD))
        listing->label = *record;
    else if (lt_scidac_is_data(record))
        add_field(listing, record);
    else if (lt_lime_is(record, LT_CHECKSUM_RECORD) && listing->latest != NULL)
        listing->latest->has_checksums = lt_scidac_checksums(input, record, listing->latest->checksums);
}

static int components(const struct lt_propagator_contents *contents)
{
    return contents->member_reals / LT_SCALAR_REALS;
}

static void require_checksums(const struct lt_record_list *list)
{
    for (int i = 0; i < list->count; i++)
        if (!list->notes[i].has_checksums)
            lt_fail(LATTASK_ERROR_FORMAT, "truncated or damaged: field %d has no checksum",
                    list->notes[i].number);
}

static bool check_complete(const struct listing *listing)
{
    const struct lt_propagator_contents *contents = listing->contents;
    if (listing->fields == 0)
        lt_fail(LATTASK_ERROR_FORMAT, "holds no SciDAC colour vector or spinor");
    else if (contents->sources.count > contents->solutions.count)
        lt_fail(LATTASK_ERROR_FORMAT, "truncated: its last source has no solution");
    else if (listing->arrangement == ONE_SOURCE && contents->members != components(contents))
        lt_fail(LATTASK_ERROR_FORMAT, "truncated or damaged: its type has %d solutions, but there are %d",
                components(contents), contents->members);
    require_checksums(&contents->sources);
    require_checksums(&contents->solutions);
    return lt_ok();
}

static bool has_each_component_once(const struct lt_propagator_contents *contents)
{
    unsigned seen = 0;
    for (int i = 0; i < contents->solutions.count; i++)
        if (contents->solutions.notes[i].component >= 0)
            seen |= 1U << contents->solutions.notes[i].component;
    return contents->members == components(contents) && seen == (1U << components(contents)) - 1;
}

/* Contractions need a point's solutions with colour fastest, whichever loop the writer had inside. */
static void match_sources(struct lt_propagator_contents *contents)
{
    struct lt_record_list *sources = &contents->sources, *solutions = &contents->solutions;
    for (; sources->count < solutions->count; sources->count++) {
        sources->records[sources->count] = sources->records[0];
        sources->notes[sources->count] = sources->notes[0];
    }
    const bool by_component = has_each_component_once(contents);
    for (int i = 0; i < solutions->count; i++) {
        const int labelled = solutions->notes[i].component;
        sources->records[i].member = solutions->records[i].member = by_component ? labelled : i;
        if (sources->records[i].reals == LT_SCALAR_REALS)
            sources->records[i].component = labelled >= 0 ? labelled : i % components(contents);
    }
}

void lt_list_propagator(const struct lt_input *input, const int dims[4],
                        struct lt_propagator_contents *contents)
{
    struct listing listing = {input, dims, .contents = contents};
    const struct lt_file_start start = lt_input_start(input);
    if (input->size > 0 && !lt_lime_recognizes(start.bytes)) {
        lt_refuse_foreign(input);
        lt_fail(LATTASK_ERROR_FORMAT, "unknown format: not a SciDAC file, since no LIME record starts it");
    }
    lt_scidac_refuse_eigenpairs(input, "a propagator");
    for (struct lt_lime_record record = {0}; lt_lime_next(input, &record);)
        take_record(&listing, &record);
    if (check_complete(&listing) && listing.arrangement != NO_SOURCES)
        match_sources(contents);
}
