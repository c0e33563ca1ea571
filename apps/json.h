/* A report is the JSON object that a command produces. Tables for people are printed from it. */
#ifndef LT_APPS_JSON_H
#define LT_APPS_JSON_H

#include <lattask/output.h>

#include <jansson.h>

/* Makes Jansson end the program where memory runs out, so that building a report cannot fail. */
void lt_report_setup(void);

/* null where the number is not finite, which JSON cannot say. */
json_t *lt_json_real(double value);
json_t *lt_json_reals(const double *values, int count);
json_t *lt_json_integers(const int *values, int count);

/* Text that is not UTF-8 gets \xNN for each byte beyond ASCII. */
json_t *lt_json_text(const char *text);

/* NaN for null. */
double lt_json_to_real(const json_t *number);

/* Members of an object. */
double lt_report_real(const json_t *object, const char *key);
long long lt_report_integer(const json_t *object, const char *key);
const char *lt_report_text(const json_t *object, const char *key);
bool lt_report_flag(const json_t *object, const char *key);

/* With 17 digits and a final newline. The second writes a file whole or not at all. */
bool lt_json_print(FILE *file, const json_t *value);
lattask_status lt_json_save(json_t *value, const char *path);

/* Starts a line of a two-column table. */
void lt_print_label(const char *label);

/* The line for the report's `dims`. */
void lt_print_lattice(const json_t *report);

#endif
