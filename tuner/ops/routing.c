#include "ops/routing.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TIMED, UNEVEN, IN_LAST_GROUPS, FEWEST_LOCAL };

// Stored times depend on the timed routing, so nothing from here to draw_groups may change it.
static uint64_t random_below(uint64_t *state, uint64_t limit) {
    return (uint64_t)((double)(random_next(state) >> 11) * 0x1p-53 * (double)limit) % limit;
}

static uint64_t mixed(uint64_t seed, uint64_t value) {
    seed ^= value;
    return random_next(&seed);
}

static void shuffle(int32_t *order, int64_t count, uint64_t *state) {
    for (int32_t i = 0; i < count; i++) {
        uint64_t other = random_below(state, (uint64_t)i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

// Place i of popularity owns the tickets from starts[i] to starts[i + 1].
static uint64_t *ticket_starts(int64_t count, double skew) {
    uint64_t *starts = allocate((size_t)count + 1, sizeof *starts);
    for (int64_t i = 0; i < count; i++)
        starts[i + 1] = starts[i] + 1 + (uint64_t)(0x1p36 * pow((double)i + 1, -skew));
    return starts;
}

static int32_t owner_of(const uint64_t *starts, int64_t count, uint64_t ticket) {
    int64_t low = 0;
    for (int64_t high = count; high - low > 1;) {
        int64_t middle = (low + high) / 2;
        *(starts[middle] <= ticket ? &low : &high) = middle;
    }
    return (int32_t)low;
}

// Draws without replacement, by stepping over the tickets of the places in `taken`, which rise.
static void draw_places(const RoutingShape *shape, const uint64_t *starts, uint64_t *state,
                        int32_t *taken, int32_t *places) {
    uint64_t left = starts[shape->all_groups];
    for (int64_t slot = 0; slot < shape->top_k; slot++) {
        uint64_t ticket = random_below(state, left);
        int64_t at = 0;
        for (; at < slot && ticket >= starts[taken[at]]; at++)
            ticket += starts[taken[at] + 1] - starts[taken[at]];
        memmove(taken + at + 1, taken + at, (size_t)(slot - at) * sizeof *taken);
        int32_t place = taken[at] = places[slot] = owner_of(starts, shape->all_groups, ticket);
        left -= starts[place + 1] - starts[place];
    }
}

// The order of popularity has a seed without the tokens, so that a rank is about as busy at every
// size of a batch.
static void draw_groups(const RoutingShape *shape, uint64_t seed, int32_t *group_of_pair) {
    uint64_t order_state = mixed(mixed(seed, (uint64_t)shape->groups), (uint64_t)shape->all_groups),
             state = mixed(mixed(order_state, (uint64_t)shape->tokens), (uint64_t)shape->top_k);
    uint64_t *starts = ticket_starts(shape->all_groups, shape->skew);
    int32_t *by_popularity = allocate((size_t)shape->all_groups, sizeof *by_popularity),
            *taken = allocate((size_t)shape->top_k, sizeof *taken);
    for (bool any_local = false; !any_local;) {
        shuffle(by_popularity, shape->all_groups, &order_state);
        for (int64_t token = 0; token < shape->tokens; token++) {
            int32_t *groups = group_of_pair + token * shape->top_k;
            draw_places(shape, starts, &state, taken, groups);
            for (int64_t slot = 0; slot < shape->top_k; slot++) {
                groups[slot] = by_popularity[groups[slot]];
                any_local |= groups[slot] < shape->groups;
            }
        }
    }
    free(taken);
    free(by_popularity);
    free(starts);
}

// Pairs that are being shared out among the groups.
typedef struct {
    const RoutingShape *shape;
    int64_t *counts, left;
} Shares;

// No token goes to a group twice.
static void give(Shares *shares, int64_t group, int64_t wanted) {
    int64_t given =
        smaller(wanted, smaller(shares->left, shares->shape->tokens - shares->counts[group]));
    shares->counts[group] += given;
    shares->left -= given;
}

static void fill_from_last(Shares *shares, int64_t first, int64_t end) {
    while (end-- > first)
        give(shares, end, shares->left);
}

static void choose_counts(Shares *shares, int number) {
    // Empty groups between live ones, and counts just past a tile.
    static const int64_t uneven[] = {17, 0, 129, 1, 0, 0, 33, 65, 9, 257, 0, 16, 128};
    int64_t groups = shares->shape->groups, all_groups = shares->shape->all_groups;
    if (number == UNEVEN) {
        give(shares, all_groups - 1, all_groups > groups && shares->left > 1);
        for (int64_t group = 0; group < groups; group++)
            give(shares, group,
                 smaller(uneven[(size_t)group % COUNT_OF(uneven)], ceil_div(shares->left, 2)));
    }
    if (number == IN_LAST_GROUPS)
        fill_from_last(shares, 0, groups);
    fill_from_last(shares, groups, all_groups);
    for (int64_t group = 0; number == FEWEST_LOCAL && group < groups; group++)
        give(shares, group, shares->left);
    fill_from_last(shares, 0, groups);
}

// The groups take turns at the tokens, going round in a shuffled order.
static void deal_groups(const RoutingShape *shape, int number, int32_t *group_of_pair) {
    Shares shares = {shape, allocate((size_t)shape->all_groups, sizeof(int64_t)),
                     shape->tokens * shape->top_k};
    choose_counts(&shares, number);
    uint64_t state = (uint64_t)number;
    int32_t *tokens = allocate((size_t)shape->tokens, sizeof *tokens);
    shuffle(tokens, shape->tokens, &state);
    int64_t turn = 0;
    for (int32_t group = 0; group < shape->all_groups; group++) {
        for (int64_t end = turn + shares.counts[group]; turn < end; turn++) {
            int64_t token = tokens[turn % shape->tokens],
                    slot = (turn / shape->tokens + token + number) % shape->top_k;
            group_of_pair[token * shape->top_k + slot] = group;
        }
    }
    free(tokens);
    free(shares.counts);
}

// Within a group the pairs rise.
static Routing sorted_by_group(const RoutingShape *shape, const int32_t *group_of_pair) {
    int64_t count = shape->tokens * shape->top_k, last_live_token = -1;
    Routing routing = {allocate((size_t)shape->groups, sizeof(int32_t)),
                       allocate((size_t)count, sizeof(int32_t))};
    for (int64_t pair = 0; pair < count; pair++) {
        routing.pairs[pair] = -1;
        if (group_of_pair[pair] >= shape->groups)
            continue;
        routing.live_groups += routing.ends[group_of_pair[pair]]++ == 0;
        routing.live_tokens += pair / shape->top_k != last_live_token;
        last_live_token = pair / shape->top_k;
    }
    for (int64_t group = 0; group < shape->groups; group++) {
        int32_t rows = routing.ends[group];
        routing.ends[group] = (int32_t)routing.rows; // its start, until its rows are placed
        routing.rows += rows;
    }
    for (int32_t pair = 0; pair < count; pair++)
        if (group_of_pair[pair] < shape->groups)
            routing.pairs[routing.ends[group_of_pair[pair]]++] = pair;
    return routing;
}

Routing routing_make(const RoutingShape *shape, int number) {
    int32_t *group_of_pair = allocate((size_t)(shape->tokens * shape->top_k), sizeof(int32_t));
    if (number == TIMED || number > FEWEST_LOCAL)
        draw_groups(shape, (uint64_t)number, group_of_pair);
    else
        deal_groups(shape, number, group_of_pair);
    Routing routing = sorted_by_group(shape, group_of_pair);
    free(group_of_pair);
    return routing;
}

void routing_free(Routing *routing) {
    free(routing->ends);
    free(routing->pairs);
}
