// A launch plan: what one instance of a family does for one problem, held as plain data.
#ifndef GFXTUNE_FAMILY_PLAN_H
#define GFXTUNE_FAMILY_PLAN_H

#include "family/calling.h"
#include "family/family.h"
#include "ops/call.h"

typedef struct {
    const char *entry;
    LaunchShape shape;
    int first_passed, passed_count; // with none, it takes the operation's struct
    void *kernel;                   // set by plan_resolve
} PlannedLaunch;

typedef struct {
    bool used; // the kernel gets zeros for one that is not
    int argument;
    int64_t workspace_offset; // -1 when it describes the argument
    TensorMapShape shape;
} PlannedMap;

typedef struct {
    int64_t workspace_bytes, clear_bytes;
    PlannedLaunch launches[MAX_LAUNCHES];
    int launch_count;
    // The launches' `arguments`: each is its word, plus the pointer at its source unless that is
    // -1.
    int64_t words[MAX_PASSED];
    int16_t sources[MAX_PASSED];
    int passed_count;
    gfxtune_output output;
    // Every launch gets them, encoded, in front of the operation's arguments.
    PlannedMap maps[MAX_TENSOR_MAPS];
    int map_count;
} Plan;

// Whether `worth_trying` is believed by default. It is only on archs where we have measured it.
bool trusts_guesses(const char *arch);
void set_device_variables(const Device *device, Number variables[VARIABLE_COUNT]);

// These fail, with the reason, when the instance is unlikely to win, or does not apply.
bool plan_is_likely(const Family *family, const Number variables[VARIABLE_COUNT], Error *error);
bool plan_make(Plan *plan, const Family *family, const Number variables[VARIABLE_COUNT],
               Error *error);
bool plan_resolve(Plan *plan, const Backend *backend, void *module, Error *error);
// `call` is already bound to `workspace`.
bool plan_enqueue(const Plan *plan, const Backend *backend, const Call *call, void *workspace,
                  Error *error);

#endif
