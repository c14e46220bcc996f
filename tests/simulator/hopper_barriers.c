#include "hopper_barriers.h"

#include "hopper.h"
#include "machine.h"
#include "workgroup.h"

#include <stdint.h>

enum { RANK_SHIFT = 24 };

// The eight bytes of an mbarrier.
typedef struct {
    unsigned char parity, expected, missing;
    int32_t missing_bytes;
} Barrier;

typedef struct {
    unsigned char parity;
    unsigned arrived;
} Meeting;

typedef struct {
    unsigned barrier, copy_groups;
    Queue *copies;
} LateArrival;

unsigned simulate_address(unsigned rank, unsigned offset) {
    return rank << RANK_SHIFT | offset % (1U << RANK_SHIFT);
}

void *simulate_shared(unsigned address, unsigned bytes) {
    return shared_bytes_of(address >> RANK_SHIFT, address % (1U << RANK_SHIFT), bytes);
}

void simulate_init_barrier(unsigned barrier, int arrivals) {
    simulate_require(barrier % sizeof(Barrier) == 0 && arrivals > 0 && arrivals <= UINT8_MAX,
                     "a barrier is misaligned, or has too many arrivals for the model");
    *(Barrier *)simulate_shared(barrier, sizeof(Barrier)) =
        (Barrier){0, (unsigned char)arrivals, (unsigned char)arrivals, 0};
}

static Barrier *barrier_at(unsigned address) {
    Barrier *barrier = simulate_shared(address, sizeof *barrier);
    simulate_require(barrier->parity <= 1, "a barrier is used before it is set up");
    return barrier;
}

void count_bytes(unsigned address, int bytes) {
    Barrier *barrier = barrier_at(address);
    barrier->missing_bytes -= bytes;
    if (barrier->missing == 0 && barrier->missing_bytes == 0) {
        barrier->parity ^= 1;
        barrier->missing = barrier->expected;
    }
}

void simulate_arrive(unsigned barrier, int bytes) {
    simulate_require(barrier_at(barrier)->missing-- > 0, "a barrier has too many arrivals");
    count_bytes(barrier, -bytes);
}

static void arrive_late(const void *data) {
    const LateArrival *arrival = data;
    queue_finish_groups(arrival->copies, arrival->copy_groups);
    simulate_arrive(arrival->barrier, 0);
}

void simulate_arrive_after_copies(unsigned barrier) {
    Queue *copies = thread_queue(COPIES);
    LateArrival arrival = {barrier, ++copies->closed_groups, copies};
    queue_add(cluster_queue(), arrive_late, &arrival, sizeof arrival);
}

void simulate_await_phase(unsigned barrier, unsigned parity) {
    wait_while(&barrier_at(barrier)->parity, (unsigned char)parity);
}

static void meet(Meeting *meeting, unsigned threads) {
    unsigned char parity = meeting->parity;
    if (++meeting->arrived == threads)
        *meeting = (Meeting){!parity, 0};
    wait_while(&meeting->parity, parity);
}

void simulate_sync_threads(unsigned threads) {
    static Meeting meetings[LARGEST_CLUSTER];
    meet(&meetings[simulated.rank], threads);
}

void simulate_sync_group(unsigned group) {
    static Meeting meetings[LARGEST_CLUSTER][4];
    simulate_require(group < 4, "there is no such warp group");
    meet(&meetings[simulated.rank][group], 128);
}

void simulate_sync_cluster(void) {
    static Meeting meeting;
    Dim3 size = simulated.block_size;
    meet(&meeting, simulated.cluster_size * size.x * size.y * size.z);
}
