/* A step is one kernel call with the data that it touches. Tasks are runs of steps. */
#ifndef LT_RUNTIME_TASKS_STEP_H
#define LT_RUNTIME_TASKS_STEP_H

#include "runtime/data/data.h"

#include <lattask/runtime.h>
#include <lattask/site/launch.h>

#include <stdalign.h>

enum { LT_MAX_BINDINGS = 64 };

/* Before the kernel runs, `*slot` is set to `offset` bytes into the data. */
struct lt_binding {
    void **slot;
    struct lt_data *data; /* until the step is submitted */
    int buffer;           /* from then on: its number in the task */
    enum lattask_access access;
    size_t offset;
};

/* Where a step belongs. Consecutive steps of one place may share a task. */
struct lt_place {
    const lattask_lattice *lattice; /* the finest of those that are derived from each other */
    int tile;                       /* -1 for a step that belongs to all tiles */
    int home;                       /* a worker */
};

struct lt_step {
    struct lt_step *next;
    const char *name;
    struct lt_place place;
    double flops, bytes;
    int precision;
    bool shape_matters; /* it reads neighbours, which the order of its work keeps in the cache or not */
    bool is_urgent;     /* others wait for what it sends */
    bool is_confined;   /* to a few of its tile's slices, and so perhaps too short for a task of its own */
    int binding_count;
    struct lt_binding bindings[LT_MAX_BINDINGS];
    size_t argument_bytes;
    lt_kernel *on_cpu;
    lt_kernel *on_gpu; /* from here on, all that a GPU's launch depends on */
    struct lt_launch launch;
    alignas(max_align_t) unsigned char arguments[];
};

/* Copies the arguments. `name` must outlive the runtime. */
struct lt_step *lt_step_new(const char *name, struct lt_place place, const void *arguments, size_t bytes);

/* `slot` is a pointer inside the step's launch or arguments. */
void lt_step_bind(struct lt_step *step, void **slot, struct lt_data *data, enum lattask_access access,
                  size_t offset);

/* `rows` pieces of `bytes` each, a pitch apart. */
struct lt_copy {
    void *to, *from;
    size_t to_pitch, from_pitch;
    size_t bytes;
    int rows;
};

/* A step whose arguments are this copy, with `to` and `from` left to bind. */
struct lt_step *lt_copy_step_new(const char *name, struct lt_place place, struct lt_copy copy);

#endif
