#include "ledger.h"

#include "base/fingerprint.h"
#include "base/memory.h"
#include "steps/gauge/files.h"
#include "store.h"

#include <stdlib.h>
#include <sys/stat.h>

#define LIME_MAGIC "\x45\x67\x89\xab"

/* For free(). With an ending, so that a search for the files themselves finds none of these. */
static char *entry_path(const struct ledger *ledger, const char *path)
{
    return app_format("%s/%s.crc", ledger->folder, app_file_name(path));
}

json_t *app_ledger_entry(const struct ledger *ledger, const char *path)
{
    char *const own = entry_path(ledger, path);
    json_t *entry = NULL;
    const bool readable = app_store_read_note(own, &entry, &(struct failure){0});
    free(own);
    if (readable)
        return entry;
    json_decref(entry);
    return NULL;
}

bool app_ledger_enter(const struct ledger *ledger, const char *path, json_t *fingerprint)
{
    char *const own = entry_path(ledger, path);
    json_t *const entry = app_json_stored(STORE_SCHEMA);
    json_object_update(entry, fingerprint);
    mkdir(ledger->folder, 0777);
    const bool done = app_json_save(entry, own) == LATTASK_OK;
    json_decref(entry);
    free(own);
    return done;
}

bool app_ledger_confirm(const struct ledger *ledger, const char *path, const json_t *fingerprint,
                        const _Atomic bool *stopping)
{
    struct failure unheard = {0};
    json_t *const found = app_fingerprint_begin(path, app_file_name(path), &unheard);
    app_fingerprint_recall(found, fingerprint);
    json_t *const entry = app_fingerprint_is_complete(found) ? NULL : app_ledger_entry(ledger, path);
    app_fingerprint_recall(found, entry);
    const bool was_known = app_fingerprint_is_complete(found);
    const bool matches = app_fingerprint_matches(found, path, fingerprint, stopping);
    if (matches && !was_known && !ledger->is_read_only)
        app_ledger_enter(ledger, path, found);
    json_decref(entry);
    json_decref(found);
    return matches;
}

/* A propagator, or eigenvectors. */
static bool holds_quarks(const char *path)
{
    return app_file_starts_with(path, LIME_MAGIC) && !app_is_gauge_file(path);
}

/* A new object, with the real paths of a file and of the ledger. */
static json_t *locate(const struct ledger *ledger, const char *path)
{
    json_t *const folders = json_object();
    char *const file = app_real_path(path, folders), *const own = app_real_path(ledger->folder, folders);
    json_t *const places =
        json_pack("{s:o, s:o}", "file", app_json_text(file), "entries", app_json_text(own));
    free(own);
    free(file);
    json_decref(folders);
    return places;
}

/* A project may have moved as a whole. But where only the file's place differs, it is another file. */
static bool was_being_written(const struct ledger *ledger, const char *path, const json_t *entry)
{
    const json_t *const then = json_object_get(entry, "writing");
    if (!then)
        return false;
    json_t *const now = locate(ledger, path);
    const bool has_moved = !json_equal(json_object_get(then, "entries"), json_object_get(now, "entries"));
    const bool is_same = has_moved || json_equal(then, now);
    json_decref(now);
    return is_same;
}

/* A kill can fall between a file's getting its name and its entry's getting the checksum. */
static bool owns(const struct file_keeper *keeper, const char *path)
{
    const struct ledger *const ledger = (const struct ledger *)keeper;
    json_t *const entry = app_ledger_entry(ledger, path);
    const bool may_be_unlisted = ledger->inherits_attempt || was_being_written(ledger, path, entry);
    const bool owned = (may_be_unlisted && holds_quarks(path)) || app_file_matches(path, entry, NULL);
    json_decref(entry);
    return owned;
}

/* Until the new file is in place, the entry still holds for the old one. A failure needs no message: the file
 * is then taken for another's, which is the safe side. */
static void note(const struct file_keeper *keeper, const char *path, enum writing_stage stage)
{
    const struct ledger *const ledger = (const struct ledger *)keeper;
    if (ledger->is_read_only)
        return;
    json_t *entry =
        stage == WRITING_DONE ? app_fingerprint_take(path, NULL, NULL) : app_ledger_entry(ledger, path);
    entry = entry ? entry : json_object();
    if (stage == WRITING_BEGINS)
        json_object_set_new(entry, "writing", locate(ledger, path));
    else
        json_object_del(entry, "writing");
    app_ledger_enter(ledger, path, entry);
    json_decref(entry);
}

void app_ledger_open(struct ledger *ledger, const char *results, const char *configuration, const char *step)
{
    *ledger = (struct ledger){{owns, note}, .folder = app_store_ledger_path(results, configuration, step)};
}

void app_ledger_close(struct ledger *ledger)
{
    free(ledger->folder);
}
