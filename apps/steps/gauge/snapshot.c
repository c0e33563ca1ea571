#include "snapshot.h"

#include "files.h"

#include <stdio.h>

bool app_snapshot_take(struct job *job, struct snapshot *snapshot, lattask_field *gauge, const char *path)
{
    if (!app_snapshot_save(job, snapshot) ||
        (!snapshot->copy &&
         !app_job_try(job, lattask_gauge_create(job->lattice, LATTASK_DOUBLE, &snapshot->copy))))
        return false;
    snprintf(snapshot->path, sizeof snapshot->path, "%s", path);
    snapshot->waiting = app_job_try(job, lattask_field_copy(snapshot->copy, gauge));
    return snapshot->waiting;
}

bool app_snapshot_save(struct job *job, struct snapshot *snapshot)
{
    const bool waiting = snapshot->waiting;
    snapshot->waiting = false;
    return !waiting || app_job_write(job, snapshot->copy, snapshot->path, &snapshot->writing);
}
