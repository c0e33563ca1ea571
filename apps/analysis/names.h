/* The names of datasets, from the entries of a result: correlators, solves and condensates. */
#ifndef APP_ANALYSIS_NAMES_H
#define APP_ANALYSIS_NAMES_H

#include <jansson.h>

/* A new object with those of the entry's members that tell it from the result's other entries. */
json_t *app_entry_identity(const json_t *entry);

/* The mass or kappa of one of its quarks. */
double app_quark_mass(const json_t *entry, size_t quark);

/* Both are for free(). The first is as in "m0.01", "k0.12+k0.13" or "m0.1.tw0.5_0_0+m0.1". The second adds
 * any channel, momentum and sink, as in "m0.01.pion5.p1_0_0". */
char *app_quarks_name(const json_t *entry);
char *app_entry_name(const json_t *entry);

#endif
