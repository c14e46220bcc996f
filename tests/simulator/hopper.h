// A model of Hopper's barriers, copy engine and warp-group matrix instruction. An address is an
// offset in shared memory, with its workgroup's rank in the cluster in the top byte.
#ifndef GFXTUNE_SIMULATOR_HOPPER_H
#define GFXTUNE_SIMULATOR_HOPPER_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

unsigned simulate_address(unsigned rank, unsigned offset);
void *simulate_shared(unsigned address, unsigned bytes);

void simulate_init_barrier(unsigned barrier, int arrivals);
// The phase then also waits for this many bytes.
void simulate_arrive(unsigned barrier, int bytes);
void simulate_arrive_after_copies(unsigned barrier);
void simulate_await_phase(unsigned barrier, unsigned parity);
void simulate_sync_threads(unsigned threads);
void simulate_sync_group(unsigned group);
void simulate_sync_cluster(void);

// A box's place holds NaN until it lands, which is only when no thread can go on without it.
void simulate_load_box(unsigned to, const void *map, const int corner[3], unsigned barrier);
// The corner is the channel, the column, row and layer at which the first window starts, and its
// image. With two axes, the layer and its tap are 0.
void simulate_load_windows(unsigned to, const void *map, int axes, const int corner[5],
                           const int tap[3], unsigned barrier);
// Shared memory is read only when the store is awaited.
void simulate_store_box(const void *map, const int corner[3], unsigned from);
void simulate_await_stores(unsigned pending);

// One thread's part. Factors in shared memory are read only when the product is awaited.
typedef struct {
    int dtype, columns, keeps, k_major[2];
    unsigned long long descriptors[2];
    void *sums;
    // In place of the left descriptor: the 32 bytes of the thread's upper row, and of its lower.
    int left_in_registers;
    unsigned left_rows[2][8];
} WarpGroupProduct;

void simulate_start_product(const WarpGroupProduct *product);
void simulate_close_products(void);
void simulate_await_products(unsigned pending);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
