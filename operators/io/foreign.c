#include "operators/io/foreign.h"

#include "operators/io/lime.h"
#include "runtime/base/error.h"

#include <stdlib.h>

static void refuse_compressed(const unsigned char *start)
{
    static const struct {
        const char *signature;
        const char *name;
    } compressors[] = {
        {"\x1f\x8b", "gzip"}, {"BZh", "bzip2"}, {"\xfd\x37zXZ", "xz"}, {"\x28\xb5\x2f\xfd", "zstd"}};
    for (size_t i = 0; i < sizeof compressors / sizeof *compressors; i++)
        if (memcmp(start, compressors[i].signature, strlen(compressors[i].signature)) == 0)
            lt_fail(LATTASK_ERROR_FORMAT, "is compressed with %s: decompress it first", compressors[i].name);
}

/* MILC's files start with a number, in either byte order or as a line of text. */
static void refuse_milc(const unsigned char *start)
{
    static const struct {
        uint32_t magic;
        const char *content;
    } formats[] = {
        {23209, "a staggered propagator in MILC's own format"},
        {230201, "a staggered propagator in MILC's own format of 2001"},
        {12781, "a Wilson propagator in MILC's own format"},
        {48291, "a Wilson propagator in MILC's own format of 1996"},
        {0x71626434, "a propagator or gauge field in MILC's Fermilab format"},
        {59354, "a gauge field in the format of MILC's versions 1 to 4"},
        {53546, "a gauge field in MILC's format of 1996"},
    };
    char *end = NULL;
    const unsigned long printed = strtoul((const char *)start, &end, 10);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        const uint32_t magic = formats[i].magic;
        if (lt_load32(start, true) == magic || lt_load32(start, false) == magic ||
            (printed == magic && *end == '\n'))
            lt_fail(LATTASK_ERROR_FORMAT, "is %s, which lattask does not read: have MILC save it as SciDAC",
                    formats[i].content);
    }
}

static void refuse_etmc(const struct lt_input *input)
{
    for (struct lt_lime_record record = {0}; lt_lime_next(input, &record);) {
        const bool is_source = lt_lime_is(&record, "etmc-source-format");
        if (is_source || lt_lime_is(&record, "etmc-propagator-format"))
            lt_fail(LATTASK_ERROR_FORMAT,
                    "is a %s in the ETMC format of tmLQCD and nissa, which lattask does not read: it has an "
                    "%s record in place of SciDAC's private records",
                    is_source ? "source" : "propagator", record.type);
    }
}

void lt_refuse_foreign(const struct lt_input *input)
{
    const struct lt_file_start start = lt_input_start(input);
    refuse_compressed(start.bytes);
    refuse_milc(start.bytes);
    if (lt_lime_recognizes(start.bytes))
        refuse_etmc(input);
}
