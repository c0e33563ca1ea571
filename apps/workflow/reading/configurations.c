#include "configurations.h"

#include "base/memory.h"
#include "chains.h"
#include "names.h"
#include "steps/chain/chain.h"
#include "workflow/store/store.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* For free(). The first `literal` bytes stand for themselves. */
static char *as_pattern(const char *path, size_t literal)
{
    char *const pattern = app_new(2 * strlen(path) + 1, 1), *end = pattern;
    for (size_t i = 0; path[i]; i++) {
        if (i < literal && strchr("*?[]\\", path[i]))
            *end++ = '\\';
        *end++ = path[i];
    }
    return pattern;
}

static char *from_root(const char *path, bool is_pattern)
{
    char *const here = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *const start = as_pattern(here ? here : "", is_pattern ? SIZE_MAX : 0);
    char *const whole = app_format("%s/%s", start, path), *const plain = app_new(strlen(whole) + 1, 1);
    char *rest = NULL, *end = plain;
    for (const char *part = strtok_r(whole, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        if (strcmp(part, "..") == 0 && end > plain)
            *(end = strrchr(plain, '/')) = '\0';
        else if (strcmp(part, ".") != 0)
            end += sprintf(end, "/%s", part);
    }
    free(whole);
    free(start);
    free(here);
    return plain;
}

char *app_plain_path(const char *path)
{
    return from_root(path, false);
}

struct search {
    struct workflow *workflow;
    struct document *document;
    const struct job *whole;
    json_t *folders; /* for app_real_path() */
    json_t *places;  /* the paths so far, by their real folders and their names */
};

/* For free(): the real path of the folder in the first `length` bytes, with the rest as it is. */
static char *past_links(const struct search *search, const char *path, size_t length, bool as_text)
{
    char *const folder = app_format("%.*s", (int)length, path);
    char *const real = app_real_path(folder, search->folders);
    char *const start = as_pattern(real, as_text ? 0 : SIZE_MAX);
    char *const whole = app_format("%s/%s", start, path + length);
    free(start);
    free(real);
    free(folder);
    return whole;
}

static bool add_file(const struct search *search, int line, const char *path)
{
    struct workflow *const workflow = search->workflow;
    const char *const name = app_file_name(path);
    const size_t count = json_array_size(workflow->configurations) + 1;
    char *const place = past_links(search, path, (size_t)(name - path), true);
    const char *const other = app_member_text(search->places, place);
    json_t *const text = json_string_nocheck(path), *const unicode = json_string(name);
    json_array_append_new(workflow->configurations, text);
    if (!other)
        json_object_set_nocheck(search->places, place, text);
    const bool is_unicode = unicode != NULL;
    json_decref(unicode);
    free(place);
    if (other)
        return REFUSE(search->document, line, "a configuration is listed twice: as %s and as %s", other,
                      path);
    if (app_store_reserves(name))
        return REFUSE(search->document, line, "%s: the output folder needs that file name for itself", path);
    if (count > MAX_CONFIGURATIONS || count * (size_t)workflow->step_count > MAX_RESULTS)
        return REFUSE(search->document, line,
                      "a workflow has at most %d configurations, and %d results in all", MAX_CONFIGURATIONS,
                      MAX_RESULTS);
    return is_unicode ||
           REFUSE(search->document, line, "%s: a configuration's file name must be UTF-8", path);
}

/* As it is written, and past the links of the folders before its first wildcard. */
static void add_pattern(const struct search *search, const char *pattern, const char *path, size_t literal)
{
    size_t fixed = literal + strcspn(path + literal, "*?[\\");
    while (fixed > 0 && path[fixed - 1] != '/')
        fixed--;
    char *const forms[] = {from_root(pattern, true), past_links(search, path, fixed, false)};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        json_array_append_new(search->workflow->patterns, json_string_nocheck(forms[i]));
        free(forms[i]);
    }
}

static int by_numbers(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* A file's own name is no pattern, whatever it holds. */
static bool add_matches(const struct search *search, int line, const char *given)
{
    struct document *const document = search->document;
    char *const path = app_workflow_resolve(search->workflow, given);
    const size_t tail = strlen(given) - (given[0] == '~'), length = strlen(path);
    struct stat status;
    const bool exists = lstat(path, &status) == 0;
    char *const pattern = as_pattern(path, exists ? length : length - tail);
    if (!exists)
        add_pattern(search, pattern, path, length - tail);

    glob_t found = {0};
    if (glob(pattern, GLOB_NOSORT | GLOB_MARK, NULL, &found) == 0)
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, by_numbers);
    bool fine = true, any = false, has_folders = false;
    for (size_t i = 0; fine && i < found.gl_pathc; i++) {
        const char *const name = app_file_name(found.gl_pathv[i]); /* empty for a folder */
        has_folders |= *name == '\0';
        if (*name != '\0' && (exists || !app_is_book_of_chain(name))) {
            fine = add_file(search, line, found.gl_pathv[i]);
            any = true;
        }
    }
    if (!any && has_folders)
        fine = REFUSE(document, line, "'%s' matches only folders; for the files in them, add /*", path);
    else if (!any)
        fine = REFUSE(document, line, "'%s' matches no file (paths are relative to the workflow file)", path);
    globfree(&found);
    free(pattern);
    free(path);
    return fine;
}

static bool add_chain(const struct search *search, yaml_node_t *node)
{
    json_t *const files = app_listed_chain_read(search->workflow, search->document, node, search->whole);
    bool fine = files != NULL;
    for (size_t i = 0; fine && i < json_array_size(files); i++)
        fine = add_file(search, app_line_of(node), app_text_at(files, i));
    json_decref(files);
    return fine;
}

static bool add_item(const struct search *search, yaml_node_t *item)
{
    if (item->type == YAML_MAPPING_NODE)
        return add_chain(search, item);
    const char *const given = app_document_text(search->document, item, "a configuration's path or pattern");
    return given && add_matches(search, app_line_of(item), given);
}

bool app_find_configurations(struct workflow *workflow, struct document *document,
                             const struct member *member, const struct job *whole)
{
    const size_t count = app_item_count(member->value);
    const struct search search = {workflow, document, whole, json_object(), json_object()};
    bool fine = count > 0 || REFUSE(document, member->line, "the list of configurations is empty");
    for (size_t i = 0; fine && i < count; i++)
        fine = add_item(&search, app_document_item(document, member->value, i));
    json_decref(search.places);
    json_decref(search.folders);
    return fine && app_name_configurations(workflow, document, member->line);
}
