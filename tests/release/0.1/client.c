/* A program written against release 0.1, which runs each family of kernels through the C API. For each result
 * it prints the squared norm and a checksum of the bits. Its argument is the folder that the release stored.
 *
 * It stands for users' programs, so it does not change. */
#include <lattask/lattask.h>

#include <stdlib.h>
#include <zlib.h>

#define TRY(call) try_call((call), #call)

enum { SLICES = 6, BATCH = 2, MOST_FIELDS = 64 };

static const int dims[4] = {6, 4, 4, SLICES};
static const char *const precision_names[] = {"double", "single", "half"};

static lattask_lattice *lattice;
static lattask_result *result;
static const char *topic = "";
static lattask_field *fields[MOST_FIELDS];
static int field_count;

static void try_call(lattask_status status, const char *call)
{
    if (status == LATTASK_OK)
        return;
    fprintf(stderr, "%s: %s\n", call, lattask_error_message());
    exit(EXIT_FAILURE);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (memory == NULL)
        exit(EXIT_FAILURE);
    return memory;
}

static void show(const char *name, const double *values, size_t count)
{
    double norm2 = 0;
    for (size_t i = 0; i < count; i++)
        norm2 += values[i] * values[i];
    printf("%s, %s: %.17g %08lx\n", topic, name, norm2,
           crc32(0, (const Bytef *)values, (uInt)(count * sizeof *values)));
}

static void show_result(const char *name, size_t count)
{
    double values[2 + 2 * SLICES];
    TRY(lattask_result_wait(result, values, count));
    show(name, values, count);
}

static size_t count_reals(lattask_field *field)
{
    const lattask_field_info *info = lattask_field_describe(field);
    return (size_t)(lattask_lattice_volume(lattask_field_lattice(field)) * info->batch * info->member_reals);
}

static void show_as(const char *name, lattask_field *field, const lattask_layout *layout)
{
    const size_t count = count_reals(field);
    double *values = allocate(count, sizeof *values);
    TRY(lattask_field_export(field, values, count * sizeof *values, layout));
    show(name, values, count);
    free(values);
}

static void show_field(const char *name, lattask_field *field)
{
    show_as(name, field, NULL);
}

static void show_solve(const char *name, lattask_field *x, const lattask_solve_report *reports)
{
    lattask_solve_report worst = reports[0];
    lattask_solve_report_merge(&worst, &reports[1]);
    show_field(name, x);
    printf("    %d iterations, converged %d, fell back %d, residual %.17g\n", worst.iterations,
           worst.converged, worst.fell_back, worst.true_residual);
}

static void free_fields(int kept)
{
    while (field_count > kept)
        lattask_field_free(fields[--field_count]);
}

static lattask_field *copy_gauge(lattask_field *gauge, lattask_precision precision)
{
    TRY(lattask_gauge_create(lattice, precision, &fields[field_count]));
    TRY(lattask_field_copy(fields[field_count], gauge));
    return fields[field_count++];
}

/* Whole multiples of 2^-16 between -1/2 and 1/2, which no rounding has touched. */
static lattask_field *noise(bool has_spin, lattask_precision precision, lattask_parity parity)
{
    static uint32_t state = 1;
    TRY((has_spin ? lattask_spinor_create : lattask_vector_create)(lattice, precision, parity, BATCH,
                                                                   &fields[field_count]));
    lattask_field *field = fields[field_count++];
    const size_t count = count_reals(field);
    double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525U + 1013904223U;
        values[i] = (state >> 16) / 65536.0 - 0.5;
    }
    TRY(lattask_field_import(field, values, count * sizeof *values, NULL));
    free(values);
    return field;
}

static void update(lattask_field *gauge)
{
    for (uint32_t sweep = 0; sweep < 4; sweep++)
        TRY(lattask_heat_bath(gauge, 5.7, 3, sweep));
    show_field("heat bath", gauge);
    TRY(lattask_overrelax(gauge));
    show_field("over-relaxation", gauge);
    TRY(lattask_reunitarize(gauge));
    show_field("reunitarized", gauge);
}

static void measure(lattask_field *gauge)
{
    TRY(lattask_plaquette(gauge, result));
    show_result("plaquette", 2);
    TRY(lattask_link_trace(gauge, result));
    show_result("link trace", 1);
    TRY(lattask_polyakov_loop(gauge, result));
    show_result("Polyakov loop", 2);
    TRY(lattask_topology(gauge, result));
    show_result("topology", 2);
    TRY(lattask_topology_by_slice(gauge, LATTASK_FIVE_LOOP, result));
    show_result("five loops by slice", 2 + 2 * SLICES);
    TRY(lattask_su3_distance(gauge, 1e-3, result));
    show_result("distance from SU(3)", 2);
}

