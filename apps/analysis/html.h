/* What lattask's pages share. They have no script and need no other file. */
#ifndef LT_APPS_ANALYSIS_HTML_H
#define LT_APPS_ANALYSIS_HTML_H

#include <stdio.h>

#define HTML_START "<!doctype html>"

void lt_html_begin(FILE *file, const char *title);
void lt_html_end(FILE *file);

/* As text, whatever it holds: also in an attribute's quotes. The second puts it between two pieces of markup.
 */
void lt_print_html(FILE *file, const char *text);
void lt_print_within(FILE *file, const char *before, const char *text, const char *after);

#endif
