/* The force of HISQ quarks. */
#include "arrays.h"
#include "sites.h"

#include <lattask/hisq_force.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PATHS = 6, FAT = 0, NAIK = 1 };

static lattask_hisq_options options = LATTASK_HISQ_OPTIONS;

void qudaHisqParamsInit(QudaHisqParams_t parameters)
{
    options.filter = parameters.force_filter;
}

/* MILC may have computed them in single precision. */
static bool is_close(double a, double b)
{
    return fabs(a - b) <= 1e-6 * fabs(b);
}

static void require_hisq(const double first_level[PATHS], const double second_level[PATHS])
{
    static const double first[PATHS] = {1.0 / 8, 0, -1.0 / 16, 1.0 / 64, -1.0 / 384, 0},
                        second[PATHS] = {1, -1.0 / 24, -1.0 / 16, 1.0 / 64, -1.0 / 384, -1.0 / 8};
    for (int path = 0; path < PATHS; path++)
        MILC_REQUIRE(is_close(first_level[path], first[path]) && is_close(second_level[path], second[path]),
                     "the weights of the paths are not HISQ's: turn WANT_FF_GPU off");
}

/* Epsilon adds 1/8 of itself to the weight of the link, and -1/24 to that of the long link. */
static double naik_epsilon_of(const double *weights, const double *of_epsilon)
{
    MILC_REQUIRE(is_close(-24 * weights[NAIK], weights[FAT]) &&
                     (of_epsilon == NULL || is_close(-3 * of_epsilon[NAIK], of_epsilon[FAT])),
                 "the weights of a vector's fat and long links are not HISQ's: turn WANT_FF_GPU off");
    return of_epsilon != NULL && weights[FAT] != 0 ? 8 * of_epsilon[FAT] / weights[FAT] : 0;
}

/* A weight is twice a pole's residue. Epsilons that differ by rounding are made equal, to share a pass. */
static lattask_hisq_term *import_terms(int count, int naik_count, double *const *weights,
                                       void *const *vectors)
{
    MILC_REQUIRE(naik_count >= 0 && naik_count <= count, "%d of %d vectors have a Naik epsilon", naik_count,
                 count);
    lattask_hisq_term *terms = milc_allocate((size_t)count * sizeof *terms);
    for (int i = 0; i < count; i++) {
        double epsilon =
            naik_epsilon_of(weights[i], i >= count - naik_count ? weights[i + naik_count] : NULL);
        if (i > 0 && is_close(epsilon, terms[i - 1].naik_epsilon))
            epsilon = terms[i - 1].naik_epsilon;
        terms[i] = (lattask_hisq_term){.weight = -weights[i][FAT] / 2, .naik_epsilon = epsilon};
        terms[i].x = milc_import_vectors(LATTASK_EVEN, 1, &vectors[i]);
        terms[i].dx = milc_import_vectors(LATTASK_ODD, 1, &vectors[i]);
    }
    return terms;
}

/* Smearing the links again is quicker than fetching MILC's two levels. */
static void add_force(const void *links, int count, const lattask_hisq_term *terms, double step,
                      lattask_field *momenta)
{
    lattask_field *gauge = milc_import_links(links, 0, true);
    milc_require_su3(gauge, MILC_SU3_TOLERANCE);
    lattask_hisq *hisq = NULL;
    milc_check(lattask_hisq_create(gauge, &options, &hisq));
    lattask_field_free(gauge);
    milc_check(lattask_hisq_force(hisq, count, terms, step, momenta));
    lattask_hisq_free(hisq);
}

void qudaHisqForce(int precision, int count, int naik_count, double step, double **weights, void **vectors,
                   const double second_level[6], const double first_level[6], const void *unitary,
                   const void *fat, const void *links, void *momenta)
{
    (void)unitary;
    (void)fat;
    milc_begin(__func__, precision);
    require_hisq(first_level, second_level);
    lattask_hisq_term *terms = import_terms(count, naik_count, weights, vectors);
    if (milc_resident_momenta() != NULL) {
        add_force(links, count, terms, step, milc_resident_momenta());
        memset(momenta, 0, milc_momenta_bytes());
    } else {
        lattask_field *kick = NULL;
        milc_check(lattask_momenta_create(milc.lattice, &kick));
        add_force(links, count, terms, step, kick);
        milc_export_momenta(kick, (struct milc_array){momenta, 0});
        lattask_field_free(kick);
    }
    for (int i = 0; i < count; i++) {
        lattask_field_free(terms[i].x);
        lattask_field_free(terms[i].dx);
    }
    free(terms);
}
