// Takes one problem at a time from its list of instances to a stored ranking.
#ifndef GFXTUNE_SEARCH_SEARCH_H
#define GFXTUNE_SEARCH_SEARCH_H

#include "search/runner.h"

typedef struct {
    Strings providers, instances; // names and globs; empty for all
    bool full, hot, retune, skip_verify;
    gfxtune_init init; // what is timed
    int64_t seed;
} SearchSettings;

// Set the settings and the runner's first members, and zero the rest.
typedef struct {
    SearchSettings settings;
    Runner runner;
    Store *store; // NULL stores nothing

    const Provider **providers; // those that are wanted and installed
    size_t provider_count;
    Text compiler, libraries;
} Search;

// Starts the worker and opens the providers, so that a mistake in a descriptor shows at once.
bool search_open(Search *search, Error *error);
// Opens the database and begins a run in it.
bool search_record_in(Search *search, const char *path, const char *tag, Error *error);
void search_close(Search *search);

// Appends the wanted providers' instances. `problem` may be NULL.
bool search_list(Search *search, const char *problem, Candidates *candidates, Error *error);

// Leaves what became of each instance in `candidates`. None is `chosen` if there was nothing to do.
bool search_problem(Search *search, const char *problem, Candidates *candidates, Error *error);

#endif
