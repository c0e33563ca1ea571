/* Eigenpairs made of noise, for the tests of their files. All last until the test ends. */
#ifndef LATTASK_TESTS_IO_EIGENPAIRS_H
#define LATTASK_TESTS_IO_EIGENPAIRS_H

#include "operators/eigen/pairs.h"
#include "tests/operators/io/files.h"

lattask_operator *identity_on(setting on, lattask_kind kind, lattask_parity parity);

/* With the signature of `a`. Vector i is hit i of seeded noise, and the other numbers need all their digits.
 */
lattask_eigenpairs *sample_pairs(lattask_operator *a, lattask_precision precision, int count);

/* Writes them to that name in the scratch folder. */
blob file_of_pairs(const lattask_eigenpairs *pairs, const char *name, const char *info);
lattask_eigenpairs *read_pairs(const char *path, lattask_operator *a);

/* Ordered t, z, y, x, member, component, with zeros on the sites that the panel lacks. */
blob panel_values(const lattask_eigenpairs *pairs, int panel);

/* To the bit, with the unused members of the last panel. */
void check_same_pairs(const lattask_eigenpairs *actual, const lattask_eigenpairs *expected);

/* The message starts with the path and holds `cause`. */
void check_pairs_refused(const char *path, lattask_operator *a, lattask_status status, const char *cause);

#endif
