// matrix.hip on a convolution that has been folded.
#include <gfxtune/gpu/fold.h>

#define FOLDED
#include "matrix.hip"

GFXTUNE_KERNEL __launch_bounds__(256) void fold(gfxtune_args p) {
    write_folded(p);
}
