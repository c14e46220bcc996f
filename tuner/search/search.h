// The devices of one kind, the providers that serve them and the database that they report to.
#ifndef GFXTUNE_SEARCH_SEARCH_H
#define GFXTUNE_SEARCH_SEARCH_H

#include "search/erratic.h"
#include "search/nominees.h"
#include "search/runner.h"

typedef enum { RETUNE_NOTHING, RETUNE_FINALISTS, RETUNE_ALL } Retune;

typedef struct {
    Strings providers, instances; // names and globs; empty for all
    bool full, hot, burst;
    bool tries_all;    // those that a family's `worth_trying` leaves out too
    bool skip_verify;  // only time
    bool verify_only;  // only verify: no race and no final
    bool verifies_all; // every instance meets the edge values, not only the finalists
    bool as_server;    // set by search_open if a provider is a server's; it holds for all problems
    double tolerance;  // multiplies the allowance for rounding
    Retune retune;
    const char *tag;
    bool resumes;      // what was measured under the tag is not retuned
    gfxtune_init init; // what is timed
    int64_t seed;
    double timeout_seconds; // 0 when none was given
} SearchSettings;

typedef struct {
    LibraryVersion *items;
    size_t count;
} LibraryVersions;

// Set the settings, the runner's first members and any other devices, and zero the rest.
typedef struct {
    SearchSettings settings;
    Runner runner;
    Device *other_devices; // of the runner's kind; the search frees them
    size_t other_count;
    Store *store;             // NULL stores nothing
    const Nominees *nominees; // may be NULL

    const Provider **providers; // those that are wanted and installed
    size_t provider_count;
    Text compiler, libraries;
    LibraryVersions versions;
    ErraticList *erratic; // NULL without a store
} Search;

static inline const char *load_name(const SearchSettings *settings) {
    return settings->burst ? "burst" : "sustained";
}

// A CPU is always timed as it is.
bool search_warms(const SearchSettings *settings, const Device *device);

// Ends the detail of an instance that was left out as unlikely to win.
extern const char left_to_try_all[];

// If it does not, its instances can be listed and compiled ahead, while the device is busy.
static inline bool provider_needs_device(const Provider *provider) {
    return provider->backend || !provider->build;
}

// Starts the worker and opens the providers, so that a mistake in a descriptor shows at once.
bool search_open(Search *search, Error *error);
// Opens the database and begins a run in it. `run_id` is NULL for a new one.
bool search_record_in(Search *search, const char *path, const char *run_id, Error *error);
// Opens the database, if there is one, only to see what is finished.
bool search_look_in(Search *search, const char *path, Error *error);
void search_close(Search *search);

// A library that takes its worker down on being opened is not `available`.
bool search_ask_provider(Runner *runner, const Provider *provider, Reply *reply, Error *error);
// Appends the wanted providers' instances. `problem` may be NULL.
bool search_list(Search *search, const char *problem, Candidates *candidates, Error *error);
// Appends one provider's instances for the runner's problem.
bool search_list_provider(const Search *search, Runner *runner, const Provider *provider,
                          bool wanted, Candidates *candidates, Error *error);

// Why none of the candidates is wanted, or NULL when one is. The caller frees it.
char *search_explain_emptiness(const Search *search, const Candidates *candidates);

// Leaves what became of each instance in `candidates`. None is `chosen` if there was nothing to do.
bool search_problem(Search *search, const char *problem, Candidates *candidates, Error *error);

// `about` is what the provider says of itself; one that says nothing is no library.
void library_versions_add(LibraryVersions *libraries, const Provider *provider, const char *about);
void library_versions_free(LibraryVersions *libraries);

#endif
