#include "operators/subspaces/subspace.h"

#include "runtime/base/error.h"

#include <stdio.h>
#include <stdlib.h>

bool lt_require_panels(lattask_space space, lattask_precision precision, int panels, const char *purpose)
{
    return lt_require_room(&space.lattice->runtime->memory,
                           panels * lt_bytes_of(space, precision, LATTASK_PANEL), purpose);
}

lattask_subspace *lt_subspace_new(lattask_space space, lattask_precision precision, int count)
{
    const int most_vectors = 1 << 24;
    char purpose[48];
    (void)snprintf(purpose, sizeof purpose, "a subspace of %d vectors", count);
    if (!lt_ok() || !lt_check_space(space, precision) ||
        !LT_REQUIRE(space.kind != LATTASK_LINKS, "a subspace cannot hold links: take site matrices") ||
        !LT_REQUIRE(precision != LATTASK_HALF, "a subspace is in double or single precision") ||
        !lt_require_range("the number of vectors", count, 1, most_vectors) ||
        !lt_require_panels(space, precision, lt_panels_for(count), purpose))
        return NULL;
    lattask_subspace *v = lt_allocate(1, sizeof *v, "a subspace");
    if (v == NULL)
        return NULL;
    *v = (lattask_subspace){space, precision, count,
                            lt_allocate((size_t)lt_panels_for(count), sizeof(lattask_field *), "a subspace")};
    for (int i = 0; i < lt_panels_for(count) && lt_ok(); i++)
        v->panels[i] = lt_field_of(space, precision, LATTASK_PANEL);
    if (lt_ok())
        return v;
    lattask_subspace_free(v);
    return NULL;
}

void lt_subspace_shorten(lattask_subspace *v, int count)
{
    for (int i = lt_panels_for(count); v->panels != NULL && i < lt_panels_for(v->count); i++)
        lattask_field_free(v->panels[i]);
    v->count = count;
}

lattask_status lattask_subspace_create(lattask_space space, lattask_precision precision, int count,
                                       lattask_subspace **subspace)
{
    if (!LT_GIVEN(subspace))
        return lt_finish();
    lattask_subspace *v = lt_subspace_new(space, precision, count);
    if (v != NULL) {
        const struct lt_scope outer = lt_enter_scope(space.lattice, NULL); /* it may outlast an iteration */
        for (int i = 0; i < lt_panels_for(count); i++)
            lt_zero(v->panels[i]);
        lt_leave_scope(space.lattice, outer);
    }
    *subspace = lt_ok() ? v : NULL;
    if (!lt_ok())
        lattask_subspace_free(v);
    return lt_finish();
}

void lattask_subspace_free(lattask_subspace *subspace)
{
    if (subspace == NULL)
        return;
    lt_subspace_shorten(subspace, 0);
    free((void *)subspace->panels);
    free(subspace);
}

int lattask_subspace_count(const lattask_subspace *subspace)
{
    return subspace->count;
}

lattask_field *lattask_subspace_panel(const lattask_subspace *subspace, int index)
{
    return index >= 0 && index < lt_panels_for(subspace->count) ? subspace->panels[index] : NULL;
}

bool lt_require_outside(const lattask_subspace *v, const lattask_field *x)
{
    for (int i = 0; i < lt_panels_for(v->count); i++)
        LT_REQUIRE(x != v->panels[i], "x is a panel of the subspace");
    return lt_ok();
}

static void copy_vectors(const lattask_subspace *v, int first, lattask_field *x, bool into_subspace)
{
    if (!LT_GIVEN(v) || !lt_require_in_space_of(x, "x", v->space, "the subspace") ||
        !lt_require_outside(v, x) ||
        !LT_REQUIRE(first >= 0 && first <= v->count - x->shape.batch,
                    "x has %d members, and a subspace of %d has not as many vectors from number %d on",
                    x->shape.batch, v->count, first))
        return;
    for (int done = 0, count = 0; done < x->shape.batch; done += count) {
        const struct lt_members panel = {v->panels[(first + done) / LATTASK_PANEL],
                                         (first + done) % LATTASK_PANEL},
                                own = {x, done};
        count = LATTASK_PANEL - panel.first < x->shape.batch - done ? LATTASK_PANEL - panel.first
                                                                    : x->shape.batch - done;
        lt_copy_members(into_subspace ? panel : own, into_subspace ? own : panel, count);
    }
}

lattask_status lattask_subspace_get(const lattask_subspace *v, int first, lattask_field *x)
{
    copy_vectors(v, first, x, false);
    return lt_finish();
}

lattask_status lattask_subspace_set(lattask_subspace *v, int first, lattask_field *x)
{
    copy_vectors(v, first, x, true);
    return lt_finish();
}
