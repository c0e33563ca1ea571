/* Files in the user's cache folder. A cache only saves time, so nothing here is ever an error. */
#ifndef LT_RUNTIME_BASE_CACHE_FILE_H
#define LT_RUNTIME_BASE_CACHE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* CRC-32s that go on from an earlier one. A NULL text counts as empty. */
uint32_t lt_mix_bytes(uint32_t key, const void *data, size_t size);
uint32_t lt_mix_text(uint32_t key, const char *text);

/* Makes the folder, and names the file `kind`-`key` in it; empty where the user has no place for one. */
void lt_cache_locate(char path[PATH_MAX], const char *kind, uint32_t key);

/* The size of a plain file that is shorter than `capacity`, or -1. */
ssize_t lt_read_small_file(const char *path, void *data, size_t capacity);

/* Readers find the old file or the new one, whole. */
void lt_cache_replace(const char *path, const void *data, size_t size);

#endif
