#include "code.h"

#include "base/fingerprint.h"
#include "base/memory.h"
#include "steps.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* `version` is for the kinds that state none. */
static bool add_kinds(struct workflow *workflow, const lattask_step_kind *const *kinds, const char *version,
                      struct failure *failure)
{
    bool fine = true;
    for (; fine && *kinds; kinds++) {
        fine = app_own_kind_add(&workflow->kinds, *kinds, version, failure);
        if (fine && app_is_key_of_step((*kinds)->name))
            fine = FAIL(failure, "no kind of step can be named '%s', which is a key of every step",
                        (*kinds)->name);
    }
    return fine;
}

/* It stays loaded, since StarPU remembers its codelets. */
static const lattask_step_kind *const *open_plug_in(const char *path, struct failure *failure)
{
    /* A plug-in need not name the library, even where Python has loaded that for itself alone. */
    (void)dlopen("liblattask.so.0", RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    char *const not_searched = app_format("%s%s", strchr(path, '/') ? "" : "./", path);
    void *const library = dlopen(not_searched, RTLD_NOW | RTLD_LOCAL);
    free(not_searched);
    if (!library) {
        app_failure_set(failure, STATUS_FAILED,
                        "%s; a plug-in is a shared library, and a Python file's name ends in .py", dlerror());
        return NULL;
    }
    const lattask_step_kind *const *const kinds = dlsym(library, "lattask_steps");
    if (!kinds)
        app_failure_set(failure, STATUS_FAILED, "%s is no plug-in: it does not define lattask_steps", path);
    return kinds;
}

static const lattask_step_kind *const *open_python(const char *path, const struct host *host,
                                                   struct failure *failure)
{
    const char *cause =
        "Python steps need the command that `pip install` brings, which is `python -m lattask` too";
    const lattask_step_kind *const *const kinds =
        host && host->load_python ? host->load_python(path, &cause) : NULL;
    if (!kinds)
        app_failure_set(failure, STATUS_FAILED, "%s: %s", path, cause);
    return kinds;
}

static bool load_file(struct workflow *workflow, const char *path, const struct host *host,
                      struct failure *failure)
{
    json_t *const fingerprint = app_fingerprint_begin(path, "", failure);
    const char *const ending = strrchr(path, '.');
    const lattask_step_kind *const *kinds = NULL;
    if (fingerprint && app_fingerprint_complete(fingerprint, path, NULL, failure))
        kinds = ending && strcmp(ending, ".py") == 0 ? open_python(path, host, failure)
                                                     : open_plug_in(path, failure);
    const bool done = kinds && add_kinds(workflow, kinds, app_member_text(fingerprint, "crc32"), failure);
    json_decref(fingerprint);
    return done;
}

bool app_load_code(struct workflow *workflow, struct document *document, const struct member *member,
                   bool is_allowed, const struct host *host)
{
    if (host && host->kinds && !add_kinds(workflow, host->kinds, "", document->failure))
        return false;
    for (size_t i = 0; member && !app_says_null(member->value) && i < app_item_count(member->value); i++) {
        const yaml_node_t *const item = app_document_item(document, member->value, i);
        const char *const name = app_document_text(document, item, member->key);
        if (!name)
            return false;
        if (!is_allowed)
            return REFUSE(document, member->line,
                          "load: the workflow would run the code in %s; if you trust that, give --allow-code",
                          name);
        char *const path = app_workflow_resolve(workflow, name);
        struct failure failure = {0};
        const bool done = load_file(workflow, path, host, &failure);
        free(path);
        if (!done)
            return REFUSE(document, app_line_of(item), "load: %s", failure.message);
    }
    return true;
}
