// Tuned problems tend to have round sizes and aligned pointers, and their winners may take nothing
// else. This tries awkward neighbours of them, and adds a kernel for each that has no answer.
#include "base/memory.h"
#include "export/chooser/variant.h"

#include <math.h>

enum { MOST_STARTING_POINTS = 12 };

typedef struct {
    Variant *variant;
    Survey *survey;
    int64_t most_workspace;
    const Anchor *anchor;
} GapSearch;

// Lower is better: a time on the anchor, else on some other problem, else being like the winner.
static double unfitness(const GapSearch *search, size_t column) {
    const Variant *variant = search->variant;
    if (isfinite(search->anchor->costs_us[column]))
        return -1 / search->anchor->costs_us[column];
    const Kernel *kernel = variant_column(variant, column);
    const Kernel *winner = &search->survey->kernels[search->anchor->tuned->best->kernel];
    double difference = kernel->family == winner->family ? 0 : 100;
    for (int i = 0; kernel->family == winner->family && i < kernel->family->parameter_count; i++)
        difference +=
            fabs(log2((double)(kernel->parameters[i] + 1) / (double)(winner->parameters[i] + 1)));
    for (size_t i = 0; i < variant->anchor_count; i++)
        if (isfinite(variant->anchors[i].costs_us[column]))
            return difference;
    return difference + 1000;
}

static bool is_available(const GapSearch *search, size_t column, const Problem *problem) {
    const Kernel *kernel = variant_column(search->variant, column);
    gfxtune_choice choice = {0};
    return (!kernel->dropped || search->survey->kernels_left > 0) &&
           variant_admits(search->variant, kernel, problem, &search->survey->device, &choice) &&
           choice.workspace_bytes <= search->most_workspace;
}

static void cover(const GapSearch *search, Problem *problem) {
    Variant *variant = search->variant;
    Error ignored;
    if (!problem_finish(problem, &ignored))
        return;
    for (int i = 0; i < variant->chooser.table.candidates; i++)
        if (is_available(search, variant->chooser.columns[i], problem))
            return;
    size_t best = SIZE_MAX;
    for (size_t column = 0; column < variant->column_count; column++)
        if (is_available(search, column, problem) &&
            (best == SIZE_MAX || unfitness(search, column) < unfitness(search, best)))
            best = column;
    if (best == SIZE_MAX)
        return;
    Kernel *kernel = &search->survey->kernels[variant->kernels[best]];
    search->survey->kernels_left -= kernel->dropped;
    kernel->dropped = false;
    chooser_add_spare(&variant->chooser, variant, best);
}

static void cover_with(const GapSearch *search, int field, int64_t value) {
    Problem problem = search->anchor->tuned->problem;
    int *given = &problem.given[field];
    *given = *given ? *given : 1;
    problem.values[problem.op->slots[field] + *given - 1].integer = value;
    cover(search, &problem);
}

static void cover_neighbours(const GapSearch *search) {
    const Problem *problem = &search->anchor->tuned->problem;
    const Op *op = problem->op;
    for (int64_t align = 1; align <= problem_integer(problem, "align"); align *= 2)
        cover_with(search, op_field(op, "align", NULL), align);
    for (int field = 0; field < op->field_count; field++) {
        if (op->fields[field].fallback)
            continue;
        int64_t size = problem->values[op->slots[field] + problem->given[field] - 1].integer;
        int64_t sizes[] = {size + 1, 1, 64 * size, 64 * size + 1};
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            cover_with(search, field, sizes[i]);
    }
}

// What needs no workspace is covered too, so that a caller can do without one.
void variants_fill_gaps(Variants *variants, Survey *survey, int64_t most_workspace) {
    for (int pass = 0; pass < 2; pass++) {
        for (Variant *variant = variants->items; variant < variants->items + variants->count;
             variant++) {
            size_t step = variant->anchor_count / MOST_STARTING_POINTS + 1;
            for (size_t i = 0; i < variant->anchor_count; i += step)
                cover_neighbours(
                    &(GapSearch){variant, survey, pass ? 0 : most_workspace, &variant->anchors[i]});
        }
    }
}
