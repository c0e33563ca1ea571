/* Fat and long links with weights of your own, for a staggered action that staggered.h lacks. */
#ifndef LATTASK_FATTENING_H
#define LATTASK_FATTENING_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

/* Of each single path: the link; the staples that step aside in one, two and three directions; the staple
 * that goes two steps aside; and three links in a row. */
typedef struct lattask_path_weights {
    double one, three, five, seven, lepage, naik;
} lattask_path_weights;

/* Sums the paths of any links, which need not be unitary. Staggered phases and signs that they carry come
 * along, and are neither added nor removed. The three gauge fields differ; `naik` may be NULL. */
lattask_status lattask_fatten(lattask_field *fat, lattask_field *naik, lattask_field *links,
                              const lattask_path_weights *weights);

LATTASK_END_DECLARATIONS

#endif