static void smooth(lattask_field *gauge)
{
    static const char *const methods[] = {"stout", "over-improved", "APE", "HYP"};
    lattask_smoother *smoother = NULL;
    TRY(lattask_smoother_create(gauge, &smoother));
    TRY(lattask_flow(smoother, LATTASK_WILSON_FLOW, 0.02, 1));
    show_field("Wilson flow", gauge);
    double steps[2] = {0.05};
    TRY(lattask_flow_adaptive(smoother, LATTASK_SYMANZIK_FLOW, 1e-3, &steps[0], &steps[1]));
    show_field("adaptive Symanzik flow", gauge);
    show("its steps", steps, 2);
    for (lattask_smearing method = LATTASK_STOUT; method <= LATTASK_HYP; method++) {
        TRY(lattask_smear(smoother, &(lattask_smear_options)LATTASK_SMEAR_OPTIONS(method), 1));
        show_field(methods[method], gauge);
    }
    lattask_smoother_free(smoother);
}

static void combine(bool has_spin, lattask_precision precision)
{
    lattask_field *x = noise(has_spin, precision, LATTASK_BOTH),
                  *y = noise(has_spin, precision, LATTASK_BOTH);
    TRY(lattask_scale(0.3, x));
    TRY(lattask_axpy(-1.7, x, y));
    TRY(lattask_norm2(y, result));
    show_result("norm", BATCH);
    TRY(lattask_dot(x, y, result));
    show_result("dot product", (size_t)2 * BATCH);
    TRY(lattask_combine(&(lattask_pass){.out = x,
                                        .terms = {{x, 0.5, 0.1, NULL}, {y, 0, 1e-3, result}},
                                        .then_out = y,
                                        .then_terms = {{y, 1, 0, NULL}, {x, -0.2, 0.7, NULL}}}));
    lattask_layout layout = LATTASK_LAYOUT;
    layout.sites = LATTASK_ODD_THEN_EVEN;
    layout.indices = LATTASK_SPIN_INSIDE_COLOUR;
    layout.basis = has_spin ? LATTASK_UKQCD : LATTASK_DEGRAND_ROSSI;
    show_as("two combinations", y, &layout);
    TRY(lattask_wall_source(x, 3, 21, 4));
    show_field("wall", x);
    TRY(lattask_point_source(x, (const int[]){5, 0, 1, 2}));
    show_field("point", x);
}

static void build_links(lattask_field *gauge)
{
    lattask_field *fat = copy_gauge(gauge, LATTASK_DOUBLE), *naik = copy_gauge(gauge, LATTASK_DOUBLE);
    lattask_staggered_options options = LATTASK_STAGGERED_OPTIONS;
    options.action = LATTASK_ASQTAD;
    options.u0 = 0.87;
    lattask_staggered *built = NULL, *adopted = NULL;
    TRY(lattask_staggered_create(gauge, &options, &built));
    TRY(lattask_staggered_extract(built, fat, naik));
    show_field("fat links", fat);
    show_field("long links", naik);
    TRY(lattask_staggered_adopt(fat, naik, &options, &adopted));
    lattask_field *y = noise(false, LATTASK_DOUBLE, LATTASK_EVEN);
    TRY(lattask_staggered_iterate(adopted, 0.1, y, noise(false, LATTASK_DOUBLE, LATTASK_EVEN), 5));
    show_field("five iterations on adopted links", y);
    lattask_staggered_free(adopted);
    lattask_staggered_free(built);

    lattask_unitarize_options projection = LATTASK_UNITARIZE_OPTIONS;
    TRY(lattask_unitarize(naik, fat, &projection, result));
    show_field("U(3)", naik);
    projection.special = true;
    projection.svd_below = 2;
    TRY(lattask_unitarize(naik, fat, &projection, result));
    show_field("SU(3) by SVD", naik);
    show_result("its counts", 3);
}

static void use_staggered(lattask_field *gauge, lattask_precision precision)
{
    lattask_staggered *links = NULL;
    TRY(lattask_staggered_create(gauge, NULL, &links));
    lattask_field *out = noise(false, precision, LATTASK_ODD);
    TRY(lattask_staggered_apply(links, out, 0.5, noise(false, precision, LATTASK_EVEN), 2, out));
    show_field("HISQ stencil", out);

    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.precision = precision;
    lattask_solve_report reports[2 * BATCH];
    lattask_field *b = noise(false, LATTASK_DOUBLE, LATTASK_BOTH);
    lattask_field *const x[] = {noise(false, LATTASK_DOUBLE, LATTASK_BOTH),
                                noise(false, LATTASK_DOUBLE, LATTASK_BOTH)};
    TRY(lattask_staggered_solve_masses(links, 2, (const double[]){0.2, 0.3}, x, b, &options, reports));
    show_solve("the heavier of two masses", x[1], reports + BATCH);
    options.use_guess = true;
    TRY(lattask_staggered_solve(links, 0.15, x[0], b, &options, reports));
    show_solve("CG from a guess", x[0], reports);
    lattask_staggered_free(links);
}

