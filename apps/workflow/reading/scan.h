/* A step's `scan`: the values of some variables, whose combinations each give a step. */
#ifndef APP_WORKFLOW_READING_SCAN_H
#define APP_WORKFLOW_READING_SCAN_H

#include "document.h"

enum { MAX_VARIABLES = 16 };

/* Starts as zero, which has one combination. */
struct scan {
    int count, line;
    struct variable variables[MAX_VARIABLES];
    struct scanned {
        json_t *texts;
        yaml_node_t *list; /* of the values; NULL for a range */
        int uses_in_name;
    } values[MAX_VARIABLES];
};

/* `name` is the step's, or NULL. app_scan_free() follows. */
bool app_scan_read(struct scan *scan, struct document *document, const struct member *member,
                   const struct member *name);
void app_scan_free(struct scan *scan, struct document *document);

double app_scan_count(const struct scan *scan);

/* Gives the document the variables of that combination. The last one changes fastest. */
void app_scan_choose(struct scan *scan, struct document *document, int combination);

/* Once the step has been read: whether each variable has changed more than its name. */
bool app_scan_check_use(const struct scan *scan, struct document *document);

#endif
