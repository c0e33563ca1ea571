/* Graphs of jobs that each make a gauge field in one node, and apply a stencil of it in the next. */
#ifndef LATTASK_TESTS_SUPPORT_JOBS_H
#define LATTASK_TESTS_SUPPORT_JOBS_H

#include "tests/support/harness.h"

struct test_job {
    struct test_jobs *all;
    int number;
    lattask_field *gauge;
    lattask_staggered *links;
    int tiles;
    double value; /* which depends on nothing but the extents */
    lattask_job_place place;
};

struct test_jobs {
    int count;
    lattask_job job;
    double bytes; /* that each is said to need */
    lattask_graph_options options;
    void (*between)(const struct test_job *job); /* unless NULL, is called between the links and their use */
    lattask_status (*instead)(void *job);        /* unless NULL, is a job's only node, and finds no value */

    lattask_graph *graph;
    struct test_job *each;
};

/* An empty one of the shared runtime, which lasts until the test ends. */
lattask_graph *make_graph(void);

/* With the default options. */
struct test_jobs *make_jobs(int count, const int dims[4]);

/* Runs them on the shared runtime, and checks that all find the same value, which it returns. */
double run_jobs(struct test_jobs *jobs);

#endif
