#include "family/source_keys.h"

#include "base/files.h"
#include "base/memory.h"
#include "expr/tree.h"
#include "family/external.h"
#include "family/values.h"
#include "triton/family.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

typedef enum { FOR_EITHER, FOR_CPU, FOR_GPU } Target;

static const struct {
    const char *suffix;
    Target target;
} languages[] = {
    {".c", FOR_CPU},      {".S", FOR_CPU},      {".s", FOR_CPU},      {".hip", FOR_GPU},
    {".cu", FOR_GPU},     {".cuh", FOR_GPU},    {".cpp", FOR_EITHER}, {".cc", FOR_EITHER},
    {".cxx", FOR_EITHER}, {".hpp", FOR_EITHER}, {".h", FOR_EITHER},   {".py", FOR_GPU},
};

// The folder is resolved, but not the file: its includes are sought beside its own name.
static char *absolute_beside(const Node *node, const char *path) {
    char *beside = path_beside(node->file, path), *folder = path_beside(beside, ".");
    char *resolved = realpath(folder, NULL);
    char *whole = formatted("%s/%s", resolved ? resolved : folder, file_name(beside));
    free(resolved);
    free(folder);
    free(beside);
    return whole;
}

static bool read_source(Family *family, const Node *node, Target *target, Error *error) {
    if (!node_expect(node, NODE_SCALAR, "source", error))
        return false;
    size_t row = 0;
    while (row < COUNT_OF(languages) && !ends_with(node->text, languages[row].suffix))
        row++;
    if (row == COUNT_OF(languages))
        return fail_at(node, error,
                       "source must end with .c or .S, for the CPU; .hip, .cu or .cuh, for GPUs; "
                       ".cpp, .cc, .cxx, .hpp or .h, for either; or .py, for Triton");
    if (ends_with(node->text, ".py"))
        family->frontend = &triton_frontend;
    Target own = languages[row].target;
    if (own && *target && own != *target)
        return fail_at(node, error, "a family's sources are all for the CPU, or all for GPUs");
    *target = own ? own : *target;
    char *path = absolute_beside(node, node->text);
    bool is_repeated = strings_contain(&family->sources, path);
    *APPEND(family->sources.items, family->sources.count) = path;
    if (is_repeated)
        return fail_at(node, error, "this source is listed twice");
    return access(path, R_OK) == 0 ||
           fail_at(node, error, "cannot read %s: %s", path, strerror(errno));
}

static bool add_folder(Strings *folders, const char *prefix, const Node *node, const char *name,
                       Error *error) {
    char *path = path_beside(node->file, name), *resolved = realpath(path, NULL);
    struct stat status;
    bool ok = (resolved && stat(resolved, &status) == 0 && S_ISDIR(status.st_mode)) ||
              fail_at(node, error, "%s is not a folder", path);
    if (ok)
        *APPEND(folders->items, folders->count) = formatted("%s%s", prefix, resolved);
    free(resolved);
    free(path);
    return ok;
}

// Paths in flags are relative to the descriptor too. `*at` moves past the flag and its value.
static bool add_flag(Family *family, const Node *node, const Strings *words, size_t *at,
                     Error *error) {
    const char *flag = words->items[(*at)++];
    bool is_system = starts_with(flag, "-isystem");
    if (is_system || (flag[0] == '-' && flag[1] && strchr("DILl", flag[1]))) {
        const char *value = flag + (is_system ? strlen("-isystem") : strlen("-I"));
        if (!*value && *at == words->count)
            return fail_at(node, error, "a value must follow %s", flag);
        value = *value ? value : words->items[(*at)++];
        if (is_system || flag[1] == 'I')
            return add_folder(&family->include_dirs, "", node, value, error);
        if (flag[1] == 'L')
            return add_folder(&family->flags, "-L", node, value, error);
        *APPEND(family->flags.items, family->flags.count) = formatted("-%c%s", flag[1], value);
    } else if (flag[0]) {
        char *path = absolute_beside(node, flag);
        strings_add(&family->flags, flag[0] != '-' && file_exists(path) ? path : flag);
        free(path);
    }
    return true;
}

// One string is split at its spaces; the items of a list are not.
static bool read_flags(Family *family, const Node *list, Error *error) {
    Strings words = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < node_length(list); i++) {
        ok = node_expect(node_item(list, i), NODE_SCALAR, "a flag", error);
        if (ok)
            strings_add_split(&words, node_item(list, i)->text, list->kind == NODE_LIST ? 0 : ' ');
    }
    for (size_t at = 0; ok && at < words.count;)
        ok = add_flag(family, list, &words, &at, error);
    strings_free(&words);
    return ok;
}

