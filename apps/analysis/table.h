/* One step's results over a campaign's configurations, as arrays of numbers. They are found by a result's
 * shape, so a new kind of step needs nothing here if it has `correlators`, a `history`, `eigenvalues`,
 * `condensates`, `wilson_loops`, gauge observables or a user's own `values`. */
#ifndef APP_ANALYSIS_TABLE_H
#define APP_ANALYSIS_TABLE_H

#include "base/failure.h"

#include <jansson.h>

#define LAST_PREFIX "last_" /* before a history's name, for the number at its end */

enum series_kind {
    SERIES_NUMBER,
    SERIES_NOISE, /* the error of a number on one configuration */
    SERIES_HISTORY,
    SERIES_CORRELATOR,
    SERIES_PART, /* of a correlator, which is exported and not fitted */
    SERIES_SPECTRUM,
    SERIES_PLACES,    /* of the sources, which no mean is wanted of */
    SERIES_BY_SOURCE, /* with a layer for each source */
    SERIES_LOOPS,     /* with a layer for each distance */
    SERIES_LIST,      /* of a user's own step, as is the next */
    SERIES_MATRIX
};

/* A row for each configuration. What one lacks is NaN. */
struct series {
    char *name;
    enum series_kind kind;
    json_t *attributes;
    size_t layers, width; /* a row is a matrix, for most kinds of one layer */
    size_t columns;       /* their product */
    double *values;
};

struct table {
    const char *step;
    const json_t *recipe;
    size_t rows, room;
    json_t *configurations, *checksums, *dims; /* by row */
    json_t *doubts; /* the solves that were past the critical kappa or fell back, with their configurations */
    json_t *warnings;  /* the configurations that have each, by its text */
    json_t *outdated;  /* CONFIGURATION/STEP of the results that are of another recipe or other content */
    json_t *unchecked; /* and of the rows whose input is known to have their size, and no more */
    size_t count;
    struct series *series;
    json_t *places; /* of those, by name */
};

/* Has those results of the index's step that follow its recipe, are of its inputs, and have not failed.
 * `dims`, unless NULL, picks one lattice. app_table_free() follows. */
bool app_table_load(struct table *table, const char *folder, const json_t *index, size_t step,
                    const json_t *dims, struct failure *failure);
void app_table_free(struct table *table);

/* Whether its step is of a user's own kind, whose names mean nothing to lattask. */
bool app_table_is_own(const struct table *table);

enum { MAX_SERIES_RANK = 3 };

/* The extents of its dataset, the configurations first. Returns their number. */
int app_series_shape(const struct table *table, const struct series *series, size_t extents[MAX_SERIES_RANK]);

/* One of lattask's own quantities; NULL where there is none. */
const struct series *app_table_series(const struct table *table, const char *name);

static inline const double *app_series_row(const struct series *series, size_t row)
{
    return series->values + row * series->columns;
}

#endif
