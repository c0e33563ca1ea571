/* Sorts staggered masses by the links that they need. */
#include "operators/dirac/staggered/operator.h"
#include "runtime/base/error.h"

#include <lattask/staggered.h>

#include <math.h>

lattask_status lattask_group_masses(int count, const double *masses, const double *naik_epsilons,
                                    lattask_mass_group *groups, int *group_count)
{
    if (!LT_GIVEN(groups) || !LT_GIVEN(group_count) || !lt_check_masses(count, masses))
        return lt_finish();
    for (int i = 0; naik_epsilons != NULL && i < count; i++)
        if (!LT_REQUIRE(isfinite(naik_epsilons[i]), "Naik epsilon %d is %g, not a finite number", i,
                        naik_epsilons[i]))
            return lt_finish();
    *group_count = 0;
    for (int i = 0; i < count; i++) {
        const double epsilon = naik_epsilons != NULL ? naik_epsilons[i] : 0;
        lattask_mass_group *group = groups;
        while (group < groups + *group_count && group->naik_epsilon != epsilon)
            group++;
        if (group == groups + *group_count)
            groups[(*group_count)++] = (lattask_mass_group){.naik_epsilon = epsilon};
        group->places[group->count] = i;
        group->masses[group->count++] = masses[i];
    }
    return LATTASK_OK;
}
