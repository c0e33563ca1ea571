/* Calls the back end as MILC does. Links along x that are i, -i and 1 on the diagonal at odd x + y + z + t,
 * among unit ones, make each plaquette that has that direction 1/3. */
#include <quda_milc_interface.h>

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { SITES = 4 * 4 * 4 * 4 };

int main(void)
{
    static double complex links[SITES][4][3][3]; /* the even sites first */
    for (int site = 0; site < SITES; site++)
        for (int mu = 0; mu < 4; mu++) {
            const double complex phase = mu == 0 && site >= SITES / 2 ? I : 1;
            links[site][mu][0][0] = phase;
            links[site][mu][1][1] = conj(phase);
            links[site][mu][2][2] = 1;
        }
    qudaInit((QudaInitArgs_t){QUDA_SILENT, {(const int[]){4, 4, 4, 4}, (const int[]){1, 1, 1, 1}, 0}});
    double plaquette[3];
    qudaPlaquettePhased(2, plaquette, &(QudaMILCSiteArg_t){.site = links, .size = sizeof *links}, 0);
    qudaFinalize();
    return fabs(plaquette[0] - 2.0 / 3) < 1e-14 ? EXIT_SUCCESS : EXIT_FAILURE;
}
