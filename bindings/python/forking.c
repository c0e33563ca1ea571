#include "forking.h"

#include <stdio.h>
#include <stdlib.h>

static void leave(int status, void *unused)
{
    (void)unused;
    (void)fflush(NULL);
    _Exit(status);
}

void forking_skip_exit_handlers(void)
{
    (void)on_exit(leave, NULL); /* the latest runs first */
}
