#include "workload/settings.h"

#include "base/memory.h"
#include "workload/spelling.h"

#include <stdlib.h>
#include <string.h>

typedef enum { SETTING_SIZE, SETTING_TRUTH, SETTING_TRANSPOSE, SETTING_WORD, SETTING_FIELD } Kind;

static const struct {
    const char *name;
    Kind kind;
    const char *words; // those that a SETTING_WORD may have, or NULL for any
} readers_settings[] = {
    {"tokens", SETTING_SIZE},
    {"tp", SETTING_SIZE},
    {"context", SETTING_SIZE},
    {"training", SETTING_TRUTH},
    {"attention", SETTING_TRUTH},
    {"model_type", SETTING_WORD},
    {"columns", SETTING_WORD},
    {"op", SETTING_WORD},
    {"transa", SETTING_TRANSPOSE},
    {"transb", SETTING_TRANSPOSE},
    {"sampled", SETTING_SIZE},
    {"ep", SETTING_SIZE},
    {"experts", SETTING_WORD, "separate"},
    {"quantization", SETTING_WORD, "none fp8 fp8-channel fp8-block int8 mxfp4 nvfp4 int4"},
};

static Kind kind_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(readers_settings); i++)
        if (equal(readers_settings[i].name, name))
            return readers_settings[i].kind;
    return starts_with(name, AXIS_SETTING) ? SETTING_SIZE : SETTING_FIELD;
}

bool setting_exists(const char *name) {
    for (size_t i = 0; op_at(i); i++)
        if (op_field(op_at(i), name, NULL) >= 0)
            return true;
    return kind_of(name) != SETTING_FIELD;
}

void settings_offer_names(Suggestion *suggestion) {
    for (size_t i = 0; op_at(i); i++)
        for (int field = 0; field < op_at(i)->field_count; field++)
            suggestion_offer(suggestion, op_at(i)->fields[field].name);
    for (size_t i = 0; i < COUNT_OF(readers_settings); i++)
        suggestion_offer(suggestion, readers_settings[i].name);
}

// The first operation that has the field explains a refusal.
static bool check_field(const char *name, const char *value, Error *error) {
    Error later, *cause = error;
    for (size_t i = 0; op_at(i); i++) {
        Problem problem = {.op = op_at(i)};
        int field = op_field(problem.op, name, NULL);
        if (field >= 0 && problem_set_loosely(&problem, field, value, cause))
            return true;
        cause = field >= 0 ? &later : cause;
    }
    if (cause == error) {
        Suggestion suggestion = {.given = name};
        settings_offer_names(&suggestion);
        suggestion_refuse(&suggestion, "field", error);
    }
    return false;
}

static bool check_value(const Setting *setting, const char *value, Error *error) {
    const char *name = setting->name;
    int64_t size = 0;
    bool truth = false;
    Kind kind = kind_of(name);
    if (kind == SETTING_FIELD)
        return check_field(name, value, error);
    if (kind == SETTING_SIZE)
        return parse_whole(value, !starts_with(name, AXIS_SETTING), &size, error) ||
               fail_within(error, "%s", name);
    if (kind == SETTING_TRUTH)
        return parse_truth(value, &truth, error) || fail_within(error, "%s", name);
    for (size_t i = 0; i < COUNT_OF(readers_settings); i++) {
        const char *allowed = readers_settings[i].words;
        if (allowed && equal(readers_settings[i].name, name))
            return listed(value, allowed) ||
                   fail(error, EXIT_USAGE, "%s: '%.200s' is none of: %s", name, value, allowed);
    }
    if (setting->values.count && !equal(name, "columns"))
        return fail(error, EXIT_USAGE, "%s takes a single value", name);
    if (kind == SETTING_TRANSPOSE && !listed_loosely(value, "N T C"))
        return fail(error, EXIT_USAGE, "%s: '%.200s' is neither N nor T", name, value);
    return !equal(name, "op") || op_find_loosely(value, error);
}

Setting *settings_add(Settings *settings, const char *name) {
    Setting *setting = APPEND(settings->items, settings->count);
    setting->name = duplicate(name);
    make_lower_case(setting->name);
    return setting;
}

