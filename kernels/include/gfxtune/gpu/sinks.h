// Where a workgroup's finished sums go, a run of one row at a time. A sink has
//
//   longest_run: at most one access, so that a wave's runs fill whole lines of the cache
//   Place<N> open<N>(row, column, valid): finds a run, and starts to read what it needs from memory
//   store(place, sums)
#ifndef GFXTUNE_SINKS_H
#define GFXTUNE_SINKS_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/gpu/partial_sink.h>
#include <gfxtune/product.h>

namespace gfxtune {

template <int DTYPE> struct Storage {
    typedef char Type;
};
#define GFXTUNE_STORAGE_TRAIT(dtype)                                                               \
    template <> struct Storage<dtype> {                                                            \
        typedef GFXTUNE_STORAGE(dtype) Type;                                                       \
    };
GFXTUNE_STORAGE_TRAIT(GFXTUNE_F64)
GFXTUNE_STORAGE_TRAIT(GFXTUNE_F32)
GFXTUNE_STORAGE_TRAIT(GFXTUNE_F16)
GFXTUNE_STORAGE_TRAIT(GFXTUNE_BF16)
GFXTUNE_STORAGE_TRAIT(GFXTUNE_I32)

// What a run needs of the epilogue's operands from the I'th on, still in their own types.
template <int N, int I = 0> struct OperandRuns {
    static constexpr int dtype = GFXTUNE_OPERAND_DTYPE(I), shape = GFXTUNE_OPERAND_SHAPE(I);
    static constexpr bool contiguous =
        shape == GFXTUNE_OUT_SHAPE ||
        shape == (GFXTUNE_OUT_ROW_MAJOR ? GFXTUNE_SHAPE_N : GFXTUNE_SHAPE_M);
    static constexpr bool varies =
        contiguous || shape == GFXTUNE_SHAPE_MN || shape == GFXTUNE_SHAPE_NM;
    typedef typename Storage<dtype>::Type Element;

    Arriving<Element, varies ? N : 1, contiguous && sizeof(Element) < 4 && sizeof(Element) * N >= 4>
        run;
    OperandRuns<N, I + 1> later;

    static GFXTUNE_INLINE const Element *address(const gfxtune_args &p,
                                                 const gfxtune_place &place) {
        const void *pointers[] = GFXTUNE_OPERAND_POINTERS(&p);
        return (const Element *)pointers[I] + gfxtune_operand_offset(shape, &place);
    }

    template <class Visit>
    static GFXTUNE_INLINE void each_address(const gfxtune_args &p, const gfxtune_place &place,
                                            Visit visit) {
        if constexpr (shape != 0)
            visit(address(p, place));
        if constexpr (I + 1 < GFXTUNE_OPERAND_COUNT)
            OperandRuns<N, I + 1>::each_address(p, place, visit);
    }

    template <bool WHOLE>
    GFXTUNE_INLINE void fetch(const gfxtune_args &p, const gfxtune_place &place, int valid) {
        const Element *from = address(p, place);
        if constexpr (contiguous) {
            run.load(from, valid, WHOLE || is_whole_pack<N>(from, valid));
        } else if constexpr (shape != 0) {
            GFXTUNE_UNROLL
            for (int i = 0; i < (varies ? N : 1); i++)
                run.pack.at[i] = from[i < valid ? i * place.crosswise_step : 0];
        }
        later.template fetch<WHOLE>(p, place, valid);
    }

    GFXTUNE_INLINE void read(int i, gfxtune_real *operands) const {
        operands[I] = shape ? gfxtune_load_real(run.arrived().at, varies ? i : 0, dtype) : 0;
        later.read(i, operands);
    }
};

template <int N> struct OperandRuns<N, GFXTUNE_OPERAND_COUNT> {
    template <bool> GFXTUNE_INLINE void fetch(const gfxtune_args &, const gfxtune_place &, int) {}
    GFXTUNE_INLINE void read(int, gfxtune_real *) const {}
};

enum Beta { UNKNOWN, ZERO, NONZERO };

struct OutputSink {
    static constexpr int per_access = widest_access / sizeof(gfxtune_out);
    static constexpr int longest_run = !GFXTUNE_HAS_RUNS ? 1 : per_access < 8 ? per_access : 8;

    const gfxtune_args &p;
    int64_t batch;

    template <int N> struct Extra {
        Arriving<gfxtune_out, N> c;
        OperandRuns<N> operands;
    };

    template <int N> struct Place {
        gfxtune_out *out;
        int valid;
        Extra<N> extra;
    };

    static constexpr bool has_operands =
#ifdef GFXTUNE_EPILOGUE
        true;
#else
        false;
#endif

    // Visits an element's address in C and in each operand.
    template <class Visit>
    GFXTUNE_INLINE void each_input(int64_t row, int64_t column, Visit visit) const {
        gfxtune_place place = gfxtune_place_of(&p, batch, row, column);
        gfxtune_scaling scaling = gfxtune_scaling_of(&p);
        if (scaling.beta != 0)
            visit(scaling.c + place.c);
        OperandRuns<1>::each_address(p, place, visit);
    }

    // A caller may know that every run is WHOLE and aligned, and whether beta is 0.
    template <int N, bool WHOLE = false, Beta BETA = UNKNOWN>
    GFXTUNE_INLINE Extra<N> fetch_at(const gfxtune_place &place, int valid) const {
        gfxtune_scaling scaling = gfxtune_scaling_of(&p);
        const gfxtune_out *c = scaling.c + place.c;
        Extra<N> extra = {};
        if (BETA == NONZERO || (BETA == UNKNOWN && scaling.beta != 0))
            extra.c.load(c, valid, WHOLE || is_whole_pack<N>(c, valid));
        extra.operands.template fetch<WHOLE>(p, place, valid);
        return extra;
    }

    template <int N> GFXTUNE_INLINE Place<N> open(int64_t row, int64_t column, int valid) const {
        gfxtune_place place = gfxtune_place_of(&p, batch, row, column);
        return {p.out + place.out, valid, fetch_at<N>(place, valid)};
    }

    template <int N>
    GFXTUNE_INLINE Pack<gfxtune_out, N> results(const Pack<gfxtune_sum, N> &sums,
                                                const Extra<N> &extra) const {
        gfxtune_scaling scaling = gfxtune_scaling_of(&p);
        Pack<gfxtune_out, N> values;
        GFXTUNE_UNROLL
        for (int i = 0; i < N; i++) {
            gfxtune_real operands[GFXTUNE_OPERAND_COUNT];
            extra.operands.read(i, operands);
            values.at[i] = gfxtune_result(scaling.alpha, sums.at[i], scaling.beta,
                                          extra.c.arrived().at[i], operands);
        }
        return values;
    }

    template <int N>
    GFXTUNE_INLINE void store(const Place<N> &place, Pack<gfxtune_sum, N> sums) const {
        store_pack(place.out, results(sums, place.extra), place.valid,
                   is_whole_pack<N>(place.out, place.valid));
    }
};

} // namespace gfxtune

#endif
