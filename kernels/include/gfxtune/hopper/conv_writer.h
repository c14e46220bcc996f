// Stores a lowered convolution's tile where TMA cannot: with channels first, spread over a phase,
// in ragged bundles, or as partial sums. A team regroups 32 columns at a time, in a buffer of its
// own that is turned as the result is. The team is a warp. If turned it is a warp group, whose 64
// pixels fill a line of the cache.
#ifndef GFXTUNE_HOPPER_CONV_WRITER_H
#define GFXTUNE_HOPPER_CONV_WRITER_H

#include <gfxtune/conv/sink.h>
#include <gfxtune/hopper/shape.h>

namespace gfxtune {

template <class S, class L> struct ScatterWriter {
    typedef LoweredSink<L, S::sliced> Sink;

    static constexpr bool turned = !GFXTUNE_OUT_ROW_MAJOR, defers = false;
    static constexpr int team_warps = turned ? 4 : 1, team_rows = 16 * team_warps;
    static constexpr int chunks = S::columns / 32, width = turned ? team_rows : 32;
    static constexpr int pitch = width + (turned ? 4 : 8); // keeps the lanes on separate banks
    static constexpr int lines = team_rows * 32 / width, buffer_length = lines * pitch;
    static constexpr int bytes =
        S::consumer_warps / team_warps * buffer_length * sizeof(gfxtune_sum);

    const L &l;
    gfxtune_sum *buffers;
    unsigned warp, lane = threadIdx.x % 32;

    GFXTUNE_INLINE gfxtune_sum *buffer() const {
        return buffers + warp / team_warps * buffer_length;
    }

    GFXTUNE_INLINE void sync_team() const {
        if constexpr (turned)
            ptx::sync_group(warp / 4);
        else
            __syncwarp();
    }

    GFXTUNE_INLINE void stage(const gfxtune_sum *sums) const {
        GFXTUNE_UNROLL
        for (int i = 0; i < 8; i++) {
            int row = warp % team_warps * 16 + i % 2 * 8 + lane / 4,
                column = i / 2 * 8 + lane % 4 * 2;
            if constexpr (turned) {
                buffer()[column * pitch + row] = sums[2 * i];
                buffer()[(column + 1) * pitch + row] = sums[2 * i + 1];
            } else {
                *(Pack<gfxtune_sum, 2> *)(buffer() + row * pitch +
                                          column) = {{sums[2 * i], sums[2 * i + 1]}};
            }
        }
    }

    // Of this thread's first run, in the buffer.
    GFXTUNE_INLINE int line_of(int run) const {
        return (warp % team_warps * 32 + lane) * run / width;
    }
    GFXTUNE_INLINE int position_of(int run) const {
        return (warp % team_warps * 32 + lane) * run % width;
    }

    // Turned, a thread keeps its `pixel`, and its channels lie within one bundle.
    template <int RUN>
    GFXTUNE_INLINE void drain(const Sink &sink, const Work &work, int row,
                              typename Sink::Spot pixel, int chunk) const {
        constexpr int step = 32 * team_warps * RUN / width;
        int line = line_of(RUN), position = position_of(RUN);
        const gfxtune_sum *from = buffer() + line * pitch + position;
        _Pragma("unroll 4") for (int down = 0; down < lines; down += step) {
            auto place = turned
                             ? sink.template open_at<RUN>(sink.moved(pixel, chunk * 32 + down), RUN)
                             : sink.template open<RUN>(row + line + down,
                                                       work.column + chunk * 32 + position, RUN);
            sink.store_whole(place, *(const Pack<gfxtune_sum, RUN> *)(from + down * pitch));
        }
    }

    template <class Between> GFXTUNE_INLINE void put_held(Between) const {}

    GFXTUNE_INLINE void write(const typename S::Sums &sums, const Work &work) const {
        Sink sink{l, (unsigned)work.batch};
        int whole = sink.whole_run(), run = whole == Sink::widest_run ? whole : least(whole, 2);
        // Registers cannot be indexed, and from an equality the compiler would make an index.
        unsigned this_piece = 1;
        _Pragma("unroll 1") for (int slab = 0; slab < S::slabs; slab++) {
            int row = work.row + S::warp_row(warp / team_warps * team_warps, slab);
            auto pixel = sink.in_images(row + position_of(run), work.column + line_of(run));
            _Pragma("unroll 1") for (int chunk = 0; chunk < chunks; chunk++, this_piece *= 2) {
                sync_team();
                GFXTUNE_UNROLL
                for (int piece = 0; piece < S::slabs * chunks; piece++)
                    if (this_piece >> piece & 1)
                        stage(sums[piece / chunks] + piece % chunks * 16);
                sync_team();
                if (run == Sink::widest_run)
                    drain<Sink::widest_run>(sink, work, row, pixel, chunk);
                else if (run == 2)
                    drain<2>(sink, work, row, pixel, chunk);
                else
                    drain<1>(sink, work, row, pixel, chunk);
            }
        }
    }
};

} // namespace gfxtune

#endif
