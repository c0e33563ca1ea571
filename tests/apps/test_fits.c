/* The report finds again what went into synthetic data, and says so where it cannot. */
#include "tests/apps/synthetic.h"

#include <math.h>
#include <stdlib.h>

enum { T = SYNTHETIC_EXTENT, COUNT = 60 };

/* Within four errors, which must themselves be below a share of the value. */
static void check_estimate(json_t *summary, const char *path, double expected, double precision)
{
    const double error = number_at(summary, test_format("%s/error", path));
    test_context("%s", path);
    CHECK_CLOSE(number_at(summary, test_format("%s/mean", path)), expected, 4 * error);
    CHECK(error > 0 && error < precision * fabs(expected));
}

struct state {
    double amplitude, mass;
    bool oscillates;
};

/* `echo` has the backward term's factor on even and on odd slices. The first state has an excited one. */
static json_t *correlator(const char *members, struct state first, struct state second, const double echo[2])
{
    const struct state states[] = {first, second, {first.amplitude, first.mass + 0.8, first.oscillates}};
    double values[T], noise[T];
    draw_noise(noise, T, 0.7);
    for (int t = 0; t < T; t++) {
        values[t] = 0.01 * noise[t] * first.amplitude * exp(-first.mass * fmin(t, T - t));
        for (const struct state *state = states; state < states + COUNT_OF(states); state++)
            values[t] += state->amplitude * (state->oscillates && t % 2 ? -1 : 1) *
                         (exp(-state->mass * t) + echo[t % 2] * exp(-state->mass * (T - t)));
    }
    json_t *entry = json_loads(test_format("{%s, \"momentum\": [0, 0, 0]}", members), 0, NULL);
    json_object_set_new(entry, "values", reals(values, T));
    return entry;
}

static const struct state NONE;
static const double EVEN[] = {1, 1}, ODD[] = {-1, -1}, BARYON[] = {-1, 1}, FORWARD[] = {0, 0};

#define MESON(channel, rest) "\"masses\": [0.02, 0.02], \"channel\": \"" channel "\", " rest
#define PION(taste) "\"particle\": \"pion\", \"partner\": \"a0\", \"taste\": \"" taste "\""

static json_t *staggered_hadrons(int configuration)
{
    (void)configuration;
    json_t *list = json_array();
    json_array_append_new(
        list,
        correlator("\"masses\": [0.02, 0.02, 0.02], \"channel\": \"nucleon\", \"particle\": \"nucleon\"",
                   (struct state){1, 0.5, false}, (struct state){-2, 0.6, true}, BARYON));
    json_array_append_new(
        list, correlator(MESON("pion05", "\"particle\": \"a0\", \"partner\": \"pion\", \"taste\": \"G5T\""),
                         (struct state){-1, 0.35, true}, (struct state){3, 0.5, false}, EVEN));
    json_array_append_new(
        list, correlator(MESON("G5-G5X", PION("G5X")), (struct state){1, 0.39, false}, NONE, EVEN));
    json_array_append_new(
        list, correlator(MESON("G5-G5Y", PION("G5Y")), (struct state){1, 0.41, false}, NONE, EVEN));
    json_array_append_new(list, correlator(MESON("pion5", "\"particle\": \"pion\", \"taste\": \"G5\""),
                                           (struct state){0.4, 0.3, false}, NONE, EVEN));
    json_array_append_new(list, correlator(MESON("G5-G5/G5T-G5", "\"taste\": null"),
                                           (struct state){-1, 0.3, false}, NONE, ODD));
    return json_pack("{s:o}", "correlators", list);
}

static void staggered_masses_and_partners_are_found(void)
{
    write_results("{\"source\": \"point\"}", COUNT, staggered_hadrons);
    json_t *summary = analyse("");
    check_estimate(summary, "correlators/0/fit/mass", 0.5, 0.01);
    check_estimate(summary, "correlators/0/fit/states/1/mass", 0.6, 0.01);
    check_estimate(summary, "correlators/1/fit/mass", 0.35, 0.01);
    check_estimate(summary, "correlators/1/fit/states/0/mass", 0.5, 0.01);
    check_estimate(summary, "correlators/1/fit/states/1/amplitude", -1, 0.02);
    check_estimate(summary, "correlators/4/fit/mass", 0.3, 0.01);
    check_estimate(summary, "correlators/5/fit/mass", 0.3, 0.01);
    CHECK(json_array_size(member(summary, "correlators/2/fit/states")) == 1);
    CHECK_TEXT(text_at(summary, "correlators/5/name"), "m0.02.G5-G5:G5T-G5.p0_0_0");
    CHECK_TEXT(text_at(summary, "correlators/5/fit/model"), "sinh");
    CHECK_TEXT(text_at(summary, "masses/0/correlator"), "m0.02.pion5.p0_0_0");
    CHECK_TEXT(text_at(summary, "masses/4/particle"), "nucleon");
    CHECK_CLOSE(number_at(summary, "correlators/1/fit/effective_mass/mean/12"), 0.35,
                4 * number_at(summary, "correlators/1/fit/effective_mass/error/12"));

    const char *printed = shell("lattask report out | awk '$2 == \"m0.02.pion5.p0_0_0\" {print $3}'").out;
    CHECK_CLOSE(strtod(printed, NULL), number_at(summary, "masses/0/mass/mean"),
                number_at(summary, "masses/0/mass/error") / 10);

    check_estimate(summary, "taste_splittings/0/value", 0.35 * 0.35 - 0.09, 0.02);
    check_estimate(summary, "taste_splittings/1/value", (0.39 * 0.39 + 0.41 * 0.41) / 2 - 0.09, 0.02);
    CHECK_TEXT(text_at(summary, "taste_splittings/1/taste"), "G5i");

    /* The Ward identity makes one flavour's condensate m times the integral of C(t), and f^2 M^2 is 4 m times
     * that. */
    const double condensate = 0.02 * 2 * 0.4 / 0.3;
    check_estimate(summary, "decay_constants/0/value", sqrt(4 * 0.02 * condensate) / 0.3, 0.01);
}

