// Lays out a main loop by hand, at compile time: which read or load follows which matrix
// instruction. The compiler's own scheduler gathers them in bursts, which idle the matrix unit.
#ifndef GFXTUNE_CDNA_SCHEDULE_H
#define GFXTUNE_CDNA_SCHEDULE_H

#include <gfxtune/target.h>

namespace gfxtune {

template <int N> struct Constant {
    static constexpr int value = N;
    __device__ constexpr operator int() const {
        return N;
    }
};

// Calls visit(Constant<i>) for FIRST <= i < END.
template <int FIRST, int END, class Visit> GFXTUNE_INLINE void unrolled(const Visit &visit) {
    if constexpr (END - FIRST == 1) {
        visit(Constant<FIRST>{});
    } else if constexpr (END - FIRST > 1) {
        unrolled<FIRST, (FIRST + END) / 2>(visit);
        unrolled<(FIRST + END) / 2, END>(visit);
    }
}

// COUNT tasks are spread evenly over the turns from FIRST to before END, or all given to FIRST if
// there are none. Calls task(i) for those that fall to TURN.
template <int COUNT, int FIRST, int END, int TURN, class Task>
GFXTUNE_INLINE void spread(const Task &task) {
    constexpr int turns = END > FIRST ? END - FIRST : 1, turn = TURN - FIRST;
    if constexpr (turn >= 0 && turn < turns) {
        GFXTUNE_UNROLL
        for (int i = (turn * COUNT + turns - 1) / turns;
             i < ((turn + 1) * COUNT + turns - 1) / turns; i++)
            task(i);
    }
}

} // namespace gfxtune

#endif
