/* Values into a report, and out of it. */
#include "json.h"

#include "memory.h"

#include <lattask/lattask.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *allocate(size_t size)
{
    return app_new(size, 1);
}

void app_json_setup(void)
{
    json_set_alloc_funcs(allocate, free);
}

json_t *app_json_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *app_json_reals(const double *values, int count)
{
    json_t *const array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, app_json_real(values[i]));
    return array;
}

json_t *app_json_integers(const int *values, int count)
{
    json_t *const array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, json_integer(values[i]));
    return array;
}

json_t *app_json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    const size_t size = 4 * strlen(text) + 1;
    char *const escaped = allocate(size);
    size_t used = 0;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        used += (size_t)snprintf(escaped + used, size - used, *byte < 0x80 ? "%c" : "\\x%02x", *byte);
    string = json_stringn(escaped, used);
    free(escaped);
    return string;
}

double app_json_to_real(const json_t *number)
{
    return json_is_number(number) ? json_number_value(number) : (double)NAN;
}

double app_member_real(const json_t *object, const char *key)
{
    return app_json_to_real(json_object_get(object, key));
}

long long app_member_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool app_member_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

const char *app_member_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

double app_real_at(const json_t *array, size_t index)
{
    return app_json_to_real(json_array_get(array, index));
}

long long app_integer_at(const json_t *array, size_t index)
{
    return json_integer_value(json_array_get(array, index));
}

const char *app_text_at(const json_t *array, size_t index)
{
    return json_string_value(json_array_get(array, index));
}

json_t *app_json_stored(int schema)
{
    return json_pack("{s:i, s:s}", "schema", schema, "version", lattask_version());
}

bool app_json_check_schema(const json_t *stored, int schema, const char *path, struct failure *failure)
{
    const long long found = app_member_integer(stored, "schema");
    return found <= schema ||
           FAIL(failure, "%s has schema %lld, and lattask %s reads up to %d: use a later lattask", path,
                found, lattask_version(), schema);
}

bool app_json_print(FILE *file, const json_t *value)
{
    return json_dumpf(value, file, JSON_INDENT(2) | JSON_REAL_PRECISION(17)) == 0 && fputc('\n', file) != EOF;
}

static bool fill_with_json(FILE *file, void *value)
{
    return app_json_print(file, value);
}

lattask_status app_json_save(json_t *value, const char *path)
{
    return lattask_output_write(path, fill_with_json, value);
}

void app_print_label(const char *label)
{
    printf("%-22s", label);
}

void app_print_extents(const json_t *extents)
{
    for (size_t mu = 0; mu < 4; mu++)
        printf("%s%lld", mu > 0 ? "x" : "", app_integer_at(extents, mu));
}

void app_print_lattice(const json_t *report)
{
    app_print_label("lattice");
    app_print_extents(json_object_get(report, "dims"));
    putchar('\n');
}
