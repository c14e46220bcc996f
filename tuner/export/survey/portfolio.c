// The few kernels that cover every problem and lose the least time: a greedy choice, improved by
// swaps, and then by trying every set if there are few enough. Near ties go to small problems.
#include "base/memory.h"
#include "export/survey/survey.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEANINGS = 4 };
static const double most_exhaustive_steps = 2e8;
// Totals this close differ by less than the noise in the largest problems' times.
static const double tie_margin = 1.005;

typedef struct {
    size_t problems, kernels, size;
    size_t *ids;      // each kernel's place in the survey
    double *costs;    // [kernel][problem]: count times time, or `uncovered`
    double uncovered; // more than any covering set's total
    size_t *members;
    double total;
} Portfolio;

static const double *costs_of(const Portfolio *p, size_t kernel) {
    return p->costs + kernel * p->problems;
}

static void list_kernels(Portfolio *p, const Survey *survey, size_t *column_of) {
    FOR_EACH_TUNED (tuned, survey) {
        double slowest_us = 0;
        for (const Result *r = tuned->results; r < tuned->results + tuned->result_count; r++) {
            if (isfinite(r->cost_us)) {
                column_of[r->kernel] = 1;
                slowest_us = fmax(slowest_us, r->cost_us);
            }
        }
        p->problems += tuned->best != NULL;
        p->uncovered += tuned->count * slowest_us;
    }
    p->uncovered = 2 * p->uncovered + 1;
    for (size_t i = 0; i < survey->kernel_count; i++) {
        if (column_of[i]) {
            column_of[i] = p->kernels;
            *APPEND(p->ids, p->kernels) = i;
        }
    }
}

static void fill_costs(Portfolio *p, const Survey *survey) {
    size_t *column_of = allocate(survey->kernel_count, sizeof *column_of), row = 0;
    list_kernels(p, survey, column_of);
    p->costs = allocate(p->kernels * p->problems, sizeof *p->costs);
    for (size_t i = 0; i < p->kernels * p->problems; i++)
        p->costs[i] = p->uncovered;
    FOR_EACH_TUNED (tuned, survey) {
        for (const Result *r = tuned->results; r < tuned->results + tuned->result_count; r++)
            if (isfinite(r->cost_us))
                p->costs[column_of[r->kernel] * p->problems + row] = tuned->count * r->cost_us;
        row += tuned->best != NULL;
    }
    free(column_of);
}

// Sets `least`, which may be `so_far`, to each problem's cost with one more kernel.
static double add_kernel(const Portfolio *p, const double *so_far, size_t kernel, double *least) {
    const double *costs = costs_of(p, kernel);
    double total = 0;
    for (size_t i = 0; i < p->problems; i++)
        total += least[i] = costs[i] < so_far[i] ? costs[i] : so_far[i];
    return total;
}

static double *new_costs(const Portfolio *p, size_t rows) {
    double *costs = allocate(rows * p->problems, sizeof *costs);
    for (size_t i = 0; i < rows * p->problems; i++)
        costs[i] = p->uncovered;
    return costs;
}

// Each problem's cost without the kernel in one place, and room for another row.
static double *costs_without(const Portfolio *p, size_t place, double *total) {
    double *costs = new_costs(p, 2);
    *total = INFINITY;
    for (size_t i = 0; i < p->size; i++)
        if (i != place)
            *total = add_kernel(p, costs, p->members[i], costs);
    return costs;
}

// Later choices may have left an early one with no problem to win.
static void drop_idle(Portfolio *p) {
    for (size_t place = p->size; place-- > 0;) {
        double total = 0;
        free(costs_without(p, place, &total));
        if (total <= p->total)
            p->members[place] = p->members[--p->size];
    }
}

// Puts the best kernel in a place, which may be a new one. False if none lowers the total.
static bool improve_place(Portfolio *p, size_t place) {
    double without = 0, *others = costs_without(p, place, &without), before = p->total;
    for (size_t kernel = 0; kernel < p->kernels; kernel++) {
        double total = add_kernel(p, others, kernel, others + p->problems);
        if (total < p->total) {
            p->total = total;
            p->members[place] = kernel;
        }
    }
    free(others);
    return p->total < before;
}

