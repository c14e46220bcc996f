// Cross-validation: each tuned problem is answered by a chooser that was trained without it.
#include "base/memory.h"
#include "base/progress.h"
#include "base/random.h"
#include "export/chooser/variant.h"

#include <math.h>
#include <stdlib.h>

enum { FOLDS = 10 };

typedef struct {
    double log_sum, worst;
    const char *worst_problem;
    size_t answered, unanswered;
} Regret;

typedef struct {
    const Chooser *chooser;
    const Anchor *anchor;
} Exam;

// Only a choice that was timed can be judged.
static int was_timed(void *context, gfxtune_choice *choice) {
    const Exam *exam = context;
    return isfinite(exam->anchor->costs_us[exam->chooser->columns[choice->candidate]]);
}

static void examine(Regret *regret, const Variant *variant, Exam exam) {
    gfxtune_choice choice = gfxtune_choose(&exam.chooser->table, exam.anchor->work,
                                           variant->survey->device.cu_count, was_timed, &exam);
    if (choice.candidate < 0) {
        regret->unanswered++;
        return;
    }
    double ratio =
        exam.anchor->costs_us[exam.chooser->columns[choice.candidate]] / exam.anchor->best_us;
    regret->answered++;
    regret->log_sum += log(ratio);
    if (ratio > regret->worst) {
        regret->worst = ratio;
        regret->worst_problem = exam.anchor->tuned->winner.problem;
    }
}

static void cross_validate(Regret *regret, const Variant *variant) {
    size_t count = variant->anchor_count, *folds = allocate(count, sizeof *folds);
    bool *held_out = allocate(count, sizeof *held_out);
    uint64_t seed = 0;
    for (size_t i = 0; i < count; i++) {
        size_t other = random_next(&seed) % (i + 1);
        folds[i] = folds[other];
        folds[other] = i % FOLDS;
    }
    for (size_t fold = 0; count > 1 && fold < FOLDS && fold < count; fold++) {
        for (size_t i = 0; i < count; i++)
            held_out[i] = folds[i] == fold;
        Chooser chooser;
        chooser_train(&chooser, variant, held_out);
        for (size_t i = 0; i < count; i++)
            if (held_out[i] && isfinite(variant->anchors[i].best_us))
                examine(regret, variant, (Exam){&chooser, &variant->anchors[i]});
        chooser_free(&chooser);
    }
    free(held_out);
    free(folds);
}

void report_regret(const Survey *survey, const Variants *variants) {
    Regret regret = {0};
    for (size_t i = 0; i < variants->count; i++)
        cross_validate(&regret, &variants->items[i]);
    const Device *device = &survey->device;
    if (!regret.answered) {
        note("gfxtune: %s (%d CUs): too few problems of one kind have times from a family to "
             "measure the regret on unseen shapes",
             device->name, device->cu_count);
        return;
    }
    Text text = {0};
    text_printf(&text,
                "regret on unseen shapes %.2f%% (geometric mean over %zu tuned problems, each left "
                "out); at worst %.1f%%, on %s",
                100 * expm1(regret.log_sum / (double)regret.answered), regret.answered,
                100 * (regret.worst - 1), regret.worst_problem);
    if (regret.unanswered)
        text_printf(&text, "; %zu more had no answer", regret.unanswered);
    note("gfxtune: %s (%d CUs): %s", device->name, device->cu_count, text.data);
    text_free(&text);
}
