// Reduces a flattened source to the lines that the compiler acts on.
#include "compiler/source.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char argument_headers[] = "\"gfxtune/arguments/";

// Past the line comment at `at`, which a backslash may continue, but not past its newline.
static const char *skip_line_comment(const char *at) {
    for (at += strcspn(at, "\n"); *at && at[-1] == '\\';)
        at += 1 + strcspn(at + 1, "\n");
    return at;
}

static const char *skip_past(const char *at, const char *end) {
    while (*at && (*at != *end || !starts_with(at, end)))
        at++;
    return *at ? at + strlen(end) : at;
}

// Past the string or character whose quote is at `at`. A lone quote, as in 1'000, ends with its
// line, so the worst that it does is to make a comment count.
static const char *skip_literal(const char *at, bool is_raw) {
    if (is_raw) {
        char *end = formatted(")%.*s\"", (int)strcspn(at + 1, "(\n"), at + 1);
        at = skip_past(at, end);
        free(end);
        return at;
    }
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += 1 + (*at == '\\' && at[1]);
    return at + (*at == quote);
}

// Appends one line, with a single space for each run of spaces and comments within it.
static const char *add_line(const char *at, Text *out) {
    size_t start = out->length;
    bool spaced = false;
    while (*at && *at != '\n') {
        const char *next = at + 1;
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            at = at[1] == '/' ? skip_line_comment(at) : skip_past(at + 2, "*/");
            spaced = true;
            continue;
        }
        if (isspace((unsigned char)*at)) {
            at += 1 + strspn(at + 1, " ");
            spaced = true;
            continue;
        }
        if (*at == '"' || *at == '\'')
            next = skip_literal(at, *at == '"' && !spaced && out->length > start && at[-1] == 'R');
        else
            next += strcspn(next, " \t\r\n/\"'");
        if (spaced && out->length > start)
            text_add_bytes(out, " ", 1);
        text_add_bytes(out, at, (size_t)(next - at));
        spaced = false;
        at = next;
    }
    // An empty line matters only where it ends a macro.
    if (out->length > start || (start >= 2 && out->data[start - 2] == '\\'))
        text_add_bytes(out, "\n", 1);
    return at + (*at == '\n');
}

void source_strip(const char *source, Text *code) {
    while (*source)
        source = add_line(source, code);
}

static bool marks_foreign_arguments(const char *mark, const char *op) {
    const char *name = mark + strcspn(mark, "\"\n");
    if (!starts_with(name, argument_headers))
        return false;
    name += strlen(argument_headers);
    return !starts_with(name, op) || name[strlen(op)] != '.';
}

Digest source_digest(const char *source, const char *op) {
    Text code = {0};
    bool is_foreign = false;
    for (const char *at = source; *at;) {
        bool is_mark = starts_with(at, "#line ");
        if (is_mark)
            is_foreign = marks_foreign_arguments(at, op);
        at = is_mark || is_foreign ? skip_past(at, "\n") : add_line(at, &code);
    }
    Digest digest = digest_start();
    digest_add(&digest, text_string(&code));
    text_free(&code);
    return digest;
}
