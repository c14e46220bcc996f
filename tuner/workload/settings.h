// What a file leaves out, supplied by the command line or by the sweep entry that names the file.
#ifndef GFXTUNE_WORKLOAD_SETTINGS_H
#define GFXTUNE_WORKLOAD_SETTINGS_H

#include "ops/op.h"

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

// From decoding one token to a prefill.
extern const Setting usual_tokens;

// The result lasts until the next is added.
Setting *settings_add(Settings *settings, const char *name);
// Refuses a value that suits no operation or reader.
bool setting_add_value(Setting *setting, const char *value, Error *error);
// From the command line, where commas separate several sizes or types.
bool settings_add_argument(Settings *settings, const char *name, const char *values, bool from_flag,
                           Error *error);
void settings_free(Settings *settings);

// Adds the fields of `op` to a list that ends with NULL. For no operation, it adds those of all,
// and whatever else a reader asks for.
enum { MOST_SETTING_NAMES = 1024 };
void settings_list_names(const Op *op, const char *names[MOST_SETTING_NAMES]);

// These mark the setting as used, and give NULL when there is none.
const Setting *settings_find(Settings *settings, const char *name);
const Strings *settings_for_field(Settings *settings, const char *name);
const char *settings_word(Settings *settings, const char *name);

// The settings of a model, which is read once for each combination of their values.
typedef struct {
    const Setting *items[32];
    size_t count;
    int64_t chosen; // each of its digits picks one setting's value; the last changes fastest
} ModelOptions;

// Passes over NULL, and a setting that is there already.
void options_add(ModelOptions *options, const Setting *setting);
// Of the settings from the `first` on.
int64_t options_combinations(const ModelOptions *options, size_t first);
// The value in the chosen combination, or NULL if it was not given.
const char *option_text(const ModelOptions *options, const char *name);
int64_t option_size(const ModelOptions *options, const char *name, int64_t fallback);
bool option_is_true(const ModelOptions *options, const char *name);
// The chosen values as sorted name=value words, less the options in `but`. The caller frees it.
char *options_describe(const ModelOptions *options, const char *but);

// Those of --architectures, then ours.
Strings architecture_folders(Settings *settings);

#endif
