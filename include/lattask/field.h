/* Fields on a lattice, and results: the numbers that tasks compute from fields. */
#ifndef LATTASK_FIELD_H
#define LATTASK_FIELD_H

#include <lattask/runtime.h>

LATTASK_BEGIN_DECLARATIONS

typedef struct lattask_field lattask_field;
typedef struct lattask_result lattask_result;

/* Half precision stores 16-bit fixed-point numbers, with a scale for each member at each site, and computes
 * in single precision. */
typedef enum lattask_precision { LATTASK_DOUBLE, LATTASK_SINGLE, LATTASK_HALF } lattask_precision;

/* A site is even where x + y + z + t is. */
typedef enum lattask_parity { LATTASK_EVEN = 1, LATTASK_ODD = 2, LATTASK_BOTH = 3 } lattask_parity;

/* Of quarks, in time. */
typedef enum lattask_boundary { LATTASK_ANTIPERIODIC, LATTASK_PERIODIC } lattask_boundary;

/* What a member of a field is at each site. Only vectors and spinors can be in half precision. */
typedef enum lattask_kind {
    LATTASK_SCALAR = 1, /* a real number */
    LATTASK_COMPLEX,
    LATTASK_VECTOR,  /* of three colours */
    LATTASK_SPINOR,  /* four such, one for each spin */
    LATTASK_MATRIX,  /* any complex 3x3 matrix, by rows */
    LATTASK_LINKS,   /* a gauge field, whose four members are the directions x, y, z and t */
    LATTASK_ALGEBRA, /* a traceless antihermitian X: X_12, X_02, X_01, Im X_00 and Im X_11 */
} lattask_kind;

/* Where fields live, whatever their precision and number of members, and where operators act. */
typedef struct lattask_space {
    lattask_lattice *lattice;
    lattask_kind kind;
    lattask_parity parity;
} lattask_space;

enum { LATTASK_MAX_BATCH = 96 };

/* A batch of so many members, such as the right-hand sides of a solve, all zero. */
lattask_status lattask_field_create(lattask_space space, lattask_precision precision, int batch,
                                    lattask_field **field);

/* A gauge field of unit links, in double or single precision. */
lattask_status lattask_gauge_create(lattask_lattice *lattice, lattask_precision precision,
                                    lattask_field **gauge);

/* lattask_field_create() for the commonest kinds. */
lattask_status lattask_vector_create(lattask_lattice *lattice, lattask_precision precision,
                                     lattask_parity parity, int batch, lattask_field **vector);
lattask_status lattask_spinor_create(lattask_lattice *lattice, lattask_precision precision,
                                     lattask_parity parity, int batch, lattask_field **spinor);

void lattask_field_free(lattask_field *field);
lattask_lattice *lattask_field_lattice(const lattask_field *field);
lattask_space lattask_field_space(const lattask_field *field);

typedef struct lattask_field_info {
    lattask_precision precision;
    lattask_parity parity;
    int batch;        /* a gauge field's members are its 4 directions */
    int member_reals; /* at a site: 6 of a vector, 24 of a spinor, 18 of a link */
    lattask_kind kind;
    int spins, colours; /* 1 where it has none */
} lattask_field_info;

/* Lives as long as the field. */
const lattask_field_info *lattask_field_describe(const lattask_field *field);

/* Waits for the tasks that write the field, and reports a failure in any that led to it. */
lattask_status lattask_field_wait(lattask_field *field);

/* Copies the sites that both fields have. The precisions may differ, and a gauge field counts as four site
 * matrices. */
lattask_status lattask_field_copy(lattask_field *out, lattask_field *in);

/* Member k becomes 1 in component k mod 3, or mod 12 for spinors, at `site`, and 0 elsewhere. */
lattask_status lattask_point_source(lattask_field *vector, const int site[4]);

/* Member k becomes hit `first_hit` + k of a random wall: a random phase in each component at each site of
 * slice `t`, and 0 elsewhere. The phases depend on the seed, the hit and the site alone. */
lattask_status lattask_wall_source(lattask_field *vector, int t, uint64_t seed, uint32_t first_hit);

typedef enum lattask_distribution { LATTASK_GAUSSIAN, LATTASK_Z2 } lattask_distribution;

/* Member k becomes hit `first_hit` + k of noise at all its sites, which depends on the seed, the hit and the
 * site alone. Each real is normal, or has a random sign. A scalar has variance 1, as has each complex
 * component of the other kinds. In the Lie algebra, that holds for the p_a of X = i p_a lambda_a / 2. */
lattask_status lattask_noise(lattask_field *field, lattask_distribution distribution, uint64_t seed,
                             uint32_t first_hit);

/* A result holds what the latest measurement into it will give. */
lattask_status lattask_result_create(lattask_lattice *lattice, lattask_result **result);
void lattask_result_free(lattask_result *result);

/* Waits for this result alone. `count` must be the number of values that the measurement gives. */
lattask_status lattask_result_wait(lattask_result *result, double *values, size_t count);

LATTASK_END_DECLARATIONS

#endif
