// The table's layout, and the search in it: a hash table of tuned problems, then the chooser.
#ifndef GFXTUNE_RUNTIME_FIND_H
#define GFXTUNE_RUNTIME_FIND_H

#include "export/runtime/scope.h"

typedef struct {
    const char *instance; // NULL when the table has no answer
    int exact;            // this very problem was tuned, on this very device
    double time_us;       // an estimate unless exact, and 0 if the instance was never timed
    size_t workspace_bytes;
    const char *provider;
    int parameter_count; // 0 for a library's solution
    const char *const *parameter_names;
    const int32_t *parameter_values;
} gfxtune_match;

// The value of one of the instance's parameters, or -1 if it has none of that name.
static inline int32_t gfxtune_parameter(gfxtune_match match, const char *name) {
    for (int i = 0; name && i < match.parameter_count; i++)
        if (strcmp(match.parameter_names[i], name) == 0)
            return match.parameter_values[i];
    return -1;
}

typedef struct {
    const char *arch;
    int cu_count;
    int reported_count; // on RDNA the runtime counts pairs of compute units
    const char *name;
    int64_t traits[GFXTUNE_TRAITS];
} gfxtune_device_row;

typedef struct {
    // Sets `failed` when the instance with these parameters cannot run the problem.
    void (*plan)(gfxtune_scope *s, const int32_t *parameters, gfxtune_plan *plan);
    const char *entries[GFXTUNE_LAUNCHES];
} gfxtune_family;

typedef struct {
    const char *provider, *name;
    const gfxtune_family *family; // NULL when it may be given only for the problems that it won
    const int32_t *parameters;
    const char *const *parameter_names;
    int parameter_count;
    int device;
    int least_align;     // of a problem that was not tuned
    unsigned operands;   // a bit for each tensor that its epilogue reads
    uint64_t unverified; // the features of a problem for which it may not be chosen
} gfxtune_instance;

typedef struct {
    int instance, key_length;
    double time_us;
    int64_t workspace_bytes;
} gfxtune_solution;

// Problems of one device that run the same compiled code: their types, layout and epilogue agree.
typedef struct {
    int device;
    uint64_t signature;
    int first_instance; // its candidates stand together
    gfxtune_chooser chooser;
} gfxtune_variant;

// One operation's.
typedef struct {
    const gfxtune_device_row *devices;
    int device_count;
    const gfxtune_instance *instances;
    int64_t workspace_limit;
    int align_slot;
    // Checks the problem, sets the derived values and the work, and gives the signature.
    uint64_t (*derive)(gfxtune_scope *s, int64_t *work);
    const int64_t *keys; // evenly spaced, so that one can be fetched while its solution is
    int key_spacing;
    const gfxtune_solution *solutions;
    const int32_t *buckets; // a solution's number, from 1
    uint64_t bucket_mask;
    const gfxtune_variant *variants;
    int variant_count;
} gfxtune_table;

// A device's number is its row, plus this times its compute units if they are not the row's.
enum { GFXTUNE_BORROWED = 4096, GFXTUNE_MOST_CUS = 65536 };

