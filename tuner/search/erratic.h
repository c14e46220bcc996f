// The instances that have been both right and wrong on one problem of the device. Such an instance
// may pass anywhere by luck, so it is barred from every problem until its code changes.
#ifndef GFXTUNE_SEARCH_ERRATIC_H
#define GFXTUNE_SEARCH_ERRATIC_H

#include "search/candidate.h"

typedef struct ErraticList ErraticList;

// Creates the list if it is NULL, brings it up to date and notes each later addition. Other
// threads may consult an existing list meanwhile.
bool erratic_list_read(ErraticList **list, Store *store, Error *error);
// These accept NULL, which is an empty list.
bool erratic_list_bars(ErraticList *list, const Candidate *candidate);
bool erratic_list_has_any(const ErraticList *list, const Winners *winners);
size_t erratic_list_count(const ErraticList *list);
void erratic_list_free(ErraticList *list);

#endif
