// A program written against the first release's lookup header: use_header ARCH COMPUTE_UNITS
#include "gfxtune_table.h"

#include <stdio.h>
#include <stdlib.h>

static void show(gfxtune_match match) {
    printf("%s %s %d %d %zu\n", match.instance ? match.provider : "-",
           match.instance ? match.instance : "-", match.exact, match.time_us > 0,
           match.workspace_bytes);
}

int main(int count, char **arguments) {
    if (count != 3)
        return 2;
    int units = (int)strtol(arguments[2], NULL, 10), device = gfxtune_device(arguments[1], units);
    if (device < 0 || gfxtune_device_named(arguments[1], units, NULL) != device ||
        gfxtune_device("gfx942", 304) != -1)
        return 1;
    // Members by position, so that none may move.
    gfxtune_gemm linear = {8,
                           24,
                           32,
                           GFXTUNE_F32,
                           GFXTUNE_F32,
                           GFXTUNE_RCR,
                           32,
                           32,
                           24,
                           1,
                           256,
                           768,
                           192,
                           1,
                           GFXTUNE_ZERO,
                           "acc",
                           16,
                           GFXTUNE_F32,
                           GFXTUNE_SHAPE_N};
    gfxtune_gemm fused = {
        .m = 8, .n = 24, .k = 32, .dtype = GFXTUNE_BF16, .epilogue = "relu(acc + bias)"};
    gfxtune_conv conv = {.n = 1,
                         .c = 4,
                         .k = 4,
                         .size = {6, 6},
                         .filter = {3, 3},
                         .pad = {1, 1},
                         .direction = GFXTUNE_FWD,
                         .layout = GFXTUNE_NHWC};
    gfxtune_pool pool = {.n = 1,
                         .c = 4,
                         .size = {6, 6},
                         .window = {2, 2},
                         .stride = {2, 2},
                         .mode = GFXTUNE_MAX,
                         .indices = 1};
    gfxtune_contraction contraction = {.m = {2, 3}, .n = {2, 3}, .k = {2, 2}, .beta = 1};
    show(gfxtune_find_gemm(device, &linear));
    show(gfxtune_find_gemm(device, &fused));
    show(gfxtune_find_conv(device, &conv));
    show(gfxtune_find_pool(device, &pool));
    show(gfxtune_find_contraction(device, &contraction));
    fused.m = 40;
    show(gfxtune_find_gemm(device, &fused));
    fused.dtype = GFXTUNE_F16;
    show(gfxtune_find_gemm(device, &fused));
    return 0;
}
