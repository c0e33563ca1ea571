#include "files.h"

#include "command/outputs.h"
#include "steps/quarks/link_options.h"

#include <stdio.h>
#include <string.h>

/* Files that exist have these words too, so they must stay. */
#define INFO_START "-D^2 of staggered quarks: "
#define INFO_OF_LINKS INFO_START "%s; "

bool app_eigenpairs_save(struct job *job, const lattask_eigenpairs *pairs, const char *path,
                         struct eigen_origin origin)
{
    char links[PHRASE_SIZE], info[LATTASK_MAX_EIGEN_INFO + 1];
    json_t *const name = app_json_text(origin.configuration); /* which is UTF-8 */
    snprintf(info, sizeof info, INFO_OF_LINKS "a field with the plaquette %.12g, from %s",
             app_links_in_words(origin.links, links), origin.plaquette, json_string_value(name));
    json_decref(name);
    app_progress_say(job->progress, "writing %s", path);
    app_job_note_writing(job, path, WRITING_BEGINS);
    const bool done = app_job_try(job, lattask_eigenpairs_write(pairs, path, info));
    app_job_note_writing(job, path, done ? WRITING_DONE : WRITING_FAILED);
    return done;
}

bool app_eigenpairs_inspect(const char *path, const int dims[4], lattask_eigen_header *header,
                            struct failure *failure)
{
    header->size = sizeof *header;
    if (lattask_eigenpairs_inspect(path, header) != LATTASK_OK)
        return FAIL(failure, "%s", lattask_error_message());
    const int *const own = header->dims;
    if (memcmp(own, dims, sizeof header->dims) != 0)
        return FAIL(failure, "%s: the eigenvectors are on %dx%dx%dx%d, and the field is on %dx%dx%dx%d", path,
                    own[0], own[1], own[2], own[3], dims[0], dims[1], dims[2], dims[3]);
    return (header->kind == LATTASK_VECTOR && header->parity == LATTASK_EVEN) ||
           FAIL(failure, "%s: the eigenvectors are not staggered quarks on the even sites", path);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool app_eigenpairs_may_be_of(const lattask_eigen_header *header, const lattask_staggered_options *links)
{
    char words[PHRASE_SIZE], start[2 * PHRASE_SIZE];
    snprintf(start, sizeof start, INFO_OF_LINKS, app_links_in_words(links, words));
    return !starts_with(header->info, INFO_START) || starts_with(header->info, start);
}
