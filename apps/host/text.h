#ifndef APP_HOST_TEXT_H
#define APP_HOST_TEXT_H

#include <jansson.h>

/* Takes the value, and returns it for lattask_host_free(). */
char *app_host_text(json_t *value);

#endif
