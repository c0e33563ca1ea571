/* What the mock's streams run: copies, and the CPU twins of kernels. */
#include "tests/mock/mock.h"

#include "codelets/algebra/host_order.h"
#include "runtime/tasks/mailbox.h"
#include "runtime/tasks/tuner.h"

#include <string.h>
#include <unistd.h>

struct copy {
    void *to;
    const void *from;
    size_t bytes;
};

static void run_copy(const void *argument)
{
    const struct copy *copy = argument;
    const int megabytes_per_second = mock_setting("MOCK_BUS", 0);
    memcpy(copy->to, copy->from, copy->bytes);
    if (megabytes_per_second > 0 && copy->bytes >= (size_t)megabytes_per_second)
        usleep((useconds_t)(copy->bytes / (size_t)megabytes_per_second));
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    const int to = mock_gpu_of(dst), from = mock_gpu_of(src);
    mock_current_gpu();
    if (kind != cudaMemcpyDefault && (int)kind != (to != MOCK_HOST) + 2 * (from != MOCK_HOST))
        mock_forbid("a copy whose pointers are not of its kind");
    if (from != MOCK_HOST && to != from && kind != cudaMemcpyDefault) /* StarPU's, that is */
        *(to == MOCK_HOST ? &mock_counts.bytes_to_host : &mock_counts.bytes_between_gpus) += (int64_t)count;
    if (from == MOCK_HOST && to != MOCK_HOST)
        mock_counts.bytes_from_host += (int64_t)count;
    struct copy *copy = mock_allocate(sizeof *copy);
    *copy = (struct copy){mock_host_address(dst), mock_host_address(src), count};
    mock_enqueue(stream, run_copy, copy);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    return cudaMemcpyAsync(dst, src, count, kind, NULL);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice, size_t count,
                                cudaStream_t stream)
{
    if (mock_gpu_of(dst) != dstDevice || mock_gpu_of(src) != srcDevice)
        mock_forbid("a copy between other GPUs than those of its pointers");
    return cudaMemcpyAsync(dst, src, count, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count)
{
    return cudaMemcpyPeerAsync(dst, dstDevice, src, srcDevice, count, NULL);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args)
{
    (void)func, (void)args;
    if (mock_gpu_of_stream(config->stream) != mock_current_gpu())
        mock_forbid("a launch on another GPU's stream");
    mock_counts.early_launches += config->numAttrs > 0;
    mock_counts.computed |= UINT32_C(1) << mock_current_gpu();
    return cudaSuccess;
}

static void run_twin(const void *argument)
{
    const struct lt_step *twin = argument;
    twin->on_cpu(&twin->launch, twin->arguments);
}

static void move_to_host(void **pointer, const struct lt_step *step)
{
    if (mock_gpu_of(*pointer) != mock_gpu_of_stream(step->launch.stream))
        mock_forbid("a kernel's data are not on its GPU");
    *pointer = mock_host_address(*pointer);
}

/* The linker sends every step through here. A copy step has one function for both sides, which calls CUDA. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void __real_lt_tuner_run(struct lt_tuner *tuner, struct lt_step *step);
void __wrap_lt_tuner_run(struct lt_tuner *tuner, struct lt_step *step);
void __wrap_lt_mailbox_fill(struct lt_mailbox *mailbox, const double *numbers, int count, void *stream);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void __wrap_lt_tuner_run(struct lt_tuner *tuner, struct lt_step *step)
{
    __real_lt_tuner_run(tuner, step);
    if (step->launch.stream == NULL || step->on_gpu == step->on_cpu)
        return;
    const size_t bytes = sizeof *step + step->argument_bytes;
    char *twin = memcpy(mock_allocate(bytes), step, bytes);
    for (int i = 0; i < step->binding_count; i++)
        move_to_host((void **)(twin + ((char *)step->bindings[i].slot - (char *)step)), step);
    void **array =
        (void **)(twin + offsetof(struct lt_step, arguments) + offsetof(struct lt_host_order, array));
    if ((strstr(step->name, "import_") || strstr(step->name, "export_")) && *array != NULL)
        move_to_host(array, step);
    mock_enqueue(step->launch.stream, run_twin, twin);
}

static void mark_full(const void *argument)
{
    __atomic_store_n(&(*(struct lt_mailbox *const *)argument)->is_full, true, __ATOMIC_RELEASE);
}

void __wrap_lt_mailbox_fill(struct lt_mailbox *mailbox, const double *numbers, int count, void *stream)
{
    if (mock_gpu_of(numbers) != mock_gpu_of_stream(stream))
        mock_forbid("a kernel's data are not on its GPU");
    mock_counts.mails++;
    cudaMemcpyAsync(mailbox->numbers, numbers, (size_t)count * sizeof *numbers, cudaMemcpyDefault, stream);
    struct lt_mailbox **argument = mock_allocate(sizeof(struct lt_mailbox *));
    *argument = mailbox;
    mock_enqueue(stream, mark_full, argument);
}