#define WILSON(channel) "\"kappa\": 0.13, \"channel\": \"" channel "\""

/* The axial correlator falls as the Ward identity has it, for a quark mass of 0.05. */
static json_t *wilson_hadrons(int configuration)
{
    (void)configuration;
    json_t *list = json_array();
    json_array_append_new(list, correlator(WILSON("nucleon"), (struct state){1, 0.8, false}, NONE, FORWARD));
    json_array_append_new(list, correlator(WILSON("g5"), (struct state){2, 0.3, false}, NONE, EVEN));
    json_array_append_new(
        list, correlator(WILSON("axial"), (struct state){2 * 2 * 0.05 / 0.3, 0.3, false}, NONE, ODD));
    return json_pack("{s:o}", "correlators", list);
}

static void wilson_masses_and_the_decay_constant_are_found(void)
{
    write_results("{}", COUNT, wilson_hadrons);
    json_t *summary = analyse("");
    check_estimate(summary, "correlators/0/fit/mass", 0.8, 0.01);
    check_estimate(summary, "correlators/2/fit/mass", 0.3, 0.01);
    CHECK_TEXT(text_at(summary, "masses/0/correlator"), "k0.13.g5.p0_0_0");
    CHECK_TEXT(dump_at(summary, "masses/0/problems"), "[]");
    const double overlap = 2 * 0.13 * sqrt(2 * 0.3 * 2);
    check_estimate(summary, "decay_constants/0/value", 2 * 0.05 * overlap / (0.3 * 0.3), 0.01);

    /* With two degrees of freedom, Hotelling's distribution is a power. */
    json_t *fit = member(analyse("--fit-range 10,13 --bin 5"), "correlators/1/fit");
    CHECK_TEXT(dump_at(fit, "range"), "[10,13]");
    CHECK(number_at(fit, "bins") == 12 && number_at(fit, "dof") == 2);
    CHECK_CLOSE(number_at(fit, "p_value"), pow(1 + number_at(fit, "chi2") / 11, -5), 1e-12);

    CHECK_CONTAINS(dump_at(analyse("--fit-range 1,16"), "masses/0/problems"), "poor fit");
    CHECK_CONTAINS(shell("cat out/report.html").out, "poor fit");
    CHECK_CONTAINS(dump_at(analyse("--bin 15"), "masses/0/problems"), "too few configurations");
    CHECK_REFUSED(lattask("report out --fit-range 9,4"), 2, "--fit-range must ascend");
}

static json_t *hopeless_results(int configuration)
{
    enum { ZERO, CONSTANT, MISSING, NOISE, HUGE_NOISE, FLAT, PROPORTIONAL, KINDS };
    double values[KINDS][T] = {0}, noise[T];
    json_t *list = json_array(), *loops = json_array();
    draw_noise(noise, T, 0);
    for (int t = 0; t < T; t++) {
        values[CONSTANT][t] = -0.1;
        values[MISSING][t] = configuration == 0 ? (double)NAN : exp(-t);
        values[NOISE][t] = noise[t];
        values[HUGE_NOISE][t] = 1e300 * noise[t];
        values[FLAT][t] = 1 + 0.01 * noise[t];
        values[PROPORTIONAL][t] = (10 + noise[0]) * cosh(0.3 * (t - T / 2.0));
    }
    for (int kind = 0; kind < KINDS; kind++) {
        json_array_append_new(list, json_pack("{s:[f, f], s:s, s:o}", "masses", 0.1, 1.0 + kind, "channel",
                                              "pion5", "values", reals(values[kind], T)));
        json_array_append_new(loops, reals(values[KINDS - 1 - kind], 6));
    }
    return json_pack("{s:o, s:o}", "correlators", list, "wilson_loops", loops);
}

