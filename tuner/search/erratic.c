#include "search/erratic.h"

#include "base/memory.h"
#include "base/progress.h"
#include "db/verdicts.h"

#include <pthread.h>
#include <stdlib.h>

struct ErraticList {
    pthread_mutex_t lock;
    ErraticInstance *items;
    size_t count;
};

// A NULL fingerprint matches any.
static bool contains(const ErraticList *list, const char *provider, const char *instance,
                     const char *fingerprint) {
    for (size_t i = 0; i < list->count; i++) {
        const ErraticInstance *item = &list->items[i];
        if ((!fingerprint || equal(item->fingerprint, fingerprint)) &&
            equal(item->instance, instance) && equal(item->provider, provider))
            return true;
    }
    return false;
}

bool erratic_list_read(ErraticList **list, Store *store, Error *error) {
    ErraticInstance *items = NULL;
    size_t count = 0;
    if (!store_erratic_instances(store, &items, &count, error)) {
        erratic_instances_free(items, count);
        return false;
    }
    for (size_t i = 0; *list && i < count; i++)
        if (!contains(*list, items[i].provider, items[i].instance, items[i].fingerprint))
            note("gfxtune: %s has been both right and wrong on %s, so it wins nowhere on this "
                 "device until its code changes",
                 items[i].instance, items[i].problem);
    if (!*list) {
        *list = allocate(1, sizeof **list);
        pthread_mutex_init(&(*list)->lock, NULL);
    }
    ErraticList *known = *list;
    pthread_mutex_lock(&known->lock);
    erratic_instances_free(known->items, known->count);
    known->items = items;
    known->count = count;
    pthread_mutex_unlock(&known->lock);
    return true;
}

bool erratic_list_bars(ErraticList *list, const Candidate *candidate) {
    if (!list)
        return false;
    pthread_mutex_lock(&list->lock);
    bool found = contains(list, candidate->provider->name, candidate->instance.name,
                          candidate->instance.fingerprint);
    pthread_mutex_unlock(&list->lock);
    return found;
}

bool erratic_list_has_any(const ErraticList *list, const Winners *winners) {
    for (size_t i = 0; list && i < winners->count; i++)
        if (contains(list, winners->items[i].provider, winners->items[i].instance, NULL))
            return true;
    return false;
}

size_t erratic_list_count(const ErraticList *list) {
    return list ? list->count : 0;
}

void erratic_list_free(ErraticList *list) {
    if (!list)
        return;
    erratic_instances_free(list->items, list->count);
    pthread_mutex_destroy(&list->lock);
    free(list);
}
