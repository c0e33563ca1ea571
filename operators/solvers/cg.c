#include "operators/solvers/cg.h"

#include "operators/algebra.h"
#include "operators/vector.h"
#include "runtime/error.h"

#include <math.h>
#include <string.h>

/* A run is the iterations between two looks at the state. The host keeps one queued while it looks. */
enum { SHORTEST_RUN = 8, LONGEST_RUN = 96 };

static const struct {
    int iterations; /* between updates, or 0 */
    double trusted; /* fall of |r|^2 between them */
} reliable[LT_PRECISIONS] = {[LATTASK_SINGLE] = {128, 1e-8}, [LATTASK_HALF] = {96, 1e-4}};

enum {
    STATE,
    SNAPSHOT,
    OTHER_SNAPSHOT,
    P_AP,
    NEW_RR,
    ALPHA,
    BETA,
    RUNNING,
    ANY_RUNNING,
    ANY_UNFINISHED,
    SCALARS
};

struct cg {
    const struct lt_operator *a;
    lattask_precision precision;
    int batch;
    lattask_field *x, *r, *p, *ap;
    lattask_field *solution, *b, *wide; /* in double precision; x and r are the first two, or else narrower */
    struct lt_scalars *s[SCALARS];
    struct lt_shifts *shifts;
};

static struct lt_operand reading(const struct cg *cg, int scalars)
{
    return lt_scalars(cg->s[scalars], LT_READ);
}

static struct lt_operand writing(const struct cg *cg, int scalars)
{
    return lt_scalars(cg->s[scalars], scalars == STATE ? LT_UPDATE : LT_WRITE);
}

static void submit_iteration(const struct cg *cg)
{
    lattask_field *x = cg->x, *r = cg->r, *p = cg->p, *ap = cg->ap;
    struct lt_scalars *alpha = cg->s[ALPHA], *beta = cg->s[BETA], *running = cg->s[RUNNING];

    cg->a->apply(cg->a->context, ap, p, cg->s[P_AP]);

    /* alpha = (r, r) / (p, A p) */
    lt_submit((struct lt_call){.codelet = &lt_cg_alpha_codelet},
              &(struct lt_cg_alpha){writing(cg, STATE), reading(cg, P_AP), writing(cg, ALPHA),
                                    writing(cg, RUNNING), writing(cg, ANY_RUNNING), cg->batch});

    /* r -= alpha A p */
    lt_combine((struct lt_pass){
        r, {lt_times(1, r), lt_times_each(-1, alpha, ap)}, .sums = cg->s[NEW_RR], .running = running});

    /* beta = new (r, r) / old (r, r) */
    lt_submit((struct lt_call){.codelet = &lt_cg_beta_codelet},
              &(struct lt_cg_beta){writing(cg, STATE), reading(cg, NEW_RR), writing(cg, BETA), cg->batch});

    /* x += alpha p, and p = r + beta p */
    lt_combine((struct lt_pass){x,
                                {lt_times(1, x), lt_times_each(1, alpha, p)},
                                p,
                                {lt_times(1, r), lt_times_each(1, beta, p)},
                                .running = running});

    lt_shifts_follow(cg->shifts, r, cg->s[STATE], alpha, beta, running);
}

static void add_progress(const struct cg *cg, lattask_field *solution, lattask_field *progress)
{
    lt_copy(cg->wide, progress);
    lt_combine((struct lt_pass){solution, .terms = {lt_times(1, solution), lt_times(1, cg->wide)}});
}

/* With the newest (r, r). */
static void submit_resume(const struct cg *cg)
{
    lt_submit((struct lt_call){.codelet = &lt_cg_resume_codelet},
              &(struct lt_cg_resume){writing(cg, STATE), reading(cg, NEW_RR), writing(cg, ANY_RUNNING),
                                     writing(cg, ANY_UNFINISHED), cg->batch});
}

