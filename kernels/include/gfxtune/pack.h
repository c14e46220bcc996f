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

// How many of the next `most` are among the `left`.
GFXTUNE_INLINE int at_most(int64_t left, int most) {
    return (int)gfxtune_max(0, gfxtune_min(left, most));
}

} // namespace gfxtune

#endif
