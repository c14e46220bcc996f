// All that the database knows of one device, cut down to a table's limits.
#ifndef GFXTUNE_EXPORT_SURVEY_SURVEY_H
#define GFXTUNE_EXPORT_SURVEY_SURVEY_H

#include "export/export.h"
#include "export/survey/resolved_kernel.h"

// One kernel's result on one problem.
typedef struct {
    Timing timing;
    size_t kernel;
    double cost_us; // comparable across the problem's results; INFINITY when it cannot be used
} Result;

typedef struct {
    Winner winner; // within the limits
    Problem problem;
    uint64_t signature;
    double count;
    bool is_anchor;  // a chooser learns from it
    Result *results; // only the winner's, unless it is an anchor or there are limits
    size_t result_count;
    const Result *best; // NULL when the limits leave none
    double best_us;     // its cost, which stays when a limit rules it out
} Tuned;

typedef struct {
    Device device;
    FamilyLists families;
    Kernel *kernels;
    size_t kernel_count;
    Tuned *problems;
    size_t problem_count;
    int64_t kernels_left; // that the limit on their number still allows
} Survey;

typedef struct {
    Survey *items;
    size_t count;
} Surveys;

// One for each selected device. With `like`, only the problems that bear on the answer for it are
// read, and losses go unreported. Free them whether or not this succeeds.
bool surveys_make(Surveys *surveys, const ExportRequest *request, const Problem *like,
                  Error *error);
void surveys_free(Surveys *surveys);

#define FOR_EACH_TUNED(tuned, survey)                                                              \
    for (Tuned *tuned = (survey)->problems; tuned < (survey)->problems + (survey)->problem_count;  \
         tuned++)

// In anchors.c
void survey_mark_anchors(Survey *survey);
// In limits.c
bool limits_are_set(const Limits *limits);
bool survey_limit(Survey *survey, const ExportRequest *request, bool reports, Error *error);
// In portfolio.c: drops all but the `most` kernels that lose the least time.
bool survey_keep_kernels(Survey *survey, int64_t most, Error *error);
// In code.c: rules out the results whose code cannot be built again, bit for bit.
bool survey_keep_buildable(Survey *survey, Store *store, Error *error);

#endif
