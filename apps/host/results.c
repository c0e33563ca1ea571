/* Gives a host the datasets of a results folder. */
#include "host.h"

#include "analysis/omissions.h"
#include "base/json.h"
#include "text.h"
#include "workflow/store/store.h"

#include <stdlib.h>

static void show_table(const struct table *table, lattask_host_reader read, void *context)
{
    for (const struct series *series = table->series; series < table->series + table->count; series++) {
        size_t extents[MAX_SERIES_RANK];
        const int rank = app_series_shape(table, series, extents);
        json_t *const shape = json_array();
        for (int i = 0; i < rank; i++)
            json_array_append_new(shape, json_integer((json_int_t)extents[i]));
        char *const about =
            app_host_text(json_pack("{s:s, s:s, s:o, s:O}", "step", table->step, "name", series->name,
                                    "shape", shape, "attributes", series->attributes));
        read(context, about, series->values);
        free(about);
    }
}

char *lattask_host_results(const char *folder, lattask_host_reader read, void *context)
{
    app_json_setup();
    struct failure failure = {0};
    json_t *index = NULL, *const steps = json_array();
    bool fine = app_store_require_index(folder, &index, &failure);
    json_t *const omissions = fine ? app_omissions_find(folder, index) : NULL;
    for (size_t step = 0; fine && step < json_array_size(json_object_get(index, "steps")); step++) {
        struct table table;
        fine = app_table_load(&table, folder, index, step, NULL, &failure);
        show_table(&table, read, context);
        app_omissions_add(omissions, &table);
        json_array_append_new(steps,
                              json_pack("{s:s, s:o, s:O, s:O, s:O}", "name", table.step, "recipe",
                                        json_deep_copy(table.recipe), "configurations", table.configurations,
                                        "dims", table.dims, "warnings", table.warnings));
        app_table_free(&table);
    }
    struct progress silent = {.warnings = json_array()};
    json_decref(fine ? app_omissions_warn(omissions, folder, &silent) : NULL);
    json_decref(omissions);
    json_decref(index);
    return app_host_text(json_pack("{s:o, s:o, s:o}", "message", app_json_text(failure.message), "warnings",
                                   silent.warnings, "steps", steps));
}
