/* What a job's `earlier` holds of a plan's solves.
 *
 * A result says only how each quark's worst solve has ended, so its provenance has `solves`, with an outcome
 * for each quark, source and variant. Release 0.1 stored none. The worst then stands for each of a quark's
 * sources, where that gives the new result the same worst and the same mean. */
#ifndef APP_STEPS_QUARKS_REUSE_EARLIER_H
#define APP_STEPS_QUARKS_REUSE_EARLIER_H

#include "signature.h"

struct earlier {
    struct match match;
    const json_t *quarks;   /* the result's list that has an entry for each */
    const json_t *outcomes; /* [quark][source]: an object with one for each variant */
    json_t *files;          /* their names, as keys */
    int source_count;
    bool worst_serves;
};

/* For a job without an earlier result too. app_earlier_close() follows. */
struct earlier app_earlier_open(const struct job *job, const struct quark_plan *plan,
                                const json_t *signature);
void app_earlier_close(const struct earlier *earlier);

/* The result's entry for one of the plan's quarks; NULL for none. */
const json_t *app_earlier_quark(const struct earlier *earlier, int place);

/* Its outcomes for one of the plan's sources; NULL for none. */
const json_t *app_earlier_outcomes(const struct earlier *earlier, int place, int source);

/* Fills every `stride`th of `count` numbers. False where the list is of another length. */
bool app_earlier_numbers(const json_t *list, int count, int stride, double *numbers);

#endif
