#include "operators/solvers/workspace.h"

#include "runtime/base/error.h"

void lt_workspace_reuse(struct lt_workspace *workspace, const lattask_field *model)
{
    workspace->model = model;
    workspace->vectors_taken = workspace->scalars_taken = 0;
}

void lt_workspace_free(struct lt_workspace *workspace)
{
    for (int place = 0; place < LT_WORKSPACE_PLACES; place++) {
        lattask_field_free(workspace->vectors[place]);
        lattask_result_free(workspace->scalars[place]);
    }
    *workspace = (struct lt_workspace){0};
}

lattask_field *lt_take_vector(struct lt_workspace *workspace, lattask_precision precision)
{
    const lattask_field *model = workspace->model;
    return lt_field_renew(&workspace->vectors[workspace->vectors_taken++], model, precision,
                          model->shape.parity);
}

lattask_result *lt_take_scalars(struct lt_workspace *workspace, int count)
{
    lattask_result **kept = &workspace->scalars[workspace->scalars_taken++];
    if (*kept == NULL || (*kept)->count != count) {
        lattask_result_free(*kept);
        *kept = lt_result_new(workspace->model->lattice, count);
    }
    return *kept;
}