bool setting_add_value(Setting *setting, const char *value, Error *error) {
    if (!check_value(setting, value, error))
        return false;
    if (equal(setting->name, "columns"))
        strings_add_split(&setting->values, value, ',');
    else
        strings_add(&setting->values, value);
    return true;
}

bool settings_add_argument(Settings *settings, const char *name, const char *values, bool from_flag,
                           Error *error) {
    Setting *setting = settings_add(settings, name);
    setting->from_flag = from_flag;
    if (!from_flag && kind_of(setting->name) != SETTING_SIZE)
        return setting_add_value(setting, values, error);
    Strings list = {0};
    strings_add_split(&list, values, ',');
    bool ok = true;
    for (size_t i = 0; ok && i < list.count; i++) {
        if (i > 0 && list.items[i][0] == '0' && list.items[i][1])
            ok = fail(error, EXIT_USAGE,
                      "%s: commas separate the values of '%.200s'; they mark no thousands", name,
                      values);
        else
            ok = setting_add_value(setting, trim(list.items[i]), error);
    }
    strings_free(&list);
    return ok;
}

void settings_free(Settings *settings) {
    for (size_t i = 0; i < settings->count; i++) {
        free(settings->items[i].name);
        strings_free(&settings->items[i].values);
    }
    free(settings->items);
    *settings = (Settings){0};
}

static const Strings *find(Settings *settings, const char *name, bool flags_apply) {
    Setting *found = NULL;
    for (; settings; settings = settings->outer) {
        for (size_t i = settings->count; i-- > 0;) {
            Setting *setting = &settings->items[i];
            if (strcasecmp(setting->name, name) != 0 || (setting->from_flag && !flags_apply))
                continue;
            // One that is hidden by its own sweep was no mistake either.
            setting->used |= !found || settings->outer;
            if (!found || (setting->from_flag && !found->from_flag))
                found = setting;
        }
    }
    if (found)
        found->used = true;
    return found ? &found->values : NULL;
}

const Strings *settings_for_model(Settings *settings, const char *name) {
    return find(settings, name, true);
}

const Strings *settings_for_field(Settings *settings, const char *name) {
    // --batch counts a model's inputs, which is not the batch of a GEMM.
    return find(settings, name, !equal(name, "batch"));
}

const char *settings_word(Settings *settings, const char *name) {
    const Strings *values = find(settings, name, true);
    return values ? values->items[0] : NULL;
}

int64_t options_combinations(const ModelOption *options, int count) {
    int64_t combinations = 1;
    for (int i = 0; i < count; i++)
        if (options[i].values)
            combinations = capped_product(combinations, (int64_t)options[i].values->count);
    return combinations;
}

void options_choose(ModelOption *options, int count, int64_t number) {
    for (ModelOption *option = options + count; option-- > options;) {
        if (option->values) {
            option->value = option->values->items[number % (int64_t)option->values->count];
            number /= (int64_t)option->values->count;
        }
    }
}

int64_t option_size(const ModelOption *option, int64_t fallback) {
    int64_t size = 0;
    Error ignored; // the settings were checked when they were given
    return option->value && parse_whole(option->value, 0, &size, &ignored) ? size : fallback;
}

bool option_is_true(const ModelOption *option) {
    bool value = false;
    Error ignored;
    return option->value && parse_truth(option->value, &value, &ignored) && value;
}

static int compare_words(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

char *options_describe(const ModelOption *options, int count, const char *but) {
    Strings words = {0};
    for (const ModelOption *option = options; option < options + count; option++) {
        const char *value = option->value;
        if (value && kind_of(option->name) == SETTING_TRUTH)
            value = option_is_true(option) ? "true" : NULL;
        if (value && equal(option->name, "dtype"))
            value = type_name(value);
        if (value && !listed(option->name, but))
            *APPEND(words.items, words.count) = formatted(
                "%s=%s",
                option->name + (starts_with(option->name, AXIS_SETTING) ? strlen(AXIS_SETTING) : 0),
                value);
    }
    if (words.count)
        qsort((void *)words.items, words.count, sizeof *words.items, compare_words);
    Text text = {0};
    for (size_t i = 0; i < words.count; i++)
        text_printf(&text, "%s%s", i ? " " : "", words.items[i]);
    strings_free(&words);
    return text_take(&text);
}
