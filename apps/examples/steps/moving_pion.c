/* A plug-in whose step contracts another step's propagators, of any action: the pion at a momentum along z.
 *
 *     load: [moving_pion.so]
 *     steps:
 *       - {name: light, pion: {action: hisq, mass: [0.01, 0.05], source-times: [0, 8]}}
 *       - {name: moving, propagators: light, moving_pion: {momentum: 1}}
 */
#include <lattask/lattask.h>
#include <lattask/step.h>

#include <stdio.h>

static lattask_status contract(lattask_step *step, int number, lattask_field *density)
{
    const lattask_step_propagator *const quark = &step->propagators[number];
    const int *const site = quark->site, momentum[3] = {0, 0, (int)step->values[0].integers[0]};
    const lattask_slice_options projection = {
        sizeof projection, {site[0], site[1], site[2], site[3]}, 1, .momenta = momentum};
    double sums[LATTASK_MAX_EXTENT][2]; /* the real and the imaginary part on each slice */
    lattask_status status = lattask_dot_density(density, quark->solution, quark->solution);
    if (status == LATTASK_OK)
        status = lattask_slice_sums(density, &projection, *sums);
    if (status != LATTASK_OK)
        return status;

    char name[100]; /* without the source's place, which may differ from one configuration to the next */
    snprintf(name, sizeof name, "m%g.propagator%d", quark->mass, number);
    const size_t shape[] = {(size_t)lattask_lattice_dims(lattask_field_space(density).lattice)[3], 2};
    return step->store(step, name, *sums, 2, shape);
}

static lattask_status run(lattask_step *step)
{
    if (step->propagator_count == 0)
        return step->fail(step, "it needs `propagators: STEP`");
    const lattask_space space = {lattask_field_space(step->gauge).lattice, LATTASK_COMPLEX, LATTASK_BOTH};
    lattask_field *density = NULL;
    lattask_status status = lattask_field_create(space, LATTASK_DOUBLE, 1, &density);
    for (int i = 0; status == LATTASK_OK && i < step->propagator_count; i++)
        status = contract(step, i, density);
    lattask_field_free(density);
    return status;
}

static const lattask_step_option options[] = {{"momentum", "1", LATTASK_OPTION_INTEGER}, {0}};

static const lattask_step_kind moving_pion = {sizeof moving_pion, "moving_pion", run, options,
                                              .gauge_fields = 0.1};

const lattask_step_kind *const lattask_steps[] = {&moving_pion, NULL};
