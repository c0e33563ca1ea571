/* A report is the JSON object that a command produces. Tables for people are printed from it. */
#ifndef APP_BASE_JSON_H
#define APP_BASE_JSON_H

#include "failure.h"

#include <lattask/output.h>

#include <jansson.h>

/* Makes Jansson end the program where memory runs out, so that building a report cannot fail. */
void app_json_setup(void);

/* null where the number is not finite, which JSON cannot say. */
json_t *app_json_real(double value);
json_t *app_json_reals(const double *values, int count);
json_t *app_json_integers(const int *values, int count);

/* Text that is not UTF-8 gets \xNN for each byte beyond ASCII. */
json_t *app_json_text(const char *text);

/* NaN for null. */
double app_json_to_real(const json_t *number);

/* Members of an object. */
double app_member_real(const json_t *object, const char *key);
long long app_member_integer(const json_t *object, const char *key);
const char *app_member_text(const json_t *object, const char *key);
bool app_member_flag(const json_t *object, const char *key);

/* Items of an array. */
double app_real_at(const json_t *array, size_t index);
long long app_integer_at(const json_t *array, size_t index);
const char *app_text_at(const json_t *array, size_t index);

/* A new object with `schema` and lattask's `version`, which is how all that is stored begins. */
json_t *app_json_stored(int schema);

/* Fails where such an object has a later schema than this. */
bool app_json_check_schema(const json_t *stored, int schema, const char *path, struct failure *failure);

/* With 17 digits and a final newline. The second writes a file whole or not at all. */
bool app_json_print(FILE *file, const json_t *value);
lattask_status app_json_save(json_t *value, const char *path);

/* Starts a line of a two-column table. */
void app_print_label(const char *label);

/* An array of four, as in "8x8x8x16". */
void app_print_extents(const json_t *extents);

/* The line for the report's `dims`. */
void app_print_lattice(const json_t *report);

#endif
