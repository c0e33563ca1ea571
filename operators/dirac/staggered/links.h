/* The links behind a staggered operator. */
#ifndef LT_OPERATORS_DIRAC_STAGGERED_LINKS_H
#define LT_OPERATORS_DIRAC_STAGGERED_LINKS_H

#include "codelets/staggered/link_form.h"
#include "operators/dirac/twist.h"
#include "runtime/operations/submit.h"

#include <lattask/staggered.h>

/* Links never change, so their copies in lower precisions, made on first use, cannot go stale. */
struct lattask_staggered {
    lattask_lattice *lattice;
    lattask_precision precision;
    int ranges; /* 1 for the naive action, whose far fields are NULL */
    struct lt_link_form forms[LT_RANGES];
    double twist[LT_TWIST_ANGLES];
    lattask_field *fields[LT_PRECISIONS][LT_RANGES];
    pthread_mutex_t lock; /* on making those copies */
};

/* With no content yet, on the lattice and in the precision of `gauge`. */
lattask_staggered *lt_links_new(const lattask_field *gauge, int ranges,
                                const struct lt_link_form forms[LT_RANGES],
                                const double twist[LT_TWIST_ANGLES]);

/* Sets the links of one range along mu. Each is the product of `steps` matrices from one member of `from`,
 * unless that is complete: then it is taken as it is, with its signs, twist and weight. */
struct lt_link_source {
    lattask_field *from;
    int member, steps;
    bool is_complete;
    lattask_field *thin; /* NULL, or a gauge field of which a multiple is added */
    double thin_weight;
};

void lt_links_place(lattask_staggered *links, int range, int mu, struct lt_link_source source);

/* The fields of both ranges, in a precision no higher than the links' own. */
lattask_field *const *lt_links_in(lattask_staggered *links, lattask_precision precision);

#endif
