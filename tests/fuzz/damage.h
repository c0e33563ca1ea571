/* Damage to stored files that leaves them well formed, so that it gets past the parser of JSON or LIME. */
#ifndef LATTASK_TESTS_FUZZ_DAMAGE_H
#define LATTASK_TESTS_FUZZ_DAMAGE_H

#include <stddef.h>

/* Any numbers will do. In JSON, `place` chooses a value, and `kind` removes, repeats or replaces it. In any
 * other file, they choose a printed number, and what is written over it. */
void damage(const char *path, size_t place, size_t kind);

#endif
