// One workgroup's tile of a product on CDNA. A wave takes its whole share of a tile into registers
// and then multiplies it, so memory and arithmetic fall into phases that waves can take in turns.
#ifndef GFXTUNE_CDNA_BLOCK_H
#define GFXTUNE_CDNA_BLOCK_H

#include <gfxtune/cdna/isa.h>
#include <gfxtune/gpu/matrix_core.h>
#include <gfxtune/gpu/staged_store.h>

namespace gfxtune {

// One wave's share of a tile, as the operands of SIDE x SIDE instructions.
template <class Tile, int WAVES, int SIDE> struct WaveShare {
    static constexpr int rows = Tile::rows / WAVES, count = rows / SIDE;
    static constexpr int step_k = GFXTUNE_WAVE_SIZE / SIDE * lane_k, steps = Tile::depth / step_k;
    // Where rows lie side by side, one read serves `run` fragments, which take a row each.
    static constexpr int run = Tile::k_major ? 1 : count < lane_k ? count : lane_k;

    Fragment at[count][steps];

    static GFXTUNE_INLINE unsigned row_of(unsigned fragment, unsigned row) {
        return (fragment / run * SIDE + row) * run + fragment % run;
    }

    GFXTUNE_INLINE void read(const char *tile, unsigned wave, unsigned lane, int step) {
        unsigned k = lane / SIDE * lane_k;
        GFXTUNE_UNROLL
        for (int i = 0; i < count; i += run) {
            auto place = [&](int e) {
                return tile + Tile::offset(wave * rows + i * SIDE, step * step_k, lane % SIDE * run,
                                           k + e);
            };
            if constexpr (Tile::k_major) {
                at[i][step] = *(const Fragment *)place(0);
            } else {
                GFXTUNE_UNROLL
                for (int e = 0; e < lane_k; e++) {
                    auto neighbours = *(const Pack<gfxtune_in, run> *)place(e);
                    GFXTUNE_UNROLL
                    for (int j = 0; j < run; j++)
                        at[i + j][step].at[e] = neighbours.at[j];
                }
            }
        }
    }
};

// WAVES_DOWN x WAVES_ACROSS waves share a ring of SLOTS pairs of tiles. With TURNS, each SIMD has
// two of them, and the second runs a phase behind: one multiplies while the other reads.
template <class LeftTile, class RightTile, int WAVES_DOWN, int WAVES_ACROSS, int SIDE, int SLOTS,
          bool TURNS>
struct CdnaBlock {
    typedef WaveShare<LeftTile, WAVES_DOWN, SIDE> LeftShare;
    typedef WaveShare<RightTile, WAVES_ACROSS, SIDE> RightShare;
    static constexpr int threads = WAVES_DOWN * WAVES_ACROSS * GFXTUNE_WAVE_SIZE;
    static constexpr int down = LeftShare::count, across = RightShare::count;
    static constexpr int steps = LeftShare::steps, joined = has_multiply_two && steps > 1 ? 2 : 1;
    static constexpr int slot_bytes = LeftTile::bytes + RightTile::bytes;

    char *shared;
    unsigned lane = threadIdx.x % GFXTUNE_WAVE_SIZE;
    unsigned wave = isa::uniform(threadIdx.x / GFXTUNE_WAVE_SIZE);
    SquareSums<SIDE> sums[down][across] = {};
    LeftShare left_share;
    RightShare right_share;
    int reading = 0, writing = 0; // byte offsets of slots

    GFXTUNE_INLINE explicit CdnaBlock(char *shared) : shared(shared) {}

    static GFXTUNE_INLINE void advance(int &slot) {
        slot = slot == (SLOTS - 1) * slot_bytes ? 0 : slot + slot_bytes;
    }

    GFXTUNE_INLINE void read_shares() {
        GFXTUNE_UNROLL
        for (int step = 0; step < steps; step++) {
            left_share.read(shared + reading, wave / WAVES_ACROSS, lane, step);
            right_share.read(shared + reading + LeftTile::bytes, wave % WAVES_ACROSS, lane, step);
        }
        advance(reading);
    }

    GFXTUNE_INLINE void multiply_steps(int first, int end) {
        GFXTUNE_UNROLL
        for (int step = first; step < end; step += joined) {
            GFXTUNE_UNROLL
            for (int i = 0; i < down * across; i++) {
                auto &left = left_share.at[i / across];
                auto &right = right_share.at[i % across];
                if constexpr (joined == 2)
                    multiply_two(sums[i / across][i % across], left + step, right + step);
                else
                    multiply(sums[i / across][i % across], left[step], right[step]);
            }
        }
    }

