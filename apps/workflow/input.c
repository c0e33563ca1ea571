#include "input.h"

#include "cli/memory.h"
#include "workflow.h"

#include <errno.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* No tool can set the time of a file's last change back, as it can that of its modification. */
json_t *app_input_describe(const char *path, struct failure *failure)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        app_failure_set(failure, STATUS_FAILED, "%s: cannot open: %s", path, strerror(errno));
        return NULL;
    }
    return json_pack(
        "{s:s, s:I, s:o}", "name", app_file_name(path), "bytes", (json_int_t)status.st_size, "stamp",
        json_sprintf("%ju %jd.%09ld %jd.%09ld", (uintmax_t)status.st_ino, (intmax_t)status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
}

static bool agree_on(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, "bytes"), json_object_get(b, "bytes")) &&
           json_equal(json_object_get(a, key), json_object_get(b, key));
}

void app_input_recall_checksum(json_t *input, const json_t *earlier)
{
    if (agree_on(input, earlier, "stamp") && app_member_text(earlier, "crc32"))
        json_object_set(input, "crc32", json_object_get(earlier, "crc32"));
}

bool app_input_checksum(json_t *input, const char *path, const _Atomic bool *stopping,
                        struct failure *failure)
{
    enum { PIECE = 1 << 20 };
    if (json_object_get(input, "crc32"))
        return true;
    FILE *const file = fopen(path, "re");
    char *const piece = app_new(PIECE, 1);
    uint32_t crc = 0;
    for (size_t size = 0; file && !*stopping && (size = fread(piece, 1, PIECE, file)) > 0;)
        crc = libdeflate_crc32(crc, piece, size);
    const bool done = (file && feof(file)) || FAIL(failure, "%s: cannot read: %s", path, strerror(errno));
    if (done)
        json_object_set_new(input, "crc32", json_sprintf("%08" PRIx32, crc));
    if (file)
        fclose(file);
    free(piece);
    return done;
}

bool app_input_same_content(const json_t *a, const json_t *b)
{
    return agree_on(a, b, "crc32");
}

bool app_input_matches(const json_t *a, const json_t *b)
{
    return agree_on(a, b, "stamp") || app_input_same_content(a, b);
}

bool app_input_check_unchanged(const json_t *input, const char *path, struct failure *failure)
{
    json_t *const now = app_input_describe(path, failure);
    const bool same =
        now && (agree_on(input, now, "stamp") || FAIL(failure, "%s changed while it was read", path));
    json_decref(now);
    return same;
}
