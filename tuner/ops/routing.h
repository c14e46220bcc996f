// Which groups each token of a grouped GEMM goes to. A pair is token * top_k + slot, and a row is a
// local pair's place once they are sorted by group.
#ifndef GFXTUNE_OPS_ROUTING_H
#define GFXTUNE_OPS_ROUTING_H

#include <stdint.h>

typedef struct {
    int64_t tokens, top_k;
    int64_t groups, all_groups; // the first `groups` are local
    double skew;
} RoutingShape;

typedef struct {
    int32_t *ends;  // for each local group, the row after its last
    int32_t *pairs; // for each row; -1 past the last
    int64_t rows, live_groups, live_tokens;
} Routing;

// Number 0 is the routing that is timed. The others are for verification: uneven and empty groups,
// every row in the fewest groups, the fewest local rows, and then random ones.
Routing routing_make(const RoutingShape *shape, int number);
void routing_free(Routing *routing);

#endif