static void try_all(Portfolio *p, size_t *trial, size_t depth, double *least) {
    for (size_t kernel = depth ? trial[depth - 1] + 1 : 0; kernel + p->size <= p->kernels + depth;
         kernel++) {
        trial[depth] = kernel;
        double total = add_kernel(p, least, kernel, least + p->problems);
        if (depth + 1 < p->size) {
            try_all(p, trial, depth + 1, least + p->problems);
        } else if (total < p->total) {
            p->total = total;
            memcpy(p->members, trial, p->size * sizeof *trial);
        }
    }
}

static void search(Portfolio *p, size_t most) {
    while (p->size < most && improve_place(p, p->size))
        p->size++;
    if (p->size < most) // every problem has its winner
        return;
    for (size_t place = 0, idle = 0; idle < p->size; place = (place + 1) % p->size)
        idle = improve_place(p, place) ? 0 : idle + 1;
    double steps = (double)p->problems;
    for (size_t i = 0; i < p->size; i++)
        steps *= (double)(p->kernels - i + 1) / (double)(i + 1);
    if (steps > most_exhaustive_steps)
        return;
    size_t *trial = allocate(p->size, sizeof *trial);
    double *least = new_costs(p, p->size + 1);
    try_all(p, trial, 0, least);
    free(least);
    free(trial);
}

// Leans towards the geometric mean as far as the margin allows. Otherwise a kernel is spent on the
// noise in a large problem, while a small one runs far from its best.
static void break_ties(Portfolio *p) {
    Portfolio leaning = *p, trial = *p;
    leaning.costs = allocate(p->kernels * p->problems, sizeof *p->costs);
    leaning.members = trial.members = allocate(p->kernels + 1, sizeof *p->members);
    for (int halvings = 0; halvings < LEANINGS; halvings++) {
        double weight = ldexp(p->total / (double)p->problems, -halvings);
        for (size_t i = 0; i < p->kernels * p->problems; i++)
            leaning.costs[i] = p->costs[i] + weight * log1p(p->costs[i]);
        leaning.uncovered = p->uncovered + weight * log1p(p->uncovered);
        leaning.size = 0;
        leaning.total = INFINITY;
        search(&leaning, p->size);
        trial.size = leaning.size;
        free(costs_without(&trial, trial.size, &trial.total));
        if (trial.total <= p->total * tie_margin) {
            memcpy(p->members, trial.members, trial.size * sizeof *p->members);
            p->size = trial.size;
            p->total = trial.total;
            break;
        }
    }
    free(leaning.costs);
    free(leaning.members);
}

static bool refuse(Portfolio *p, const Survey *survey, int64_t most, Error *error) {
    while (p->total >= p->uncovered && improve_place(p, p->size))
        p->size++;
    return fail(error, EXIT_USAGE,
                "--max-kernels %" PRId64 " does not cover every problem on %s; %zu would", most,
                survey->device.name, p->size);
}

bool survey_keep_kernels(Survey *survey, int64_t most, Error *error) {
    Portfolio p = {.total = INFINITY};
    fill_costs(&p, survey);
    p.members = allocate(p.kernels + 1, sizeof *p.members);
    search(&p, (size_t)most);
    if (p.size == (size_t)most && p.total < p.uncovered)
        break_ties(&p);
    drop_idle(&p);
    bool ok = !p.problems || p.total < p.uncovered || refuse(&p, survey, most, error);
    for (size_t i = 0; i < survey->kernel_count; i++)
        survey->kernels[i].dropped = true;
    for (size_t i = 0; p.ids && i < p.size; i++)
        survey->kernels[p.ids[p.members[i]]].dropped = false;
    survey->kernels_left = most - (int64_t)p.size;
    free(p.members);
    free(p.costs);
    free(p.ids);
    return ok;
}
