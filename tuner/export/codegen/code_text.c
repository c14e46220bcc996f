#include "export/codegen/header.h"

#include <string.h>

static size_t line_length(const char *line) {
    size_t length = strcspn(line, "\n");
    return length + (line[length] != '\0');
}

void add_runtime(Text *out, const char *source) {
    text_add(out, "\n");
    for (const char *line = source; *line; line += line_length(line))
        if (!starts_with(line, "#include \"export/") && !starts_with(line, "#include \"family/") &&
            !starts_with(line, "#include <gfxtune/"))
            text_add_bytes(out, line, line_length(line));
}

// quote_c leaves no quotation mark or newline inside a string, and users' text is always in one.
static void add_renamed_line(Text *out, const char *line, const char *prefix, bool keeps_strings) {
    const size_t ours = strlen("gfxtune");
    bool quoted = false;
    for (const char *at = line, *end = line + line_length(line); at < end;) {
        quoted ^= keeps_strings && *at == '"';
        size_t length = quoted || (*at != 'g' && *at != 'G') ? 1 : ours;
        if (length == ours && starts_with(at, "gfxtune_"))
            text_add(out, prefix);
        else if (length == ours && starts_with(at, "GFXTUNE_"))
            text_add_capitals(out, prefix);
        else
            text_add_bytes(out, at, length = 1);
        at += length;
    }
}

void add_renamed(Text *out, const char *text, const char *prefix, bool is_c) {
    for (const char *line = text; *line; line += line_length(line))
        add_renamed_line(out, line, prefix, is_c && !starts_with(line, "#include"));
}
