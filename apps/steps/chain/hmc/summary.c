#include "summary.h"

#include "base/memory.h"

#include <lattask/statistics.h>

#include <math.h>
#include <stdlib.h>

/* So few bins are long enough for the plaquette's autocorrelation, in a chain of a useful length. */
enum { BINS = 20, FEWEST_TO_JUDGE = 40 };

json_t *app_describe_trajectories(const struct trajectories *trajectories, int first)
{
    json_t *const plaquettes = json_array(), *const changes = json_array(), *const outcomes = json_array(),
                  *const steps = json_array();
    for (int i = first; i < trajectories->count; i++) {
        const lattask_trajectory *const one = &trajectories->each[i];
        json_array_append_new(plaquettes, app_json_real(one->plaquette));
        json_array_append_new(changes, app_json_real(one->delta_h));
        json_array_append_new(outcomes, json_boolean(one->accepted));
        json_array_append_new(steps, json_integer(one->steps));
    }
    return json_pack("{s:o, s:o, s:o, s:o}", "plaquette", plaquettes, "delta_h", changes, "accepted",
                     outcomes, "steps", steps);
}

static json_t *estimate(double mean, double error)
{
    return json_pack("{s:o, s:o}", "mean", app_json_real(mean), "error", app_json_real(error));
}

void app_report_equilibrium(json_t *report, const struct trajectories *trajectories, int thermalization)
{
    enum { ACCEPTED, WEIGHT, PLAQUETTE, COLUMNS };
    const size_t rows =
        trajectories->count > thermalization ? (size_t)(trajectories->count - thermalization) : 0;
    double(*const samples)[COLUMNS] = app_new(rows, sizeof *samples);
    for (size_t i = 0; i < rows; i++) {
        const lattask_trajectory *const one = &trajectories->each[(size_t)thermalization + i];
        samples[i][ACCEPTED] = one->accepted;
        samples[i][WEIGHT] = exp(-one->delta_h);
        samples[i][PLAQUETTE] = one->plaquette;
    }
    double means[COLUMNS], errors[COLUMNS];
    lattask_jackknife_options binning = LATTASK_JACKKNIFE_OPTIONS;
    binning.bin = rows > BINS ? rows / BINS : 1;
    app_require(lattask_jackknife(*samples, rows, COLUMNS, &binning, means, errors));
    free(samples);
    json_object_update_new(
        report, json_pack("{s:i, s:o, s:o, s:o, s:o}", "trajectories", trajectories->count, "steps",
                          rows > 0 ? json_integer(trajectories->each[thermalization].steps) : json_null(),
                          "acceptance", app_json_real(means[ACCEPTED]), "exp_minus_delta_h",
                          estimate(means[WEIGHT], errors[WEIGHT]), "plaquette",
                          estimate(means[PLAQUETTE], errors[PLAQUETTE])));
}

const char *app_equilibrium_warning(const json_t *report, int thermalization)
{
    const json_t *const weight = json_object_get(report, "exp_minus_delta_h");
    if (app_member_integer(report, "trajectories") - thermalization < FEWEST_TO_JUDGE)
        return NULL;
    if (app_member_real(report, "acceptance") < 0.5)
        return "fewer than half of the trajectories are accepted: a chain with more steps would move faster";
    if (!(fabs(app_member_real(weight, "mean") - 1) <= 5 * app_member_real(weight, "error")))
        return "the mean of exp(-delta H) is over 5 errors from 1: the chain may not be thermalized, or its "
               "solves too loose";
    return NULL;
}

static void print_estimate(const char *label, const json_t *estimate)
{
    app_print_label(label);
    printf("%.6f", app_member_real(estimate, "mean"));
    if (json_is_number(json_object_get(estimate, "error")))
        printf(" +- %.6f", app_member_real(estimate, "error"));
    putchar('\n');
}

static void print_pseudofermion(const json_t *pseudofermion)
{
    static const char *const functions[] = {"heat_bath", "energy", "force"};
    const json_t *const masses = json_object_get(pseudofermion, "masses");
    printf("%6lld", app_member_integer(pseudofermion, "copies"));
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        const json_t *const function = json_object_get(pseudofermion, functions[i]);
        printf("  %2lld (%.1e)", app_member_integer(function, "poles"), app_member_real(function, "error"));
    }
    for (size_t i = 0; i < json_array_size(masses); i++)
        printf("%s%g x %g", i == 0 ? "  " : ", ", app_real_at(json_object_get(pseudofermion, "flavours"), i),
               app_real_at(masses, i));
    if (app_member_real(pseudofermion, "naik_epsilon") != 0)
        printf(", with Naik epsilon %g", app_member_real(pseudofermion, "naik_epsilon"));
    putchar('\n');
}

void app_print_dynamics(const json_t *report)
{
    const json_t *const pseudofermions = json_object_get(report, "pseudofermions");
    if (json_array_size(pseudofermions) > 0)
        printf(
            "\nPseudofermions, with the poles and errors of their functions:\n%6s  %-12s  %-12s  %-12s  %s\n",
            "copies", "heat bath", "energy", "force", "flavours x mass");
    for (size_t i = 0; i < json_array_size(pseudofermions); i++)
        print_pseudofermion(json_array_get(pseudofermions, i));
    if (json_is_null(json_object_get(report, "steps")))
        return;
    puts("\nAfter thermalization:");
    app_print_label("trajectories");
    printf("%lld\n",
           app_member_integer(report, "trajectories") - app_member_integer(report, "thermalization"));
    app_print_label("steps in each");
    printf("%lld\n", app_member_integer(report, "steps"));
    app_print_label("acceptance");
    printf("%.1f%%\n", 100 * app_member_real(report, "acceptance"));
    print_estimate("<exp(-delta H)>", json_object_get(report, "exp_minus_delta_h"));
    print_estimate("plaquette", json_object_get(report, "plaquette"));
}
