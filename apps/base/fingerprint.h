/* What identifies a file's content: its size and the CRC-32 of all its bytes. A stamp from the file system
 * spares reading it again while nothing has touched it. */
#ifndef APP_BASE_FINGERPRINT_H
#define APP_BASE_FINGERPRINT_H

#include "failure.h"

#include <jansson.h>
#include <stdint.h>

/* A new object with `name`, `bytes` and `stamp`, or NULL after a failure. */
json_t *app_fingerprint_begin(const char *path, const char *name, struct failure *failure);

/* Adds `crc32`: that of an earlier fingerprint with the same stamp, or else by reading the file. `stopping`
 * may be NULL. */
void app_fingerprint_recall(json_t *fingerprint, const json_t *earlier);
bool app_fingerprint_complete(json_t *fingerprint, const char *path, const _Atomic bool *stopping,
                              struct failure *failure);

/* All three for a file under its own name. `earlier` may be NULL. NULL where the file cannot be read. */
json_t *app_fingerprint_take(const char *path, const json_t *earlier, const _Atomic bool *stopping);

bool app_fingerprint_is_complete(const json_t *fingerprint);
uint32_t app_fingerprint_checksum(const json_t *fingerprint);

bool app_same_size(const json_t *a, const json_t *b);
bool app_same_stamp(const json_t *a, const json_t *b);
bool app_same_content(const json_t *a, const json_t *b);

/* Whether the file at `path` has that content. It is read only where its size and its stamp leave doubt. */
bool app_file_matches(const char *path, const json_t *fingerprint, const _Atomic bool *stopping);

/* The same for a file whose own fingerprint is begun. Reading it completes `found`. */
bool app_fingerprint_matches(json_t *found, const char *path, const json_t *fingerprint,
                             const _Atomic bool *stopping);

#endif
