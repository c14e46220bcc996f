#include "workload/pattern.h"

#include "base/memory.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

typedef struct {
    const char *pattern;
    pcre2_code *code;
    pcre2_match_data *match;
} Compiled;

static const Compiled *compiled(const char *pattern) {
    static Compiled table[251]; // several times as many as there are patterns
    size_t slot = (uintptr_t)pattern % COUNT_OF(table);
    while (table[slot].pattern && table[slot].pattern != pattern)
        slot = (slot + 1) % COUNT_OF(table);
    if (!table[slot].pattern) {
        pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_CASELESS,
                                         &(int){0}, &(size_t){0}, NULL);
        if (!code)
            abort();
        pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
        table[slot] = (Compiled){pattern, code, pcre2_match_data_create_from_pattern(code, NULL)};
    }
    return &table[slot];
}

const size_t *pattern_find(const char *pattern, const char *text, size_t length, size_t from) {
    const Compiled *regex = compiled(pattern);
    int found = pcre2_match(regex->code, (PCRE2_SPTR)text, length, from, 0, regex->match, NULL);
    return found > 0 ? pcre2_get_ovector_pointer(regex->match) : NULL;
}

bool matches(const char *pattern, const char *text) {
    return pattern_find(pattern, text, strlen(text), 0) != NULL;
}

void pattern_replace(const char *pattern, char *text, const char *replacement) {
    const Compiled *regex = compiled(pattern);
    size_t room = strlen(text) + 1;
    ScopedString result = reallocate(NULL, room);
    uint32_t options = PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY;
    if (pcre2_substitute(regex->code, (PCRE2_SPTR)text, room - 1, 0, options, regex->match, NULL,
                         (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED, (PCRE2_UCHAR *)result,
                         &room) > 0)
        memcpy(text, result, room + 1);
}
