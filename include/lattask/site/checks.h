/* Holds a site function to what its operands declare. These are checks on CPUs in a sanitized build, and in
 * kernels that lattask_add_kernels() compiles as CHECKED. Elsewhere they are nothing. */
#ifndef LATTASK_SITE_CHECKS_H
#define LATTASK_SITE_CHECKS_H

#include <lattask/site/launch.h>

/* One access, from a site of one parity. */
struct lt_touch {
    const struct lattask_codelet *codelet;
    const void *arguments;
    const struct lattask_local *operand; /* within those; a stencil's, unless the shift is zero */
    enum lattask_access access;
    int odd;
    int shift[LT_DIRECTIONS];
    int first_row, rows;
};

/* As a sanitizer does, these end the process on a fault. Their message names the kernel. */
void lt_check_touch(const struct lt_touch *touch);
void lt_check_term(const struct lattask_codelet *codelet, int k);

#ifdef LT_CHECKED
#define LT_IF_CHECKED(...) __VA_ARGS__
#else
#define LT_IF_CHECKED(...)
#endif

#endif
