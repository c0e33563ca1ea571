/* What lattask's pages share. They have no script and need no other file. */
#ifndef APP_ANALYSIS_PAGE_HTML_H
#define APP_ANALYSIS_PAGE_HTML_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#define WARNING "<p class=\"warning\"><b>Warning:</b> "

/* Whether lattask has written it. */
bool app_is_page(const char *path);

void app_html_begin(FILE *file, const char *title);
void app_html_end(FILE *file);

/* As text, whatever it holds: also in an attribute's quotes. The second puts it between two pieces of markup.
 */
void app_print_html(FILE *file, const char *text);
void app_print_within(FILE *file, const char *before, const char *text, const char *after);

enum { ESTIMATE_SIZE = 48 };

/* As in 0.5937(12): to two digits of the error. The second makes it a table's cell. */
const char *app_estimate_text(double mean, double error, char text[ESTIMATE_SIZE]);
void app_print_estimate(FILE *file, const json_t *mean, const json_t *error);

#endif
