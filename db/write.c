// What a run adds to the database.
#include "db/sql.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define NOW "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')"

static int64_t inserted_id(const Store *store) {
    return sqlite3_last_insert_rowid(store->connection);
}

int64_t store_problem_id(Store *store, const char *text) {
    int64_t id = sql_value(store, "SELECT id FROM problems WHERE text = ?", "s", text);
    if (id || store->failed)
        return id;
    Problem problem;
    store->failed = !problem_parse(&problem, text, &store->failure);
    if (store->failed)
        return 0;
    sql_run(store, "INSERT INTO problems (op, text, flops, bytes) VALUES (?, ?, ?, ?)", "ssdd",
            problem.op->name, text, problem_flops(&problem), problem_bytes(&problem));
    id = inserted_id(store);
    store_problem_fields(store, id, &problem);
    return id;
}

static int64_t instance_id(Store *store, const char *provider, const char *name) {
    int64_t id = sql_value(store, "SELECT id FROM instances WHERE provider = ? AND name = ?", "ss",
                           provider, name);
    if (id)
        return id;
    sql_run(store, "INSERT INTO instances (provider, name) VALUES (?, ?)", "ss", provider, name);
    return inserted_id(store);
}

// 0 for no text.
static int64_t text_id(Store *store, const char *text) {
    if (!text || !text[0])
        return 0;
    int64_t id = sql_value(store, "SELECT id FROM texts WHERE text = ?", "s", text);
    if (id)
        return id;
    sql_run(store, "INSERT INTO texts (text) VALUES (?)", "s", text);
    return inserted_id(store);
}

int64_t microseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void find_device(Store *store, const Device *device) {
    store->device =
        sql_value(store, "SELECT id FROM devices WHERE arch = ? AND cu_count = ? AND name = ?",
                  "sis", device->arch, (int64_t)device->cu_count, device->name);
}

bool store_look_at(Store *store, const Device *device, Error *error) {
    find_device(store, device);
    return sql_finish(store, error);
}

static void name_run(Store *store, const char *given) {
    uint64_t bits = 0;
    sqlite3_randomness(sizeof bits, &bits);
    snprintf(store->run_id, sizeof store->run_id, "%016" PRIx64, bits);
    if (given)
        COPY_STRING(store->run_id, given);
}

const char *store_run_id(const Store *store) {
    return store->run_id;
}

static void add_library(Store *store, const LibraryVersion *library) {
    sql_run(store,
            "INSERT OR IGNORE INTO run_libraries"
            " SELECT ?1, ?2, ?3, ?4, max(?5, coalesce(max(seen_at) + 1, 0))"
            " FROM run_libraries WHERE provider = ?2 AND device_id = ?4",
            "issii", store->run, library->provider, library->version, store->device,
            microseconds_now());
}

bool store_begin_run(Store *store, const RunDescription *run, Error *error) {
    const Device *device = run->device;
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    name_run(store, run->run_id);
    store_forget_descriptors(store);
    sql_begin(store);
    sql_run(store, "INSERT OR IGNORE INTO devices (arch, cu_count, name) VALUES (?, ?, ?)", "sis",
            device->arch, (int64_t)device->cu_count, device->name);
    find_device(store, device);
    sql_run(store,
            "INSERT INTO run_log (started_at, run_id, device_id, tag, host, backend, driver,"
            " compiler, libraries, version, cache, seed, timeout_s, kernel_folders,"
            " load, try, tolerance)"
            " VALUES (" NOW ","
            " ?, ?, ?, ?, ?, nullif(?, ''), ?, nullif(?, ''), ?, ?, ?, nullif(?, 0), ?,"
            " coalesce(?, 'burst'), coalesce(?, 'likely'), coalesce(nullif(?, 0), 1))",
            "sissssssssidsssd", store->run_id, store->device, run->tag, host, device->backend,
            device->driver, run->compiler, run->libraries, GFXTUNE_VERSION, run->cache, run->seed,
            run->timeout_seconds, run->kernel_folders, run->load, run->tried, run->tolerance);
    store->run = inserted_id(store);
    for (size_t i = 0; i < run->version_count; i++)
        add_library(store, &run->versions[i]);
    return sql_finish(store, error);
}

