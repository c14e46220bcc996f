// Loaders, as in gpu/loaders.h, of a Lowering's factors. For fwd and bwd_data a slot lies within
// one tap, so the whole workgroup shares the sums that find it.
#ifndef GFXTUNE_CONV_LOADERS_H
#define GFXTUNE_CONV_LOADERS_H

#include <gfxtune/conv/lowering.h>
#include <gfxtune/gpu/tile_copy.h>

namespace gfxtune {

// A workgroup's share of the lowered product, which is not turned.
struct LoweredWork {
    unsigned batch, row, column;
    DepthSlice slice;
};

template <class Tile, int THREADS> struct SliceLoader : TileCopy<Tile, THREADS, channel_run> {
    int slots_left;

    GFXTUNE_INLINE explicit SliceLoader(const LoweredWork &work) : slots_left(work.slice.count) {}

    GFXTUNE_INLINE bool is_regular() const {
        return false;
    }
};

// The input's windows, or the gradient's. Rows past the end repeat the last one.
template <class L, class Tile, int THREADS> struct WindowLoader : SliceLoader<Tile, THREADS> {
    static constexpr int rows = TileCopy<Tile, THREADS, channel_run>::count;

    const L &l;
    TapCursor<L> cursor;
    const gfxtune_in *starts[rows];
    int places[rows][GFXTUNE_AXES], channels_left;

    GFXTUNE_INLINE const int64_t *extents() const {
        return GFXTUNE_FOR_DATA ? l.p.out_size : l.size;
    }

    GFXTUNE_INLINE WindowLoader(const L &l, const LoweredWork &work)
        : WindowLoader::SliceLoader(work), l(l), cursor(l, work.batch, work.slice.first) {
        int first = gfxtune_quotient(work.column, l.span()) * l.summed();
        channels_left = least(l.summed(), l.a().pitch - first) - this->position();
        GFXTUNE_UNROLL
        for (int i = 0; i < rows; i++) {
            unsigned row = least(work.row + this->line(i), l.sizes().rows - 1);
            int64_t pixel = gfxtune_split(row, l.grid, GFXTUNE_AXES, places[i]);
            GFXTUNE_UNROLL
            for (int axis = 0; axis < GFXTUNE_AXES; axis++) {
                places[i][axis] *= GFXTUNE_FOR_DATA ? 1 : (int)l.stride[axis];
                pixel = pixel * extents()[axis] + places[i][axis];
            }
            starts[i] = l.a().data + pixel * l.a().pitch + first + this->position();
        }
    }

    template <bool> GFXTUNE_INLINE void fetch(char *tile) {
        int distances[GFXTUNE_AXES];
        GFXTUNE_UNROLL
        for (int axis = 0; axis < GFXTUNE_AXES; axis++)
            distances[axis] = cursor.distance(axis);
        int64_t offset =
            gfxtune_flatten(distances, extents(), GFXTUNE_AXES) * l.a().pitch + cursor.channel;
        bool has_channels = (this->slots_left-- > 0) & (cursor.channel < channels_left);
        GFXTUNE_UNROLL
        for (int i = 0; i < rows; i++) {
            bool is_inside = has_channels;
            GFXTUNE_UNROLL
            for (int axis = 0; axis < GFXTUNE_AXES; axis++)
                is_inside &=
                    (unsigned)(places[i][axis] + distances[axis]) < (unsigned)extents()[axis];
            this->start_if(tile, i, starts[i] + offset, is_inside);
        }
        cursor.advance();
    }
};

// Its lines are output channels: the columns going forward, and the depth for bwd_data.
template <class L, class Tile, int THREADS> struct FilterLoader : SliceLoader<Tile, THREADS> {
    const L &l;
    TapCursor<L> cursor;
    const gfxtune_in *first;
    int lines_left, channels_left;

    GFXTUNE_INLINE int64_t leading() const {
        return l.taps() * l.b().pitch;
    }

    GFXTUNE_INLINE FilterLoader(const L &l, const LoweredWork &work)
        : FilterLoader::SliceLoader(work), l(l), cursor(l, work.batch, work.slice.first) {
        int bundle = gfxtune_quotient(work.column, l.span()),
            column = work.column - bundle * l.span();
        int line = (GFXTUNE_FOR_DATA ? 0 : column) + this->line(0),
            channel = (GFXTUNE_FOR_DATA ? column : 0) + this->position();
        first = l.b().data + (bundle * l.filter_rows() + line) * leading() + channel;
        lines_left = l.k - line;
        channels_left = l.c - channel;
    }

    template <bool> GFXTUNE_INLINE void fetch(char *tile) {
        int line = GFXTUNE_FOR_DATA ? cursor.channel : 0,
            channel = GFXTUNE_FOR_DATA ? 0 : cursor.channel;
        int64_t offset = line * leading() + cursor.filter_tap() * l.b().pitch + channel;
        bool has_channels = (this->slots_left-- > 0) & (channel < channels_left);
        GFXTUNE_UNROLL
        for (int i = 0; i < this->count; i++)
            this->start_if(tile, i, first + (offset + i * this->line_step * leading()),
                           has_channels & (line + i * this->line_step < lines_left));
        cursor.advance();
    }
};

// For bwd_weight, where lines are pixels: the output's gradient, or with WINDOWS the input under
// one tap for each thread.
template <class L, class Tile, int THREADS, bool WINDOWS>
struct PixelLoader : SliceLoader<Tile, THREADS> {
    const L &l;
    LoweredTensor tensor;
    const gfxtune_in *first;
    unsigned pixel, end;
    int distances[GFXTUNE_AXES];

    GFXTUNE_INLINE PixelLoader(const L &l, const LoweredWork &work)
        : PixelLoader::SliceLoader(work), l(l), tensor(WINDOWS ? l.b() : l.a()),
          pixel(work.slice.first * Tile::depth + this->line(0)) {
        unsigned position = (WINDOWS ? work.column : work.row) + this->position();
        unsigned tap = WINDOWS ? gfxtune_quotient(position, l.span()) : 0;
        int channel = work.batch * (WINDOWS ? l.c : l.k) + position - tap * l.span();
        first = tensor.data + channel;
        end = least((work.slice.first + work.slice.count) * Tile::depth, l.sizes().depth);
        end = channel < tensor.pitch && tap < l.taps() ? end : 0;
        gfxtune_split_whole(tap, l.filter, GFXTUNE_AXES, distances);
        GFXTUNE_UNROLL
        for (int axis = 0; axis < GFXTUNE_AXES; axis++)
            distances[axis] = distances[axis] * (int)l.p.dilation[axis] - (int)l.pad[axis];
    }

    template <bool> GFXTUNE_INLINE void fetch(char *tile) {
        GFXTUNE_UNROLL
        for (int i = 0; i < this->count; i++) {
            unsigned source = pixel + i * this->line_step;
            bool is_inside = source < end;
            if constexpr (WINDOWS) {
                int at[GFXTUNE_AXES];
                source = gfxtune_split(source, l.grid, GFXTUNE_AXES, at);
                GFXTUNE_UNROLL
                for (int axis = 0; axis < GFXTUNE_AXES; axis++) {
                    unsigned place = at[axis] * (int)l.stride[axis] + distances[axis];
                    is_inside &= place < (unsigned)l.size[axis];
                    source = source * (unsigned)l.size[axis] + place;
                }
            }
            this->start_if(tile, i, first + (uint64_t)source * (unsigned)tensor.pitch, is_inside);
        }
        pixel += Tile::depth;
    }
};

} // namespace gfxtune

#endif
