#include "chains.h"

#include "base/memory.h"
#include "steps/chain/generate.h"

#include <string.h>

static struct job *new_job(const struct workflow *workflow, const struct step *step, const struct job *whole)
{
    struct job *const job = &app_step_job_new(workflow, step, ANY_CONFIGURATION, whole)->job;
    job->operand_count = 0;
    return job;
}

/* The record names the start as the workflow does, and so wherever the run is started. */
struct generator app_listed_chain_open(const struct workflow *workflow, const struct listed_chain *listed,
                                       const struct job *whole)
{
    return app_generator_of(new_job(workflow, &listed->step, whole),
                            app_step_given(&listed->step, app_chain_start_option));
}

void app_listed_chain_close(struct generator *generator)
{
    app_generator_free(generator);
    app_step_job_free((struct step_job *)generator->chain.job);
}

void app_listed_chain_blame(const struct workflow *workflow, const struct job *job, struct failure *failure)
{
    const struct step *const step = ((const struct step_job *)job)->step;
    app_fail_at(failure, workflow->path, app_step_line_of(step, job->failure.option), "%s: %s",
                step->command->name, job->failure.message);
}

static bool check_no_placeholders(const struct step *step, struct document *document)
{
    const char *name = NULL;
    const json_t *option = NULL;
    json_object_foreach (step->options, name, option) {
        const char *const text = app_member_text(option, "text");
        if (text && strchr(text, '$'))
            return REFUSE(document, app_step_line_of(step, name), "%s: a chain's options take no placeholder",
                          name);
    }
    return true;
}

static bool check_options(const struct workflow *workflow, const struct step *step, struct document *document,
                          const struct job *whole)
{
    struct job *const job = new_job(workflow, step, whole);
    const bool fine = job->failure.status == STATUS_DONE &&
                      app_settings_check(&job->settings, &job->failure) &&
                      app_command_check(step->command, job);
    if (!fine)
        app_listed_chain_blame(workflow, job, document->failure);
    app_step_job_free((struct step_job *)job);
    return fine;
}

static bool check_lattice(const struct workflow *workflow, const struct step *step, struct document *document)
{
    const char *const shared = app_member_text(workflow->lattice, "text");
    return !shared ||
           strcmp(shared, app_member_text(json_object_get(step->options, LATTICE_KEY), "text")) == 0 ||
           REFUSE(document, app_step_line_of(step, LATTICE_KEY),
                  "lattice holds for all configurations, and is %s on line %lld", shared,
                  app_member_integer(workflow->lattice, "line"));
}

/* A copy of a stream would pass for more statistics. */
static bool check_distinct(const struct workflow *workflow, const struct chain *last,
                           struct document *document, const struct job *whole)
{
    const struct listed_chain *const own = &workflow->chains[workflow->chain_count - 1];
    bool fine = true;
    for (const struct listed_chain *other = workflow->chains; fine && other < own; other++) {
        struct generator earlier = app_listed_chain_open(workflow, other, whole);
        fine = !json_equal(earlier.chain.settings, last->settings) ||
               REFUSE(document, own->step.line,
                      "this chain would have the same fields as that on line %d: give it another seed",
                      other->step.line);
        app_listed_chain_close(&earlier);
    }
    return fine;
}

static json_t *list_files(const struct workflow *workflow, struct listed_chain *listed,
                          struct document *document, const struct job *whole)
{
    struct generator generator = app_listed_chain_open(workflow, listed, whole);
    listed->count = (size_t)generator.options.count;
    json_t *files = json_array();
    char path[PATH_MAX];
    for (int i = 0; i < generator.options.count && app_chain_name_file(&generator.chain, i, path); i++)
        json_array_append_new(files, json_string_nocheck(path));
    const bool are_named = json_array_size(files) == listed->count;
    if (!are_named)
        app_listed_chain_blame(workflow, generator.chain.job, document->failure);
    if (!are_named || !check_distinct(workflow, &generator.chain, document, whole)) {
        json_decref(files);
        files = NULL;
    }
    app_listed_chain_close(&generator);
    return files;
}

/* NULL after a failure. */
static const struct member *find_options(struct document *document, yaml_node_t *node,
                                         struct members *members)
{
    if (!app_document_members(document, node, "a chain", members))
        return NULL;
    const struct member *const own = app_member_named(members, app_generate_command.name);
    if (own && members->count == 1)
        return own;
    const struct member *const other = members->count > 0 ? &members->each[own == members->each] : NULL;
    app_fail_at(document->failure, document->path, other ? other->line : app_line_of(node),
                "a configuration's path or pattern must be a single value, and a chain is `generate:` alone, "
                "with its options inside it: '%s' is neither",
                other ? other->key : "{}");
    return NULL;
}

json_t *app_listed_chain_read(struct workflow *workflow, struct document *document, yaml_node_t *node,
                              const struct job *whole)
{
    struct members members;
    const struct member *const member = find_options(document, node, &members);
    if (!member)
        return NULL;
    if (workflow->chain_count == MAX_CHAINS) {
        app_fail_at(document->failure, document->path, member->line, "a workflow has at most %d chains",
                    MAX_CHAINS);
        return NULL;
    }
    workflow->chains = app_grow(workflow->chains, workflow->chain_count, sizeof *workflow->chains);
    struct listed_chain *const listed = &workflow->chains[workflow->chain_count++];
    struct step *const step = &listed->step;
    *listed =
        (struct listed_chain){app_step_at(member->line), .first = json_array_size(workflow->configurations)};
    step->command = &app_generate_command;
    const bool fine =
        app_step_read_options(step, document, member->value) && check_no_placeholders(step, document) &&
        check_options(workflow, step, document, whole) && check_lattice(workflow, step, document);
    return fine ? list_files(workflow, listed, document, whole) : NULL;
}
