/* One run of a command: its settings, the runtime and lattice that it works on, and its outcome. */
#ifndef APP_COMMAND_JOB_H
#define APP_COMMAND_JOB_H

#include "base/json.h"
#include "host.h"
#include "options.h"
#include "progress.h"

#include <lattask/lattask.h>

enum { MAX_OPERANDS = 64 };

enum writing_stage { WRITING_BEGINS, WRITING_DONE, WRITING_FAILED };

/* How a workflow tells the costly files that a step has written before from any others. */
struct file_keeper {
    bool (*owns)(const struct file_keeper *keeper, const char *path);
    void (*note)(const struct file_keeper *keeper, const char *path, enum writing_stage stage);
};

/* What one step of a workflow may take from another, beside its field. A step that gives one of them takes
 * only those before it, so that there can be no cycle. */
enum ware { WARE_MODES, WARE_SET_UP, WARE_PROPAGATORS, WARE_COUNT };

/* A step that another takes from. */
struct giver {
    const char *name;
    int number;
    struct job *job;          /* on no particular configuration; NULL unless a step takes from it */
    const json_t *parameters; /* of its recipe */
};

/* How the laboratory has a job run: traced, and without tuning. */
struct trial_terms {
    bool loose_tiles;
    json_t *kernel_factors; /* may be NULL */
    const char *scratch;    /* a folder that gets a workflow's outputs, in place of theirs */
};

/* A step's products are no part of it: see steps/step_kind.h. */
struct job {
    /* What it is given */
    const struct command *command;
    struct host *host; /* NULL for a program of its own, and for a workflow's step */
    struct settings settings;
    int operand_count;
    const char *operands[MAX_OPERANDS];
    struct progress *progress;
    lattask_runtime *runtime; /* NULL until app_job_start, as is the lattice */
    lattask_lattice *lattice;
    bool overwrites;                  /* as with --overwrite, since the workflow says so */
    const struct file_keeper *keeper; /* NULL outside a workflow */
    const struct trial_terms *terms;  /* NULL outside the laboratory */

    /* As a workflow's step */
    const struct giver *givers[WARE_COUNT]; /* NULL for what it does not take */
    bool gives_propagators;                 /* to some step */
    bool is_repeat;                         /* it runs only for those that take them, and writes no file */
    const json_t
        *earlier; /* unless NULL, a result that has other parts, and lists only files that are there */

    /* What it gives, beside a report */
    struct failure failure;
    double reading_seconds;   /* spent on gauge files */
    double multigrid_seconds; /* that its set-up took, also where another job has made that */
    double solving_seconds;   /* for a command that does much else */
    int64_t solved_vectors;
    json_t *solves;       /* unless NULL, gets how each solve has ended, for a later job's `earlier` */
    json_t *written;      /* unless NULL, gets the path of each file that is written */
    json_t *made_folders; /* likewise */
    json_t *of_rank;      /* for a command's own members of this rank's entry in `run.by_rank` */
};

/* Where and how tasks run. */
extern const struct option_group app_placement_options;
extern const struct option_spec *const app_scheduler_option, *const app_tiles_option, *const app_trace_option;

/* The entry for --bits, but for its default and help. */
extern const char *const app_bits_names[];
#define BITS_OPTION .name = "bits", .type = OPTION_INTEGER, .choices = app_bits_names

/* The entry for --lattice, but for its default; the first lacks its help too. */
#define EXTENTS_OPTION                                                                                       \
    .name = "lattice", .type = OPTION_INTEGER, .placeholder = "XxYxZxT", .separator = 'x', .fewest = 4,      \
    .most = 4, .even = true, .min = LATTASK_MIN_EXTENT, .max = LATTASK_MAX_EXTENT
#define LATTICE_OPTION EXTENTS_OPTION, .help = "the extents"

/* The values of the job's options. A choice is an integer. */
const struct setting *app_job_setting(const struct job *job, const struct option_spec *option);
bool app_job_given(const struct job *job, const struct option_spec *option);
int app_job_integer(const struct job *job, const struct option_spec *option);
void app_job_integers(const struct job *job, const struct option_spec *option, int *values);
double app_job_real(const struct job *job, const struct option_spec *option);
const char *app_job_text(const struct job *job, const struct option_spec *option);

/* Gives an option a value, as a user would. The text is borrowed. */
bool app_job_assign(struct job *job, const struct option_spec *option, const char *text);

/* Wrong usage where one of the group's options is given, since it applies only as in "with --output". */
bool app_job_check_unused(struct job *job, const struct option_group *group, const char *where);

/* Sets an option's member of a recipe's parameters, or with NULL takes it out. It takes the value. */
void app_parameter_set(json_t *parameters, const struct option_spec *option, json_t *value);

/* Takes out a group's options that are not given, so that a recipe stays what it was before they came. */
void app_parameters_keep_given(json_t *parameters, const struct option_group *group, const struct job *job);

/* Whether a library call succeeded. Where not, its message is the job's failure. */
bool app_job_try(struct job *job, lattask_status status);

/* The same, with "subject: " before the message. The library's calls on files name those themselves. */
bool app_job_try_on(struct job *job, const char *subject, lattask_status status);

/* Makes a measurement and waits for its `count` values. */
typedef lattask_status measurement(lattask_field *gauge, lattask_result *result);
bool app_job_measure(struct job *job, measurement *measure, lattask_field *gauge, double *values,
                     size_t count);

/* Starts the runtime and makes the lattice. That takes a moment, so check all that can be checked first. */
bool app_job_start(struct job *job, const int dims[4]);

/* Its parts. The runtime's options may be changed before it starts. Tiles that are left open are {0, 0}. */
lattask_runtime_options app_job_runtime_options(const struct job *job);
bool app_job_start_runtime(struct job *job, const lattask_runtime_options *placement);
void app_job_tiles(const struct job *job, int tiles[2]);
bool app_job_make_lattice(struct job *job, const int dims[4], lattask_lattice **lattice);

/* Whether the options name no tiles, and lattask_all_to_all_tiles() gives others than the lattice has. */
bool app_job_thin_tiles(struct job *job, const lattask_lattice *lattice, double bytes, int tiles[2]);

/* Where that is so, it replaces a lattice that has no fields yet. */
bool app_job_cut_for_all_to_all(struct job *job, double bytes, lattask_lattice **lattice);

/* A new `run`, without the runtime's counts. The job need not have started. */
json_t *app_job_describe_run(const struct job *job, double seconds);

/* Gives `report`, unless that is NULL, its member `run`. Every rank calls it. */
void app_job_report_run(const struct job *job, json_t *report);

/* Writes the trace, and stops what app_job_start started. */
void app_job_stop(struct job *job);

/* The last alone, for ranks that have failed together with no message under way. */
void app_job_stop_runtime(struct job *job);

/* The last line of every table, and the part of it that names the workers. */
void app_print_run(const json_t *report);
void app_print_workers(const json_t *run);

#endif
