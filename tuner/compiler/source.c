#include "compiler/source.h"

#include "base/files.h"
#include "base/quote.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Text *out;
    Strings open;   // being pasted now; a cycle ends here, as an include guard would end it
    Strings closed; // said #pragma once
} Flattener;

char *built_in_kernel_path(const char *path) {
    char *relative = formatted("share/gfxtune/kernels/%s", path);
    char *whole = installed_path(relative);
    free(relative);
    return whole;
}

// What follows `#name` on the line, or NULL when it is another line.
static const char *after_directive(const char *line, const char *name) {
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (!starts_with(line, name))
        return NULL;
    line += strlen(name);
    return line + strspn(line, " \t");
}

static char *resolve(char *path) {
    char *resolved = realpath(path, NULL);
    free(path);
    return resolved;
}

// NULL for a header that is the compiler's to find.
static char *find_include(const char *from, const char *operand) {
    if (*operand != '"' && *operand != '<')
        return NULL;
    char *name = formatted("%.*s", (int)strcspn(operand + 1, "\">"), operand + 1);
    char *found = *operand == '"' ? resolve(path_beside(from, name)) : NULL;
    if (!found) {
        char *ours = formatted("include/%s", name);
        found = resolve(built_in_kernel_path(ours));
        free(ours);
    }
    free(name);
    return found;
}

static void mark_line(Text *out, const char *path, size_t line) {
    text_printf(out, "#line %zu ", line);
    quote_c(out, file_name(path));
    text_add(out, "\n");
}

static bool paste(Flattener *flattener, const char *path, Error *error);

static bool paste_line(Flattener *flattener, const char *path, const char *line, size_t number,
                       Error *error) {
    const char *pragma = after_directive(line, "pragma");
    if (pragma && starts_with(pragma, "once")) {
        strings_add(&flattener->closed, path);
        line = "";
    }
    const char *operand = after_directive(line, "include");
    char *included = operand ? find_include(path, operand) : NULL;
    bool ok = !included || paste(flattener, included, error);
    if (!included)
        text_printf(flattener->out, "%s\n", line);
    // A branch that is not taken skips its #line marks too, so each branch's end needs one.
    if (included || after_directive(line, "else") || after_directive(line, "endif"))
        mark_line(flattener->out, path, number + 1);
    free(included);
    return ok;
}

static bool paste(Flattener *flattener, const char *path, Error *error) {
    if (strings_contain(&flattener->open, path) || strings_contain(&flattener->closed, path))
        return true;
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    Text content = {0};
    Strings lines = {0};
    bool ok = read_file(path, &content, error);
    const char *text = text_string(&content);
    if (ok && strlen(text) != content.length)
        ok = fail(error, EXIT_USAGE, "%s is not UTF-8 text", path);
    strings_add_split(&lines, starts_with(text, byte_order_mark) ? text + 3 : text, '\n');
    strings_add(&flattener->open, path);
    mark_line(flattener->out, path, 1);
    for (size_t i = 0; ok && i < lines.count; i++)
        ok = paste_line(flattener, path, lines.items[i], i + 1, error);
    free(flattener->open.items[--flattener->open.count]);
    strings_free(&lines);
    text_free(&content);
    return ok;
}

bool source_flatten(const char *path, Text *source, Error *error) {
    Flattener flattener = {.out = source};
    bool ok = paste(&flattener, path, error);
    strings_free(&flattener.open);
    strings_free(&flattener.closed);
    return ok;
}