bool store_adoptions(Store *store, const Strings *problems, Error *error) {
    sql_begin(store);
    for (size_t i = 0; i < problems->count; i++)
        sql_run(store,
                "INSERT OR IGNORE INTO adoptions SELECT trial_id, ? FROM newest_finals"
                " WHERE device_id = ? AND problem = ? AND trial_id IS NOT NULL",
                "iis", store->run, store->device, problems->items[i]);
    return sql_finish(store, error);
}

bool store_finish_run(Store *store, Error *error) {
    sql_begin(store);
    sql_run(store, "UPDATE run_log SET finished_at = " NOW " WHERE id = ?", "i", store->run);
    return sql_finish(store, error);
}

bool store_ceilings(Store *store, const Ceiling *ceilings, size_t count, Error *error) {
    sql_begin(store);
    for (size_t i = 0; i < count; i++)
        if (isfinite(ceilings[i].rate) && ceilings[i].rate > 0)
            sql_run(store,
                    "INSERT INTO run_ceilings VALUES (?, ?, ?, ?)"
                    " ON CONFLICT (run, name) DO UPDATE SET rate = max(rate, excluded.rate)",
                    "isid", store->run, ceilings[i].name, store->device, ceilings[i].rate);
    return sql_finish(store, error);
}

static void add_finalist(Store *store, int64_t trial, int64_t instance, int64_t place,
                         bool is_default) {
    sql_run(store, "INSERT INTO finalists VALUES (?, ?, nullif(?, 0), ?)", "iiii", trial, instance,
            place, (int64_t)is_default);
}

static void add_measurement(Store *store, int64_t trial, const Measurement *m) {
    int64_t instance = instance_id(store, m->provider, m->instance);
    int64_t fingerprint = text_id(store, m->fingerprint), detail = text_id(store, m->detail);
    sql_run(store, "INSERT INTO measurements VALUES (?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?)",
            "iiiiiddidi", trial, instance, fingerprint, (int64_t)m->status, detail, m->time_us,
            m->spread, (int64_t)m->samples, m->max_error, m->workspace_bytes);
    if (m->place)
        add_finalist(store, trial, instance, m->place, m->is_default);
    if (m->erratic)
        sql_run(store,
                "INSERT OR IGNORE INTO erratic SELECT device_id, ?, ?, problem_id FROM trials"
                " WHERE id = ?",
                "iii", instance, fingerprint, trial);
    store_instance_parameters(store, instance, m->provider, m->instance);
}

static int64_t add_trial(Store *store, const Trial *trial, bool ranked) {
    static const CardReading unknown = {NAN, NAN, NAN, NAN};
    const CardReading *card = trial->reading ? trial->reading : &unknown;
    sql_run(store,
            "INSERT INTO trials SELECT NULL, ?1, ?2, ?3,"
            " max(?4, coalesce(max(finished_at) + 1, 0)), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?"
            " FROM trials WHERE device_id = ?2 AND problem_id = ?3",
            "iiiiidddidddsd", store->run, store->device, store_problem_id(store, trial->problem),
            microseconds_now(), (int64_t)ranked, trial->seconds, trial->control_us,
            trial->control_spread, (int64_t)trial->card, card->clock_mhz, card->memory_clock_mhz,
            card->temperature_c, card->knows_throttling ? card->throttling : NULL,
            card->other_users);
    return inserted_id(store);
}

bool store_trial(Store *store, const Trial *trial, Error *error) {
    bool ranked = false;
    for (size_t i = 0; i < trial->measurement_count; i++)
        ranked |= trial->measurements[i].place > 0;
    sql_begin(store);
    int64_t id = add_trial(store, trial, ranked);
    for (size_t i = 0; i < trial->version_count; i++)
        add_library(store, &trial->versions[i]);
    for (size_t i = 0; i < trial->measurement_count; i++)
        add_measurement(store, id, &trial->measurements[i]);
    for (size_t i = 0; ranked && i < trial->owed_count; i++) {
        const PastResult *owed = trial->owed_finals[i];
        add_finalist(store, id, instance_id(store, owed->provider, owed->instance), 0, false);
    }
    sql_run(store,
            "INSERT OR IGNORE INTO erratic SELECT * FROM contradictions"
            " WHERE device_id = ? AND problem_id = ?",
            "ii", store->device, store_problem_id(store, trial->problem));
    if (store->failed)
        store_forget_descriptors(store); // which remember rows that are about to be rolled back
    return sql_finish(store, error);
}
