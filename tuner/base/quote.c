#include "base/quote.h"

#include <stdint.h>
#include <string.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

// Reads one UTF-8 character and moves past it. A malformed byte reads as U+FFFD.
static uint32_t next_character(const char **at) {
    const unsigned char *bytes = (const unsigned char *)(*at)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return REPLACEMENT_CHARACTER;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || code < least[length] || code > 0x10ffff || surrogate)
        return REPLACEMENT_CHARACTER;
    *at += length - 1;
    return code;
}

static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029;
}

void quote_json(Text *out, const char *string) {
    text_add(out, "\"");
    while (*string) {
        const char *start = string;
        uint32_t code = next_character(&string);
        if (code == '"' || code == '\\')
            text_printf(out, "\\%c", (char)code);
        else if (is_control(code) || (code >= REPLACEMENT_CHARACTER && code <= 0xffff))
            text_printf(out, "\\u%04x", code);
        else
            text_add_bytes(out, start, (size_t)(string - start));
    }
    text_add(out, "\"");
}

void quote_c(Text *out, const char *string) {
    text_add(out, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        // '?' could start a trigraph, and '*' end a comment.
        if (*at < ' ' || *at > '~' || strchr("\"\\?*", *at))
            text_printf(out, "\\%03o", *at);
        else
            text_add_bytes(out, at, 1);
    }
    text_add(out, "\"");
}

void quote_csv(Text *out, const char *string) {
    char first = string[strspn(string, " ")];
    bool formula = first && strchr("=+-@\t\r\n", first);
    bool quoted = strpbrk(string, ",;\"\t\r\n") != NULL;
    text_add(out, quoted ? "\"" : "");
    text_add(out, formula ? "'" : "");
    for (; *string; string++) {
        text_add_bytes(out, string, 1);
        if (*string == '"')
            text_add(out, "\"");
    }
    text_add(out, quoted ? "\"" : "");
}

void quote_terminal(Text *out, const char *string, bool keep_newlines) {
    while (*string) {
        const char *start = string;
        uint32_t code = next_character(&string);
        if (is_control(code) && !(keep_newlines && code == '\n'))
            text_add(out, " ");
        else if (code == REPLACEMENT_CHARACTER)
            text_add(out, "?");
        else
            text_add_bytes(out, start, (size_t)(string - start));
    }
}
