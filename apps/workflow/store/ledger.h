/* Which costly files a step has written on a configuration, and so may replace. Each file has an entry of its
 * own with its fingerprint, made as it is written: that outlasts a kill and a change of the step, and jobs
 * that repeat each other's work lose none of each other's. */
#ifndef APP_WORKFLOW_STORE_LEDGER_H
#define APP_WORKFLOW_STORE_LEDGER_H

#include "command/job.h"

struct ledger {
    struct file_keeper keeper; /* first, so that it leads to the rest */
    char *folder;              /* of the entries; NULL until it is opened */
    bool is_read_only;         /* in a dry run, and on a rank that does not keep the books */
    bool inherits_attempt;     /* one of schema 1 has not finished, and has not said which files it wrote */
};

void app_ledger_open(struct ledger *ledger, const char *results, const char *configuration, const char *step);
void app_ledger_close(struct ledger *ledger);

/* A new object, or NULL where there is no entry for a file of this path's name. */
json_t *app_ledger_entry(const struct ledger *ledger, const char *path);

bool app_ledger_enter(const struct ledger *ledger, const char *path, json_t *fingerprint);

/* As app_file_matches(). A file that has been touched or copied is read once, and entered with its new stamp.
 */
bool app_ledger_confirm(const struct ledger *ledger, const char *path, const json_t *fingerprint,
                        const _Atomic bool *stopping);

#endif
