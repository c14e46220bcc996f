#include "cli/commands/selftest/probes.h"

#include "base/memory.h"
#include "ops/problem.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A change is fields joined by spaces, and lists are joined by semicolons. A value of +N adds to
// the problem's own. Fields that take words are varied without being listed.
typedef struct {
    const char *op, *sizes, *changes;
} ProbeTable;

#define WINDOW_CHANGES                                                                             \
    "n=1;n=3;c=+3;size=13x11;size=16x8;size=40;size=6x8x8;pad=1;pad_end=1;stride=1;stride=2;"      \
    "stride=2x1;dilation=2;"
#define EPILOGUE_CHANGES "epilogue=acc+bias;epilogue=relu(acc*d0);epilogue=acc+d0 d0_shape=mn;"
#define POOL_SIZES "n=2 c=64 size=16x16 window=2x2 stride=2;n=2 c=64 size=7x7 window=7x7"
#define POOL_CHANGES                                                                               \
    WINDOW_CHANGES "window=3x3;window=3x2;window=3x3 pad=1;window=3x3 ceil_mode=true"

static const ProbeTable tables[] = {
    {"gemm",
     "m=256 n=512 k=128;m=16 n=256 k=512;m=1 n=256 k=512;m=256 n=256 k=256;"
     "m=128 n=256 k=512 dtype=f8 a_block=1x128 b_block=128x128;"
     "m=16 n=256 k=512 dtype=f16 b_dtype=i4 b_block=1x128 b_scale_dtype=f16",
     EPILOGUE_CHANGES
     "alpha=2;beta=1;alpha=2 beta=3;lda=+16;ldb=+16;ldc=+16;lda=+1;ldb=+1;ldc=+1;"
     "batch=3;batch=3 stride_a=0;batch=3 stride_b=0;batch=2 stride_c=+256;"
     "m=+3;n=+3;k=+3;m=1;n=1;k=1;a_block=1x32;b_block=1x32;a_block=0x0;b_block=0x0"},
    {"grouped_gemm",
     "m=64 n=256 k=256 groups=8 top_k=2;m=1 n=256 k=256 groups=8 top_k=2;"
     "m=64 n=256 k=256 groups=8 top_k=2 dtype=f8 a_block=1x128 b_block=128x128",
     "epilogue=acc+bias;gate=silu(g)*u;gate=silu(g)*u gate_layout=interleaved;"
     "gate=silu(g)*u weight=before_gate;all_groups=24;skew=2;groups=1 top_k=1;top_k=8;groups=300;"
     "m=+3;m=300;n=+2;k=+2"},
    {"conv",
     "n=2 c=64 k=128 size=16x16 filter=3x3;n=2 c=64 k=128 size=16x16 filter=3x3 pad=1;"
     "n=2 c=64 k=128 size=16x16 filter=1x1;n=2 c=64 k=64 groups=64 size=16x16 filter=3x3",
     EPILOGUE_CHANGES WINDOW_CHANGES
     "k=+3;groups=2;k=64 groups=64;filter=1x1;filter=3x2;filter=5x5"},
    {"contraction", "m=8x16 n=16x16 k=4x16;m=128 n=256 k=64",
     EPILOGUE_CHANGES
     "alpha=2;beta=1;m=5x7;n=3x11;k=3x7;m=128;m=4x4x8;k=2x2x16;"
     "a_strides=1x8x128x512;b_strides=1x16x256x1024;out_strides=1x8x128x2048;"
     "beta=1 c_strides=0x0x16x1;a_strides=1x128;b_strides=1x256;out_strides=1x128"},
    {"pool", POOL_SIZES, POOL_CHANGES},
    {"pool_backward", POOL_SIZES, POOL_CHANGES},
};

// A family often serves only one word of each of these.
static const char *const defining_fields[] = {"dtype", "layout", "direction", "mode", NULL};

