/* A chain's field in 64 bits, at any update. From it a run goes on with the bits of an unbroken one, where
 * the chain's files cannot give those: before the first, between two, or since they have 32 bits. */
#ifndef APP_STEPS_CHAIN_CHECKPOINT_H
#define APP_STEPS_CHAIN_CHECKPOINT_H

#include "generator.h"

/* For free(): a hidden file's name, which only chains with the same settings share. */
char *app_checkpoint_name(const struct chain *chain);

bool app_checkpoint_save(const struct generator *generator);

/* Its updates; -1 where there is none, or it is of another chain than the record. */
int app_checkpoint_updates(const struct generator *generator);

#endif
