// The tuned problems of one device that run the same compiled code, and what is learnt from them.
// An unseen problem is answered only from its own variant.
#ifndef GFXTUNE_EXPORT_CHOOSER_VARIANT_H
#define GFXTUNE_EXPORT_CHOOSER_VARIANT_H

#include "export/runtime/choose.h"
#include "export/survey/survey.h"

// A tuned problem that the chooser learns from. The arrays have an entry for each column.
typedef struct {
    const Tuned *tuned;
    int64_t work[GFXTUNE_FEATURES];
    int16_t place[GFXTUNE_FEATURES];
    double *costs_us, best_us; // INFINITY where there is no time
} Anchor;

// A gfxtune_chooser, and the memory behind it.
typedef struct {
    gfxtune_chooser table;
    size_t *columns; // of each candidate
    gfxtune_models *models;
    gfxtune_band *bands;
    gfxtune_cover *covers;
    int band_count;
} Chooser;

// The problems that a kernel may be chosen for. A user's family is trusted only as far as it was
// verified: a descriptor that is silent on beta or a batch may just have forgotten them.
typedef struct {
    uint64_t features; // as problem_features gives them
    int64_t least_align;
} Coverage;

typedef struct {
    const Family *family;
    Coverage coverage;
} FamilyCoverage;

typedef struct {
    const Survey *survey;
    FamilyCoverage *user_families;
    size_t user_family_count;
    const Tuned **problems;
    size_t problem_count;
    // The kernels that may be offered. The first `timed_count` have times, and are not dropped.
    size_t *kernels;
    Tiling *tilings;
    size_t column_count, timed_count;
    Anchor *anchors; // by place
    size_t anchor_count;
    bool lean; // each candidate costs a code object
    Chooser chooser;
} Variant;

typedef struct {
    Variant *items;
    size_t count;
} Variants;

void variants_make(Variants *variants, const Survey *survey, const Limits *limits);
void variants_free(Variants *variants);

const Kernel *variant_column(const Variant *variant, size_t column);
const Kernel *variant_kernel(const Variant *variant, int candidate);
Coverage variant_coverage(const Variant *variant, const Kernel *kernel);
// Whether the kernel may be the choice for an untuned problem of the variant. Sets its workspace.
bool variant_admits(const Variant *variant, const Kernel *kernel, const Problem *problem,
                    const Device *device, gfxtune_choice *choice);
// The answer for a problem of the variant, on a device of its arch.
gfxtune_choice variant_choose(const Variant *variant, const Problem *problem, const Device *device,
                              int64_t most_workspace);

// In chooser.c. Learns from the anchors that `held_out`, unless it is NULL, does not mark.
void chooser_train(Chooser *chooser, const Variant *variant, const bool *held_out);
void chooser_add_spare(Chooser *chooser, const Variant *variant, size_t column);
void chooser_free(Chooser *chooser);

// In spares.c: adds kernels for the sizes and alignments that no candidate can take. It takes
// back kernels that were dropped, while the limit on their number allows.
void variants_fill_gaps(Variants *variants, Survey *survey, int64_t most_workspace);

// In regret.c: says how the choices fare on tuned problems that are left out.
void report_regret(const Survey *survey, const Variants *variants);

#endif
