#include "fingerprint.h"

#include "memory.h"
#include "paths.h"

#include <errno.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* No tool can set the time of a file's last change back, as it can that of its modification. */
json_t *app_fingerprint_begin(const char *path, const char *name, struct failure *failure)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        app_failure_set(failure, STATUS_FAILED, "%s: cannot open: %s", path, strerror(errno));
        return NULL;
    }
    return json_pack(
        "{s:o, s:I, s:o}", "name", app_json_text(name), "bytes", (json_int_t)status.st_size, "stamp",
        json_sprintf("%ju %jd.%09ld %jd.%09ld", (uintmax_t)status.st_ino, (intmax_t)status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
}

static bool agree_on(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

bool app_same_size(const json_t *a, const json_t *b)
{
    return agree_on(a, b, "bytes");
}

bool app_same_stamp(const json_t *a, const json_t *b)
{
    return app_same_size(a, b) && agree_on(a, b, "stamp");
}

bool app_same_content(const json_t *a, const json_t *b)
{
    return app_same_size(a, b) && agree_on(a, b, "crc32");
}

bool app_fingerprint_is_complete(const json_t *fingerprint)
{
    return app_member_text(fingerprint, "crc32") != NULL;
}

uint32_t app_fingerprint_checksum(const json_t *fingerprint)
{
    const char *const digits = app_member_text(fingerprint, "crc32");
    return digits ? (uint32_t)strtoul(digits, NULL, 16) : 0;
}

void app_fingerprint_recall(json_t *fingerprint, const json_t *earlier)
{
    if (app_same_stamp(fingerprint, earlier) && app_fingerprint_is_complete(earlier))
        json_object_set_new(fingerprint, "crc32", json_copy(json_object_get(earlier, "crc32")));
}

/* Opening a pipe would wait for its writer. */
static FILE *open_regular(const char *path, struct failure *failure)
{
    struct stat status;
    const bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    FILE *const file = is_special ? NULL : fopen(path, "re");
    if (!file)
        app_failure_set(failure, STATUS_FAILED, "%s: cannot read: %s", path,
                        is_special ? "it is not a regular file" : strerror(errno));
    return file;
}

bool app_fingerprint_complete(json_t *fingerprint, const char *path, const _Atomic bool *stopping,
                              struct failure *failure)
{
    enum { PIECE = 1 << 20 };
    if (app_fingerprint_is_complete(fingerprint))
        return true;
    FILE *const file = open_regular(path, failure);
    if (!file)
        return false;
    char *const piece = app_new(PIECE, 1);
    uint32_t crc = 0;
    for (size_t size = 0; !(stopping && *stopping) && (size = fread(piece, 1, PIECE, file)) > 0;)
        crc = libdeflate_crc32(crc, piece, size);
    const bool done = feof(file) || FAIL(failure, "%s: cannot read: %s", path, strerror(errno));
    if (done)
        json_object_set_new(fingerprint, "crc32", json_sprintf("%08" PRIx32, crc));
    fclose(file);
    free(piece);
    return done;
}

json_t *app_fingerprint_take(const char *path, const json_t *earlier, const _Atomic bool *stopping)
{
    struct failure unheard = {0};
    json_t *const fingerprint = app_fingerprint_begin(path, app_file_name(path), &unheard);
    app_fingerprint_recall(fingerprint, earlier);
    if (fingerprint && app_fingerprint_complete(fingerprint, path, stopping, &unheard))
        return fingerprint;
    json_decref(fingerprint);
    return NULL;
}

bool app_fingerprint_matches(json_t *found, const char *path, const json_t *fingerprint,
                             const _Atomic bool *stopping)
{
    struct failure unheard = {0};
    return app_fingerprint_is_complete(fingerprint) && app_same_size(found, fingerprint) &&
           app_fingerprint_complete(found, path, stopping, &unheard) && app_same_content(found, fingerprint);
}

bool app_file_matches(const char *path, const json_t *fingerprint, const _Atomic bool *stopping)
{
    struct failure unheard = {0};
    json_t *const found = app_fingerprint_begin(path, "", &unheard);
    app_fingerprint_recall(found, fingerprint);
    const bool matches = app_fingerprint_matches(found, path, fingerprint, stopping);
    json_decref(found);
    return matches;
}
