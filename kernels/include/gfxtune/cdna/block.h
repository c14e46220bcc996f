// One workgroup's tile of a product on CDNA.
//
// Tiles of both factors pass through a ring of slots in shared memory. A tile is multiplied in
// steps along k. In each step a wave issues one matrix instruction for every pair of its left and
// right operands, and between them it reads the next step's operands. The last step of a tile
// already holds its operands, so it starts with the barrier that frees the tile's slot:
//
//   step 0 ... last - 1   multiply | read the next step
//   barrier               the next tile has landed, and everyone has read this one
//   last step             multiply | read step 0 of the next tile | refill this tile's slot
//
// With a single slot, the last step refills first and reads after a second barrier.
//
// In a ping-pong, each SIMD has two waves a barrier apart instead: one reads a whole tile and
// refills a slot while the other multiplies.
#ifndef GFXTUNE_CDNA_BLOCK_H
#define GFXTUNE_CDNA_BLOCK_H

#include <gfxtune/cdna/operands.h>
#include <gfxtune/cdna/schedule.h>
#include <gfxtune/gpu/feed.h>
#include <gfxtune/gpu/staged_store.h>

namespace gfxtune {

// WAVES_DOWN x WAVES_ACROSS waves share SLOTS pairs of tiles. Instructions are SIDE x SIDE.
template <class LeftTile, class RightTile, int WAVES_DOWN, int WAVES_ACROSS, int SIDE, int SLOTS,
          bool PING_PONG>
struct CdnaBlock {
    static constexpr int threads = WAVES_DOWN * WAVES_ACROSS * GFXTUNE_WAVE_SIZE;
    static constexpr int slot_bytes = LeftTile::bytes + RightTile::bytes;
    static constexpr int fragments_deep = LeftTile::depth / (GFXTUNE_WAVE_SIZE / SIDE * lane_k);
    static constexpr int parts = has_block_scales ? scaled_depth / fragment_k
                                 : has_multiply_two && fragments_deep > 1 ? 2
                                                                          : 1;
    static constexpr int steps = fragments_deep / parts;

#if GFXTUNE_A_BLOCK_K
    static_assert(SIDE == 16, "scales are laid out for the small instruction");
    typedef ScaledOperands<LeftTile, WAVES_DOWN, parts, sums_per_lane> LeftOperands;
    typedef ScaledOperands<RightTile, WAVES_ACROSS, parts, 1> RightOperands;
#else
    typedef WaveOperands<LeftTile, WAVES_DOWN, SIDE, parts> LeftOperands;
    typedef WaveOperands<RightTile, WAVES_ACROSS, SIDE, parts> RightOperands;
#endif
    static constexpr int down = LeftOperands::count, across = RightOperands::count;
    static constexpr int products = down * across;
    static constexpr int reads = LeftOperands::reads + RightOperands::reads;

    struct Operands {
        LeftOperands left;
        RightOperands right;
    };

    // Where two steps' operands do not fit beside the sums, each is read into the registers of the
    // one that it follows.
    static constexpr int registers = threads > 256 || has_block_scales ? 256 : 384;
    static constexpr int other_registers =
        LeftTile::k_major && RightTile::k_major && !has_block_scales ? 32 : 64;
    static constexpr bool in_place = sizeof(SquareSums<SIDE>) * products + 2 * sizeof(Operands) >
                                     4 * (registers - other_registers);

    char *shared;
    unsigned lane = threadIdx.x % GFXTUNE_WAVE_SIZE;
    unsigned wave = isa::uniform(threadIdx.x / GFXTUNE_WAVE_SIZE);
    SquareSums<SIDE> sums[down][across] = {}, unscaled[2];
    int reading = 0, writing = 0; // byte offsets of slots

    GFXTUNE_INLINE explicit CdnaBlock(char *shared) : shared(shared) {}

    static GFXTUNE_INLINE void advance(int &slot) {
        slot = slot == (SLOTS - 1) * slot_bytes ? 0 : slot + slot_bytes;
    }

    // The right operands come first. The left ones can then take the registers of finished rows.
    GFXTUNE_INLINE void read(Operands &to, int step, int number) const {
        if (number < RightOperands::reads)
            to.right.read(shared + reading + LeftTile::bytes, wave % WAVES_ACROSS, lane, step,
                          number);
        else
            to.left.read(shared + reading, wave / WAVES_ACROSS, lane, step,
                         number - RightOperands::reads);
    }

    GFXTUNE_INLINE void read_step(Operands &to, int step) const {
        GFXTUNE_UNROLL
        for (int number = 0; number < reads; number++)
            read(to, step, number);
    }

    static GFXTUNE_INLINE void add_product(SquareSums<SIDE> &to, const Operands &operands,
                                           int product) {
        const Fragment *left = operands.left.fragments(product / across);
        const Fragment *right = operands.right.fragments(product % across);
        if constexpr (has_multiply_two && parts == 2) {
            multiply_two(to, left, right);
        } else {
            GFXTUNE_UNROLL
            for (int part = 0; part < parts; part++)
                multiply(to, left[part], right[part]);
        }
    }

