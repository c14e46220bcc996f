// A sweep's `model` and `import` entries. Their other keys become the settings of the named file.
#include "workload/sweeps/sweep_entry.h"
#include "base/files.h"
#include "base/progress.h"

bool entry_check_keys(const SweepEntry *entry, int layer, const Op *op, Error *error) {
    const Node *map = entry->layers[layer];
    for (size_t i = 0; map && layer != LAYER_ENTRY && i < map->count; i++)
        if (equal(map->keys[i]->text, "shapes"))
            return fail_at(map->keys[i], error, "only an entry of 'problems' can have 'shapes'");
    const char *known[MOST_SETTING_NAMES] = {
        "shapes",          "name", "count", "origin", op ? "op" : "model", op ? NULL : "import",
        op ? NULL : "axes"};
    settings_list_names(op, known);
    return !map || node_check_keys(map, known, error);
}

static bool add_setting(Settings *settings, const char *name, const Node *node, Error *error) {
    Choices choices = {0};
    Setting *setting = settings_add(settings, name);
    bool ok = choices_collect(&choices, node, error);
    for (size_t i = 0; ok && i < choices.values.count; i++)
        ok = setting_add_value(setting, choices.values.items[i], error) ||
             fail_here(choices.places[i], error);
    choices_free(&choices);
    return ok;
}

static bool add_layer(Settings *settings, const SweepEntry *entry, int layer, Error *error) {
    const Node *map = entry->layers[layer];
    bool ok = entry_check_keys(entry, layer, NULL, error);
    for (size_t i = 0; ok && map && i < map->count; i++) {
        const char *key = map->keys[i]->text;
        const Node *value = map->items[i], *axes = equal(key, "axes") ? value : NULL;
        if (!listed(key, "model import name count origin shapes"))
            ok = axes ? node_expect(axes, NODE_MAP, key, error)
                      : add_setting(settings, key, value, error);
        for (size_t j = 0; ok && axes && j < axes->count; j++) {
            ScopedString name = formatted(AXIS_SETTING "%s", axes->keys[j]->text);
            ok = add_setting(settings, name, axes->items[j], error);
        }
    }
    return ok;
}

// Defaults need not suit every entry, but an entry's own key was meant to do something.
static bool check_used(const SweepEntry *entry, const Settings *settings, size_t first_own,
                       bool is_model, Error *error) {
    for (size_t i = first_own; i < settings->count; i++) {
        const char *name = settings->items[i].name;
        const Node *place = entry_find(entry, starts_with(name, AXIS_SETTING) ? "axes" : name);
        if (settings->items[i].used)
            continue;
        if (is_model)
            return fail_at(place, error, "'%s' does not apply to this model", name);
        note("%s:%zu:%zu: %s was not used: the file does not leave it open", place->file,
             place->line, place->column, name);
    }
    return true;
}

static bool read_named(const SweepEntry *entry, const Node *file, Settings *settings, bool is_model,
                       Error *error) {
    const Source *sweep = entry->source;
    ScopedString prefix =
        formatted("%s%s%s", sweep->prefix, *sweep->prefix && *entry->name ? "/" : "", entry->name);
    ScopedString named = file->kind == NODE_SCALAR ? path_beside(sweep->path, file->text) : NULL;
    ScopedString path = named ? workload_file(named) : NULL;
    int64_t repeats = capped_product(sweep->repeats, entry->count);
    Source source = {sweep->workloads, settings, sweep->usage, sweep, sweep->workload,
                     prefix,           repeats,  is_model,     path,  file};
    return path ? source_read(&source, error) || fail_here(file, error)
                : source_read_inline_model(&source, file, error);
}

static bool check_files(const SweepEntry *entry, const Node *files, bool is_model, Error *error) {
    const Node *op = node_get(entry->layers[LAYER_ENTRY], "op");
    if (is_model && (op || entry_find(entry, "import")))
        return fail_at(files, error, "an entry takes 'model' or '%s', not both",
                       op ? "op" : "import");
    if (entry_find(entry, "origin"))
        return fail_at(entry_find(entry, "origin"), error,
                       "a file's records have their own origins");
    if (node_length(files) == 0)
        return fail_at(files, error, "the list is empty");
    for (size_t i = 0; i < node_length(files); i++) {
        const Node *file = node_item(files, i);
        if (is_model && file->kind == NODE_MAP)
            continue;
        if (!node_expect(file, NODE_SCALAR, "a path", error))
            return false;
        if (!file->text[0])
            return fail_at(file, error, "a path is missing");
    }
    return true;
}

bool entry_read_file(const SweepEntry *entry, bool reads, Error *error) {
    bool is_model = entry_find(entry, "model") != NULL;
    const Node *files = entry_find(entry, is_model ? "model" : "import");
    Settings settings = {.outer = entry->source->settings};
    bool ok = check_files(entry, files, is_model, error) &&
              add_layer(&settings, entry, LAYER_DEFAULTS, error);
    size_t first_own = settings.count;
    ok = ok && add_layer(&settings, entry, LAYER_ENTRY, error) &&
         add_layer(&settings, entry, LAYER_SHAPE, error);
    for (size_t i = 0; ok && reads && i < node_length(files); i++)
        ok = read_named(entry, node_item(files, i), &settings, is_model, error);
    ok = ok && (!reads || check_used(entry, &settings, first_own, is_model, error));
    settings_free(&settings);
    return ok;
}
