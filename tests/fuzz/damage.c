#include "tests/fuzz/damage.h"

#include "tests/fuzz/input.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

static const char *const ODD_VALUES[] = {"null",
                                         "true",
                                         "0",
                                         "1",
                                         "-1",
                                         "3",
                                         "100000",
                                         "2147483647",
                                         "-2147483648",
                                         "9223372036854775807",
                                         "-9223372036854775808",
                                         "0.0",
                                         "-0.5",
                                         "1e308",
                                         "-1e308",
                                         "1e-308",
                                         "\"\"",
                                         "\"a/../%s$\"",
                                         "\"nucleon\"",
                                         "[]",
                                         "[1.5]",
                                         "[\"a\", 1]",
                                         "[[]]",
                                         "[[1, 2], [3]]",
                                         "{}",
                                         "{\"a\": {}}"};

enum { REMOVED = sizeof ODD_VALUES / sizeof *ODD_VALUES, REPEATED, KINDS };

/* Lists [holder, key or index] of each value. A long array's middle would only outnumber the rest. */
static void list_places(json_t *holder, json_t *places) // NOLINT(misc-no-recursion)
{
    const char *key = NULL;
    size_t index = 0;
    json_t *value = NULL;
    json_object_foreach (holder, key, value) {
        json_array_append_new(places, json_pack("[O, s]", holder, key));
        list_places(value, places);
    }
    json_array_foreach(holder, index, value)
    {
        if (index > 1 && index + 1 < json_array_size(holder))
            continue;
        json_array_append_new(places, json_pack("[O, I]", holder, (json_int_t)index));
        list_places(value, places);
    }
}

static void damage_value(json_t *holder, const json_t *at, size_t kind)
{
    const char *const key = json_string_value(at);
    const size_t index = (size_t)json_integer_value(at);
    json_t *const own = key ? json_object_get(holder, key) : json_array_get(holder, index);
    json_t *const odd = kind < REMOVED ? json_loads(ODD_VALUES[kind], JSON_DECODE_ANY, NULL) : NULL;
    if (odd)
        (void)(key ? json_object_set_new(holder, key, odd) : json_array_set_new(holder, index, odd));
    else if (kind == REMOVED)
        (void)(key ? json_object_del(holder, key) : json_array_remove(holder, index));
    else
        (void)(key ? json_object_set_new(holder, key, json_pack("[O, O]", own, own))
                   : json_array_insert(holder, index, own));
}

static void damage_json(json_t *whole, size_t place, size_t kind)
{
    json_t *const places = json_array();
    list_places(whole, places);
    if (json_array_size(places) > 0) {
        const json_t *const chosen = json_array_get(places, place % json_array_size(places));
        damage_value(json_array_get(chosen, 0), json_array_get(chosen, 1), kind);
    }
    json_decref(places);
}

static bool is_in_number(char c)
{
    return c != '\0' && strchr("0123456789+-.e", c);
}

/* Only the start of a file has text. */
static void damage_text(const char *path, size_t place, size_t kind)
{
    char text[2048];
    FILE *const file = fopen(path, "r+e");
    expect(file != NULL);
    const size_t size = fread(text, 1, sizeof text, file);
    size_t start = size > 0 ? place % size : 0, end = start;
    while (start > 0 && is_in_number(text[start - 1]))
        start--;
    while (end < size && is_in_number(text[end]))
        end++;
    expect(fseek(file, (long)start, SEEK_SET) == 0);
    expect(kind < REMOVED ? fprintf(file, "%-*s", (int)(end - start), ODD_VALUES[kind]) > 0
                          : ftruncate(fileno(file), (off_t)(kind == REMOVED ? start : end)) == 0);
    expect(fclose(file) == 0);
}

void damage(const char *path, size_t place, size_t kind)
{
    json_t *const whole = json_load_file(path, 0, NULL);
    if (!whole) {
        damage_text(path, place, kind % KINDS);
        return;
    }
    damage_json(whole, place, kind % KINDS);
    expect(json_dump_file(whole, path, JSON_REAL_PRECISION(17)) == 0);
    json_decref(whole);
}
