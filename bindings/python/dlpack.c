#include "dlpack.h"

#include <lattask/host_array.h>

#include <stdlib.h>

/* Of Python's stable ABI. The interpreter provides them, so one build serves every version. */
int PyCapsule_IsValid(void *capsule, const char *name);
void *PyCapsule_GetPointer(void *capsule, const char *name);

struct managed {
    struct dlpack_legacy legacy;
    struct dlpack_versioned versioned;
    int64_t shape[DLPACK_MAX_DIMENSIONS], strides[DLPACK_MAX_DIMENSIONS];
    size_t bytes;
};

static void release(struct managed *managed)
{
    lattask_device_array_free(managed->legacy.tensor.device, managed->bytes, managed->legacy.tensor.data);
    free(managed);
}

static void delete_legacy(struct dlpack_legacy *self)
{
    release(self->context);
}

static void delete_versioned(struct dlpack_versioned *self)
{
    release(self->context);
}

uintptr_t dlpack_manage(const struct dlpack_tensor *tensor, void *data, size_t bytes, bool is_versioned)
{
    struct managed *managed = calloc(1, sizeof *managed);
    if (managed == NULL) {
        lattask_device_array_free(tensor->device, bytes, data);
        return 0;
    }
    int64_t stride = 1;
    for (int axis = tensor->dimensions - 1; axis >= 0; axis--) {
        managed->shape[axis] = tensor->shape[axis];
        managed->strides[axis] = stride;
        stride *= tensor->shape[axis];
    }
    struct dlpack_tensor own = *tensor;
    own.data = data;
    own.shape = managed->shape;
    own.strides = managed->strides;
    managed->legacy = (struct dlpack_legacy){own, managed, delete_legacy};
    managed->versioned = (struct dlpack_versioned){1, 0, managed, delete_versioned, DLPACK_IS_COPIED, own};
    managed->bytes = bytes;
    return is_versioned ? (uintptr_t)&managed->versioned : (uintptr_t)&managed->legacy;
}

const char *dlpack_capsule_name(bool is_versioned)
{
    return is_versioned ? "dltensor_versioned" : "dltensor";
}

/* A consumer renames the capsule, and so takes on the deleting. */
void dlpack_destroy_capsule(void *capsule)
{
    if (PyCapsule_IsValid(capsule, dlpack_capsule_name(true)))
        delete_versioned(PyCapsule_GetPointer(capsule, dlpack_capsule_name(true)));
    else if (PyCapsule_IsValid(capsule, dlpack_capsule_name(false)))
        delete_legacy(PyCapsule_GetPointer(capsule, dlpack_capsule_name(false)));
}
