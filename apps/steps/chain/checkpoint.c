/* It is an ILDG file. Its logical name has the updates, and the plaquette of the last trajectory or else
 * configuration up to there, which ties it to the chain. */
#include "checkpoint.h"

#include "base/memory.h"
#include "steps/gauge/files.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#define LABEL "%d updates, last plaquette %.17g"

char *app_checkpoint_name(const struct chain *chain)
{
    char *const text = app_allocated(json_dumps(chain->settings, JSON_REAL_PRECISION(17)));
    char *const name = app_format(".chain.%08" PRIx32, libdeflate_crc32(0, text, strlen(text)));
    free(text);
    return name;
}

/* The configurations that so many updates make. A damaged label may have any number of those. */
static size_t count_made(const struct generator *generator, int updates)
{
    const int since_first = updates - generator->options.thermalization;
    return since_first < 0 ? 0 : 1 + (size_t)(since_first / generator->options.separation);
}

/* `own` stands for a plaquette that the chain does not have yet. */
static double last_plaquette(const struct generator *generator, int updates, double own)
{
    if (generator->dynamics)
        return updates > 0 && updates <= generator->history.count
                   ? generator->history.each[updates - 1].plaquette
                   : own;
    const size_t made = count_made(generator, updates);
    const json_t *const last = made > 0 ? json_array_get(generator->chain.plaquettes, made - 1) : NULL;
    return last ? json_number_value(last) : own;
}

static const char *label_of(const struct generator *generator, int updates, double own,
                            char label[PHRASE_SIZE])
{
    snprintf(label, PHRASE_SIZE, LABEL, updates, last_plaquette(generator, updates, own));
    return label;
}

bool app_checkpoint_save(const struct generator *generator)
{
    char label[PHRASE_SIZE];
    lattask_gauge_write_options writing = LATTASK_GAUGE_WRITE_OPTIONS;
    writing.logical_name = label_of(generator, generator->updates, generator->plaquette, label);
    return app_job_write(generator->chain.job, generator->gauge, generator->checkpoint, &writing);
}

int app_checkpoint_updates(const struct generator *generator)
{
    lattask_gauge_file *file = NULL;
    if (!generator->chain.has_record || lattask_gauge_file_open(generator->checkpoint, &file) != LATTASK_OK)
        return -1;
    const char *const label = lattask_gauge_file_describe(file)->logical_name;
    const char *const last_word = label ? strrchr(label, ' ') : NULL;
    const int updates = last_word ? (int)strtol(label, NULL, 10) : -1;
    char expected[PHRASE_SIZE];
    const bool fits =
        updates >= 0 && strcmp(label, label_of(generator, updates, strtod(last_word, NULL), expected)) == 0;
    lattask_gauge_file_close(file);
    return fits ? updates : -1;
}
