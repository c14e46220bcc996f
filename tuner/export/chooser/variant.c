#include "export/chooser/variant.h"

#include "base/memory.h"
#include "base/number.h"
#include "export/survey/signature.h"

#include <math.h>
#include <stdlib.h>

typedef enum { UNSEEN, DECLINED, TIMED, BROKEN } Standing;

static void find_standings(const Variant *variant, Standing *standings) {
    for (size_t i = 0; i < variant->problem_count; i++) {
        const Tuned *tuned = variant->problems[i];
        for (const Result *r = tuned->results; r < tuned->results + tuned->result_count; r++) {
            Standing standing = r->timing.status == STATUS_UNSUPPORTED ? DECLINED : UNSEEN;
            if (isfinite(r->cost_us))
                standing = TIMED;
            else if (r->timing.status == STATUS_COMPILE_ERROR)
                standing = BROKEN;
            standings[r->kernel] =
                standing > standings[r->kernel] ? standing : standings[r->kernel];
        }
    }
}

static bool has_timed_sibling(const Survey *survey, const Standing *standings, size_t kernel) {
    for (size_t i = 0; i < survey->kernel_count; i++)
        if (standings[i] == TIMED && survey->kernels[i].family == survey->kernels[kernel].family)
            return true;
    return false;
}

// A kernel that declined every tuned problem can be a spare, if its family has been verified.
static void list_columns(Variant *variant) {
    const Survey *survey = variant->survey;
    Standing *standings = allocate(survey->kernel_count, sizeof *standings);
    find_standings(variant, standings);
    for (int pass = 0; pass < 2; pass++) {
        variant->timed_count = variant->column_count;
        for (size_t i = 0; i < survey->kernel_count; i++) {
            const Kernel *kernel = &survey->kernels[i];
            bool first_rate = standings[i] == TIMED && !kernel->dropped;
            if (kernel->family && !kernel->stored.faulty && first_rate == (pass == 0) &&
                (standings[i] == TIMED ||
                 (standings[i] == DECLINED && has_timed_sibling(survey, standings, i))))
                *APPEND(variant->kernels, variant->column_count) = i;
        }
    }
    free(standings);
}

static bool is_users(const Kernel *kernel) {
    return equal(kernel->stored.provider, "user");
}

// The count if it is not there.
static size_t find_user_family(const Variant *variant, const Family *family) {
    size_t at = 0;
    while (at < variant->user_family_count && variant->user_families[at].family != family)
        at++;
    return at;
}

// Any call may bring worse pointers, so a descriptor that tests `align` is believed.
static bool heeds_align(const Family *family) {
    const Symbol *align = scope_find(&family->op->scope, "align");
    for (size_t i = 0; i < family->expression_count; i++)
        if (expr_uses(family->expressions[i], align))
            return true;
    return false;
}

static void find_coverage(Variant *variant) {
    for (size_t i = 0; i < variant->problem_count; i++) {
        const Tuned *tuned = variant->problems[i];
        Coverage own = {problem_features(&tuned->problem),
                        problem_integer(&tuned->problem, "align")};
        for (const Result *r = tuned->results; r < tuned->results + tuned->result_count; r++) {
            const Kernel *kernel = &variant->survey->kernels[r->kernel];
            if (r->timing.status != STATUS_OK || !is_users(kernel) || !kernel->family)
                continue;
            size_t at = find_user_family(variant, kernel->family);
            if (at == variant->user_family_count)
                *APPEND(variant->user_families, variant->user_family_count) =
                    (FamilyCoverage){kernel->family, own};
            Coverage *coverage = &variant->user_families[at].coverage;
            coverage->features |= own.features;
            coverage->least_align =
                heeds_align(kernel->family) ? 1 : smaller(coverage->least_align, own.least_align);
        }
    }
}

Coverage variant_coverage(const Variant *variant, const Kernel *kernel) {
    size_t at = find_user_family(variant, kernel->family);
    if (at < variant->user_family_count)
        return variant->user_families[at].coverage;
    return (Coverage){is_users(kernel) ? 0 : UINT64_MAX, 1};
}

bool variant_admits(const Variant *variant, const Kernel *kernel, const Problem *problem,
                    const Device *device, gfxtune_choice *choice) {
    Coverage coverage = variant_coverage(variant, kernel);
    if (is_users(kernel) && (problem_features(problem) & ~coverage.features ||
                             problem_integer(problem, "align") < coverage.least_align))
        return false;
    return kernel_applies(kernel, device, problem, choice->is_proven, &choice->workspace_bytes);
}

