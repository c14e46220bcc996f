// Growing strings and lists of strings. A zeroed one is empty.
#ifndef GFXTUNE_BASE_TEXT_H
#define GFXTUNE_BASE_TEXT_H

#include "base/error.h"

#include <stddef.h>

typedef struct {
    char *data; // may hold NUL bytes, and always ends with one
    size_t length, capacity;
} Text;

void text_add_bytes(Text *text, const void *bytes, size_t count);
void text_add(Text *text, const char *string);
void text_add_capitals(Text *text, const char *string);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
const char *text_string(const Text *text);
void text_clear(Text *text);
void text_free(Text *text);
// Hands the string to the caller and leaves the text empty.
char *text_take(Text *text);

char *formatted(const char *format, ...) PRINTF_LIKE(1);

// Copies as much as fits.
void copy_string(char *to, size_t size, const char *from);
#define COPY_STRING(array, from) copy_string(array, sizeof(array), from)

bool equal(const char *left, const char *right);
bool starts_with(const char *string, const char *start);
bool ends_with(const char *string, const char *end);

typedef struct {
    char **items;
    size_t count;
} Strings;

void strings_add(Strings *list, const char *string);
void strings_add_split(Strings *list, const char *joined, char separator);
bool strings_contain(const Strings *list, const char *string);
bool strings_match_glob(const Strings *globs, const char *string);
void strings_free(Strings *list);

// Local variables of these types are freed on every way out of their scope.
#define ScopedText __attribute__((cleanup(text_free))) Text
#define ScopedStrings __attribute__((cleanup(strings_free))) Strings
#define ScopedString __attribute__((cleanup(string_free))) char *
void string_free(char **string);

#endif
