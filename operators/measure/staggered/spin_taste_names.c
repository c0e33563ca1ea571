/* Spin-taste labels, and MILC's older names for some operators. */
#include <lattask/spin_taste.h>

#include "runtime/base/error.h"

#include <string.h>

enum { LABELS = 16 };

const char *lattask_spin_taste_label(int axes)
{
    static const char *const labels[LABELS] = {"G1", "GX",  "GY",  "GXY", "GZ",  "GZX", "GYZ", "G5T",
                                               "GT", "GXT", "GYT", "G5Z", "GZT", "G5Y", "G5X", "G5"};
    return axes >= 0 && axes < LABELS ? labels[axes] : NULL;
}

static bool read_half(const char *name, const char *half, size_t length, const char *role, int *axes)
{
    for (*axes = 0; *axes < LABELS; ++*axes) {
        const char *label = lattask_spin_taste_label(*axes);
        if (strlen(label) == length && strncmp(label, half, length) == 0)
            return true;
    }
    lt_fail(
        LATTASK_ERROR_ARGUMENT,
        "in '%s', the %s '%.*s' is none of G1, GX, GY, GZ, GT, GXY, GZX, GYZ, GXT, GYT, GZT, G5X, G5Y, G5Z, "
        "G5T and G5",
        name, role, (int)length, half);
    return false;
}

static void read_label(const char *label, int sign, lattask_spin_taste *found)
{
    const char *dash = strchr(label, '-');
    lattask_spin_taste o = {.sign = sign};
    if (LT_REQUIRE(
            dash != NULL,
            "'%s' is neither a label SPIN-TASTE, such as G5-G5X, nor one of MILC's names: pion5, pion05, "
            "pioni5, pionij, pioni, pioni0, pions, pion0, rho0, and rhox, rhox0 and rhoxs with x, y or z",
            label) &&
        read_half(label, label, (size_t)(dash - label), "spin", &o.spin) &&
        read_half(label, dash + 1, strlen(dash + 1), "taste", &o.taste))
        *found = o;
}

lattask_status lattask_spin_taste_named(const char *name, lattask_spin_taste *found)
{
    static const struct {
        const char *name, *label;
        int sign;
    } of_milc[] = {
        {"pion5", "G5-G5", 1},   {"pion05", "G1-G1", 1},  {"pioni5", "G5-G5Z", -1}, {"pionij", "G1-GZ", 1},
        {"pioni", "G1-GXY", 1},  {"pioni0", "GT-G5Z", 1}, {"pions", "G1-G5T", 1},   {"pion0", "GT-G5", -1},
        {"rhox", "GX-GX", 1},    {"rhoy", "GY-GY", 1},    {"rhoz", "GZ-GZ", 1},     {"rhox0", "GXT-GXT", 1},
        {"rhoy0", "GYT-GYT", 1}, {"rhoz0", "GZT-GZT", 1}, {"rhoxs", "GX-G1", 1},    {"rhoys", "GY-G1", 1},
        {"rhozs", "GZ-G1", 1},   {"rho0", "GZT-GT", -1},
    };
    if (!LT_GIVEN(name) || !LT_GIVEN(found))
        return lt_finish();
    const size_t count = sizeof of_milc / sizeof *of_milc;
    size_t i = 0;
    while (i < count && strcmp(of_milc[i].name, name) != 0)
        i++;
    read_label(i < count ? of_milc[i].label : name, i < count ? of_milc[i].sign : 1, found);
    return lt_finish();
}
