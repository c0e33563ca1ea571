/* Workflows that make their own chain. */
#ifndef LATTASK_TESTS_APPS_CHAIN_H
#define LATTASK_TESTS_APPS_CHAIN_H

#include "tests/apps/campaign.h"

/* The command for the same chain, but for its count and its output. */
#define SAME_CHAIN "generate --lattice 4x4x4x4 --beta 5.8 --seed 7 --thermalization 3 --separation 2 "

/* Whose results show any bit of a file, and of its checksum. */
#define CHAIN_STEPS                                                                                          \
    "steps:\n- {name: a, info: {}}\n- {name: b, info: {no-reunitarize: true}}\n"                             \
    "- {name: c, pion: {action: naive, mass: 2, source: wall, seed: $configuration}}\n"

/* w.yaml: a chain in e/, with these options on line 4, and those steps. */
void write_chain(const char *options);

/* Makes that chain in whole/ with the command, and returns the text export of a run on its files. */
const char *measure_listed(const char *words);

/* Whether e/ and out/ have just that. */
void check_as_listed(const char *exported);

#endif
