// Takes the place of arithmetic.h, async.h and wgmma.h in <gfxtune/hopper/>.
#define GFXTUNE_HOPPER_ARITHMETIC_H
#define GFXTUNE_HOPPER_ASYNC_H
#define GFXTUNE_HOPPER_WGMMA_H

#include "hopper.h"
#include "language.hpp"

#include <gfxtune/hopper/descriptors.h>
#include <gfxtune/words.h>

#define __grid_constant__
// It stands between GFXTUNE_KERNEL and the entry point named `kernel`.
#define __cluster_dims__(size)                                                                     \
    unsigned cluster_size_of_kernel() {                                                            \
        return size;                                                                               \
    }                                                                                              \
    GFXTUNE_KERNEL

template <class Number> static Number min(Number a, Number b) {
    return a < b ? a : b;
}

template <class Number> static Number max(Number a, Number b) {
    return a < b ? b : a;
}

static void __syncwarp() {
    simulate_wave(simulate_require_uniform, nullptr);
}

// Only for a value that is the same in every lane.
static unsigned __shfl_sync(unsigned, unsigned value, int) {
    simulate_wave(simulate_require_uniform, (void *)(unsigned long)value);
    return value;
}

namespace ptx {

static unsigned shared_address(const void *pointer) {
    return simulate_address(simulated.rank, (const char *)pointer - simulated.shared);
}

static unsigned in_peer(unsigned address, unsigned rank) {
    return simulate_address(rank, address);
}

constexpr auto init_barrier = simulate_init_barrier;
constexpr auto arrive_expecting = simulate_arrive;
constexpr auto arrive_after_copies = simulate_arrive_after_copies;
constexpr auto await = simulate_await_phase;
constexpr auto sync_threads = simulate_sync_threads;
constexpr auto sync_group = simulate_sync_group;
constexpr auto sync_cluster = simulate_sync_cluster;
constexpr auto close_products = simulate_close_products;

static void arrive(unsigned barrier) {
    simulate_arrive(barrier, 0);
}

static void raise_flag(uint64_t *flag, uint64_t value) {
    *flag = value;
}

// Clusters run one after another, as they may on a card that is busy with something else.
static void await_flag(const uint64_t *flag, uint64_t value) {
    simulate_require(*flag == value, "a flag is awaited that no earlier cluster has raised");
}

static bool elect_one_lane() {
    __syncwarp();
    return simulated.lane == 0;
}

static void load_from_peer(void *to, unsigned address) {
    simulate_require(address % 16 == 0, "a misaligned load from a peer");
    __builtin_memcpy(to, simulate_shared(address, 16), 16);
}

static void load_once(uint32_t (&to)[4], const void *from) {
    simulate_require((unsigned long)from % 16 == 0, "a misaligned load");
    __builtin_memcpy(to, from, 16);
}

template <bool MULTICAST>
static void load_box(unsigned to, const TensorMap &map, Corner at, unsigned barrier, unsigned ranks,
                     bool) {
    int corner[] = {at.along, at.line, at.batch};
    ranks = MULTICAST ? ranks : 1 << simulated.rank;
    for (unsigned rank = 0; ranks >> rank; rank++)
        if (ranks >> rank & 1)
            simulate_load_box(in_peer(to, rank), &map, corner, in_peer(barrier, rank));
}

template <bool MULTICAST = false, int AXES>
static void load_windows(unsigned to, const TensorMap &map, Tap<AXES> tap, unsigned barrier,
                         unsigned ranks = 0) {
    int corner[5] = {tap.channel, 0, 0, 0, tap.image}, offset[3] = {};
    for (int axis = 0; axis < AXES; axis++) {
        corner[1 + axis] = tap.pixel[AXES - 1 - axis];
        offset[axis] = tap.offset[AXES - 1 - axis];
    }
    ranks = MULTICAST ? ranks : 1 << simulated.rank;
    for (unsigned rank = 0; ranks >> rank; rank++)
        if (ranks >> rank & 1)
            simulate_load_windows(in_peer(to, rank), &map, AXES, corner, offset,
                                  in_peer(barrier, rank));
}

struct MatrixStore {
    const uint32_t *registers;
    struct alignas(16) Row {
        uint16_t at[8];
    } row;
};

template <bool TRANSPOSE> static void gather_rows(void *const *lanes) {
    auto stores = (MatrixStore *const *)lanes;
    for (int lane = 0; lane < 32; lane++) {
        for (int along = 0; along < 8; along++) {
            int i = TRANSPOSE ? along : lane % 8, j = TRANSPOSE ? lane % 8 : along;
            stores[lane]->row.at[along] = stores[i * 4 + j / 2]->registers[lane / 8] >> j % 2 * 16;
        }
    }
}

template <bool TRANSPOSE = false> static void store_matrices(void *row, const uint32_t (&from)[4]) {
    MatrixStore mine = {from};
    simulate_wave(gather_rows<TRANSPOSE>, &mine);
    *(MatrixStore::Row *)row = mine.row;
}

static void meet_cluster() {
    sync_cluster();
}

template <class T> static T not_before_now(T value) {
    return value;
}

static void store_box(const TensorMap &map, Corner at, unsigned from) {
    int corner[] = {at.along, at.line, at.batch};
    simulate_store_box(&map, corner, from);
}

template <int PENDING> static void await_stores() {
    simulate_await_stores(PENDING);
}

template <int DTYPE, bool LEFT_K_MAJOR, bool RIGHT_K_MAJOR, class Sum, int COUNT>
static void multiply(Sum (&sums)[COUNT], uint64_t left, uint64_t right, int keeps) {
    WarpGroupProduct mine = {DTYPE,         2 * COUNT, keeps, {LEFT_K_MAJOR, RIGHT_K_MAJOR},
                             {left, right}, sums};
    simulate_start_product(&mine);
}

struct RegisterProduct {
    const uint32_t *left;
    WarpGroupProduct product;
};

// Each of a row's four lanes has a word of its first 16 bytes, and a word of its second.
static void share_rows(void *const *lanes) {
    auto all = (RegisterProduct *const *)lanes;
    for (int lane = 0; lane < 32; lane++)
        for (int half = 0; half < 2; half++)
            for (int word = 0; word < 8; word++)
                all[lane]->product.left_rows[half][word] =
                    all[lane / 4 * 4 + word % 4]->left[word / 4 * 2 + half];
}

template <int DTYPE, class Sum, int COUNT>
static void multiply_registers(Sum (&sums)[COUNT], const uint32_t (&left)[4], uint64_t right,
                               int keeps) {
    RegisterProduct mine = {left, {DTYPE, 2 * COUNT, keeps, {1, 1}, {0, right}, sums, 1}};
    simulate_wave(share_rows, &mine);
    simulate_start_product(&mine.product);
}

static uint32_t and_xor(uint32_t a, uint32_t b, uint32_t c) {
    return (a & b) ^ c;
}

// nvidia.hpp defines these.
static float f16_to_float(unsigned short bits);
static unsigned short f16_from_float(float value);
static unsigned short bf16_from_float(float value);

static uint16_t f16_from_f8(uint8_t bits) {
    int exponent = bits >> 3 & 15, mantissa = bits & 7;
    float size = __builtin_ldexpf(exponent ? 8 + mantissa : 2 * mantissa, exponent - 10);
    return f16_from_float((bits & 127) == 127 ? __builtin_nanf("") : bits & 128 ? -size : size);
}

static uint32_t f16_pair_from_f8(uint16_t bits) {
    return f16_from_f8(bits) | (uint32_t)f16_from_f8(bits >> 8) << 16;
}

static uint32_t half_twice(uint32_t pair, int half) {
    return (pair >> 16 * half & 0xffff) * 0x10001;
}

static uint32_t larger_halves(uint32_t a, uint32_t b) {
    auto larger = [&](uint32_t mask) { return (a & mask) > (b & mask) ? a & mask : b & mask; };
    return larger(0xffff) | larger(0xffff0000);
}

static bool in_any_lane(bool holds) {
    int any = holds;
    for (int distance = 1; distance < 32; distance *= 2)
        any |= simulate_shuffle(any, threadIdx.x % 32 ^ distance);
    return any;
}

template <int DTYPE, class Operation, class... Pairs>
static uint32_t on_pairs(Operation operation, Pairs... pairs) {
    auto widened = [](uint32_t bits) {
        return DTYPE == GFXTUNE_F16 ? f16_to_float(bits) : __builtin_bit_cast(float, bits << 16);
    };
    auto narrowed = DTYPE == GFXTUNE_F16 ? f16_from_float : bf16_from_float;
    return narrowed(operation(widened(pairs)...)) |
           (uint32_t)narrowed(operation(widened(pairs >> 16)...)) << 16;
}

template <int DTYPE> static uint32_t subtract_pairs(uint32_t a, uint32_t b) {
    return on_pairs<DTYPE>([](float x, float y) { return x - y; }, a, b);
}

template <int DTYPE> static uint32_t multiply_pairs(uint32_t a, uint32_t b) {
    return on_pairs<DTYPE>([](float x, float y) { return x * y; }, a, b);
}

// For the widener's operands the result is exact in f32, so this rounds once too.
static uint32_t multiply_add_bf16_pairs(uint32_t a, uint32_t b, uint32_t c) {
    return on_pairs<GFXTUNE_BF16>([](float x, float y, float z) { return x * y + z; }, a, b, c);
}

template <int PENDING> static void await_products() {
    simulate_await_products(PENDING);
}

// Fences, hints and the sharing out of registers are not modelled.
static void publish_barriers() {}
static void publish_to_copy_engine() {}
static void begin_products() {}
static void settle(const void *) {}
static void prefetch_map(const TensorMap &) {}
static void prefetch_box(const TensorMap &, Corner, bool) {}
static void prefetch_line(const void *) {}
template <int COUNT> static void raise_registers() {}
template <int COUNT> static void lower_registers() {}

} // namespace ptx
