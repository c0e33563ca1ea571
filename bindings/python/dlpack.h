/* Arrays on a GPU as DLPack hands them over. Their consumer frees them, on any thread and even while Python
 * exits, so that part is in C. */
#ifndef LATTASK_PYTHON_DLPACK_H
#define LATTASK_PYTHON_DLPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These three have the layouts of DLTensor, DLManagedTensor and DLManagedTensorVersioned. */
struct dlpack_tensor {
    void *data;
    int32_t device_type, device;
    int32_t dimensions;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
};

struct dlpack_legacy {
    struct dlpack_tensor tensor;
    void *context;
    void (*deleter)(struct dlpack_legacy *self);
};

struct dlpack_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct dlpack_versioned *self);
    uint64_t flags;
    struct dlpack_tensor tensor;
};

enum { DLPACK_MAX_DIMENSIONS = 7, DLPACK_READ_ONLY = 1, DLPACK_IS_COPIED = 2 };

/* The address of either of those, for a copy of a dense tensor with other data: `bytes` from
 * lattask_device_array_create(), which it takes over. 0 where memory is short. */
uintptr_t dlpack_manage(const struct dlpack_tensor *tensor, void *data, size_t bytes, bool is_versioned);

/* The name and the destructor of the Python capsule for that. */
const char *dlpack_capsule_name(bool is_versioned);
void dlpack_destroy_capsule(void *capsule);

#endif
