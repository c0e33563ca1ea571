#include "export.h"

#include "analysis/omissions.h"
#include "base/memory.h"
#include "hdf5_image.h"
#include "workflow/store/store.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

/* With its number. No step's name starts with a dot. */
#define CHAIN_NAME ".chain%zu"

struct exports {
    const json_t *chains;
    size_t count;
    struct table *tables;
    json_t *step_counts; /* by configuration: of the steps in which it has a row */
    long long steps;     /* that have any */
};

/* A reader splits rows at spaces, Unicode's too, and drops those that start with #. */
static void print_word(FILE *file, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(file, isgraph(*c) && *c != '%' && *c != '#' ? "%c" : "%%%02X", *c);
}

/* gvar takes a lone "nan" for a variable's name, and a tag with fewer rows would shorten all the others. */
static bool has_lone_nan(const struct table *table, const struct series *series)
{
    for (size_t row = 0; series->columns == 1 && row < table->rows; row++)
        if (isnan(series->values[row]))
            return true;
    return false;
}

/* A line for each layer. */
static void print_row(FILE *file, const char *step, const struct series *series, size_t row, bool is_comment)
{
    const double *value = app_series_row(series, row);
    for (size_t layer = 0; layer < series->layers; layer++) {
        fputs(is_comment ? "\n# " : "\n", file);
        print_word(file, step);
        fputc('/', file);
        print_word(file, series->name);
        if (series->kind == SERIES_LOOPS || series->kind == SERIES_MATRIX)
            fprintf(file, ".r%zu", layer + 1);
        for (size_t i = 0; i < series->width; i++, value++)
            fprintf(file, isnan(*value) ? " nan" : " %.16e", *value);
    }
}

/* gvar pairs the rows of two tags by their order, so a configuration that some step lacks is a comment in
 * all. */
static void print_rows(FILE *file, const struct exports *exports, const struct table *table)
{
    bool *const hidden = app_new(table->count, sizeof *hidden);
    for (size_t i = 0; i < table->count; i++)
        hidden[i] = has_lone_nan(table, &table->series[i]);
    for (size_t row = 0; row < table->rows; row++) {
        const char *const name = app_text_at(table->configurations, row);
        const bool is_complete = app_member_integer(exports->step_counts, name) == exports->steps;
        fputs("# ", file);
        print_word(file, name);
        for (size_t i = 0; i < table->count; i++)
            if (table->series[i].kind != SERIES_BY_SOURCE && table->series[i].kind != SERIES_PLACES)
                print_row(file, table->step, &table->series[i], row, !is_complete || hidden[i]);
        fputc('\n', file);
    }
    free(hidden);
}

/* As comments, since gvar would take their rows for a configuration's. */
static void print_chain(FILE *file, size_t number, const json_t *chain)
{
    const char *name = NULL;
    const json_t *values = NULL;
    json_object_foreach (json_object_get(chain, "history"), name, values) {
        fprintf(file, "# " CHAIN_NAME "/%s", number, name);
        for (size_t i = 0; i < json_array_size(values); i++) {
            const json_t *const value = json_array_get(values, i);
            fprintf(file, " %.17g", json_is_true(value) + json_number_value(value));
        }
        fputc('\n', file);
    }
}

static bool fill_rows(FILE *file, void *context)
{
    const struct exports *const exports = context;
    fprintf(file, "# lattask results, schema %d\n", EXPORT_SCHEMA);
    for (size_t step = 0; step < exports->count; step++)
        print_rows(file, exports, &exports->tables[step]);
    for (size_t i = 0; i < json_array_size(exports->chains); i++)
        print_chain(file, i + 1, json_array_get(exports->chains, i));
    return true;
}

static void count_rows(struct exports *exports, const struct table *table)
{
    exports->steps += table->rows > 0;
    for (size_t row = 0; row < table->rows; row++) {
        const char *const name = app_text_at(table->configurations, row);
        json_object_set_new(exports->step_counts, name,
                            json_integer(app_member_integer(exports->step_counts, name) + 1));
    }
}

static bool write_file(const char *folder, const char *name, bool (*fill)(FILE *, void *), void *context,
                       struct failure *failure)
{
    char *const path = app_path_within(folder, name);
    const bool done = lattask_output_write(path, fill, context) == LATTASK_OK ||
                      FAIL(failure, "%s", lattask_error_message());
    free(path);
    return done;
}

bool app_export(const char *folder, const json_t *index, const json_t *chains, struct progress *progress,
                struct failure *failure)
{
    const size_t steps = json_array_size(json_object_get(index, "steps"));
    struct exports exports = {chains, .tables = app_new(steps, sizeof *exports.tables),
                              .step_counts = json_object()};
    struct hdf5_image *const image = app_hdf5_new();
    json_t *const omissions = app_omissions_find(folder, index);
    bool fine = true;
    for (; fine && exports.count < steps; exports.count++) {
        struct table *const table = &exports.tables[exports.count];
        fine = app_table_load(table, folder, index, exports.count, NULL, failure);
        app_hdf5_add(image, table);
        count_rows(&exports, table);
        app_omissions_add(omissions, table);
    }
    for (size_t i = 0; i < json_array_size(chains); i++) {
        char name[32];
        snprintf(name, sizeof name, CHAIN_NAME, i + 1);
        app_hdf5_add_chain(image, name, json_array_get(chains, i));
    }
    fine = fine && write_file(folder, ROWS_FILE, fill_rows, &exports, failure) &&
           write_file(folder, HDF5_FILE, app_hdf5_fill, image, failure);
    if (fine)
        json_decref(app_omissions_warn(omissions, folder, progress));
    json_decref(omissions);
    app_hdf5_free(image);
    for (size_t step = 0; step < exports.count; step++)
        app_table_free(&exports.tables[step]);
    free(exports.tables);
    json_decref(exports.step_counts);
    return fine;
}