    template <class Scaled> GFXTUNE_INLINE void add_scaled(const Scaled &operands, int product) {
        int i = product / across, j = product % across;
        float right = gfxtune_bits_float(operands.right.scale_bits(j));
        GFXTUNE_UNROLL
        for (int e = 0; e < sums_per_lane; e++)
            sums[i][j].at[e] += unscaled[product % 2].at[e] *
                                (gfxtune_bits_float(operands.left.scale_bits(i, e)) * right);
        isa::compute_now(sums[i][j].at);
    }

    GFXTUNE_INLINE void multiply_pair(const Operands &operands, int product) {
        int i = product / across, j = product % across;
        if constexpr (is_microscaled) {
            multiply_microscaled(sums[i][j], operands.left.fragments(i),
                                 operands.left.scale_bits(i), operands.right.fragments(j),
                                 operands.right.scale_bits(j));
        } else if constexpr (has_block_scales) {
            // Each product is scaled while the matrix unit works on the next.
            unscaled[product % 2] = {};
            add_product(unscaled[product % 2], operands, product);
            if (product > 0)
                add_scaled(operands, product - 1);
            if (product == products - 1)
                add_scaled(operands, product);
        } else {
            add_product(sums[i][j], operands, product);
        }
    }

    template <class Left, class Right>
    static constexpr int pieces = Feed<Left, Right, LeftTile::depth>::template pieces<Left> +
                                  Feed<Left, Right, LeftTile::depth>::template pieces<Right>;

    template <class Left, class Right>
    GFXTUNE_INLINE void refill_piece(Left &left, Right &right, int piece) {
        typedef Feed<Left, Right, LeftTile::depth> Both;
        constexpr int left_pieces = Both::template pieces<Left>;
        if (piece < left_pieces)
            Both::refill(left, shared + writing, piece);
        else
            Both::refill(right, shared + writing + LeftTile::bytes, piece - left_pieces);
    }

    template <class Left, class Right> GFXTUNE_INLINE void refill(Left &left, Right &right) {
        GFXTUNE_UNROLL
        for (int piece = 0; piece < pieces<Left, Right>; piece++)
            refill_piece(left, right, piece);
        advance(writing);
    }

    // Starts on the first COUNT tiles, and returns once the first of all is in shared memory.
    template <int COUNT, class Left, class Right>
    GFXTUNE_INLINE void fill(Left &left, Right &right) {
        static_assert(Left::direct == Right::direct, "waits count both factors' loads");
        Feed<Left, Right, LeftTile::depth>::fetch_first(left, shared);
        Feed<Left, Right, LeftTile::depth>::fetch_first(right, shared + LeftTile::bytes);
        if (Left::direct)
            advance(writing);
        _Pragma("unroll 1") for (int slot = Left::direct; slot < COUNT; slot++) refill(left, right);
        publish<COUNT - 1, Left, Right>();
    }

    // A barrier after which all but the PENDING newest tiles are in shared memory.
    template <int PENDING, class Left, class Right> static GFXTUNE_INLINE void publish() {
        if constexpr (Left::direct) {
            isa::keep_order();
            isa::await_loads_to_shared<PENDING *(Left::count + Right::count)>();
        }
        isa::barrier();
    }

    // The product that is the last to use the registers which a read fills.
    static GFXTUNE_INLINE int last_use(int number) {
        int left = number - RightOperands::reads;
        return left < 0 ? products - across + (number / parts + 1) * RightOperands::run - 1
                        : (left / parts + 1) * LeftOperands::run * across - 1;
    }

    // Makes the reads of `step` that follow PRODUCT, of those from FIRST on. If registers allow,
    // they end a little early, so that nothing has to wait for them.
    template <int FIRST, int PRODUCT> GFXTUNE_INLINE void read_ahead(Operands &next, int step) {
        constexpr int end = in_place ? products - 1 : FIRST + (products - FIRST) * 3 / 4;
        if constexpr (!in_place) {
            spread<reads, FIRST, end, PRODUCT>([&](int number) { read(next, step, number); });
        } else if constexpr (PRODUCT >= FIRST) {
            GFXTUNE_UNROLL
            for (int number = 0; number < reads; number++)
                if (PRODUCT == FIRST ? last_use(number) <= FIRST : last_use(number) == PRODUCT)
                    read(next, step, number);
        }
        if (PRODUCT == end && step == steps - 1)
            advance(reading);
    }

    GFXTUNE_INLINE void inner_step(Operands &operands, int step) {
        Operands next;
        unrolled<0, products>([&](auto product) {
            multiply_pair(operands, product);
            isa::keep_order();
            read_ahead<0, product.value>(next, step + 1);
            isa::keep_order();
        });
        operands = next;
    }

