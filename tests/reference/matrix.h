/* 3x3 complex matrices, by the textbook. The reference shares no code with the library. */
#ifndef LATTASK_TESTS_REFERENCE_MATRIX_H
#define LATTASK_TESTS_REFERENCE_MATRIX_H

#include <complex.h>

#ifndef CMPLX /* glibc keeps it from Clang */
#define CMPLX(re, im) __builtin_complex((double)(re), (double)(im))
#endif

typedef struct ref_matrix {
    double complex at[3][3];
} ref_matrix;

ref_matrix ref_diagonal(double complex a, double complex b, double complex c);
ref_matrix ref_scaled(double complex factor, ref_matrix m);

/* a + factor b */
ref_matrix ref_add(ref_matrix a, double complex factor, ref_matrix b);

ref_matrix ref_product(ref_matrix a, ref_matrix b);
ref_matrix ref_dagger(ref_matrix m);
double complex ref_trace(ref_matrix m);
double complex ref_determinant(ref_matrix m);

/* The Frobenius norm of a - b. */
double ref_distance(ref_matrix a, ref_matrix b);

/* The larger of |m m^dagger - 1| and |det m - 1|. */
double ref_su3_distance(ref_matrix m);

ref_matrix ref_traceless_antihermitian(ref_matrix m);

/* Taylor's series, in long double. */
ref_matrix ref_exponential(ref_matrix m);

/* Gram-Schmidt on the first two rows, and their conjugate cross product. */
ref_matrix ref_reunitarized(ref_matrix m);

/* m (m^dagger m)^(-1/2), for a well-conditioned m. */
ref_matrix ref_unitarized(ref_matrix m);

#endif