static void use_wilson(lattask_field *gauge, lattask_precision precision)
{
    static const char *const solvers[] = {"BiCGStab", "GCR", "CG on the normal equations"};
    lattask_wilson_options quarks = LATTASK_WILSON_OPTIONS;
    quarks.kappa = 0.1;
    quarks.csw = 1.3;
    lattask_wilson *wilson = NULL;
    TRY(lattask_wilson_create(gauge, &quarks, &wilson));
    lattask_field *in = noise(true, precision, LATTASK_EVEN), *out = noise(true, precision, LATTASK_ODD);
    TRY(lattask_wilson_hop(wilson, out, 0.5, in, true));
    show_field("Wilson hop", out);
    out = noise(true, precision, LATTASK_EVEN);
    TRY(lattask_wilson_clover(wilson, out, in, true));
    show_field("inverse clover term", out);
    TRY(lattask_wilson_apply(wilson, out, in, false));
    show_field("even-odd operator", out);

    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.precision = precision;
    lattask_solve_report reports[BATCH];
    lattask_field *b = noise(true, LATTASK_DOUBLE, LATTASK_BOTH),
                  *x = noise(true, LATTASK_DOUBLE, LATTASK_BOTH);
    for (options.solver = LATTASK_BICGSTAB; options.solver <= LATTASK_CG; options.solver++) {
        TRY(lattask_wilson_solve(wilson, x, b, &options, reports));
        show_solve(solvers[options.solver], x, reports);
    }
    lattask_wilson_free(wilson);
}

static void smear_and_contract(lattask_field *gauge)
{
    lattask_field *propagator = NULL;
    TRY(lattask_spinor_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, 12, &propagator));
    TRY(lattask_wall_source(propagator, 1, 5, 0));
    TRY(lattask_gaussian_smear(propagator, gauge, 1.2, 0));
    show_field("Gaussian smearing", propagator);
    lattask_hadron_options options = LATTASK_HADRON_OPTIONS;
    options.time = 4;
    options.momenta = (const int[]){1, -1, 0};
    double correlators[LATTASK_CHANNELS * SLICES * 2];
    TRY(lattask_contract(propagator, LATTASK_ANTIPERIODIC, &options, correlators));
    show("contractions", correlators, sizeof correlators / sizeof *correlators);
    lattask_field_free(propagator);
}

static void read_stored(lattask_runtime *runtime, const char *folder)
{
    static const char *const names[] = {"staggered/gauge.0001.ildg.m0.5.t1.hit0.scidac",
                                        "wilson/gauge.0001.ildg.k0.1.t0.hit0.scidac"};
    char path[FILENAME_MAX];
    lattask_gauge_file *file = NULL;
    lattask_lattice *small = NULL;
    lattask_field *gauge = NULL;
    snprintf(path, sizeof path, "%s/chain/gauge.0001.ildg", folder);
    TRY(lattask_gauge_file_open(path, &file));
    const lattask_gauge_file_info *info = lattask_gauge_file_describe(file);
    TRY(lattask_lattice_create(runtime, info->dims, NULL, &small));
    TRY(lattask_gauge_file_read(file, small, &(lattask_gauge_read_options)LATTASK_GAUGE_READ_OPTIONS,
                                &gauge));
    show_field(lattask_format_name(info->format), gauge);
    lattask_gauge_write_options writing = LATTASK_GAUGE_WRITE_OPTIONS;
    writing.format = LATTASK_FORMAT_MILC;
    lattask_checksum sums[2];
    TRY(lattask_gauge_file_checksums(gauge, &writing, sums));
    printf("    %d bits, %s %08x, %s %08x\n", info->bits, info->checksums[1].name, info->checksums[1].value,
           sums[0].name, sums[0].value);
    lattask_field_free(gauge);
    lattask_gauge_file_close(file);

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        lattask_propagator propagator;
        snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        TRY(lattask_propagator_read(path, small, &propagator));
        show_field(names[i], propagator.solution);
        show_field("its source", propagator.source);
        lattask_field_free(propagator.source);
        lattask_field_free(propagator.solution);
    }
    lattask_lattice_free(small);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    lattask_runtime *runtime = NULL;
    TRY(lattask_start(&(lattask_runtime_options)LATTASK_RUNTIME_OPTIONS, &runtime));
    TRY(lattask_lattice_create(runtime, dims, (const int[]){1, 2}, &lattice));
    TRY(lattask_result_create(lattice, &result));
    TRY(lattask_gauge_create(lattice, LATTASK_DOUBLE, &fields[field_count]));
    lattask_field *gauge = fields[field_count++];

    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        topic = precision_names[precision];
        if (precision != LATTASK_HALF) {
            update(precision == LATTASK_DOUBLE ? gauge : copy_gauge(gauge, precision));
            measure(copy_gauge(gauge, precision));
            smooth(copy_gauge(gauge, precision));
        }
        combine(false, precision);
        combine(true, precision);
        use_staggered(gauge, precision);
        use_wilson(gauge, precision);
        free_fields(1);
    }
    topic = precision_names[LATTASK_DOUBLE];
    build_links(gauge);
    smear_and_contract(gauge);
    topic = "stored";
    read_stored(runtime, argv[1]);

    free_fields(0);
    lattask_result_free(result);
    lattask_lattice_free(lattice);
    lattask_stop(runtime);
    return EXIT_SUCCESS;
}
