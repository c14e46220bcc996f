#include "compiler/source.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/quote.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Text *out;
    char *our_headers; // the folder, resolved once: that takes a system call for each of its parts
    Strings open;      // being pasted now; a cycle ends here, as an include guard would end it
    Strings closed;    // said #pragma once
    // Our own headers that the compiler is sure to have read by now, and of each #if that is open,
    // how many there were before it.
    Strings certain;
    size_t *branches, depth;
} Flattener;

char *built_in_kernel_path(const char *path) {
    char *relative = formatted("share/gfxtune/kernels/%s", path);
    char *whole = installed_path(relative);
    free(relative);
    return whole;
}

const char *after_directive(const char *line, const char *name) {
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
static char *find_include(const Flattener *flattener, const char *from, const char *operand) {
    if (*operand != '"' && *operand != '<')
        return NULL;
    char *name = formatted("%.*s", (int)strcspn(operand + 1, "\">"), operand + 1);
    char *found = *operand == '"' ? resolve(path_beside(from, name)) : NULL;
    if (!found && flattener->our_headers) {
        found = formatted("%s/%s", flattener->our_headers, name);
        if (!strings_contain(&flattener->certain, found) && !file_exists(found)) {
            free(found);
            found = NULL;
        }
    }
    free(name);
    return found;
}

// Our own headers go by the name under which they are included.
static void mark_line(const Flattener *flattener, const char *path, size_t line) {
    const char *ours = flattener->our_headers;
    text_printf(flattener->out, "#line %zu ", line);
    quote_c(flattener->out,
            ours && starts_with(path, ours) ? path + strlen(ours) + 1 : file_name(path));
    text_add(flattener->out, "\n");
}

// Without this, a kernel would hold some headers hundreds of times. A guard is no real branch.
static void follow_branches(Flattener *flattener, const char *path, const char *line) {
    const char *name = after_directive(line, "ifndef");
    bool guards = name && starts_with(name, "GFXTUNE_") && ends_with(name, "_H");
    if (guards)
        strings_add(&flattener->certain, path);
    if (after_directive(line, "if"))
        *APPEND(flattener->branches, flattener->depth) =
            guards ? SIZE_MAX : flattener->certain.count;
    bool ends = after_directive(line, "endif");
    if (flattener->depth == 0 || (!ends && !after_directive(line, "el")))
        return;
    while (flattener->certain.count > flattener->branches[flattener->depth - 1])
        free(flattener->certain.items[--flattener->certain.count]);
    flattener->depth -= ends;
}

static bool paste(Flattener *flattener, const char *path, Error *error);

static bool paste_line(Flattener *flattener, const char *path, const char *line, size_t number,
                       Error *error) {
    const char *pragma = after_directive(line, "pragma");
    if (pragma && starts_with(pragma, "once")) {
        strings_add(&flattener->closed, path);
        line = "";
    }
    follow_branches(flattener, path, line);
    const char *operand = after_directive(line, "include");
    char *included = operand ? find_include(flattener, path, operand) : NULL;
    bool ok = !included || paste(flattener, included, error);
    if (!included)
        text_printf(flattener->out, "%s\n", line);
    // A branch that is not taken skips its #line marks too, so each branch's end needs one.
    if (included || after_directive(line, "else") || after_directive(line, "endif"))
        mark_line(flattener, path, number + 1);
    free(included);
    return ok;
}

static bool paste(Flattener *flattener, const char *path, Error *error) {
    if (strings_contain(&flattener->open, path) || strings_contain(&flattener->closed, path) ||
        strings_contain(&flattener->certain, path))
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
    mark_line(flattener, path, 1);
    for (size_t i = 0; ok && i < lines.count; i++)
        ok = paste_line(flattener, path, lines.items[i], i + 1, error);
    free(flattener->open.items[--flattener->open.count]);
    strings_free(&lines);
    text_free(&content);
    return ok;
}

bool source_flatten(const char *path, Text *source, Error *error) {
    Flattener flattener = {source, resolve(built_in_kernel_path("include"))};
    bool ok = paste(&flattener, path, error);
    strings_free(&flattener.open);
    strings_free(&flattener.closed);
    strings_free(&flattener.certain);
    free(flattener.branches);
    free(flattener.our_headers);
    return ok;
}
