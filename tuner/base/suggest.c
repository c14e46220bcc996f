#include "base/suggest.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 48, MOST_LISTED = 12 };

static int least(int a, int b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Edits between two words, where swapping neighbours counts as one.
static int edit_distance(const char *a, const char *b) {
    int rows = (int)strnlen(a, LONGEST_WORD), columns = (int)strnlen(b, LONGEST_WORD);
    int edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            int best = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                             edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = least(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *word) {
    // A shared first letter breaks ties: people seldom get that one wrong.
    int distance =
        2 * edit_distance(suggestion->given, word) + !same_letter(suggestion->given[0], word[0]);
    if (!suggestion->offered || distance < suggestion->distance) {
        COPY_STRING(suggestion->nearest, word);
        suggestion->distance = distance;
    }
    size_t length = strlen(suggestion->listed);
    snprintf(suggestion->listed + length, sizeof suggestion->listed - length, "%s%s",
             length ? ", " : "", word);
    suggestion->offered++;
}

void suggestion_offer_all(Suggestion *suggestion, const char *const *words) {
    for (; *words; words++)
        suggestion_offer(suggestion, *words);
}

void suggestion_refuse(const Suggestion *suggestion, const char *what, Error *error) {
    error_set(error, EXIT_USAGE, "unknown %s '%.200s'", what, suggestion->given);
    if (suggestion->offered)
        error_append(error, "; did you mean '%s'?", suggestion->nearest);
    if (suggestion->offered > 1 && suggestion->offered <= MOST_LISTED)
        error_append(error, " (one of %s)", suggestion->listed);
}

int choose_word(const char *given, const char *const *words, const char *what, Error *error) {
    for (int i = 0; words[i]; i++)
        if (equal(words[i], given))
            return i;
    Suggestion suggestion = {.given = given};
    suggestion_offer_all(&suggestion, words);
    suggestion_refuse(&suggestion, what, error);
    return -1;
}
