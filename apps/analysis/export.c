#include "export.h"

#include "hdf5_image.h"
#include "memory.h"
#include "workflow/store.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

struct exports {
    const char *folder;
    const json_t *index;
    struct failure *failure;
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

/* gvar pairs the rows of two tags by their order, so a configuration that some step lacks is a comment in
 * all. */
static void print_rows(FILE *file, const struct exports *exports, const struct table *table)
{
    bool *const hidden = lt_new(table->count, sizeof *hidden);
    for (size_t i = 0; i < table->count; i++)
        hidden[i] = has_lone_nan(table, &table->series[i]);
    for (size_t row = 0; row < table->rows; row++) {
        const char *const name = json_string_value(json_array_get(table->configurations, row));
        const bool is_complete = lt_report_integer(exports->step_counts, name) == exports->steps;
        fputs("# ", file);
        print_word(file, name);
        for (const struct series *series = table->series; series < table->series + table->count; series++) {
            fputs(!is_complete || hidden[series - table->series] ? "\n# " : "\n", file);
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

static size_t count_steps(const struct exports *exports)
{
    return json_array_size(json_object_get(exports->index, "steps"));
}

/* One step at a time is in memory. */
static bool fill_rows(FILE *file, void *context)
{
    const struct exports *const exports = context;
    bool fine = true;
    fprintf(file, "# lattask results, format %d\n", STORE_FORMAT);
    for (size_t step = 0; fine && step < count_steps(exports); step++) {
        struct table table;
        fine = lt_table_load(&table, exports->folder, exports->index, step, NULL, exports->failure);
        print_rows(file, exports, &table);
        lt_table_free(&table);
    }
    return fine;
}

static bool fill_image(struct exports *exports, struct hdf5_image *image)
{
    bool fine = true;
    for (size_t step = 0; fine && step < count_steps(exports); step++) {
        struct table table;
        fine = lt_table_load(&table, exports->folder, exports->index, step, NULL, exports->failure);
        lt_hdf5_add(image, &table);
        exports->steps += table.rows > 0;
        for (size_t row = 0; row < table.rows; row++) {
            const char *const name = json_string_value(json_array_get(table.configurations, row));
            json_object_set_new(exports->step_counts, name,
                                json_integer(lt_report_integer(exports->step_counts, name) + 1));
        }
        lt_table_free(&table);
    }
    return fine;
}

static bool write_file(struct exports *exports, const char *name, bool (*fill)(FILE *, void *), void *context)
{
    char *const path = lt_store_path(exports->folder, name);
    const bool done = lattask_write_file(path, fill, context) == LATTASK_OK ||
                      FAIL(exports->failure, "%s", lattask_error_message());
    free(path);
    return done;
}

bool lt_export(const char *folder, const json_t *index, struct failure *failure)
{
    struct exports exports = {folder, index, failure, .step_counts = json_object()};
    struct hdf5_image *const image = lt_hdf5_new();
    const bool done = fill_image(&exports, image) && write_file(&exports, ROWS_FILE, fill_rows, &exports) &&
                      write_file(&exports, HDF5_FILE, lt_hdf5_fill, image);
    lt_hdf5_free(image);
    json_decref(exports.step_counts);
    return done;
}
