#include <lattask/version.h>

const char *lattask_version(void)
{
    return LT_VERSION;
}
