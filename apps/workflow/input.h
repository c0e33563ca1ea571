/* What identifies a configuration's content: its size and the CRC-32 of all its bytes. A stamp from the file
 * system spares reading it again while nothing has touched it. */
#ifndef APP_WORKFLOW_INPUT_H
#define APP_WORKFLOW_INPUT_H

#include "cli/failure.h"

#include <jansson.h>

/* A new object with `name`, `bytes` and `stamp`, or NULL after a failure. */
json_t *app_input_describe(const char *path, struct failure *failure);

/* Adds `crc32`: that of an earlier description with the same stamp, or else by reading the file. */
void app_input_recall_checksum(json_t *input, const json_t *earlier);
bool app_input_checksum(json_t *input, const char *path, const _Atomic bool *stopping,
                        struct failure *failure);

bool app_input_same_content(const json_t *a, const json_t *b);

/* The same, or by their stamps. */
bool app_input_matches(const json_t *a, const json_t *b);

/* Fails where the file has changed since it was described. */
bool app_input_check_unchanged(const json_t *input, const char *path, struct failure *failure);

#endif
