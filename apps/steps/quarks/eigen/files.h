/* Files of eigenpairs, and the words in them that tell people which operator's they are. */
#ifndef APP_STEPS_QUARKS_EIGEN_FILES_H
#define APP_STEPS_QUARKS_EIGEN_FILES_H

#include "command/job.h"

struct eigen_origin {
    const lattask_staggered_options *links;
    const char *configuration; /* its name */
    double plaquette;
};

bool app_eigenpairs_save(struct job *job, const lattask_eigenpairs *pairs, const char *path,
                         struct eigen_origin origin);

/* Reads a file's header, which must be of staggered quarks on the even sites of such a lattice. */
bool app_eigenpairs_inspect(const char *path, const int dims[4], lattask_eigen_header *header,
                            struct failure *failure);

/* False only where the header has the words of `lattask eigen`, and those name other links. */
bool app_eigenpairs_may_be_of(const lattask_eigen_header *header, const lattask_staggered_options *links);

#endif
