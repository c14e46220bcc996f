// Some tables give one instance to several problems, as a server's does to both products of an
// expert layer. Only finalists' times can be compared, so the instances that could be best over all
// of those problems are nominated for a new final in each.
#ifndef GFXTUNE_SEARCH_NOMINEES_H
#define GFXTUNE_SEARCH_NOMINEES_H

#include "search/candidate.h"

typedef struct {
    const char *problem;
    const Provider *provider;
    char *instance;
} Nominee;

typedef struct {
    Nominee *items;
    size_t count;
} Nominees;

// Adds none for problems whose finals already hold each other's leaders. It borrows their texts.
bool nominees_find(Nominees *nominees, Store *store, const Provider *provider,
                   const char *const *problems, size_t problem_count, Error *error);
void nominees_mark(const Nominees *nominees, const char *problem, Candidates *candidates);
void nominees_free(Nominees *nominees);

#endif
