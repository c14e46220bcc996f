// A sweep's `model` and `import` entries. Their other keys become the settings of the named file.
#include "workload/sweeps/sweep_entry.h"
#include "base/files.h"
#include "base/progress.h"
#include "workload/sweeps/choices.h"

#include <stdlib.h>

// The keys that concern the entry itself.
static const char *const own_keys[] = {"model",  "import", "name",   "count",
                                       "origin", "axes",   "shapes", NULL};

static bool is_own_key(const char *key, int layer) {
    for (const char *const *own = own_keys; *own; own++)
        if (equal(*own, key))
            return layer == LAYER_ENTRY || !equal(key, "shapes");
    return false;
}

bool check_keys_of_any_entry(const Node *map, int layer, Error *error) {
    for (size_t i = 0; map && i < map->count; i++) {
        Suggestion suggestion = {.given = map->keys[i]->text};
        if (is_own_key(suggestion.given, layer) || setting_exists(suggestion.given))
            continue;
        if (equal(suggestion.given, "shapes"))
            return fail_at(map->keys[i], error, "only an entry of 'problems' can have 'shapes'");
        settings_offer_names(&suggestion);
        suggestion_offer_all(&suggestion, own_keys);
        suggestion_refuse(&suggestion, "key", error);
        return fail_here(map->keys[i], error);
    }
    return true;
}

static bool take_value(void *setting, const char *value, const Node *origin, Error *error) {
    return setting_add_value(setting, value, error) || fail_here(origin, error);
}

static bool add_setting(Settings *settings, const char *name, const Node *choices, Error *error) {
    int64_t count = 0;
    return choices_count(choices, MOST_PROBLEMS, &count, error) &&
           choices_visit(choices, take_value, settings_add(settings, name), error);
}

static bool add_axes(Settings *settings, const Node *axes, Error *error) {
    bool ok = node_expect(axes, NODE_MAP, "axes", error);
    for (size_t i = 0; ok && i < axes->count; i++) {
        char *name = formatted(AXIS_SETTING "%s", axes->keys[i]->text);
        ok = add_setting(settings, name, axes->items[i], error);
        free(name);
    }
    return ok;
}

static bool add_layer(Settings *settings, const Node *map, int layer, Error *error) {
    bool ok = check_keys_of_any_entry(map, layer, error);
    for (size_t i = 0; ok && map && i < map->count; i++) {
        const char *key = map->keys[i]->text;
        if (equal(key, "axes"))
            ok = add_axes(settings, map->items[i], error);
        else if (!is_own_key(key, layer))
            ok = add_setting(settings, key, map->items[i], error);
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
    char *prefix =
        formatted("%s%s%s", sweep->prefix, *sweep->prefix && *entry->name ? "/" : "", entry->name);
    char *named = file->kind == NODE_SCALAR ? path_beside(sweep->path, file->text) : NULL;
    char *path = named ? workload_file(named) : NULL;
    Source source = {sweep->workloads,
                     settings,
                     sweep->usage,
                     sweep,
                     sweep->workload,
                     prefix,
                     capped_product(sweep->repeats, entry->count),
                     is_model,
                     path,
                     file};
    bool ok = path ? source_read(&source, error) || fail_here(file, error)
                   : source_read_inline_model(&source, file, error);
    free(path);
    free(named);
    free(prefix);
    return ok;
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
              add_layer(&settings, entry->layers[LAYER_DEFAULTS], LAYER_DEFAULTS, error);
    size_t first_own = settings.count;
    ok = ok && add_layer(&settings, entry->layers[LAYER_ENTRY], LAYER_ENTRY, error) &&
         add_layer(&settings, entry->layers[LAYER_SHAPE], LAYER_SHAPE, error);
    for (size_t i = 0; ok && reads && i < node_length(files); i++)
        ok = read_named(entry, node_item(files, i), &settings, is_model, error);
    ok = ok && (!reads || check_used(entry, &settings, first_own, is_model, error));
    settings_free(&settings);
    return ok;
}
