// One workgroup's tile of a product on the ordinary arithmetic units. It reads single elements, so
// it takes any alignment.
#ifndef GFXTUNE_SCALAR_BLOCK_H
#define GFXTUNE_SCALAR_BLOCK_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/kernel.h>

namespace gfxtune {

constexpr int scalar_side = 16, scalar_threads = scalar_side * scalar_side;

// One factor's tile, widened and stored k-slowest. Each thread multiplies `share` of its rows, in
// runs that are one shared-memory read each.
template <int ROWS, int DEPTH, bool K_MAJOR> struct ScalarTile {
    static constexpr int depth = DEPTH, share = ROWS / scalar_side, run = share < 4 ? share : 4;
    static constexpr int loads = ROWS * DEPTH / scalar_threads;
    static constexpr int line_length = K_MAJOR ? DEPTH : ROWS;
    typedef Pack<gfxtune_sum, run> Run;

    struct Storage {
        Run at[DEPTH][ROWS / run + 1];
    };

    gfxtune_sum waiting[loads];

    static GFXTUNE_INLINE int line(int i) {
        return threadIdx.x / line_length + i * (scalar_threads / line_length);
    }
    static GFXTUNE_INLINE int loaded_row(int i) {
        return K_MAJOR ? line(i) : threadIdx.x % line_length;
    }
    static GFXTUNE_INLINE int loaded_k(int i) {
        return K_MAJOR ? threadIdx.x % line_length : line(i);
    }

    // `element(row, k)` counts rows from the tile's first, and gives 0 outside the factor.
    template <class Element> GFXTUNE_INLINE void fetch(const Element &element, int64_t first_k) {
        GFXTUNE_UNROLL
        for (int i = 0; i < loads; i++)
            waiting[i] = element(loaded_row(i), first_k + loaded_k(i));
    }

    GFXTUNE_INLINE void land(Storage &storage) const {
        GFXTUNE_UNROLL
        for (int i = 0; i < loads; i++)
            storage.at[loaded_k(i)][loaded_row(i) / run].at[loaded_row(i) % run] = waiting[i];
    }

    static GFXTUNE_INLINE int owned_row(int owner, int i) {
        return (i / run * scalar_side + owner) * run + i % run;
    }

    static GFXTUNE_INLINE void read(gfxtune_sum (&to)[share], const Storage &storage, int k,
                                    int owner) {
        GFXTUNE_UNROLL
        for (int i = 0; i < share; i += run) {
            Run values = storage.at[k][owned_row(owner, i) / run];
            GFXTUNE_UNROLL
            for (int j = 0; j < run; j++)
                to[i + j] = values.at[j];
        }
    }
};

template <class LeftTile, class RightTile> struct ScalarBlock {
    gfxtune_sum sums[LeftTile::share][RightTile::share] = {};

    static GFXTUNE_INLINE int thread_row() {
        return threadIdx.x / scalar_side;
    }
    static GFXTUNE_INLINE int thread_column() {
        return threadIdx.x % scalar_side;
    }

    template <class Left, class Right>
    GFXTUNE_INLINE void accumulate(const Left &left_element, const Right &right_element,
                                   int64_t depth) {
        __shared__ typename LeftTile::Storage left_storage;
        __shared__ typename RightTile::Storage right_storage;
        LeftTile left;
        RightTile right;
        left.fetch(left_element, 0);
        right.fetch(right_element, 0);
        _Pragma("unroll 1") for (int64_t first_k = 0; first_k < depth; first_k += LeftTile::depth) {
            left.land(left_storage);
            right.land(right_storage);
            __syncthreads();
            left.fetch(left_element, first_k + LeftTile::depth);
            right.fetch(right_element, first_k + LeftTile::depth);
            GFXTUNE_UNROLL
            for (int k = 0; k < LeftTile::depth; k++) {
                gfxtune_sum a[LeftTile::share], b[RightTile::share];
                LeftTile::read(a, left_storage, k, thread_row());
                RightTile::read(b, right_storage, k, thread_column());
                GFXTUNE_UNROLL
                for (int i = 0; i < LeftTile::share * RightTile::share; i++)
                    sums[i / RightTile::share][i % RightTile::share] +=
                        a[i / RightTile::share] * b[i % RightTile::share];
            }
            __syncthreads();
        }
    }

    template <class Sink>
    GFXTUNE_INLINE void store(const Sink &sink, int64_t first_row, int64_t first_column,
                              int64_t rows, int64_t columns) const {
        constexpr int run = RightTile::run < Sink::longest_run ? RightTile::run : Sink::longest_run;
        GFXTUNE_UNROLL
        for (int i = 0; i < LeftTile::share; i++) {
            int64_t row = first_row + LeftTile::owned_row(thread_row(), i);
            GFXTUNE_UNROLL
            for (int j = 0; j < RightTile::share; j += run) {
                int64_t column = first_column + RightTile::owned_row(thread_column(), j);
                int valid = at_most(columns - column, run);
                Pack<gfxtune_sum, run> values;
                GFXTUNE_UNROLL
                for (int e = 0; e < run; e++)
                    values.at[e] = sums[i][j + e];
                if (row < rows && valid)
                    sink.store(sink.template open<run>(row, column, valid), values);
            }
        }
    }
};

} // namespace gfxtune

#endif
