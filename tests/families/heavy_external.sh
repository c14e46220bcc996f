# shellcheck shell=bash
# Kernels that were not written for gfxtune: on GPUs' compilers, and in bundles.
# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

# compile ARCH FOLDER
compile() {
    sweep_of "gemm m=64 n=48 k=16" >sweep.yaml
    gfxtune compile sweep.yaml --arch "$1" --kernels "$2" --providers user
}

# check_template ARCH: from a folder whose name a shell would spoil.
check_template() {
    local folder="it's \"my\" \$(kernels), v2" code
    cp -r "$ROOT/tests/families/templated" "$folder"
    expect_status 0 compile "$1" "$folder"
    code=$(grep -l 'signature of tiled_gfxtune0' "$GFXTUNE_CACHE/$1"/*.bin | head -n 1)
    readelf -sW "$code" | awk '$4 == "FUNC" && $5 == "GLOBAL" { print $NF }' | sort -u >kernels
    expect_equal "$(cat kernels)" tiled_gfxtune0
    sed -i 's/a, b, f32 beta, out/a, out, f32 beta, b/' "$folder/tiled.yaml"
    expect_status 1 compile "$1" "$folder"
    expect_in err "argument 6, 'out', is the output, but mine::tiled<BM, 16, THREADS> takes a pointer to const f32"
}

test_a_hip_template_compiles_for_amd() {
    need_clang
    [[ -f $BUILD/lib/gfxtune/hip.so ]] || skip "HIP's headers are not installed"
    check_template gfx942
}

test_a_hip_template_compiles_for_nvidia() {
    [[ -f $BUILD/lib/gfxtune/nvrtc.so ]] || skip "built without nvrtc"
    check_template sm_90
    GFXTUNE_NVCC=/absent/nvcc expect_status 3 compile sm_90 "$ROOT/tests/families/templated"
    expect_in err "tiled.yaml needs nvcc"
}

test_a_bundle_runs_a_library_and_gives_its_parameters() {
    sweep_of "gemm m=2 n=3 k=9 alpha=2 beta=3 ldc=4" "gemm m=2 n=3 k=9" >sweep.yaml
    gfxtune run sweep.yaml --kernels "$ROOT/tests/families/library" --providers user --cache hot
    gfxtune export --format bundle -o bundle
    cat >use.c <<'END'
#include "gfxtune_bundle.h"
#include <math.h>
#include <stdio.h>
int main(void) {
    static _Alignas(16) float a[64], b[64], c[8] = {1, 2, 3, 4, 5, 6, 7, 8}, out[8];
    for (int i = 0; i < 64; i++)
        a[i] = 1, b[i] = (float)(i / 9);
    gfxtune_bundle *bundle;
    gfxtune_bundle_open(&bundle, 0, 0);
    gfxtune_gemm problems[] = {{.m = 2, .n = 3, .k = 9, .alpha = 2, .beta = 3, .ldc = 4},
                               {.m = 1, .n = 3, .k = 9, .alpha = 0.5, .beta = 3},
                               {.m = 2, .n = 3, .k = 9},
                               {.m = 2, .n = 3, .k = 9, .lda = 10}};
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 8; j++)
            out[j] = NAN;
        gfxtune_gemm_buffers buffers = {.a = a, .b = b, .c = i == 1 ? c + 4 : c, .out = i == 1 ? c + 4 : out};
        gfxtune_match match = gfxtune_find_gemm(gfxtune_bundle_device(bundle), &problems[i]);
        printf("%d %d %d:", gfxtune_run_gemm(bundle, &problems[i], &buffers, NULL, 0, NULL) == GFXTUNE_OK,
               gfxtune_parameter(match, "DEPTH"), gfxtune_parameter(match, "DEPT"));
        for (int j = 0; j < (i % 2 ? 4 : 8); j++)
            printf(" %g", ((float *)buffers.out)[j]);
        puts("");
    }
}
END
    cc -std=c11 -Wall -Wextra -Werror -Wno-missing-field-initializers -Ibundle use.c bundle/*.c -o use
    ./use | diff - <(
        cat <<'END'
1 8 -1: 3 24 45 nan 15 36 57 nan
1 8 -1: 15 22.5 30 8
1 8 -1: 0 9 18 0 9 18 nan nan
0 -1 -1: nan nan nan nan
END
    )
}
