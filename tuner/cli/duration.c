#include "cli/duration.h"

#include "base/memory.h"
#include "base/number.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    char letter;
    double seconds;
} units[] = {{'d', 86400}, {'h', 3600}, {'m', 60}, {'s', 1}};

static bool parse_amount(const char *text, size_t length, double *amount) {
    char *number = formatted("%.*s", (int)length, text);
    Error ignored;
    bool ok = parse_real(number, amount, &ignored);
    free(number);
    return ok;
}

bool parse_duration(const char *text, double *seconds, Error *error) {
    static const char digits[] = "0123456789.";
    const char *at = text;
    double amount = 0;
    *seconds = 0;
    if (!text[strspn(text, digits)] && parse_amount(text, strlen(text), seconds))
        return true;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        size_t length = strspn(at, digits);
        if (at[length] == units[i].letter && parse_amount(at, length, &amount)) {
            *seconds += amount * units[i].seconds;
            at += length + 1;
        }
    }
    return (at > text && !*at) ||
           fail(error, EXIT_USAGE, "'%s' is not a time such as 45s, 90m, 1h30m or 2d", text);
}

char *duration_text(double seconds) {
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && seconds < 2 * units[unit].seconds)
        unit++;
    double amount = seconds / units[unit].seconds;
    return formatted("%.*f%c", amount < 10, amount, units[unit].letter);
}