static void submit_reliable_update(const struct cg *cg)
{
    lattask_field *wide = cg->wide, *true_r = cg->x; /* x is free once the solution has taken it */
    lt_skip_unless(wide->lattice, cg->s[ANY_UNFINISHED]);
    for (int i = 0; i < cg->shifts->count; i++) {
        add_progress(cg, cg->shifts->each[i].x, cg->shifts->x[i]);
        lt_zero(cg->shifts->x[i]);
    }
    add_progress(cg, cg->solution, cg->x);
    cg->a->apply(cg->a->context, wide, cg->solution, NULL);
    lt_combine((struct lt_pass){wide, {lt_times(1, cg->b), lt_times(-1, wide)}, .sums = cg->s[NEW_RR]});
    lt_copy(true_r, wide);

    /* p was r + beta p, and becomes that with the true r. */
    lt_combine((struct lt_pass){cg->p,
                                {lt_times(1, true_r), lt_times(-1, cg->r), lt_times(1, cg->p)},
                                cg->r,
                                .then_terms = {lt_times(1, true_r)}});
    lt_zero(cg->x);
    submit_resume(cg);
}

static void submit_run(const struct cg *cg, int first, int length, bool then_update,
                       struct lt_scalars *snapshot)
{
    lattask_lattice *lattice = cg->b->lattice;
    lt_skip_unless(lattice, cg->s[ANY_RUNNING]);
    for (int iteration = first; iteration < first + length; iteration++) {
        lt_mark_iteration(lattice, iteration);
        submit_iteration(cg);
    }
    if (then_update)
        submit_reliable_update(cg);
    lt_skip_unless(lattice, NULL);
    lt_mark_iteration(lattice, LT_NO_ITERATION);
    lt_scalars_copy(snapshot, cg->s[STATE]);
    lt_flush(lattice); /* or the snapshot could share a task with the next run, and wait for it */
}

enum sight { ALL_FINISHED, NONE_RUNNING, SOME_RUNNING };

static enum sight look(const struct cg *cg, struct lt_scalars *snapshot, struct lt_member_state *members)
{
    const double *values = lt_scalars_wait(snapshot);
    if (values == NULL)
        return ALL_FINISHED;
    memcpy(members, values, (size_t)cg->batch * sizeof *members);
    cg->a->observe(cg->a->context, members);
    lt_shifts_observe(cg->shifts, members, cg->batch);
    enum sight sight = ALL_FINISHED;
    for (int k = 0; k < cg->batch && sight != SOME_RUNNING; k++)
        if (members[k].finished == 0)
            sight = members[k].running != 0 ? SOME_RUNNING : NONE_RUNNING;
    return sight;
}

/* A GPU idles between runs, and iterations past the end cost their launches. So runs are long only while the
 * start and, at the rate so far, the end are both far away. Their length changes no result. */
static int run_length(const struct cg *cg, const struct lt_member_state *members, int submitted)
{
    double left = 0;
    for (int k = 0; k < cg->batch; k++) {
        const double fallen = -log(members[k].rr), to_fall = log(members[k].rr / members[k].target);
        const double estimate = fallen > 0 ? submitted * to_fall / fallen : (double)INFINITY;
        if (members[k].finished == 0)
            left = fmax(left, fmin(estimate, members[k].max_iterations - members[k].iterations));
    }
    return (int)fmax(SHORTEST_RUN, fmin(LONGEST_RUN, fmin(submitted, left) / 4));
}

/* Where every member waits, the iterations left before the update would do nothing, and are left out. A look
 * lags by a run, so it tells that only if the latest run brought no update. */
