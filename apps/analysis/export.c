#include "export.h"

#include "hdf5_image.h"
#include "memory.h"
#include "workflow/store.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

struct export
{
    const char *folder;
    const json_t *index;
    struct failure *failure;
    struct hdf5_image *image;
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

static void print_rows(FILE *file, const struct table *table)
{
    bool *const hidden = lt_new(table->count, sizeof *hidden);
    for (size_t i = 0; i < table->count; i++)
        hidden[i] = has_lone_nan(table, &table->series[i]);
    for (size_t row = 0; row < table->rows; row++) {
        fputs("# ", file);
        print_word(file, json_string_value(json_array_get(table->configurations, row)));
        for (const struct series *series = table->series; series < table->series + table->count; series++) {
            fputs(hidden[series - table->series] ? "\n# " : "\n", file);
            print_word(file, table->step);
            fputc('/', file);
            print_word(file, series->name);
            for (const double *value = lt_series_row(series, row); value < lt_series_row(series, row + 1);
                 value++)
                fprintf(file, isnan(*value) ? " nan" : " %.16e", *value);
        }
        fputc('\n', file);
    }
    free(hidden);
}

/* One step at a time is in memory, and serves both files. */
static bool fill_rows(FILE *file, void *context)
{
    const struct export *const export = context;
    bool fine = true;
    fprintf(file, "# lattask results, format %d\n", STORE_FORMAT);
    for (size_t step = 0; fine && step < json_array_size(json_object_get(export->index, "steps")); step++) {
        struct table table;
        fine = lt_table_load(&table, export->folder, export->index, step, NULL, export->failure);
        print_rows(file, &table);
        lt_hdf5_add(export->image, &table);
        lt_table_free(&table);
    }
    return fine;
}

static bool write_file(struct export *export, const char *name, bool (*fill)(FILE *, void *), void *context)
{
    char *const path = lt_store_path(export->folder, name);
    const bool done = lattask_write_file(path, fill, context) == LATTASK_OK ||
                      FAIL(export->failure, "%s", lattask_error_message());
    free(path);
    return done;
}

bool lt_export(const char *folder, const json_t *index, struct failure *failure)
{
    struct export export = {folder, index, failure, lt_hdf5_new()};
    const bool done = write_file(&export, ROWS_FILE, fill_rows, &export) &&
                      write_file(&export, HDF5_FILE, lt_hdf5_fill, export.image);
    lt_hdf5_free(export.image);
    return done;
}
