// What a file leaves out, supplied by the command line or by the sweep entry that names the file.
#ifndef GFXTUNE_WORKLOAD_SETTINGS_H
#define GFXTUNE_WORKLOAD_SETTINGS_H

#include "base/suggest.h"
#include "base/text.h"

#include <stdint.h>

// In front of the name of an ONNX model's symbolic axis, it makes the name of a setting.
#define AXIS_SETTING "axis "
// The folders of --architectures. No sweep or --set can spell this name.
#define ARCHITECTURES_SETTING "--architectures"

typedef struct {
    char *name;
    Strings values;
    bool from_flag; // --tokens and its kin, which win over a sweep's model entries
    bool used;
} Setting;

// Starts zeroed. Later settings hide earlier ones, and all hide those of `outer`.
typedef struct Settings {
    Setting *items;
    size_t count;
    struct Settings *outer;
} Settings;

// The result lasts until the next is added.
Setting *settings_add(Settings *settings, const char *name);
// Refuses a value that suits no operation or reader.
bool setting_add_value(Setting *setting, const char *value, Error *error);
// From the command line, where commas separate several sizes or types.
bool settings_add_argument(Settings *settings, const char *name, const char *values, bool from_flag,
                           Error *error);
void settings_free(Settings *settings);

// Whether the name is a field of any operation, or something else that a reader asks for.
bool setting_exists(const char *name);
void settings_offer_names(Suggestion *suggestion);

// These mark the setting as used, and give NULL when there is none.
const Strings *settings_for_model(Settings *settings, const char *name);
const Strings *settings_for_field(Settings *settings, const char *name);
const char *settings_word(Settings *settings, const char *name);

// A setting of a model, which is read once for each combination of its options' values.
typedef struct {
    const char *name;
    const Strings *values; // NULL when it was not given
    const char *value;     // in the chosen combination
} ModelOption;

int64_t options_combinations(const ModelOption *options, int count);
// Each digit of `number` picks one option's value. The last option changes fastest.
void options_choose(ModelOption *options, int count, int64_t number);
int64_t option_size(const ModelOption *option, int64_t fallback);
bool option_is_true(const ModelOption *option);
// The chosen values as sorted name=value words, less the options in `but`. The caller frees it.
char *options_describe(const ModelOption *options, int count, const char *but);

#endif
