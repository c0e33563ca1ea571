/* What the descriptions in a propagator file say: which record holds which member of source and solution. */
#ifndef LT_OPERATORS_IO_VECTORS_PROPAGATOR_CONTENTS_H
#define LT_OPERATORS_IO_VECTORS_PROPAGATOR_CONTENTS_H

#include "operators/io/bytes.h"
#include "operators/io/vectors/payload.h"

#define LT_VECTOR_PAIRS "USQCD_ColorVector_Source_Sink_Pairs"
#define LT_SPINOR_PAIRS "USQCD_DiracFermion_Source_Sink_Pairs"

struct lt_record_note {
    int number;    /* among the file's fields */
    int component; /* 3 spin + colour of a solution's source; -1 where the file does not say */
    bool has_checksums;
    uint32_t checksums[2];
};

struct lt_record_list {
    int count;
    struct lt_vector_record records[LATTASK_MAX_BATCH];
    struct lt_record_note notes[LATTASK_MAX_BATCH];
};

struct lt_propagator_contents {
    int members, member_reals;
    struct lt_record_list sources, solutions; /* no sources, or one for each solution */
};

/* Fills zeroed contents. Fails unless the file suits these extents and every record has checksums. */
void lt_list_propagator(const struct lt_input *input, const int dims[4],
                        struct lt_propagator_contents *contents);

#endif
