/* The settings that StarPU takes only from its environment, which has lattask's while it starts. */
#ifndef LT_RUNTIME_BASE_ENVIRONMENT_H
#define LT_RUNTIME_BASE_ENVIRONMENT_H

enum { LT_MAX_CHANGED_VARIABLES = 16 };

/* What has been changed, and starts as zeros. */
struct lt_environment {
    int count;
    struct lt_variable {
        const char *name;
        char *before;
    } changed[LT_MAX_CHANGED_VARIABLES];
};

/* NULL hides the variable. */
void lt_environment_set(struct lt_environment *environment, const char *name, const char *value);

/* Sets a whole number, unless the user has set the variable. */
void lt_environment_offer(struct lt_environment *environment, const char *name, double value);

void lt_environment_restore(struct lt_environment *environment);

/* Fails on a value of the user's that would make StarPU abort. */
void lt_environment_check(void);

/* NULL where it is unset or empty. */
const char *lt_nonempty_variable(const char *name);

#endif
