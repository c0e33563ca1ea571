#include "links.h"

#include "arrays.h"
#include "ranks.h"

#include <lattask/fattening.h>
#include <lattask/gauge.h>

#include <math.h>

static lattask_staggered *kept;
static uint64_t kept_sample;

void milc_forget_links(void)
{
    lattask_staggered_free(kept);
    kept = NULL;
}

/* If the long links are unitary but for one weight, which MILC does not always pass, then this is it. */
static double weight_of(lattask_field *naik)
{
    const int colours = 3;
    lattask_field *matrices = NULL;
    milc_check(lattask_field_create((lattask_space){milc.lattice, LATTASK_MATRIX, LATTASK_BOTH},
                                    LATTASK_DOUBLE, MILC_DIRECTIONS, &matrices));
    milc_check(lattask_field_copy(matrices, naik));
    const double norm2 = milc_norm2(matrices);
    lattask_field_free(matrices);
    return sqrt(norm2 / (colours * MILC_DIRECTIONS * (double)lattask_lattice_volume(milc.lattice)));
}

/* Links that compression would change are an error for whoever waits on a product with them. */
static bool are_usable(lattask_staggered *links)
{
    lattask_field *in = milc_new_vectors(LATTASK_EVEN, 1), *out = milc_new_vectors(LATTASK_ODD, 1);
    const bool usable = lattask_staggered_apply(links, out, 1, in, 0, NULL) == LATTASK_OK &&
                        lattask_field_wait(out) == LATTASK_OK;
    lattask_field_free(in);
    lattask_field_free(out);
    return usable;
}

/* NULL where the long links are not unitary, but for their weight, to double precision. */
static lattask_staggered *compressed(lattask_field *fat, lattask_field *naik)
{
    const int of_u3 = 13;
    const double naik_divisor = 24;
    lattask_staggered_options options = LATTASK_STAGGERED_OPTIONS;
    options.link_reals = of_u3;
    options.naik_epsilon = naik_divisor * weight_of(naik) - 1;
    lattask_staggered *links = NULL;
    if (lattask_staggered_adopt(fat, naik, &options, &links) == LATTASK_OK && are_usable(links))
        return links;
    lattask_staggered_free(links);
    return NULL;
}

static lattask_staggered *adopted(const void *fat_array, const void *naik_array)
{
    lattask_field *fat = milc_import_links(fat_array, 0, false),
                  *naik = naik_array != NULL ? milc_import_links(naik_array, 0, false) : NULL;
    lattask_staggered *links =
        naik != NULL && milc.block.precision == LATTASK_DOUBLE ? compressed(fat, naik) : NULL;
    milc_say(QUDA_VERBOSE, "new links, %s", links != NULL ? "compressed" : "in full");
    lattask_staggered_options options = LATTASK_STAGGERED_OPTIONS;
    options.action = naik != NULL ? LATTASK_HISQ : LATTASK_NAIVE;
    if (links == NULL)
        milc_check(lattask_staggered_adopt(fat, naik, &options, &links));
    lattask_field_free(fat);
    lattask_field_free(naik);
    return links;
}

/* MILC twists its links in place, and moves their origin, without saying so. */
lattask_staggered *milc_links(const void *fat, const void *naik, bool are_new)
{
    MILC_REQUIRE(fat != NULL, "the fat links are NULL");
    const uint64_t sample = milc_sample_links(fat, 0) + (naik != NULL ? milc_sample_links(naik, 0) : 0);
    if (milc_largest_on_any_rank(kept == NULL || are_new || sample != kept_sample)) {
        milc_forget_links();
        kept = adopted(fat, naik);
        kept_sample = sample;
    }
    return kept;
}

/* The phases stay in, since MILC's weights have signs that allow for them. Returns the new fat links. */
static lattask_field *fatten(const double weights[6], const void *array, void *fat_array, void *naik_array)
{
    milc_forget_links();
    lattask_field *links = milc_import_links(array, 0, false), *fat = milc_new_links(),
                  *naik = naik_array != NULL ? milc_new_links() : NULL;
    milc_check(lattask_fatten(fat, naik, links,
                              &(lattask_path_weights){.one = weights[0],
                                                      .naik = weights[1],
                                                      .three = weights[2],
                                                      .five = weights[3],
                                                      .seven = weights[4],
                                                      .lepage = weights[5]}));
    if (fat_array != NULL)
        milc_export_links(fat, fat_array, 0, false);
    if (naik_array != NULL)
        milc_export_links(naik, naik_array, 0, false);
    lattask_field_free(links);
    lattask_field_free(naik);
    return fat;
}

void qudaLoadKSLink(int precision, QudaFatLinkArgs_t arguments, const double weights[6], void *links,
                    void *fat, void *naik)
{
    (void)arguments;
    milc_begin(__func__, precision);
    lattask_field_free(fatten(weights, links, fat, naik));
}

void qudaLoadUnitarizedLink(int precision, QudaFatLinkArgs_t arguments, const double weights[6], void *links,
                            void *fat, void *unitary)
{
    (void)arguments;
    milc_begin(__func__, precision);
    lattask_field *field = fatten(weights, links, fat, NULL);
    milc_check(lattask_unitarize(field, field, NULL, NULL));
    milc_export_links(field, unitary, 0, false);
    lattask_field_free(field);
}
