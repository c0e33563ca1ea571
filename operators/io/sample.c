#include "operators/io/sample.h"

#include "codelets/sizes.h"
#include "operators/io/payload.h"
#include "runtime/error.h"
#include "runtime/layout.h"

enum { LARGEST_LINK = LT_MATRIX_REALS * sizeof(double), FIRST_LINKS = 64 };

typedef union matrix {
    double reals[LT_MATRIX_REALS];
    struct {
        double re, im;
    } at[LT_COLOURS][LT_COLOURS];
} matrix;

static matrix product(const matrix *a, const matrix *b)
{
    matrix c = {0};
    for (int i = 0; i < LT_COLOURS; i++) {
        for (int j = 0; j < LT_COLOURS; j++) {
            for (int k = 0; k < LT_COLOURS; k++) {
                c.at[i][j].re += a->at[i][k].re * b->at[k][j].re - a->at[i][k].im * b->at[k][j].im;
                c.at[i][j].im += a->at[i][k].re * b->at[k][j].im + a->at[i][k].im * b->at[k][j].re;
            }
        }
    }
    return c;
}

static matrix adjoint(const matrix *a)
{
    matrix c;
    for (int i = 0; i < LT_COLOURS; i++) {
        for (int j = 0; j < LT_COLOURS; j++) {
            c.at[i][j].re = a->at[j][i].re;
            c.at[i][j].im = -a->at[j][i].im;
        }
    }
    return c;
}

/* Re Tr a b^dagger / 3 */
static double overlap(const matrix *a, const matrix *b)
{
    double sum = 0;
    for (int i = 0; i < LT_MATRIX_REALS; i++)
        sum += a->reals[i] * b->reals[i];
    return sum / LT_COLOURS;
}

static bool is_unitary(const matrix *link)
{
    const matrix back = adjoint(link);
    matrix error = product(link, &back);
    for (int i = 0; i < LT_COLOURS; i++)
        error.at[i][i].re -= 1;
    return overlap(&error, &error) < 1e-4;
}

double lt_unitary_share(const struct lt_input *input, const struct lt_gauge_header *header)
{
    const size_t size = lt_stored_site_size(header) / LT_DIRECTIONS;
    unsigned char stored[FIRST_LINKS * LARGEST_LINK];
    if (!lt_check_read(lt_read_at(input->descriptor, header->payload_offset, stored, FIRST_LINKS * size)))
        return 0;
    int count = 0;
    for (size_t i = 0; i < FIRST_LINKS; i++) {
        matrix link;
        lt_decode_link(header, stored + (i * size), link.reals);
        count += is_unitary(&link);
    }
    return (double)count / FIRST_LINKS;
}

/* Three rows come first, since unit links pass for those of two rows too. */
bool lt_find_encoding(const struct lt_input *input, struct lt_gauge_header *header, int64_t payload_size)
{
    const double least = 0.5;
    struct lt_gauge_header tried = *header;
    double best = least;
    for (int i = 0; i < 8 && payload_size >= FIRST_LINKS * LARGEST_LINK; i++) {
        tried.rows = i < 4 ? 3 : 2;
        tried.bits = i % 4 < 2 ? 64 : 32;
        tried.big_endian = i % 2 == 0;
        const double share = lt_unitary_share(input, &tried);
        if (share > best) {
            best = share;
            *header = tried;
        }
    }
    return best > least;
}
