/* The part of staggered meson correlators that the low modes make up, from every site to every site.
 *
 * With v a mode of -D^2 on the even sites, of eigenvalue lambda, and w = D v, both quarks' M^-1 is replaced
 * by
 *
 *     the sum over the modes of [2m v v^+ + v w^+ - w v^+ + (2m / lambda) w w^+] / (4m^2 + lambda).
 *
 * The last term is left out where lambda is at most LATTASK_ZERO_MODE, since rounding would swamp w. */
#ifndef LATTASK_ALL_TO_ALL_H
#define LATTASK_ALL_TO_ALL_H

#include <lattask/eigen.h>
#include <lattask/staggered_hadrons.h>

LATTASK_BEGIN_DECLARATIONS

#define LATTASK_ZERO_MODE 1e-10

typedef struct lattask_all_to_all_options {
    size_t size;
    /* The result is the mean over such sources: points at all sites, or random walls on all slices. They
     * differ only where a meson's source and sink do, since signs count from the source's site. */
    lattask_source_kind source;
    int momentum_count;
    const int *momenta; /* as a lattask_slice_options's */
    const lattask_staggered_meson *mesons;
    int meson_count;
    int slices; /* the most that a device works on at a time, which changes no bit; 0 suits the memory */
    lattask_field *gauge; /* in double precision, for the mesons that have shifts */
} lattask_all_to_all_options;

#define LATTASK_ALL_TO_ALL_OPTIONS                                                                           \
    {                                                                                                        \
        sizeof(lattask_all_to_all_options), LATTASK_POINT, 1, NULL, NULL, 0, 0, NULL                         \
    }

/* Waits for the correlators of all pairs of so many masses. They are lattask_staggered_hadrons()'s for one
 * source: [pair][momentum][meson][time][real, imaginary]. The eigenpairs must be of these links, and may be
 * of any mass. */
lattask_status lattask_all_to_all(lattask_staggered *links, const lattask_eigenpairs *pairs, int count,
                                  const double *masses, const lattask_all_to_all_options *options,
                                  double *correlators);

/* The same for colour vectors on the even sites that come from elsewhere, with a lambda for each. Nothing
 * tests that they are modes. */
lattask_status lattask_subspace_all_to_all(lattask_staggered *links, const lattask_subspace *vectors,
                                           const double *lambdas, int count, const double *masses,
                                           const lattask_all_to_all_options *options, double *correlators);

/* A GPU that cannot hold the modes fetches each only once if a tile's share of them all fits. This gives such
 * tiles for a lattice like this one, where the work takes so many `bytes` (cost.h); they are the lattice's
 * own where those fit. With several ranks it waits for them all. */
lattask_status lattask_all_to_all_tiles(const lattask_lattice *lattice, double bytes, int tiles[2]);

LATTASK_END_DECLARATIONS

#endif
