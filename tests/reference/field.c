/* Fields on the host: geometry, algebra and seeded noise. */
#include "tests/reference/field.h"

#include "tests/support/harness.h"

#include <string.h>

ref_field ref_zero(const int dims[4], int batch)
{
    ref_field field = {.volume = 1, .batch = batch};
    for (int mu = 0; mu < 4; mu++) {
        field.dims[mu] = dims[mu];
        field.volume *= (size_t)dims[mu];
    }
    field.count = field.volume * (batch ? 6 * (size_t)batch : 72);
    field.values = test_alloc(field.count, sizeof(double));
    return field;
}

ref_field ref_copy(ref_field field)
{
    const ref_field copy = ref_zero(field.dims, field.batch);
    memcpy(copy.values, field.values, field.count * sizeof(double));
    return copy;
}

ref_site ref_site_at(const int dims[4], size_t index)
{
    ref_site site;
    for (int mu = 0; mu < 4; mu++) {
        site.x[mu] = (int)(index % (size_t)dims[mu]);
        index /= (size_t)dims[mu];
    }
    return site;
}

size_t ref_index(const int dims[4], ref_site site)
{
    size_t index = 0;
    for (int mu = 3; mu >= 0; mu--)
        index = index * (size_t)dims[mu] + (size_t)site.x[mu];
    return index;
}

ref_site ref_shifted(const int dims[4], ref_site site, int direction, int distance)
{
    site.x[direction] = (site.x[direction] + distance + dims[direction]) % dims[direction];
    return site;
}

int ref_parity(ref_site site)
{
    return (site.x[0] + site.x[1] + site.x[2] + site.x[3]) % 2;
}

double complex *ref_colours(ref_field vector, size_t index, int member)
{
    return (double complex *)vector.values + 3 * (index * (size_t)vector.batch + (size_t)member);
}

ref_field ref_member(ref_field vector, int member)
{
    const ref_field single = ref_zero(vector.dims, 1);
    for (size_t i = 0; i < vector.volume; i++)
        memcpy(ref_colours(single, i, 0), ref_colours(vector, i, member), 3 * sizeof(double complex));
    return single;
}

ref_field ref_combine(double a, ref_field x, double b, ref_field y)
{
    const ref_field sum = ref_zero(x.dims, x.batch);
    for (size_t i = 0; i < x.count; i++)
        sum.values[i] = a * x.values[i] + b * y.values[i];
    return sum;
}

ref_field ref_by_parity(ref_field field, double even, double odd)
{
    const ref_field scaled = ref_zero(field.dims, field.batch);
    const size_t per_site = field.count / field.volume;
    for (size_t i = 0; i < field.volume; i++) {
        const double factor = ref_parity(ref_site_at(field.dims, i)) ? odd : even;
        /* Skipping keeps the zeros positive, for those who compare bits. */
        for (size_t k = i * per_site; factor != 0 && k < (i + 1) * per_site; k++)
            scaled.values[k] = factor * field.values[k];
    }
    return scaled;
}

double complex ref_dot(ref_field x, ref_field y)
{
    long double complex sum = 0;
    for (size_t i = 0; i < x.count; i += 2)
        sum += (x.values[i] - I * x.values[i + 1]) * (y.values[i] + I * y.values[i + 1]);
    return (double complex)sum;
}

double ref_norm2(ref_field x)
{
    return creal(ref_dot(x, x));
}

/* Knuth's 64-bit linear congruential generator, of which only the high bits are used. */
double ref_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

ref_matrix ref_random_su3(uint64_t *state, double roughness)
{
    ref_matrix m = ref_diagonal(1, 1, 1);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            m.at[i][j] += roughness * ref_random(state);
            m.at[i][j] += I * roughness * ref_random(state);
        }
    /* The second pass restores the orthogonality that nearly parallel rows lose. */
    return ref_reunitarized(ref_reunitarized(m));
}

ref_field ref_random_gauge(const int dims[4], uint64_t seed, double roughness)
{
    const ref_field gauge = ref_zero(dims, 0);
    for (size_t i = 0; i < gauge.volume; i++)
        for (int mu = 0; mu < 4; mu++)
            gauge.links[i][mu] = ref_random_su3(&seed, roughness);
    return gauge;
}

ref_field ref_noise(const int dims[4], int batch, uint64_t seed)
{
    const ref_field field = ref_zero(dims, batch);
    for (size_t i = 0; i < field.count; i++)
        field.values[i] = ref_random(&seed);
    return field;
}

ref_field ref_transformed(ref_field field, uint64_t seed)
{
    ref_matrix *rotation = test_alloc(field.volume, sizeof *rotation);
    for (size_t i = 0; i < field.volume; i++)
        rotation[i] = ref_random_su3(&seed, 10);

    const ref_field out = ref_zero(field.dims, field.batch);
    for (size_t i = 0; i < field.volume; i++) {
        for (int mu = 0; field.batch == 0 && mu < 4; mu++) {
            const size_t next =
                ref_index(field.dims, ref_shifted(field.dims, ref_site_at(field.dims, i), mu, 1));
            out.links[i][mu] =
                ref_product(ref_product(rotation[i], field.links[i][mu]), ref_dagger(rotation[next]));
        }
        for (int member = 0; member < field.batch; member++)
            for (int a = 0; a < 3; a++)
                for (int b = 0; b < 3; b++)
                    ref_colours(out, i, member)[a] += rotation[i].at[a][b] * ref_colours(field, i, member)[b];
    }
    return out;
}

ref_field ref_map(ref_field gauge, ref_matrix (*function)(ref_matrix))
{
    const ref_field out = ref_zero(gauge.dims, 0);
    for (size_t i = 0; i < gauge.volume; i++)
        for (int mu = 0; mu < 4; mu++)
            out.links[i][mu] = function(gauge.links[i][mu]);
    return out;
}