    template <class Left, class Right>
    GFXTUNE_INLINE void last_step(Operands &operands, Left &left, Right &right) {
        constexpr int first_read = SLOTS == 1 ? products / 2 : products >= 16;
        constexpr int refills_end = products * (SLOTS == 1 ? 3 : Left::direct ? 5 : 7) / 8;
        Operands next;
        publish<(SLOTS > 1 ? SLOTS - 2 : 0), Left, Right>();
        unrolled<0, products>([&](auto product) {
            multiply_pair(operands, product);
            isa::keep_order();
            spread<pieces<Left, Right>, 0, refills_end, product.value>(
                [&](int piece) { refill_piece(left, right, piece); });
            if constexpr (SLOTS == 1 && product.value == first_read)
                publish<0, Left, Right>();
            read_ahead<first_read, product.value>(next, 0);
            if constexpr (product.value == products * 7 / 8)
                advance(writing);
            isa::keep_order();
        });
        operands = next;
    }

    template <class Left, class Right>
    GFXTUNE_INLINE void interleave(Left &left, Right &right, int depth) {
        // Steps use two sets of registers in turn, so a trip round the loop makes an even number.
        constexpr int tiles_a_trip = steps % 2 && !in_place ? 2 : 1;
        fill<SLOTS>(left, right);
        Operands operands;
        read_step(operands, 0);
        if (steps == 1)
            advance(reading);
        _Pragma("unroll 1") do {
            GFXTUNE_UNROLL
            for (int tile = 0; tile < tiles_a_trip; tile++) {
                GFXTUNE_UNROLL
                for (int step = 0; step < steps - 1; step++)
                    inner_step(operands, step);
                last_step(operands, left, right);
            }
        }
        while ((depth -= tiles_a_trip * LeftTile::depth) > 0)
            ;
    }

    template <class Left, class Right>
    GFXTUNE_INLINE void ping_pong(Left &left, Right &right, int depth) {
        static_assert(SLOTS >= (Left::direct ? 3 : 2), "the late waves need more slots");
        fill<SLOTS - 1>(left, right);
        bool late = wave >= WAVES_DOWN * WAVES_ACROSS / 2;
        if (late)
            isa::barrier();
        _Pragma("unroll 1") do {
            Operands operands[steps];
            GFXTUNE_UNROLL
            for (int step = 0; step < steps; step++)
                read_step(operands[step], step);
            advance(reading);
            refill(left, right);
            publish<SLOTS - 2, Left, Right>();
            isa::set_priority<1>();
            isa::keep_order();
            GFXTUNE_UNROLL
            for (int i = 0; i < steps * products; i++)
                multiply_pair(operands[i / products], i % products);
            isa::keep_order();
            isa::set_priority<0>();
            isa::barrier();
        }
        while ((depth -= LeftTile::depth) > 0)
            ;
        if (!late)
            isa::barrier();
    }

    // Adds up `depth` positions of k. Loaders give zeros past the end.
    template <class Left, class Right>
    GFXTUNE_INLINE void accumulate(Left &left, Right &right, int depth) {
        if constexpr (PING_PONG)
            ping_pong(left, right, depth);
        else
            interleave(left, right, depth);
        publish<0, Left, Right>(); // the store reuses the slots
    }

    // A pass of the store takes 16 rows: a whole fragment, or half of a large one.
    static constexpr int halves = SIDE / 16, per_pass = SIDE / 4;
    typedef StagedStore<threads, WAVES_DOWN, down * halves, RightTile::rows> Store;

    GFXTUNE_INLINE unsigned staged_line(int e) const {
        return SIDE == 16 ? sum_row(lane, e) : e / 4 * 8 + lane / 32 * 4 + e % 4;
    }

    GFXTUNE_INLINE void stage(int pass) const {
        gfxtune_sum *staged = (gfxtune_sum *)shared + wave / WAVES_ACROSS * 16 * Store::pitch +
                              wave % WAVES_ACROSS * RightOperands::rows;
        GFXTUNE_UNROLL
        for (int i = 0; i < down * halves; i++) {
            if (i != pass) // not sums[pass]: registers cannot be indexed
                continue;
            GFXTUNE_UNROLL
            for (int j = 0; j < across; j++) {
                GFXTUNE_UNROLL
                for (int e = 0; e < per_pass; e++)
                    staged[staged_line(e) * Store::pitch + RightOperands::row_of(j, lane % SIDE)] =
                        sums[i / halves][j].at[i % halves * per_pass + e];
            }
        }
    }

    static GFXTUNE_INLINE int64_t staged_row(int64_t first_row, int pass, int line) {
        return first_row + (line / 16 * LeftOperands::rows +
                            LeftOperands::row_of(pass / halves, pass % halves * 16 + line % 16));
    }
};

} // namespace gfxtune

#endif
