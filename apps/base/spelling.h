/* Finds the name that a user has most likely meant by one that is unknown. */
#ifndef APP_BASE_SPELLING_H
#define APP_BASE_SPELLING_H

#include "failure.h"

/* Starts with only what was typed. */
struct guess {
    const char *typed;
    const char *name; /* NULL until one is near enough */
    int slips;
};

void app_guess_consider(struct guess *guess, const char *name);

/* Ends the failure's message with the guess, written after `prefix`. False where there is none. */
bool app_guess_advise(struct guess guess, const char *prefix, struct failure *failure);

#endif