static int compare_places(const void *left, const void *right) {
    const Anchor *a = left, *b = right;
    for (int i = 0; i < GFXTUNE_FEATURES; i++)
        if (a->place[i] != b->place[i])
            return a->place[i] - b->place[i];
    return (a->tuned > b->tuned) - (a->tuned < b->tuned);
}

static void fill_anchor(const Variant *variant, Anchor *anchor) {
    const Tuned *tuned = anchor->tuned;
    anchor->costs_us = allocate(variant->column_count, sizeof *anchor->costs_us);
    anchor->best_us = INFINITY;
    for (size_t column = 0; column < variant->column_count; column++) {
        const Result *result = tuned->results, *end = result + tuned->result_count;
        while (result < end && result->kernel != variant->kernels[column])
            result++;
        anchor->costs_us[column] = result < end ? fmax(result->cost_us, 1e-3) : INFINITY;
        if (column < variant->timed_count)
            anchor->best_us = fmin(anchor->best_us, anchor->costs_us[column]);
    }
}

static void list_anchors(Variant *variant) {
    for (size_t i = 0; i < variant->problem_count; i++) {
        if (!variant->problems[i]->is_anchor)
            continue;
        Anchor *anchor = APPEND(variant->anchors, variant->anchor_count);
        anchor->tuned = variant->problems[i];
        problem_work(&anchor->tuned->problem, anchor->work);
        gfxtune_place(anchor->work, anchor->place);
        fill_anchor(variant, anchor);
    }
    if (variant->anchors)
        qsort(variant->anchors, variant->anchor_count, sizeof(Anchor), compare_places);
}

static void find_tilings(Variant *variant) {
    variant->tilings = allocate(variant->column_count, sizeof *variant->tilings);
    for (size_t column = 0; column < variant->column_count; column++) {
        size_t at = 0;
        while (at < variant->anchor_count && !isfinite(variant->anchors[at].costs_us[column]))
            at++;
        variant->tilings[column] =
            at == variant->anchor_count
                ? (Tiling){1, 1, 1}
                : kernel_tiling(variant_column(variant, column), &variant->survey->device,
                                &variant->anchors[at].tuned->problem);
    }
}

static Variant *variant_of(Variants *variants, const Tuned *tuned) {
    for (size_t i = 0; i < variants->count; i++) {
        const Tuned *first = variants->items[i].problems[0];
        if (first->problem.op == tuned->problem.op && first->signature == tuned->signature)
            return &variants->items[i];
    }
    return APPEND(variants->items, variants->count);
}

void variants_make(Variants *variants, const Survey *survey, const Limits *limits) {
    FOR_EACH_TUNED (tuned, survey) {
        Variant *variant = tuned->best ? variant_of(variants, tuned) : NULL;
        if (variant)
            *APPEND(variant->problems, variant->problem_count) = tuned;
    }
    for (size_t i = 0; i < variants->count; i++) {
        Variant *variant = &variants->items[i];
        variant->survey = survey;
        variant->lean = limits->only_compiled;
        find_coverage(variant);
        list_columns(variant);
        list_anchors(variant);
        find_tilings(variant);
        chooser_train(&variant->chooser, variant, NULL);
    }
}

void variants_free(Variants *variants) {
    for (size_t i = 0; i < variants->count; i++) {
        Variant *variant = &variants->items[i];
        for (size_t j = 0; j < variant->anchor_count; j++)
            free(variant->anchors[j].costs_us);
        chooser_free(&variant->chooser);
        free(variant->anchors);
        free(variant->user_families);
        free(variant->kernels);
        free(variant->tilings);
        free((void *)variant->problems);
    }
    free(variants->items);
    *variants = (Variants){0};
}

const Kernel *variant_column(const Variant *variant, size_t column) {
    return &variant->survey->kernels[variant->kernels[column]];
}

const Kernel *variant_kernel(const Variant *variant, int candidate) {
    return variant_column(variant, variant->chooser.columns[candidate]);
}

typedef struct {
    const Variant *variant;
    const Problem *problem;
    const Device *device;
    int64_t most_workspace;
} Question;

static int applies(void *context, gfxtune_choice *choice) {
    const Question *question = context;
    return variant_admits(question->variant, variant_kernel(question->variant, choice->candidate),
                          question->problem, question->device, choice) &&
           choice->workspace_bytes <= question->most_workspace;
}

gfxtune_choice variant_choose(const Variant *variant, const Problem *problem, const Device *device,
                              int64_t most_workspace) {
    int64_t work[GFXTUNE_FEATURES];
    problem_work(problem, work);
    return gfxtune_choose(&variant->chooser.table, work, device->cu_count, applies,
                          &(Question){variant, problem, device, most_workspace});
}
