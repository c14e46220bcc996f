// Each instance's parameters, for `instance_params`. An instance's name spells them out, as in
// gemm_matrix.BM128.BN64, but leaves out those at their defaults: the descriptor has these.
#include "base/memory.h"
#include "db/sql.h"
#include "family/family.h"

#include <stdlib.h>
#include <string.h>

struct Descriptors {
    Families *lists; // the built-in families, then those of each user's folder, newest first
    size_t list_count;
    bool *described; // by instance id
    size_t described_count;
};

// A folder that is gone or broken costs its instances only their defaults.
static void add_folder(Descriptors *descriptors, const char *folder) {
    Error ignored;
    families_read(APPEND(descriptors->lists, descriptors->list_count), folder, &ignored);
}

// With no run, as in an upgrade, the folders of every run are read.
static void read_descriptors(Store *store, Descriptors *descriptors) {
    add_folder(descriptors, NULL);
    Strings folders = {0};
    sqlite3_stmt *query = sql_query(store,
                                    "SELECT kernel_folders FROM run_log WHERE ? IN (0, id)"
                                    " AND kernel_folders IS NOT NULL"
                                    " GROUP BY 1 ORDER BY max(started_at) DESC",
                                    "i", store->run);
    while (sql_step(store, query))
        strings_add_split(&folders, (const char *)sqlite3_column_text(query, 0), '\n');
    for (size_t i = 0; i < folders.count; i++)
        add_folder(descriptors, folders.items[i]);
    strings_free(&folders);
}

static const Family *find_family(Store *store, const char *provider, const char *name) {
    Descriptors *descriptors = store->descriptors;
    if (!descriptors->list_count)
        read_descriptors(store, descriptors);
    for (size_t i = 0; i < descriptors->list_count; i++) {
        const Families *list = &descriptors->lists[i];
        for (size_t j = 0; equal(provider, i ? "user" : "gfxtune") && j < list->count; j++)
            if (equal(list->items[j]->name, name))
                return list->items[j];
    }
    return NULL;
}

static void add_parameters(Store *store, int64_t id, const char *provider, const Strings *words) {
    static const char insert[] = "INSERT OR IGNORE INTO instance_parameters VALUES (?, ?, ?)";
    for (size_t i = 1; i < words->count; i++) {
        char *word = words->items[i];
        size_t length = strcspn(word, "0123456789");
        if (!length || !word[length])
            continue;
        int64_t value = strtoll(word + length, NULL, 10);
        word[length] = '\0';
        sql_run(store, insert, "isi", id, word, value);
    }
    const Family *family = find_family(store, provider, words->items[0]);
    for (int i = 0; family && i < family->parameter_count; i++)
        if (family->parameters[i].unnamed >= 0)
            sql_run(store, insert, "isi", id, family->parameters[i].name,
                    family->parameters[i].unnamed);
}

// Once in each run, and not only for a new instance, as its family may have gained a parameter.
void store_instance_parameters(Store *store, int64_t id, const char *provider, const char *name) {
    bool is_server = starts_with(name, "vllm.BLOCK_") || starts_with(name, "sglang.BLOCK_");
    if (id <= 0 || !(equal(provider, "gfxtune") || equal(provider, "user") || is_server))
        return;
    if (!store->descriptors)
        store->descriptors = allocate(1, sizeof *store->descriptors);
    Descriptors *descriptors = store->descriptors;
    while (descriptors->described_count <= (size_t)id)
        *APPEND(descriptors->described, descriptors->described_count) = false;
    if (descriptors->described[id])
        return;
    descriptors->described[id] = true;
    Strings words = {0};
    strings_add_split(&words, name, '.');
    if (words.count)
        add_parameters(store, id, provider, &words);
    strings_free(&words);
}

void store_fill_parameters(Store *store) {
    sqlite3_stmt *query = sql_query(store,
                                    "SELECT id, provider, name FROM instances i WHERE NOT EXISTS ("
                                    " SELECT 1 FROM instance_parameters WHERE instance_id = i.id)",
                                    "");
    while (sql_step(store, query)) {
        char *provider = column_string(query, 1), *name = column_string(query, 2);
        store_instance_parameters(store, sqlite3_column_int64(query, 0), provider, name);
        free(provider);
        free(name);
    }
    store_forget_descriptors(store);
}

void store_forget_descriptors(Store *store) {
    Descriptors *descriptors = store->descriptors;
    if (!descriptors)
        return;
    for (size_t i = 0; i < descriptors->list_count; i++)
        families_free(&descriptors->lists[i]);
    free(descriptors->lists);
    free(descriptors->described);
    free(descriptors);
    store->descriptors = NULL;
}
