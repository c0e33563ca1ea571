#include "runtime/tasks/policy_choice.h"

#include "runtime/base/error.h"
#include "runtime/tasks/policy.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* The object stays loaded, as StarPU keeps pointers into it. */
static struct starpu_sched_policy *load_policy(const char *given)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s", given);
    char *name = strchr(strrchr(path, '/') != NULL ? strrchr(path, '/') : path, ':');
    if (name != NULL)
        *name++ = '\0';
    void *object = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!LT_REQUIRE(object != NULL, "cannot load a policy: %s", dlerror()))
        return NULL;
    const union {
        void *symbol;
        struct starpu_sched_policy **(*call)(void);
    } list = {dlsym(object, "starpu_get_sched_lib_policies")};
    if (!LT_REQUIRE(list.call != NULL, "%s has no function starpu_get_sched_lib_policies", path))
        return NULL;
    for (struct starpu_sched_policy **policy = list.call(); policy != NULL && *policy != NULL; policy++)
        if (name == NULL || ((*policy)->policy_name != NULL && strcmp((*policy)->policy_name, name) == 0))
            return lt_with_naps(*policy);
    lt_fail(LATTASK_ERROR_ARGUMENT, "%s has no policy%s%s", path, name != NULL ? " named " : "",
            name != NULL ? name : "");
    return NULL;
}

struct starpu_sched_policy *lt_find_policy(const char *given)
{
    const char *const name = given != NULL ? given : starpu_getenv("STARPU_SCHED");
    if (name == NULL || name[0] == '\0' || strcmp(name, lt_home_policy.policy_name) == 0)
        return &lt_home_policy;
    if (strchr(name, '/') != NULL)
        return load_policy(name);
    char known[1024] = "";
    for (struct starpu_sched_policy **policy = starpu_sched_get_predefined_policies(); *policy; policy++) {
        if (strcmp(name, (*policy)->policy_name) == 0)
            return lt_with_naps(*policy);
        const size_t used = strlen(known);
        (void)snprintf(known + used, sizeof known - used, ", %s", (*policy)->policy_name);
    }
    lt_fail(LATTASK_ERROR_ARGUMENT,
            "there is no scheduler \"%s\"; there are %s%s, and paths such as ./mine.so", name,
            lt_home_policy.policy_name, known);
    return NULL;
}
