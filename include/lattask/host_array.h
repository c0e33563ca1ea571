/* Fields to and from an application's arrays, in its own precision, order and gamma basis. */
#ifndef LATTASK_HOST_ARRAY_H
#define LATTASK_HOST_ARRAY_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

/* Within a parity, or throughout, x runs fastest and then y, z and t. */
typedef enum lattask_site_order {
    LATTASK_LEXICOGRAPHIC,
    LATTASK_EVEN_THEN_ODD,
    LATTASK_ODD_THEN_EVEN,
} lattask_site_order;

/* The indices, slowest first. A gauge field's member is a direction, and in every order it has row and then
 * column in place of spin and colour, as a site matrix has. Scalars and the Lie algebra have just their
 * reals. */
typedef enum lattask_index_order {
    LATTASK_COLOUR_INSIDE_SPIN, /* site, member, spin, colour, real/imaginary */
    LATTASK_SPIN_INSIDE_COLOUR, /* site, member, colour, spin, real/imaginary */
    LATTASK_SITE_FASTEST,       /* member, real/imaginary, colour, spin, site */
} lattask_index_order;

/* lattask's own spinors are in the first. */
typedef enum lattask_basis { LATTASK_DEGRAND_ROSSI, LATTASK_UKQCD, LATTASK_CHIRAL } lattask_basis;

typedef struct lattask_layout {
    size_t size;
    /* An array in half precision holds all its numbers as int16_t, and then a float for each site and member,
     * in the same order, by which those are multiplied. */
    lattask_precision precision;
    lattask_parity parity; /* the sites that the array has */
    lattask_site_order sites;
    lattask_index_order indices;
    lattask_basis basis; /* for spinors alone */
    /* For gauge fields alone: the array's links carry the staggered phases and this boundary's sign, which
     * import removes and export applies. */
    bool staggered_phases;
    lattask_boundary time_boundary;
    /* The block of the lattice that this rank's array holds, with an even number of sites. Parity is still
     * the lattice's. For an import the ranks' blocks cover the lattice once. Extents of 0 are the whole of
     * it. */
    int origin[4], extent[4];
    int reserved;
    /* Unless 0, the array is a member of site structs of so many bytes, and its size is that of all those
     * structs. Not in half precision, nor with sites fastest, nor on a GPU. */
    size_t site_stride;
} lattask_layout;

#define LATTASK_LAYOUT                                                                                       \
    {                                                                                                        \
        sizeof(lattask_layout), LATTASK_DOUBLE, LATTASK_BOTH, LATTASK_LEXICOGRAPHIC,                         \
            LATTASK_COLOUR_INSIDE_SPIN, LATTASK_DEGRAND_ROSSI, false, LATTASK_ANTIPERIODIC, {0}, {0}, 0, 0   \
    }

/* Both wait until the array is free again. `bytes` must be its exact size. Import sets the sites that the
 * field and the array both have, and export writes zeros where the field has none. */
lattask_status lattask_field_import(lattask_field *field, const void *array, size_t bytes,
                                    const lattask_layout *layout);
lattask_status lattask_field_export(lattask_field *field, void *array, size_t bytes,
                                    const lattask_layout *layout);

/* The same with one array of `bytes` for each member, or each direction. */
lattask_status lattask_field_import_members(lattask_field *field, void *const *arrays, size_t bytes,
                                            const lattask_layout *layout);
lattask_status lattask_field_export_members(lattask_field *field, void *const *arrays, size_t bytes,
                                            const lattask_layout *layout);

/* The same with an array in the memory of the GPU that has this number in CUDA. They first wait for what is
 * queued on CUDA's default stream there. If that GPU has all the tiles, and the array the whole lattice, one
 * kernel converts it in place. Any other array passes through the host. */
lattask_status lattask_field_import_device(lattask_field *field, int gpu, const void *array, size_t bytes,
                                           const lattask_layout *layout);
lattask_status lattask_field_export_device(lattask_field *field, int gpu, void *array, size_t bytes,
                                           const lattask_layout *layout);

/* CUDA's number of the GPU that has all the tiles, on one rank, and runs all their tasks; or else -1. */
int lattask_lattice_gpu(const lattask_lattice *lattice);

/* Memory for such an array, for an application that does not call CUDA itself. It needs no runtime, and any
 * thread may free it, which waits for the GPU. The last array to be freed is kept for the next of its size,
 * until a runtime stops. */
lattask_status lattask_device_array_create(int gpu, size_t bytes, void **array);
void lattask_device_array_free(int gpu, size_t bytes, void *array);

LATTASK_END_DECLARATIONS

#endif