static inline uint64_t gfxtune_hash(const int64_t *values, int count) {
    uint64_t hash = 0;
    for (int i = 0; i < count; i++)
        hash = ((hash << 23 | hash >> 41) + (uint64_t)values[i] + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static inline int gfxtune_has_arch(const gfxtune_device_row *row, const char *arch) {
    size_t length = arch ? strcspn(arch, ":") : 0;
    return arch && strlen(row->arch) == length && strncmp(row->arch, arch, length) == 0;
}

static inline int gfxtune_find_device(const gfxtune_device_row *rows, int row_count,
                                      const char *arch, int count, const char *name) {
    int found = -1;
    for (int i = 0; i < row_count; i++) {
        if (!gfxtune_has_arch(&rows[i], arch) || (name && strcmp(rows[i].name, name) != 0))
            continue;
        if (rows[i].reported_count == count)
            return i;
        if (rows[i].cu_count == count && found < 0)
            found = i;
    }
    return found;
}

static inline int gfxtune_borrow_device(const gfxtune_device_row *rows, int row_count,
                                        const char *arch, int count, const char *name) {
    int found = gfxtune_find_device(rows, row_count, arch, count, name), least = INT32_MAX;
    if (found >= 0 || count < 1 || count > GFXTUNE_MOST_CUS)
        return found;
    for (int i = 0; i < row_count; i++) {
        int cu_count = rows[i].reported_count < rows[i].cu_count ? 2 * count : count;
        int gap = (int)gfxtune_most(rows[i].cu_count - cu_count, cu_count - rows[i].cu_count);
        if (gfxtune_has_arch(&rows[i], arch) && (!name || strcmp(rows[i].name, name) == 0) &&
            gap < least) {
            least = gap;
            found = i + GFXTUNE_BORROWED * cu_count;
        }
    }
    return found;
}

static inline void gfxtune_begin(gfxtune_scope *s, int device) {
    s->key[0] = device;
    s->key_length = 1;
    s->features = 0;
    s->failed = 0;
}

static inline const gfxtune_solution *gfxtune_find_exact(const gfxtune_table *table,
                                                         const gfxtune_scope *s) {
    for (uint64_t at = gfxtune_hash(s->key, s->key_length); table->buckets; at++) {
        int32_t number = table->buckets[at & table->bucket_mask];
        if (!number)
            break;
        const gfxtune_solution *solution = &table->solutions[number - 1];
        const int64_t *key = table->keys + (ptrdiff_t)(number - 1) * table->key_spacing;
        int same = 0;
        while (same < s->key_length && same < table->key_spacing && key[same] == s->key[same])
            same++;
        if (same == s->key_length && same == solution->key_length)
            return solution;
    }
    return NULL;
}

// Readies the scope for plans, and gives the problem's variant or NULL.
static inline const gfxtune_variant *gfxtune_find_variant(const gfxtune_table *table,
                                                          gfxtune_scope *s, int64_t *work) {
    int row = (int)(s->key[0] % GFXTUNE_BORROWED);
    if (s->key[0] < 0 || row >= table->device_count || !table->derive)
        return NULL;
    memcpy(s->traits, table->devices[row].traits, sizeof s->traits);
    if (s->key[0] >= GFXTUNE_BORROWED)
        s->traits[GFXTUNE_CU_COUNT] = s->key[0] / GFXTUNE_BORROWED;
    uint64_t signature = table->derive(s, work);
    for (int i = 0; i < table->variant_count && !s->failed; i++)
        if (table->variants[i].signature == signature && table->variants[i].device == row)
            return &table->variants[i];
    return NULL;
}

static inline int gfxtune_make_plan(const gfxtune_instance *instance, gfxtune_scope *s,
                                    gfxtune_plan *plan) {
    s->failed = plan->is_unlikely = plan->launch_count = plan->map_count = 0;
    plan->output.run = plan->passed_count = 0;
    instance->family->plan(s, instance->parameters, plan);
    return !s->failed;
}

typedef struct {
    gfxtune_scope *scope;
    const gfxtune_instance *candidates;
    int64_t align, workspace_limit;
} gfxtune_question;

static inline int gfxtune_applies(void *context, gfxtune_choice *choice) {
    const gfxtune_question *question = (const gfxtune_question *)context;
    const gfxtune_instance *instance = &question->candidates[choice->candidate];
    gfxtune_plan plan;
    if (question->align < instance->least_align ||
        question->scope->features & instance->unverified ||
        !gfxtune_make_plan(instance, question->scope, &plan))
        return 0;
    choice->workspace_bytes = plan.workspace_bytes;
    return (choice->is_proven || !plan.is_unlikely) &&
           plan.workspace_bytes <= question->workspace_limit;
}

// `instance` is -1 for none. A key_length marks an exact solution.
static inline gfxtune_solution gfxtune_solve(const gfxtune_table *table, gfxtune_scope *s,
                                             int64_t workspace_limit) {
    const gfxtune_solution *exact = gfxtune_find_exact(table, s);
    if (exact && exact->workspace_bytes <= workspace_limit)
        return *exact;
    gfxtune_solution solution = {-1, 0, 0, 0};
    int64_t work[GFXTUNE_FEATURES];
    const gfxtune_variant *variant = gfxtune_find_variant(table, s, work);
    if (!variant)
        return solution;
    gfxtune_question question = {s, table->instances + variant->first_instance,
                                 s->slots[table->align_slot],
                                 gfxtune_least(workspace_limit, table->workspace_limit)};
    gfxtune_choice choice = gfxtune_choose(&variant->chooser, work, s->traits[GFXTUNE_CU_COUNT],
                                           gfxtune_applies, &question);
    if (choice.candidate >= 0)
        solution.instance = variant->first_instance + choice.candidate;
    solution.time_us = choice.time_us;
    solution.workspace_bytes = choice.workspace_bytes;
    return solution;
}

static inline gfxtune_match gfxtune_match_of(const gfxtune_table *table,
                                             gfxtune_solution solution) {
    gfxtune_match match = {NULL,
                           solution.key_length > 0,
                           solution.time_us,
                           (size_t)solution.workspace_bytes,
                           NULL,
                           0,
                           NULL,
                           NULL};
    if (solution.instance >= 0) {
        const gfxtune_instance *instance = &table->instances[solution.instance];
        match.instance = instance->name;
        match.provider = instance->provider;
        match.parameter_count = instance->parameter_count;
        match.parameter_names = instance->parameter_names;
        match.parameter_values = instance->parameters;
    }
    return match;
}

#endif