    template <class Left, class Right> GFXTUNE_INLINE void fetch(Left &left, Right &right) {
        left.template fetch<true>(shared + writing);
        right.template fetch<true>(shared + writing + LeftTile::bytes);
    }

    // Fills the next slot. Loads that pass through registers run a tile further ahead, so they must
    // leave shared memory alone until they land, as whole vectors do.
    template <class Left, class Right> GFXTUNE_INLINE void refill(Left &left, Right &right) {
        left.land(shared + writing);
        right.land(shared + writing + LeftTile::bytes);
        fetch(left, right);
        advance(writing);
    }

    template <bool DIRECT_LOADS> static GFXTUNE_INLINE void publish() {
        if (DIRECT_LOADS) {
            isa::keep_order();
            isa::await_loads_to_shared();
        }
        isa::barrier();
    }

    template <class Left, class Right> GFXTUNE_INLINE void take_turn(Left &left, Right &right) {
        read_shares();
        refill(left, right);
        isa::barrier();
        isa::set_priority<1>();
        isa::keep_order();
        multiply_steps(0, steps);
        isa::keep_order();
        isa::set_priority<0>();
    }

    // With no partner to fill its pauses, a wave spreads its copies among its own instructions. A
    // single slot can be refilled only once all have read it, which the early steps wait out.
    template <class Left, class Right> GFXTUNE_INLINE void work_alone(Left &left, Right &right) {
        constexpr int early = SLOTS == 1 ? steps / joined / 2 * joined : 0;
        constexpr int copies = Left::count + Right::count;
        constexpr int products = (steps - early) / joined * down * across;
        read_shares();
        multiply_steps(0, early);
        isa::keep_order();
        if (SLOTS == 1)
            isa::barrier();
        refill(left, right);
        multiply_steps(early, steps);
        // A direct load is awaited at the end of this tile, so it must start in the first half.
        isa::interleave<copies, (products + copies - 1) / copies / (Left::direct ? 2 : 1),
                        !Left::direct>();
    }

    // Adds up `depth` positions of k. Loaders give zeros past the end.
    template <class Left, class Right>
    GFXTUNE_INLINE void accumulate(Left &left, Right &right, int depth) {
        static_assert(!TURNS || SLOTS >= (Left::direct ? 3 : 2), "the late waves need more slots");
        if (!Left::direct)
            fetch(left, right);
        GFXTUNE_UNROLL
        for (int slot = 0; slot < (SLOTS > 1 ? SLOTS - 1 : 1); slot++)
            refill(left, right);
        publish<Left::direct>();
        bool late = wave >= WAVES_DOWN * WAVES_ACROSS / 2;
        if (TURNS && late)
            isa::barrier();
        _Pragma("unroll 1") do {
            TURNS ? take_turn(left, right) : work_alone(left, right);
            publish<Left::direct>();
        }
        while ((depth -= LeftTile::depth) > 0)
            ;
        if (TURNS && !late)
            isa::barrier();
    }

    // A pass of the store takes 16 rows: a whole fragment, or half of a large one.
    static constexpr int halves = SIDE / 16, per_pass = SIDE / 4;
    typedef StagedStore<threads, WAVES_DOWN, down * halves, RightTile::rows> Store;

    GFXTUNE_INLINE unsigned staged_line(int e) const {
        return SIDE == 16 ? sum_row(lane, e) : e / 4 * 8 + lane / 32 * 4 + e % 4;
    }

    GFXTUNE_INLINE void stage(int pass) const {
        gfxtune_sum *staged = (gfxtune_sum *)shared + wave / WAVES_ACROSS * 16 * Store::pitch +
                              wave % WAVES_ACROSS * RightShare::rows;
        GFXTUNE_UNROLL
        for (int i = 0; i < down * halves; i++) {
            if (i != pass) // not sums[pass]: registers cannot be indexed
                continue;
            GFXTUNE_UNROLL
            for (int j = 0; j < across; j++) {
                GFXTUNE_UNROLL
                for (int e = 0; e < per_pass; e++)
                    staged[staged_line(e) * Store::pitch + RightShare::row_of(j, lane % SIDE)] =
                        sums[i / halves][j].at[i % halves * per_pass + e];
            }
        }
    }

    static GFXTUNE_INLINE int64_t staged_row(int64_t first_row, int pass, int line) {
        return first_row + (line / 16 * LeftShare::rows +
                            LeftShare::row_of(pass / halves, pass % halves * 16 + line % 16));
    }
};

} // namespace gfxtune

#endif
