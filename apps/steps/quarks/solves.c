#include "solves.h"

#include <stdio.h>

static void show_iterations(void *context, int iterations, double residual)
{
    const struct solve_watch *const watch = context;
    app_progress_say(watch->job->progress, "solving for %s: iteration %d, residual %.1e", watch->subject,
                     iterations, residual);
}

lattask_solve_options app_watched_solver(struct solve_watch *watch, struct job *job,
                                         const struct quark_plan *plan, int place, int count)
{
    watch->job = job;
    if (count == 1)
        snprintf(watch->subject, sizeof watch->subject, "%s %g", app_quark_key(plan), plan->masses[place]);
    else
        snprintf(watch->subject, sizeof watch->subject, "%d masses", count);
    lattask_solve_options solver = plan->solver;
    solver.multigrid = plan->multigrid.set_ups[place];
    solver.progress = show_iterations;
    solver.progress_context = watch;
    return solver;
}

json_t *app_describe_solve(const struct quark_plan *plan, int place, lattask_solve_report solve,
                           double pcac_mass)
{
    json_t *const described =
        json_pack("{s:f, s:o*, s:i, s:o, s:o, s:b}", app_quark_key(plan), plan->masses[place], "twist",
                  app_json_twist(plan->twists[place]), "iterations", solve.iterations, "true_residual",
                  app_json_real(solve.true_residual), "relative_residual",
                  app_json_real(solve.relative_residual), "converged", solve.converged);
    const bool is_past = pcac_mass < 0 || plan->masses[place] > plan->kappa_bound;
    if (plan->is_wilson)
        json_object_update_new(described,
                               json_pack("{s:b, s:o, s:b}", "fell_back", solve.fell_back, "pcac_mass",
                                         app_json_real(pcac_mass), "past_critical", is_past));
    return described;
}

/* As in ", twist 0.5,0,0", or empty where the object has none. */
static const char *twist_in_words(const json_t *object, char phrase[PHRASE_SIZE])
{
    double x = 0, y = 0, z = 0;
    *phrase = '\0';
    if (json_unpack(json_object_get(object, "twist"), "[FFF]", &x, &y, &z) == 0)
        snprintf(phrase, PHRASE_SIZE, ", twist %.15g,%.15g,%.15g", x, y, z);
    return phrase;
}

static void warn_of_doubts(struct job *job, const struct quark_plan *plan, const json_t *solve)
{
    const double doubtful_relative_residual = 1e-3;
    const double mass = app_member_real(solve, app_quark_key(plan)),
                 relative = app_member_real(solve, "relative_residual");
    if (app_member_flag(solve, "past_critical") && mass > plan->kappa_bound)
        app_progress_warn(
            job->progress, job->operands[0],
            "kappa %.15g seems to be past the critical value: the plaquette puts that below %.3f", mass,
            plan->kappa_bound);
    else if (app_member_flag(solve, "past_critical"))
        app_progress_warn(job->progress, job->operands[0],
                          "kappa %.15g seems to be past the critical value: the PCAC mass is %.3g", mass,
                          app_member_real(solve, "pcac_mass"));
    else if (app_member_flag(solve, "fell_back") && plan->solver.solver != LATTASK_MULTIGRID)
        app_progress_warn(job->progress, job->operands[0],
                          "kappa %.15g: %s got nowhere, as near or past the critical value, and cg took over",
                          mass, app_solver_names[plan->solver.solver]);
    else if (plan->sources.time_count > 0 && plan->solver.relative_tolerance == 0 &&
             relative > doubtful_relative_residual)
        app_progress_warn(
            job->progress, job->operands[0],
            "%s %.15g: the residual is %.1e of the propagator, site by site, so C(t) may be inexact "
            "where it is smallest; --relative-tolerance 1e-6 mends that",
            app_quark_key(plan), mass, relative);
}

/* Whatever else is doubtful, since the solve may then have taken a hundred times as long. */
static void warn_of_stalled_multigrid(struct job *job, const struct quark_plan *plan, const json_t *solve)
{
    if (plan->solver.solver != LATTASK_MULTIGRID || !app_member_flag(solve, "fell_back"))
        return;
    app_progress_warn(
        job->progress, job->operands[0],
        "kappa %.15g: multigrid stalled, and cg took over; kappa may be past its critical value, or the "
        "set-up too poor for it",
        app_member_real(solve, "kappa"));
}

static const char *cause_with_multigrid(const json_t *solve, bool gave_up)
{
    if (app_member_flag(solve, "fell_back"))
        return gave_up ? "; multigrid stalled, and so did cg after it"
                       : "; multigrid stalled, and cg went on until the iteration limit";
    return gave_up ? "; multigrid stalled" : "; multigrid reached the iteration limit";
}

/* To follow the message that a solve has not converged. */
static const char *likely_cause(const struct quark_plan *plan, const json_t *solve)
{
    const double rounding = 1e-14, residual = app_member_real(solve, "true_residual");
    const bool gave_up = app_member_integer(solve, "iterations") < plan->solver.max_iterations;
    if (residual < rounding)
        return residual > plan->solver.tolerance ? "; double precision reaches no further" : "";
    if (plan->solver.solver == LATTASK_MULTIGRID)
        return cause_with_multigrid(solve, gave_up);
    if (!plan->is_wilson ||
        !(app_member_flag(solve, "past_critical") || app_member_flag(solve, "fell_back") || gave_up))
        return "";
    return plan->solver.solver == LATTASK_CG
               ? "; kappa may be at or past its critical value"
               : "; kappa may be at or past its critical value, where --solver cg does best";
}

