#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool parse_integer(const char *text, int64_t least, int64_t most, int64_t *value, Error *error) {
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    bool has_digits = end != text && !isspace((unsigned char)text[0]);
    // "4.000" may be four thousand, so only one zero may follow the point.
    if (!has_digits || (*end && !equal(end, ".0")))
        return fail(error, EXIT_USAGE, "'%.200s' is not a whole decimal number", text);
    if (*value < least || (errno == ERANGE && *value < 0))
        return fail(error, EXIT_USAGE, "%.200s is too small: the least is %" PRId64, text, least);
    if (errno == ERANGE || *value > most)
        return fail(error, EXIT_USAGE, "%.200s is too large: the most is %" PRId64, text, most);
    return true;
}

bool parse_real(const char *text, double *value, Error *error) {
    char *end = NULL;
    errno = 0;
    *value = strtod(text, &end);
    bool decimal = text[strspn(text, "0123456789+-.eE")] == '\0';
    if (!decimal || end == text || *end || !isfinite(*value))
        return fail(error, EXIT_USAGE, "'%.200s' is not a finite decimal number", text);
    if (errno == ERANGE && *value == 0)
        return fail(error, EXIT_USAGE, "%.200s is too close to 0 to be told from it", text);
    *value += 0.0; // -0 becomes 0
    return true;
}

void text_add_real(Text *text, double value) {
    if (value == trunc(value) && fabs(value) < 1e15) {
        text_printf(text, "%.0f", value);
        return;
    }
    char digits[32];
    for (int precision = 1; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value)
            break;
    }
    text_add(text, digits);
}
