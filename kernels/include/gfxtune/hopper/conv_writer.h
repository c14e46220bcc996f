// Stores a lowered convolution's tile where TMA cannot: with channels first, spread over a phase,
// in ragged bundles, or as partial sums. A warp regroups 16 rows by 32 columns at a time, in a
// buffer of its own that is turned as the result is.
#ifndef GFXTUNE_HOPPER_CONV_WRITER_H
#define GFXTUNE_HOPPER_CONV_WRITER_H

#include <gfxtune/conv/sink.h>
#include <gfxtune/hopper/shape.h>

namespace gfxtune {

template <class S, class L> struct ScatterWriter {
    typedef LoweredSink<L, S::sliced> Sink;

    static constexpr bool turned = !GFXTUNE_OUT_ROW_MAJOR, defers = false;
    static constexpr int chunks = S::columns / 32, width = turned ? 16 : 32;
    static constexpr int pitch = width + (turned ? 4 : 8); // keeps the lanes on separate banks
    static constexpr int buffer_length = 16 * 32 / width * pitch;
    static constexpr int bytes = S::consumer_warps * buffer_length * sizeof(gfxtune_sum);

    const L &l;
    gfxtune_sum *buffers;
    unsigned warp, lane = threadIdx.x % 32;

    GFXTUNE_INLINE gfxtune_sum *buffer() const {
        return buffers + warp * buffer_length;
    }

    GFXTUNE_INLINE void stage(const gfxtune_sum *sums) const {
        GFXTUNE_UNROLL
        for (int i = 0; i < 8; i++) {
            int row = i % 2 * 8 + lane / 4, column = i / 2 * 8 + lane % 4 * 2;
            if constexpr (turned) {
                buffer()[column * pitch + row] = sums[2 * i];
                buffer()[(column + 1) * pitch + row] = sums[2 * i + 1];
            } else {
                *(Pack<gfxtune_sum, 2> *)(buffer() + row * pitch +
                                          column) = {{sums[2 * i], sums[2 * i + 1]}};
            }
        }
    }

    template <int RUN> GFXTUNE_INLINE void drain(const Sink &sink, int row, int column) const {
        constexpr int per_line = width / RUN, step = 32 / per_line;
        int line = lane / per_line, position = lane % per_line * RUN;
        const gfxtune_sum *from = buffer() + line * pitch + position;
        // Turned, a lane keeps its pixel, and its channels lie within one bundle.
        auto first = sink.in_images(row + position, column + line);
        _Pragma("unroll 4") for (int down = 0; down < 16 / RUN * step; down += step) {
            auto place = turned
                             ? sink.template open_at<RUN>(sink.moved(first, down), RUN)
                             : sink.template open<RUN>(row + line + down, column + position, RUN);
            sink.store(place, *(const Pack<gfxtune_sum, RUN> *)(from + down * pitch));
        }
    }

    template <class Between> GFXTUNE_INLINE void put_held(Between) const {}

    GFXTUNE_INLINE void write(const typename S::Sums &sums, const Work &work) const {
        Sink sink{l, (unsigned)work.batch};
        // Registers cannot be indexed, and from an equality the compiler would make an index.
        unsigned this_piece = 1;
        _Pragma("unroll 1") for (int slab = 0; slab < S::slabs; slab++) {
            int row = work.row + S::warp_row(warp, slab);
            _Pragma("unroll 1") for (int chunk = 0; chunk < chunks; chunk++, this_piece *= 2) {
                __syncwarp();
                GFXTUNE_UNROLL
                for (int piece = 0; piece < S::slabs * chunks; piece++)
                    if (this_piece >> piece & 1)
                        stage(sums[piece / chunks] + piece % chunks * 16);
                __syncwarp();
                if (sink.has_runs())
                    drain<Sink::widest_run>(sink, row, work.column + chunk * 32);
                else
                    drain<1>(sink, row, work.column + chunk * 32);
            }
        }
    }
};

} // namespace gfxtune

#endif
