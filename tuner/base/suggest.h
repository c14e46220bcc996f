// Refuses an unknown word and names the nearest valid one.
#ifndef GFXTUNE_BASE_SUGGEST_H
#define GFXTUNE_BASE_SUGGEST_H

#include "base/error.h"

// Set `given`, zero the rest, offer each valid word, then call suggestion_refuse.
typedef struct {
    const char *given;
    char nearest[64];
    int distance;
    int offered;
    char listed[256];
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *word);
// `words` ends with NULL.
void suggestion_offer_all(Suggestion *suggestion, const char *const *words);
void suggestion_refuse(const Suggestion *suggestion, const char *what, Error *error);

// The position of `given` in the NULL-ended `words`, or -1 and an error about an unknown `what`.
int choose_word(const char *given, const char *const *words, const char *what, Error *error);

#endif
