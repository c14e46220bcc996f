#include "workload/settings.h"

#include "base/files.h"
#include "base/suggest.h"
#include "workload/spelling.h"

typedef enum { SETTING_SIZE, SETTING_TRUTH, SETTING_TRANSPOSE, SETTING_WORD, SETTING_FIELD } Kind;

typedef struct {
    const char *name;
    Kind kind;
    const char *words; // those that a SETTING_WORD may have, or NULL for any
} Meaning;

static const Meaning meanings[] = {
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
    {"experts", SETTING_WORD, "grouped separate"},
    {"quantization", SETTING_WORD, "none fp8 fp8-channel fp8-block int8 mxfp4 nvfp4 int4"},
};

const Setting usual_tokens = {"tokens", {(char *[]){"1", "16", "128", "2048"}, 4}};

static Meaning meaning_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (equal(meanings[i].name, name))
            return meanings[i];
    return (Meaning){name, starts_with(name, AXIS_SETTING) ? SETTING_SIZE : SETTING_FIELD};
}

void settings_list_names(const Op *op, const char *names[MOST_SETTING_NAMES]) {
    while (*names)
        names++;
    for (size_t i = 0; op_at(i); i++)
        for (int field = 0; (!op || op == op_at(i)) && field < op_at(i)->field_count; field++)
            *names++ = op_at(i)->fields[field].name;
    for (size_t i = 0; !op && i < COUNT_OF(meanings); i++)
        *names++ = meanings[i].name;
}

// The first operation that has the field explains a refusal.
static bool check_field(const char *name, const char *value, Error *error) {
    const char *names[MOST_SETTING_NAMES] = {0};
    settings_list_names(NULL, names);
    choose_word(name, names, "field", error);
    Error later;
    for (size_t i = 0; op_at(i); i++) {
        int field = op_field(op_at(i), name, NULL);
        if (field >= 0 && problem_set_loosely(&(Problem){.op = op_at(i)}, field, value, error))
            return true;
        error = field >= 0 ? &later : error;
    }
    return false;
}

static bool check_value(const Setting *setting, const char *value, Error *error) {
    const char *name = setting->name;
    Meaning meaning = meaning_of(name);
    if (meaning.kind == SETTING_FIELD)
        return check_field(name, value, error);
    if (meaning.kind == SETTING_SIZE)
        return parse_whole(value, !starts_with(name, AXIS_SETTING), &(int64_t){0}, error) ||
               fail_within(error, "%s", name);
    if (meaning.kind == SETTING_TRUTH)
        return parse_truth(value, &(bool){0}, error) || fail_within(error, "%s", name);
    if (meaning.words)
        return listed(value, meaning.words) ||
               fail(error, EXIT_USAGE, "%s: '%.200s' is none of: %s", name, value, meaning.words);
    if (setting->values.count && !equal(name, "columns"))
        return fail(error, EXIT_USAGE, "%s takes a single value", name);
    if (meaning.kind == SETTING_TRANSPOSE && !listed_loosely(value, "N T C"))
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
    if (!from_flag && meaning_of(setting->name).kind != SETTING_SIZE)
        return setting_add_value(setting, values, error);
    if (matches(",0\\d", values))
        return fail(error, EXIT_USAGE,
                    "%s: commas separate the values of '%.200s'; they mark no thousands", name,
                    values);
    ScopedStrings list = {0};
    strings_add_split(&list, values, ',');
    for (size_t i = 0; i < list.count; i++)
        if (!setting_add_value(setting, trim(list.items[i]), error))
            return false;
    return true;
}

void settings_free(Settings *settings) {
    for (size_t i = 0; i < settings->count; i++) {
        free(settings->items[i].name);
        strings_free(&settings->items[i].values);
    }
    free(settings->items);
    *settings = (Settings){0};
}

static const Setting *find(Settings *settings, const char *name, bool flags_apply) {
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
    return found;
}

const Setting *settings_find(Settings *settings, const char *name) {
    return find(settings, name, true);
}

const Strings *settings_for_field(Settings *settings, const char *name) {
    // --batch counts a model's inputs, which is not the batch of a GEMM.
    const Setting *setting = find(settings, name, !equal(name, "batch"));
    return setting ? &setting->values : NULL;
}

const char *settings_word(Settings *settings, const char *name) {
    const Setting *setting = find(settings, name, true);
    return setting ? setting->values.items[0] : NULL;
}

void options_add(ModelOptions *options, const Setting *setting) {
    if (setting && !option_text(options, setting->name) &&
        options->count < COUNT_OF(options->items))
        options->items[options->count++] = setting;
}

int64_t options_combinations(const ModelOptions *options, size_t first) {
    int64_t combinations = 1;
    for (size_t i = first; i < options->count; i++)
        combinations = capped_product(combinations, (int64_t)options->items[i]->values.count);
    return combinations;
}

const char *option_text(const ModelOptions *options, const char *name) {
    for (size_t i = 0; i < options->count; i++) {
        const Strings *values = &options->items[i]->values;
        if (strcasecmp(options->items[i]->name, name) == 0)
            return values->items[options->chosen / options_combinations(options, i + 1) %
                                 (int64_t)values->count];
    }
    return NULL;
}

// The settings were checked when they were given, so these two cannot fail.
int64_t option_size(const ModelOptions *options, const char *name, int64_t fallback) {
    if (option_text(options, name))
        parse_whole(option_text(options, name), 0, &fallback, &(Error){0});
    return fallback;
}

bool option_is_true(const ModelOptions *options, const char *name) {
    const char *text = option_text(options, name);
    bool value = false;
    return text && parse_truth(text, &value, &(Error){0}) && value;
}

static int compare_words(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

char *options_describe(const ModelOptions *options, const char *but) {
    ScopedStrings words = {0};
    for (size_t i = 0; i < options->count; i++) {
        const char *name = options->items[i]->name, *value = option_text(options, name);
        if (meaning_of(name).kind == SETTING_TRUTH)
            value = option_is_true(options, name) ? "true" : NULL;
        if (value && !listed(name, but))
            *APPEND(words.items, words.count) = formatted(
                "%s=%s", name + (starts_with(name, AXIS_SETTING) ? strlen(AXIS_SETTING) : 0),
                equal(name, "dtype") ? type_name(value) : value);
    }
    if (words.count)
        qsort((void *)words.items, words.count, sizeof *words.items, compare_words);
    Text text = {0};
    for (size_t i = 0; i < words.count; i++)
        text_printf(&text, "%s%s", i ? " " : "", words.items[i]);
    return text_take(&text);
}

Strings architecture_folders(Settings *settings) {
    const Setting *given = settings_find(settings, ARCHITECTURES_SETTING);
    Strings folders = {0};
    for (size_t i = 0; given && i < given->values.count; i++)
        strings_add(&folders, given->values.items[i]);
    *APPEND(folders.items, folders.count) = installed_path("share/gfxtune/architectures");
    return folders;
}
