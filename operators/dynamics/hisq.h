/* The levels of HISQ's smearing, which links and force share. */
#ifndef LT_OPERATORS_DYNAMICS_HISQ_H
#define LT_OPERATORS_DYNAMICS_HISQ_H

#include <lattask/hisq_force.h>

#include <pthread.h>

struct lattask_hisq {
    lattask_hisq_options options;
    lattask_field *gauge, *v, *w; /* a copy, its first level, and that unitarized */
    lattask_field *paths;         /* the second level, without Naik's epsilon; NULL until links are needed */
    struct lt_hisq_links *links;  /* a list, with an entry for each epsilon so far */
    pthread_mutex_t lock;         /* on those two */
};

bool lt_check_hisq_options(const lattask_hisq_options *options);
bool lt_check_naik_epsilon(double epsilon);

/* Of W in the fat links, beyond what `paths` has. */
double lt_extra_link_weight(double naik_epsilon);

/* NULL after a failure. */
lattask_staggered *lt_hisq_links(lattask_hisq *hisq, double naik_epsilon);

#endif
