// Judges how winners' times moved between two snapshots. docs/nightly.md explains the rules.
#ifndef GFXTUNE_DIFF_CHANGES_H
#define GFXTUNE_DIFF_CHANGES_H

#include "db/snapshot.h"

typedef enum {
    CHANGE_CARD_SLOWER,
    CHANGE_VANISHED,
    CHANGE_SLOWER,
    CHANGE_PROVIDER_SLOWER, // these compare a provider with itself, when the lead has changed hands
    CHANGE_PROVIDER_STEADY,
    CHANGE_PROVIDER_FASTER,
    CHANGE_INCONCLUSIVE,
    CHANGE_CARD_FASTER,
    CHANGE_FASTER,
    CHANGE_ADDED,
    CHANGE_UNCHANGED,
    CHANGE_KIND_COUNT
} ChangeKind;

// Ratios are new over old, and NaN where a side is missing. A whole card's are medians.
typedef struct {
    ChangeKind kind;
    const Place *place;
    const Standing *old, *new; // NULL where there is none, and for a whole card
    double ratio, control_ratio;
    double noise; // the share by which the time may move without meaning anything
    const char *detail;
} Change;

typedef struct {
    Change *items;
    size_t count;
} Changes;

const char *change_name(ChangeKind kind);

static inline bool is_regression(ChangeKind kind) {
    return kind <= CHANGE_PROVIDER_SLOWER;
}

// A move by less than `least_noise` never counts. Free the items, which borrow from the snapshots.
Changes find_changes(const Snapshot *old, const Snapshot *new, double least_noise);

#endif
