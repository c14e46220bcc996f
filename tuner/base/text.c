#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reserve(Text *text, size_t extra) {
    if (text->data && text->length + extra < text->capacity)
        return;
    text->capacity = 2 * (text->length + extra) + 32;
    text->data = reallocate(text->data, text->capacity);
}

void text_add_bytes(Text *text, const void *bytes, size_t count) {
    reserve(text, count);
    memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_add_capitals(Text *text, const char *string) {
    for (; *string; string++)
        text_add_bytes(text, &(char){(char)toupper((unsigned char)*string)}, 1);
}

__attribute__((format(printf, 2, 0))) static void add_formatted(Text *text, const char *format,
                                                                va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    reserve(text, 0);
    size_t room = text->capacity - text->length;
    size_t count = (size_t)vsnprintf(text->data + text->length, room, format, arguments);
    if (count >= room) {
        reserve(text, count);
        vsnprintf(text->data + text->length, count + 1, format, again);
    }
    va_end(again);
    text->length += count;
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_formatted(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

void text_clear(Text *text) {
    text->length = 0;
    if (text->data)
        text->data[0] = '\0';
}

void text_free(Text *text) {
    free(text->data);
    *text = (Text){0};
}

char *text_take(Text *text) {
    char *string = duplicate(text_string(text));
    text_free(text);
    return string;
}

char *formatted(const char *format, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    add_formatted(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

void copy_string(char *to, size_t size, const char *from) {
    size_t length = strnlen(from, size - 1);
    memmove(to, from, length);
    to[length] = '\0';
}

bool equal(const char *left, const char *right) {
    return strcmp(left, right) == 0;
}

bool starts_with(const char *string, const char *start) {
    return strncmp(string, start, strlen(start)) == 0;
}

bool ends_with(const char *string, const char *end) {
    size_t length = strlen(string), end_length = strlen(end);
    return length >= end_length && equal(string + length - end_length, end);
}

void strings_add(Strings *list, const char *string) {
    *APPEND(list->items, list->count) = duplicate(string);
}

void strings_add_split(Strings *list, const char *joined, char separator) {
    for (const char *at = joined;;) {
        const char *end = strchrnul(at, separator);
        *APPEND(list->items, list->count) = formatted("%.*s", (int)(end - at), at);
        if (!*end)
            return;
        at = end + 1;
    }
}

bool strings_contain(const Strings *list, const char *string) {
    for (size_t i = 0; i < list->count; i++)
        if (equal(list->items[i], string))
            return true;
    return false;
}

bool strings_match_glob(const Strings *globs, const char *string) {
    for (size_t i = 0; i < globs->count; i++)
        if (fnmatch(globs->items[i], string, 0) == 0)
            return true;
    return false;
}

void strings_free(Strings *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free((void *)list->items);
    *list = (Strings){0};
}

void string_free(char **string) {
    free(*string);
}