static void hopeless_data_give_no_good_fit(void)
{
    static const int counts[] = {1, 2, 24};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        write_results("{}", counts[i], hopeless_results);
        json_t *summary =
            analyse(i == 1 ? "--fit-range 2,99 --potential-times 1,99 --potential-range 1,99" : "");
        CHECK(json_is_false(member(summary, "potential/good")));
        for (size_t k = 0; k < json_array_size(member(summary, "correlators")); k++)
            CHECK_THAT(json_is_false(member(summary, test_format("correlators/%zu/fit/good", k))),
                       "fit %zu on %d configurations is called good", k, counts[i]);
    }
}

/* The lattice's 1/r along an axis, as a sum over the transverse momenta of a large box. The gluon without any
 * adds a term that is linear in r, and what is left of the constant does not matter. */
static double one_gluon(int r)
{
    enum { BOX = 96 };
    double sum = -r / 2.0;
    for (int n = 1; n < BOX * BOX; n++) {
        const int x = n % BOX, y = n / BOX;
        const double energy = acosh(3 - cos(2 * M_PI * x / BOX) - cos(2 * M_PI * y / BOX));
        sum += exp(-energy * r) / (2 * sinh(energy));
    }
    return 4 * M_PI * sum / (BOX * BOX);
}

enum { LOOP_SIZE = 10 };
static double potential[LOOP_SIZE];

static json_t *wilson_loops(int configuration)
{
    (void)configuration;
    json_t *loops = json_array();
    for (int r = 1; r <= LOOP_SIZE; r++) {
        double values[LOOP_SIZE];
        draw_noise(values, LOOP_SIZE, 0.5);
        for (int t = 1; t <= LOOP_SIZE; t++)
            values[t - 1] = 2e-5 * values[t - 1] + exp(-potential[r - 1] * t) * (1 + 0.02 * r * exp(-t));
        json_array_append_new(loops, reals(values, LOOP_SIZE));
    }
    return json_pack("{s:o}", "wilson_loops", loops);
}

static void r0_is_found_under_excited_states(void)
{
    const double r0 = 5.37, e = 0.28, sigma = (1.65 - e) / (r0 * r0);
    for (int r = 1; r <= LOOP_SIZE; r++)
        potential[r - 1] = 0.6 + sigma * r - e * one_gluon(r);
    write_results("{}", COUNT, wilson_loops);
    json_t *summary = analyse("");
    check_estimate(summary, "potential/r0", r0, 0.005);
    check_estimate(summary, "potential/sigma", sigma, 0.02);
    check_estimate(summary, "potential/e", e, 0.05);
    CHECK_TEXT(dump_at(summary, "potential/problems"), "[]");
    CHECK(number_at(summary, "potential/by_t_min/0/r0/mean") < 0.97 * r0);

    summary = analyse("--potential-range 1,4 --potential-times 7,10");
    check_estimate(summary, "potential/e", e, 0.01);
    CHECK_CONTAINS(dump_at(summary, "potential/problems"), "r0 lies outside");
}

enum { CHAIN = 600 };

static double slow[CHAIN], fast[CHAIN];

static json_t *markov_chain(int configuration)
{
    if (configuration == 0) {
        draw_noise(slow, CHAIN, 2.0 / 3);
        draw_noise(fast, CHAIN, 0);
    }
    return json_pack("{s:f, s:f, s:f}", "Q", slow[configuration], "plaq_spatial",
                     0.6 + 1e-4 * fast[configuration], "plaq_temporal", 0.6);
}

/* With the correction for the chain's own mean. */
static double summed_correlation(const double *chain, int window)
{
    double mean = 0, sum = 0, variance = 0;
    for (int i = 0; i < CHAIN; i++)
        mean += chain[i] / CHAIN;
    for (int i = 0; i < CHAIN; i++) {
        variance += pow(chain[i] - mean, 2) / CHAIN;
        for (int k = i > window ? i - window : 0; k <= i + window && k < CHAIN; k++)
            sum += (chain[i] - mean) * (chain[k] - mean) / (CHAIN - abs(i - k));
    }
    return sum / variance / 2 * (1 + (2.0 * window + 1) / CHAIN);
}

/* Correlations of c^n add up to (1 + c) / 2 (1 - c). */
static void autocorrelation_times_are_found(void)
{
    write_results("{}", CHAIN, markov_chain);
    json_t *summary = analyse("");
    check_estimate(summary, "autocorrelations/Q", 2.5, 0.35);
    json_t *time = member(summary, "autocorrelations/plaquette");
    CHECK_CLOSE(number_at(time, "mean"), 0.5, 4 * number_at(time, "error"));
    CHECK_CLOSE(number_at(time, "mean"), summed_correlation(fast, (int)number_at(time, "window")), 1e-9);
    CHECK(number_at(summary, "autocorrelations/Q/mean") > 1.5);
    CHECK(!json_object_get(member(summary, "autocorrelations"), "plaq_temporal"));
    CHECK_CONTAINS(shell("cat out/report.html").out, "Q has an autocorrelation time");
}

TEST_SUITE(TEST(staggered_masses_and_partners_are_found),
           TEST(wilson_masses_and_the_decay_constant_are_found), TEST(hopeless_data_give_no_good_fit),
           TEST(r0_is_found_under_excited_states), TEST(autocorrelation_times_are_found))
