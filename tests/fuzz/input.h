/* What the fuzzers share. Each runs in a folder of its own, which holds its corpus in `corpus`.
 *
 * The smallest field takes 49 kB, in which most mutations would be lost. So in an input, the mark RUN and
 * three bytes p, lo and hi stand for the last p bytes again, lo + 256 hi times. */
#ifndef LATTASK_TESTS_FUZZ_INPUT_H
#define LATTASK_TESTS_FUZZ_INPUT_H

#include <lattask/lattask.h>

/* libFuzzer's entry points. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The one file that the fuzzer writes and reads. */
#define FUZZED_FILE "fuzzed"

/* Writes the file that an input stands for. */
void unfold(const uint8_t *data, size_t size);

/* The reverse: makes an input in the corpus of what that file now holds. */
void add_seed(void);

/* 4^4, on one core. */
lattask_lattice *fuzzed_lattice(void);

/* Both abort unless it is so. A refusal has a message, and blames the file. */
void expect(bool holds);
void expect_read_or_refused(lattask_status status);

#endif
