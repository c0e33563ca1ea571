/* Writes eigenpairs: a SciDAC field for each, under MILC's names for the count, values and residuals. */
#include "operators/io/output.h"
#include "operators/io/scidac_records.h"
#include "operators/io/text.h"
#include "operators/io/vectors/eigen_contents.h"
#include "operators/io/xml.h"
#include "runtime/base/error.h"

#include <inttypes.h>
#include <stdlib.h>

/* 17 digits give every double back. */
#define EXACT "%.16e"

/* For free(). It has no info, offsets or checksums. */
static struct lt_eigen_contents *contents_of(const lattask_eigenpairs *pairs)
{
    const lattask_subspace *v = pairs->vectors;
    if (!lt_require_range("the number of eigenpairs", v->count, 1, LATTASK_MAX_EIGENPAIRS))
        return NULL;
    struct lt_eigen_contents *contents = lt_allocate(1, sizeof *contents, "a list of eigenpairs");
    if (contents == NULL)
        return NULL;
    contents->header = (lattask_eigen_header){
        .kind = v->space.kind, .parity = v->space.parity, .precision = v->precision, .count = v->count};
    memcpy(contents->header.dims, v->space.lattice->dims, sizeof contents->header.dims);
    contents->converged = pairs->info.converged;
    contents->products = pairs->info.products;
    contents->tolerance = pairs->info.tolerance;
    contents->largest = pairs->info.largest;
    contents->signature = pairs->signature;
    for (int i = 0; i < v->count; i++)
        contents->entries[i] =
            (struct lt_eigen_entry){.value = pairs->values[i], .residual = pairs->residuals[i]};
    lt_check_eigen_numbers(contents, LATTASK_ERROR_NUMERIC);
    return contents;
}

static void append_header(struct lt_sink *sink, struct lt_lime_record *record,
                          const struct lt_eigen_contents *contents, const char *escaped_info)
{
    const lattask_eigen_header *header = &contents->header;
    const struct lt_signature *signature = &contents->signature;
    const struct lt_site_box sites = lt_sites_of_parity(header->dims, header->parity);
    lt_scidac_append_extents(sink, record, sites.extents);
    lt_scidac_append_xml(
        sink, record, LT_USER_FILE_RECORD, LT_LIME_LAST,
        "<lattaskEigenFile><version>%d</version><type>" LT_EIGENPAIRS_TYPE "</type>"
        "<lattice>%d %d %d %d</lattice><kind>%s</kind><sites>%s</sites><precision>%c</precision>"
        "<Nvecs>%d</Nvecs><converged>%d</converged><products>%" PRId64 "</products>"
        "<tolerance>" EXACT "</tolerance><largest>" EXACT "</largest>"
        "<signature><mean>" EXACT "</mean><spread>" EXACT "</spread>"
        "<crossRe>" EXACT "</crossRe><crossIm>" EXACT "</crossIm></signature>"
        "<info>%s</info></lattaskEigenFile>",
        LT_EIGEN_FILE_VERSION, header->dims[0], header->dims[1], header->dims[2], header->dims[3],
        lt_stored_kinds[header->kind].name, lt_stored_parities[header->parity],
        header->precision == LATTASK_DOUBLE ? 'D' : 'F', header->count, contents->converged,
        contents->products, contents->tolerance, contents->largest, signature->mean, signature->spread,
        signature->cross[0], signature->cross[1], escaped_info);
}

static void append_pair(struct lt_sink *sink, struct lt_lime_record *record,
                        const lattask_eigen_header *header, struct lt_eigen_entry *entry)
{
    const struct lt_stored_kind *kind = &lt_stored_kinds[header->kind];
    lt_scidac_append_type(sink, record, kind->family, kind->type, lt_bits(header->precision), kind->reals, 1);
    lt_scidac_append_xml(sink, record, LT_USER_FIELD_RECORD, LT_LIME_WITHIN,
                         "<info><eigVal>" EXACT "</eigVal><resid>" EXACT "</resid></info>", entry->value,
                         entry->residual);
    lt_lime_append(sink, record, LT_SCIDAC_DATA, LT_LIME_WITHIN, NULL, lt_eigenvector_size(header));
    entry->offset = record->offset;
    lt_scidac_append_checksums(sink, record, entry->checksums);
}

/* Writes all but the vectors and the seal, whose places do not depend on the checksums. Returns the seal's.
 */
static int64_t write_descriptions(struct lt_sink *sink, struct lt_eigen_contents *contents,
                                  const char *escaped_info)
{
    struct lt_lime_record record = {0};
    const locale_t previous = lt_enter_c_locale();
    append_header(sink, &record, contents, escaped_info);
    for (int i = 0; i < contents->header.count; i++)
        append_pair(sink, &record, &contents->header, &contents->entries[i]);
    lt_leave_c_locale(previous);
    lt_lime_append(sink, &record, LT_SEAL_RECORD, LT_LIME_ALONE, NULL, sizeof(struct lt_seal));
    return record.offset;
}

static void write_panel(struct lt_sink *sink, const lattask_subspace *v, int panel,
                        struct lt_eigen_contents *contents)
{
    struct lt_vector_record records[LATTASK_PANEL];
    const int count = lt_panel_records(contents, panel, records);
    lt_vectors_write(sink, v->panels[panel], records, count);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < 2; k++)
            contents->entries[panel * LATTASK_PANEL + i].checksums[k] = records[i].checksums[k];
}

static void write_file(struct lt_output *output, const lattask_subspace *v,
                       struct lt_eigen_contents *contents, const char *escaped_info)
{
    const int64_t seal_offset = write_descriptions(NULL, contents, escaped_info);
    for (int panel = 0; panel < lt_panels_for(v->count) && lt_sink_agree(&output->sink); panel++)
        write_panel(&output->sink, v, panel, contents);
    if (!lt_ok() || output->describing == NULL)
        return;
    write_descriptions(output->describing, contents, escaped_info);
    const struct lt_seal seal = lt_seal_of(output->describing->descriptor, contents, seal_offset);
    lt_check_write(lt_sink_write(output->describing, seal_offset, seal.digits, sizeof seal.digits));
}

lattask_status lattask_eigenpairs_write(const lattask_eigenpairs *pairs, const char *path, const char *info)
{
    if (!LT_GIVEN(pairs) || !LT_GIVEN(path))
        return lt_finish();
    struct lt_ranks *ranks = &pairs->vectors->space.lattice->runtime->ranks;
    char *escaped_info = lt_xml_escape(info != NULL ? info : "", LATTASK_MAX_EIGEN_INFO);
    lt_blame("info");
    struct lt_eigen_contents *contents = contents_of(pairs);
    if (lt_agree(ranks)) {
        struct lt_output output;
        if (lt_output_begin(&output, path, ranks))
            write_file(&output, pairs->vectors, contents, escaped_info);
        lt_output_end(&output);
    }
    free(contents);
    free(escaped_info);
    lt_blame(path);
    return lt_finish();
}
