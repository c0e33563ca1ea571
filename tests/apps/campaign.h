/* Ensembles, workflow files and their results in the test's scratch folder. */
#ifndef LATTASK_TESTS_APPS_CAMPAIGN_H
#define LATTASK_TESTS_APPS_CAMPAIGN_H

#include "tests/apps/command.h"

#define FIRST "gauge.0000.ildg"
#define SECOND "gauge.0001.ildg"
#define THIRD "gauge.0002.ildg"

/* For lines of shell that need the command as a process of their own. */
#define RUN "\"$0\" run w.yaml --devices \"${LATTASK_TEST_DEVICES:-all}\" --json "

/* Rough fields in e/. */
void make_ensemble(const char *lattice, int count);

void write_text(const char *name, const char *text);

/* w.yaml: these steps, from line 3 on, for all of e/. */
void write_workflow(const char *steps);

/* Runs w.yaml into out/. */
json_t *run_workflow(void);

json_t *stored_result(const char *configuration, const char *step);

/* Both write w.yaml. The second runs it anew, one step at a time, and returns the bytes that it has used. */
double least_bytes(const char *steps);
double check_planned_memory(const char *steps);

/* Each file's name, inode and time of change. */
const char *list_files(const char *pattern);

/* Runs it too, and returns a line with the number of times that it opens a file whose path matches. */
const char *count_openings(const char *pattern);

/* As a campaign stores it, but from gzip. */
const char *checksum_of(const char *name);

#endif
