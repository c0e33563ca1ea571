#include "operators/io/gauge/formats.h"

#include "operators/io/foreign.h"
#include "runtime/base/error.h"

static const struct {
    const char *name;
    const struct lt_gauge_format *format;
} formats[] = {
    [LATTASK_FORMAT_ILDG] = {"ildg", &lt_scidac_format},
    [LATTASK_FORMAT_MILC] = {"milc", &lt_milc_format},
    [LATTASK_FORMAT_NERSC] = {"nersc", &lt_nersc_format},
    [LATTASK_FORMAT_SCIDAC] = {"scidac", &lt_scidac_format},
    [LATTASK_FORMAT_OPENQCD] = {"openqcd", &lt_openqcd_format},
    [LATTASK_FORMAT_DDALPHAAMG] = {"ddalphaamg", &lt_openqcd_format},
};

enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

const char *lattask_format_name(lattask_format format)
{
    return (unsigned)format < FORMAT_COUNT ? formats[format].name : "unknown";
}

const struct lt_gauge_format *lt_format_of(lattask_format format)
{
    return (unsigned)format < FORMAT_COUNT ? formats[format].format : NULL;
}

void lt_name_checksums(lattask_format format, const uint32_t values[2], lattask_checksum named[2])
{
    for (size_t i = 0; i < 2; i++)
        named[i] = (lattask_checksum){formats[format].format->checksum_names[i], values[i]};
}

const struct lt_gauge_format *lt_format_starting(const struct lt_input *input)
{
    const struct lt_file_start start = lt_input_start(input);
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (formats[i].format->recognizes(start.bytes))
            return formats[i].format;
    return NULL;
}

void lt_read_header(const struct lt_input *input, struct lt_gauge_header *header)
{
    const struct lt_gauge_format *format = lt_format_starting(input);
    if (format == NULL) {
        if (input->size == 0)
            lt_fail(LATTASK_ERROR_FORMAT, "the file is empty");
        lt_refuse_foreign(input);
        lt_fail(LATTASK_ERROR_FORMAT,
                "unknown format: not a MILC, NERSC, ILDG, SciDAC, openQCD or DDalphaAMG gauge file");
        return;
    }
    format->read_header(input, header);
}