void app_judge_solves(struct job *job, const struct quark_plan *plan, const json_t *solves)
{
    for (size_t i = 0; i < json_array_size(solves); i++) {
        const json_t *const solve = json_array_get(solves, i);
        char twist[PHRASE_SIZE];
        warn_of_stalled_multigrid(job, plan, solve);
        if (app_member_flag(solve, "converged"))
            warn_of_doubts(job, plan, solve);
        else
            app_failure_set(
                &job->failure, STATUS_FAILED,
                "%s: %s %.15g%s did not converge: the true residual is %.2e, and %.2e site by site, "
                "after %lld iterations, with --tolerance %g and --max-iterations %d%s",
                job->operands[0], app_quark_key(plan), app_member_real(solve, app_quark_key(plan)),
                twist_in_words(solve, twist), app_member_real(solve, "true_residual"),
                app_member_real(solve, "relative_residual"), app_member_integer(solve, "iterations"),
                plan->solver.tolerance, plan->solver.max_iterations, likely_cause(plan, solve));
    }
}

static json_t *describe_modes(const lattask_eigen_info *modes)
{
    return json_pack("{s:i, s:i, s:o, s:o}", "count", modes->count, "converged_count", modes->converged,
                     "lowest", app_json_real(modes->values[0]), "highest",
                     app_json_real(modes->values[modes->count - 1]));
}

static void begin_deflation(struct job *job, const lattask_eigenpairs *modes, json_t *report)
{
    json_t *const deflation = modes ? describe_modes(lattask_eigenpairs_describe(modes))
                                    : json_deep_copy(json_object_get(job->earlier, "deflation"));
    const long long count = app_member_integer(deflation, "count"),
                    converged = app_member_integer(deflation, "converged_count");
    if (converged < count)
        app_progress_warn(job->progress, job->operands[0],
                          "only %lld of the %lld eigenpairs converged, so the deflation may gain less; "
                          "the solves still meet their tolerance",
                          converged, count);
    json_object_set_new(deflation, "masses", json_array());
    json_object_set_new(report, "deflation", deflation);
}

void app_note_deflation(struct job *job, const lattask_eigenpairs *modes, const struct mass_group *group,
                        json_t *report)
{
    if (!json_object_get(report, "deflation"))
        begin_deflation(job, modes, report);
    json_t *const masses = json_object_get(json_object_get(report, "deflation"), "masses");
    for (int i = 0; i < group->count; i++)
        json_array_append_new(masses, json_real(group->masses[i]));
    double twist[3];
    app_link_twist(job, app_twist_option, group->places[0], twist);
    if (app_is_twist(twist))
        json_object_set_new(json_object_get(report, "deflation"), "twist", app_json_twist(twist));
}

void app_print_deflation(const json_t *report)
{
    const json_t *const deflation = json_object_get(report, "deflation");
    const json_t *const masses = json_object_get(deflation, "masses");
    if (!deflation)
        return;
    app_print_label("deflation");
    printf("%lld modes from %.3g to %.3g", app_member_integer(deflation, "count"),
           app_member_real(deflation, "lowest"), app_member_real(deflation, "highest"));
    for (size_t i = 0; i < json_array_size(masses); i++)
        printf("%s%.15g", i == 0 ? ", for mass " : ", ", app_real_at(masses, i));
    char twist[PHRASE_SIZE];
    puts(twist_in_words(deflation, twist));
}

void app_print_solve(const json_t *solve)
{
    const char *const key = json_object_get(solve, "kappa") ? "kappa" : "mass";
    printf("\n%s %.15g", key, app_member_real(solve, key));
    if (json_number_value(json_object_get(solve, "naik_epsilon")) != 0)
        printf(", Naik epsilon %.15g", app_member_real(solve, "naik_epsilon"));
    char twist[PHRASE_SIZE];
    printf("%s: %s after %lld iterations, true residual %.2e", twist_in_words(solve, twist),
           app_member_flag(solve, "converged") ? "converged" : "NOT CONVERGED",
           app_member_integer(solve, "iterations"), app_member_real(solve, "true_residual"));
    if (json_is_number(json_object_get(solve, "pcac_mass")))
        printf(", PCAC mass %.4g", app_member_real(solve, "pcac_mass"));
    putchar('\n');
}

void app_print_action(const json_t *report)
{
    app_print_lattice(report);
    app_print_label("action");
    printf("%s", app_member_text(report, "action"));
    if (json_object_get(report, "u0"))
        printf(", u0 %.15g", app_member_real(report, "u0"));
    if (json_number_value(json_object_get(report, "naik_epsilon")) != 0)
        printf(", Naik epsilon %.15g", app_member_real(report, "naik_epsilon"));
    if (json_number_value(json_object_get(report, "csw")) != 0)
        printf(", csw %.15g", app_member_real(report, "csw"));
    char twist[PHRASE_SIZE];
    printf(", %s in time%s\n", app_member_text(report, "time_boundary"), twist_in_words(report, twist));
}

void app_print_list(const char *before, const char *between, const json_t *numbers)
{
    for (size_t i = 0; i < json_array_size(numbers); i++)
        printf("%s%.15g", i == 0 ? before : between, json_number_value(json_array_get(numbers, i)));
}

void app_print_quarks(const json_t *report, const char *source)
{
    app_print_action(report);
    app_print_label("source");
    printf("%s", source);
    app_print_list(" at t = ", ", ", json_object_get(report, "source_times"));
    app_print_list("; site ", ",", json_object_get(report, "source_site"));
    if (json_object_get(report, "hits"))
        printf("; hits %lld, seed %lld", app_member_integer(report, "hits"),
               app_member_integer(report, "seed"));
}
