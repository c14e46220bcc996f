// Runs of elements that move as one access.
#ifndef GFXTUNE_PACK_H
#define GFXTUNE_PACK_H

#include <gfxtune/target.h>

namespace gfxtune {

constexpr int widest_access = 16;

template <class T, int N>
struct alignas(sizeof(T) * N < widest_access ? sizeof(T) * N : widest_access) Pack {
    T at[N];
};

// The first `valid` elements, and zeros. `whole` says that all are valid and that they are aligned.
template <int N, class T>
GFXTUNE_INLINE Pack<T, N> load_pack(const T *from, int valid, bool whole) {
    if (whole)
        return *(const Pack<T, N> *)from;
    Pack<T, N> pack;
    GFXTUNE_UNROLL
    for (int i = 0; i < N; i++)
        pack.at[i] = i < valid ? from[i] : T(0);
    return pack;
}

template <int N, class T>
GFXTUNE_INLINE void store_pack(T *to, const Pack<T, N> &pack, int valid, bool whole) {
    if (whole) {
        *(Pack<T, N> *)to = pack;
        return;
    }
    GFXTUNE_UNROLL
    for (int i = 0; i < N; i++)
        if (i < valid)
            to[i] = pack.at[i];
}

template <int N, class T> GFXTUNE_INLINE bool is_whole_pack(const T *first, int valid) {
    return valid == N && (uint64_t)first % alignof(Pack<T, N>) == 0;
}

// A pack on its way from memory, held as whole words. The compiler would take narrow elements apart
// at once, and so wait for the load.
template <class T, int N, bool NARROW = sizeof(T) < 4 && sizeof(T) * N >= 4> struct Arriving {
    Pack<T, N> pack;

    GFXTUNE_INLINE void load(const T *from, int valid, bool whole) {
        pack = load_pack<N>(from, valid, whole);
    }
    GFXTUNE_INLINE Pack<T, N> arrived() const {
        return pack;
    }
};

template <class T, int N> struct Arriving<T, N, true> {
    static constexpr int per_word = 4 / sizeof(T), bits = 8 * sizeof(T);

    Pack<uint32_t, N / per_word> words;

    GFXTUNE_INLINE void load(const T *from, int valid, bool whole) {
        if (whole) {
            words = *(const decltype(words) *)from;
            return;
        }
        words = {};
        GFXTUNE_UNROLL
        for (int i = 0; i < N; i++)
            if (i < valid)
                words.at[i / per_word] |= ((uint32_t)from[i] & ((1U << bits) - 1))
                                          << i % per_word * bits;
    }
    GFXTUNE_INLINE Pack<T, N> arrived() const {
        Pack<T, N> pack;
        GFXTUNE_UNROLL
        for (int i = 0; i < N; i++)
            pack.at[i] = (T)(words.at[i / per_word] >> i % per_word * bits);
        return pack;
    }
};

// How many of the next `most` are among the `left`.
GFXTUNE_INLINE int at_most(int64_t left, int most) {
    return (int)gfxtune_max(0, gfxtune_min(left, most));
}

} // namespace gfxtune

#endif
