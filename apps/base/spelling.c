#include "spelling.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = MAX_OPTION_NAME, LETTERS_PER_SLIP = 3 };

static bool are_alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b) || (a == '_' && b == '-');
}

static int lesser(int a, int b)
{
    return a < b ? a : b;
}

/* The fewest letters to add, drop, change or swap with the next. */
static int count_slips(const char *a, int a_length, const char *b, int b_length)
{
    int slips[LONGEST + 1][LONGEST + 1] = {0}; /* between so many first letters of each */
    for (int i = 0; i <= a_length; i++) {
        for (int k = 0; k <= b_length; k++) {
            if (i == 0 || k == 0) {
                slips[i][k] = i + k;
                continue;
            }
            slips[i][k] = lesser(1 + lesser(slips[i - 1][k], slips[i][k - 1]),
                                 slips[i - 1][k - 1] + !are_alike(a[i - 1], b[k - 1]));
            if (i > 1 && k > 1 && are_alike(a[i - 1], b[k - 2]) && are_alike(a[i - 2], b[k - 1]))
                slips[i][k] = lesser(slips[i][k], slips[i - 2][k - 2] + 1);
        }
    }
    return slips[a_length][b_length];
}

/* Dashes of any kind before the name do not count, nor does a value after it. */
void app_guess_consider(struct guess *guess, const char *name)
{
    const char *typed = guess->typed;
    while (*typed && !isalnum((unsigned char)*typed))
        typed++;
    const size_t length = strcspn(typed, "="), name_length = strlen(name);
    if (length > LONGEST || name_length > LONGEST)
        return;
    const int slips = count_slips(typed, (int)length, name, (int)name_length);
    const bool is_part = length >= LETTERS_PER_SLIP && memmem(name, name_length, typed, length);
    if ((is_part || slips * LETTERS_PER_SLIP <= (int)length) && (!guess->name || slips < guess->slips))
        *guess = (struct guess){guess->typed, name, slips};
}

bool app_guess_advise(struct guess guess, const char *prefix, struct failure *failure)
{
    if (guess.name)
        app_failure_advise(failure, "did you mean '%s%s'?", prefix, guess.name);
    return guess.name != NULL;
}
