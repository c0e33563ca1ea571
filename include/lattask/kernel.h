/* Kernels of one's own: site functions that run on every device, as lattask's do (docs/kernels.md).
 *
 * A kernel's arguments are a struct that begins with its operands. The caller sets each with one of the
 * functions below, and the runtime fills in its view for every tile. An operand that names nothing is absent.
 */
#ifndef LATTASK_KERNEL_H
#define LATTASK_KERNEL_H

#include <lattask/field.h>
#include <lattask/site/layout.h>

#include <string.h>

LATTASK_BEGIN_DECLARATIONS

/* What SITE_CODELET or SCALAR_CODELET (site/define.h) makes of a function. */
struct lattask_codelet;

enum lattask_access { LATTASK_READ = 1, LATTASK_WRITE = 2, LATTASK_UPDATE = LATTASK_READ | LATTASK_WRITE };

/* A field that a kernel reads or writes at its own site alone. */
struct lattask_local {
    lattask_field *field;
    enum lattask_access access;
    unsigned traits; /* the field's, which the runtime fills in too */
    struct lt_view view;
};

/* A field that a kernel reads at other sites too. Halos follow from the reach. */
struct lattask_stencil {
    struct lattask_local local;
    int reach;
    bool corners; /* whether it steps along z and t at once */
    struct lt_surroundings around;
};

/* The numbers of a result, which stay on the device. */
struct lattask_scalars {
    lattask_result *result;
    void *values;
    enum lattask_access access;
};

static inline struct lattask_local lattask_read(lattask_field *field)
{
    struct lattask_local operand;
    memset(&operand, 0, sizeof operand);
    operand.field = field;
    operand.access = LATTASK_READ;
    return operand;
}

/* The kernel sets every member at each of its sites, so what they held need not be fetched. */
static inline struct lattask_local lattask_write(lattask_field *field)
{
    struct lattask_local operand = lattask_read(field);
    operand.access = LATTASK_WRITE;
    return operand;
}

static inline struct lattask_local lattask_update(lattask_field *field)
{
    struct lattask_local operand = lattask_read(field);
    operand.access = LATTASK_UPDATE;
    return operand;
}

/* Reads up to `reach` sites away along each axis, but never along both z and t, the axes that tiles cut. */
static inline struct lattask_stencil lattask_read_axes(lattask_field *field, int reach)
{
    struct lattask_stencil operand;
    memset(&operand, 0, sizeof operand);
    operand.local = lattask_read(field);
    operand.reach = reach;
    return operand;
}

/* Reads up to `reach` sites away along each axis, and along any of them at once. */
static inline struct lattask_stencil lattask_read_box(lattask_field *field, int reach)
{
    struct lattask_stencil operand = lattask_read_axes(field, reach);
    operand.corners = true;
    return operand;
}

static inline struct lattask_scalars lattask_scalars(lattask_result *result, enum lattask_access access)
{
    const struct lattask_scalars operand = {result, NULL, access};
    return operand;
}

enum { LATTASK_MAX_PARTS = 1024 };

typedef struct lattask_submit_options {
    size_t size;
    /* How often the site function runs at each site, with `site->part` counting from 0. The default, 0, is
     * once for each member of its fields, gauge fields apart. */
    int parts;
    bool by_slice; /* the result's totals are followed by the same for each time slice */
    char reserved[3];
} lattask_submit_options;

#define LATTASK_SUBMIT_OPTIONS                                                                               \
    {                                                                                                        \
        sizeof(lattask_submit_options), 0, false,                                                            \
        {                                                                                                    \
            0                                                                                                \
        }                                                                                                    \
    }

/* Runs a kernel at the sites that all its local fields have. The arguments are copied. `result`, which may be
 * NULL, gets the sums and then the maxima of each part. */
lattask_status lattask_submit(const struct lattask_codelet *codelet, const void *arguments,
                              size_t argument_bytes, lattask_result *result,
                              const lattask_submit_options *options);

LATTASK_END_DECLARATIONS

#endif