static bool sets_field(const Strings *settings, const char *setting) {
    for (size_t i = 0; i < settings->count; i++)
        if (strncmp(settings->items[i], setting, strcspn(setting, "=") + 1) == 0)
            return true;
    return false;
}

// Appends `field=+N` as a whole number, taking the field's present value from the problem
// that `text` and `original` make up.
static void add_increase(Text *text, const char *original, const char *setting) {
    char *field = formatted("%.*s", (int)strcspn(setting, "="), setting);
    char *present = formatted("%s%s", text_string(text), original);
    Problem problem;
    Error ignored;
    int64_t value =
        problem_parse(&problem, present, &ignored) ? problem_integer(&problem, field) : 0;
    text_printf(text, " %s=%" PRId64, field,
                value + (int64_t)strtol(strchr(setting, '+'), NULL, 10));
    free(present);
    free(field);
}

// Adds nothing if the result is no valid problem.
static void add_changed(const char *problem, const char *change, Strings *problems) {
    Strings words = {0}, settings = {0};
    strings_add_split(&words, problem, ' ');
    strings_add_split(&settings, change, ' ');
    Text text = {0}, replaced = {0};
    for (size_t i = 0; i < words.count; i++)
        text_printf(sets_field(&settings, words.items[i]) ? &replaced : &text, "%s%s", i ? " " : "",
                    words.items[i]);
    for (size_t i = 0; i < settings.count; i++)
        if (strstr(settings.items[i], "=+"))
            add_increase(&text, text_string(&replaced), settings.items[i]);
        else
            text_printf(&text, " %s", settings.items[i]);
    Problem changed;
    Error ignored;
    char *canonical = problem_parse(&changed, text.data, &ignored) ? problem_text(&changed) : NULL;
    if (canonical && !strings_contain(problems, canonical))
        strings_add(problems, canonical);
    free(canonical);
    text_free(&replaced);
    text_free(&text);
    strings_free(&settings);
    strings_free(&words);
}

static void add_each_change(const char *problem, const char *changes, Strings *problems) {
    Strings list = {0};
    strings_add_split(&list, changes, ';');
    for (size_t i = 0; i < list.count; i++)
        add_changed(problem, list.items[i], problems);
    strings_free(&list);
}

static void add_each_word(const char *problem, const Field *field, Strings *problems) {
    Text changes = {0};
    if (field->kind == FIELD_BOOLEAN)
        text_printf(&changes, "%s=true;%s=false", field->name, field->name);
    for (const Word *word = field->words; field->kind == FIELD_WORD && word->name; word++)
        text_printf(&changes, "%s%s=%s", changes.length ? ";" : "", field->name, word->name);
    if (changes.length)
        add_each_change(problem, changes.data, problems);
    text_free(&changes);
}

void add_plain_problems(Strings *problems) {
    for (const ProbeTable *table = tables; table < tables + COUNT_OF(tables); table++) {
        Error ignored;
        const Op *op = op_find(table->op, &ignored);
        size_t first = problems->count;
        add_each_change(table->op, table->sizes, problems);
        for (const char *const *name = defining_fields; op && *name; name++) {
            int field = op_field(op, *name, NULL);
            for (size_t i = first, count = problems->count; field >= 0 && i < count; i++)
                add_each_word(problems->items[i], &op->fields[field], problems);
        }
    }
}

void add_variations(const char *problem, Strings *problems) {
    Problem parsed;
    Error ignored;
    if (!problem_parse(&parsed, problem, &ignored))
        return;
    // The first is the problem itself. The others have less aligned pointers.
    add_each_change(problem, "align=16;align=8;align=4;align=2;align=1", problems);
    for (const ProbeTable *table = tables; table < tables + COUNT_OF(tables); table++)
        if (equal(table->op, parsed.op->name))
            add_each_change(problem, table->changes, problems);
    for (int i = 0; i < parsed.op->field_count; i++)
        add_each_word(problem, &parsed.op->fields[i], problems);
}