static bool has_grid(const Node *root) {
    const Node *launches = node_get(root, "launches");
    return node_get(node_length(launches) ? node_item(launches, 0) : root, "grid");
}

bool read_source_keys(Family *family, const Node *root, Error *error) {
    const Node *sources = node_get(root, "source"), *folders = node_get(root, "include_dirs");
    Target target = FOR_EITHER;
    bool ok = node_length(sources) || fail_at(sources, error, "'source' is empty");
    for (size_t i = 0; ok && i < node_length(sources); i++)
        ok = read_source(family, node_item(sources, i), &target, error);
    if (ok && family_is_triton(family) &&
        (node_length(sources) > 1 || folders || node_get(root, "flags")))
        return fail_at(sources, error,
                       "a Triton family has one source, and no 'include_dirs' or 'flags'; "
                       "it imports from its own folder and from PYTHONPATH");
    for (size_t i = 0; ok && i < node_length(folders); i++) {
        const Node *folder = node_item(folders, i);
        ok = node_expect(folder, NODE_SCALAR, "a folder", error) &&
             add_folder(&family->include_dirs, "", folder, folder->text, error);
    }
    family->for_gpu = target ? target != FOR_CPU : has_grid(root);
    if (!node_get(root, "archs"))
        strings_add(&family->archs, "*");
    return ok && read_flags(family, node_get(root, "flags"), error);
}

// One piece of code serves all the problems whose types and layout agree, and no finer.
static bool check_compiled_in(const Family *family, const Node *entry, const char *name,
                              const Expr *value, Error *error) {
    for (const Field *field = family->op->fields; field->name; field++)
        if (field->kind != FIELD_WORD && !field->opt_in &&
            expr_uses(value, scope_find(&family->op->scope, field->name)))
            return fail_at(entry, error,
                           "%s depends on the problem's %s, which cannot be compiled in", name,
                           field->name);
    return true;
}

static bool read_template_values(Family *family, const Node *entry, LaunchRule *launch,
                                 Error *error) {
    const char *list = strchrnul(entry->text, '<');
    for (size_t i = 0; i < family->scope.count; i++) {
        const char *name = family->scope.symbols[i]->name;
        if (!has_name(list, name))
            continue;
        Expr **value = APPEND(launch->template_values, launch->template_value_count);
        if (!read_part(family, entry, name, 0, value, error) ||
            !check_compiled_in(family, entry, name, *value, error))
            return false;
    }
    return true;
}

bool read_entry(Family *family, const Node *entry, LaunchRule *launch, Error *error) {
    if (entry && !node_expect(entry, NODE_SCALAR, "entry", error))
        return false;
    const char *text = entry ? entry->text : "kernel";
    launch->entry = duplicate(text);
    launch->written_entry = duplicate(text);
    size_t length = strspn(text, NAME_LETTERS ":");
    const char *rest = text + length + strspn(text + length, " ");
    bool is_template = *rest == '<' && ends_with(rest, ">") && !strstr(rest, "//") &&
                       !strstr(rest, "/*") && !rest[strspn(rest, NAME_LETTERS " :<>,()+-*/%&|!=?")];
    if (!length || strchr("0123456789", text[0]) || (*rest && !is_template))
        return fail_at(entry, error,
                       "entry must be a name of letters, digits and underscores, with any template "
                       "arguments between < and >");
    return !is_template || read_template_values(family, entry, launch, error);
}

char *entry_function(const char *entry) {
    size_t end = strcspn(entry, " <"), start = end;
    while (start > 0 && entry[start - 1] != ':')
        start--;
    return formatted("%.*s", (int)(end - start), entry + start);
}

static bool is_external(const Family *family) {
    const char *first = family->sources.items[0];
    bool found = family->sources.count > 1 || family->include_dirs.count || family->flags.count ||
                 family->argument_count || !ends_with(first, family->for_gpu ? ".hip" : ".c");
    for (int i = 0; i < family->launch_count; i++)
        found |= strpbrk(family->launches[i].entry, ":<") != NULL;
    return found;
}

void choose_frontend(Family *family) {
    if (family_is_triton(family) || !is_external(family))
        return;
    family->frontend = &external_frontend;
    for (int i = 0; i < family->launch_count; i++) {
        LaunchRule *launch = &family->launches[i];
        int first = 0;
        while (!equal(family->launches[first].written_entry, launch->written_entry))
            first++;
        char *function = entry_function(launch->written_entry);
        free(launch->entry);
        launch->entry = formatted("%s_gfxtune%d", function, first);
        free(function);
    }
}