static void iterate(const struct cg *cg, struct lt_member_state *members)
{
    const int period = reliable[cg->precision].iterations;
    enum sight sight = SOME_RUNNING;
    for (int run = 0, submitted = 0, since_update = 0; sight != ALL_FINISHED; run++) {
        const bool early = sight == NONE_RUNNING && since_update > 0;
        const int wanted = early ? 0 : run_length(cg, members, submitted);
        const bool due = period > 0 && since_update + wanted >= period;
        const int length = due ? period - since_update : wanted;
        submit_run(cg, submitted, length, due || early, cg->s[SNAPSHOT + run % 2]);
        submitted += length;
        since_update = due || early ? 0 : since_update + length;
        if (run > 0)
            sight = look(cg, cg->s[SNAPSHOT + 1 - run % 2], members);
    }
}

static void start(struct cg *cg, struct lt_member_state *members)
{
    const bool mixed = cg->precision != LATTASK_DOUBLE;
    cg->x = mixed ? lt_field_in(cg->b, LATTASK_SINGLE) : cg->solution;
    cg->r = mixed ? lt_field_in(cg->b, LATTASK_SINGLE) : cg->b;
    cg->wide = mixed ? lt_field_like(cg->b) : NULL;
    cg->p = lt_field_in(cg->b, cg->precision);
    cg->ap = lt_field_like(cg->p);
    for (int i = 0; i < SCALARS; i++) {
        const int each = i <= OTHER_SNAPSHOT ? LT_MEMBER_STATE_VALUES : 1;
        cg->s[i] = lt_scalars_new(cg->b->lattice, i < ANY_RUNNING ? each * cg->batch : 1);
    }

    for (int k = 0; k < cg->batch; k++) {
        members[k].trusted = reliable[cg->precision].trusted;
        members[k].exact_rr = mixed ? members[k].rr : 0;
        members[k].finished = 1 - members[k].running;
    }
    lt_zero(cg->solution);
    lt_copy(cg->p, cg->b);
    if (mixed) {
        lt_zero(cg->x);
        lt_copy(cg->r, cg->b);
    }
    lt_shifts_start(cg->shifts, cg->r, cg->precision, members);
    lt_scalars_set(cg->s[STATE], &members->rr);
    lt_scalars_set(cg->s[ANY_RUNNING], &(double){1});
    lt_scalars_set(cg->s[ANY_UNFINISHED], &(double){1});
}

static void finish(struct cg *cg)
{
    lt_shifts_finish(cg->shifts, cg->batch);
    if (cg->precision != LATTASK_DOUBLE) {
        lattask_field_free(cg->x);
        lattask_field_free(cg->r);
    }
    lattask_field_free(cg->wide);
    lattask_field_free(cg->p);
    lattask_field_free(cg->ap);
    for (int i = 0; i < SCALARS; i++)
        lt_scalars_free(cg->s[i]);
}

void lt_cg(const struct lt_operator *a, lattask_field *x, lattask_field *b, lattask_precision precision,
           struct lt_member_state *members, struct lt_shift *shifts, int shift_count)
{
    if (!lt_ok())
        return;
    struct cg cg = {a,
                    precision,
                    b->shape.batch,
                    .solution = x,
                    .b = b,
                    .shifts = &(struct lt_shifts){shifts, .count = shift_count}};
    start(&cg, members);
    if (lt_ok())
        iterate(&cg, members);
    finish(&cg);
}

void lt_cg_blindly(const struct lt_operator *a, lattask_field *x, lattask_field *b, int iterations)
{
    if (!lt_ok())
        return;
    struct cg cg = {
        a, LATTASK_DOUBLE, b->shape.batch, .solution = x, .b = b, .shifts = &(struct lt_shifts){0}};
    struct lt_member_state members[LATTASK_MAX_BATCH];
    for (int k = 0; k < cg.batch; k++)
        members[k] = (struct lt_member_state){.rr = INFINITY, .max_iterations = iterations, .running = 1};
    start(&cg, members);
    lt_combine((struct lt_pass){.terms = {lt_times(1, b)}, .sums = cg.s[NEW_RR]});
    submit_resume(&cg);
    if (lt_ok())
        submit_run(&cg, 0, iterations, false, cg.s[SNAPSHOT]);
    finish(&cg);
}
