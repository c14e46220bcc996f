# shellcheck shell=bash
# Programs that use bundles: the examples, and the launcher over each GPU runtime.
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"

# A real run, then ranked so that the instance with the largest numbers wins.
tune_tile() {
    sweep_of 'gemm m=64 n=24 k=40 alpha=2' >sweep.yaml
    gfxtune run sweep.yaml --kernels "$1" --providers user --cache hot >/dev/null
    sqlite3 gfxtune.db "CREATE TEMP TABLE made_up AS SELECT id, row_number() OVER (
            ORDER BY length(name) DESC, name DESC) AS place FROM instances;
        UPDATE measurements SET time_us = (SELECT place FROM made_up WHERE id = instance_id);
        DELETE FROM finalists; INSERT INTO finalists SELECT 1, id, place, 0 FROM made_up"
}

test_a_program_runs_it_from_any_thread_with_any_pointers() {
    cp -r "$TILE" family
    tune_tile family
    expect_status 0 gfxtune export --format bundle -o bundle
    local code
    for code in bundle/gfxtune_code/*; do
        find "$GFXTUNE_CACHE" -name '*.bin' -size "$(wc -c <"$code")c" -exec cmp -s "$code" {} \; -print -quit >same
        expect_in same .bin
    done
    cc -std=c11 "${STRICT[@]}" -Wno-missing-field-initializers -fsanitize=undefined -Ibundle \
        -fno-sanitize-recover=all -Wno-sign-conversion "$ROOT/tests/export/use_bundle.c" bundle/*.c -pthread -o use
    mv bundle old

    echo 'int changed;' >>family/tile.c
    expect_refusal 'was measured with another source' gfxtune export --format bundle -o old
    rm -r family
    expect_refusal 'name its folder with --kernels' gfxtune export --format bundle -o old
    expect_refusal 'a bundle is a folder' gfxtune export --format bundle
    expect_refusal 'a bundle is a folder' gfxtune export --format bundle -o use
    ./use

    touch old/notes.txt
    gfxtune export --format bundle -o old --kernels "$TILE" --max-kernels 1
    expect_equal "$(find old -name '*.bin' -o -name notes.txt | wc -l)" 2
}

test_the_c_example_is_right_on_tuned_and_untuned_shapes() {
    sweep_of 'gemm m=64 n=96 k=128 dtype=bf16' >sweep.yaml
    gfxtune run sweep.yaml --instances 'gemm_portable.*NR8*' --cache hot >/dev/null
    gfxtune export --format bundle -o 'a bundle'
    cmake -S "$ROOT/examples/c" -B example -Dgfxtune_bundle_DIR="$PWD/a bundle"
    cmake --build example
    rm -r 'a bundle' gfxtune.db
    expect_status 0 example/gemm 64 96 128
    grep -q '^tuned gemm_portable.*: correct' out
    expect_status 0 example/gemm 33 101 77
    grep -q '^untuned gemm_portable.*: correct' out
}

# The tuner's own verified outputs are the answers.
test_every_operation_gives_what_the_tuner_saw() {
    local only=(--instances '*_portable.*NR8*,pool_cpu.CHANNELS1' --providers gfxtune --cache hot)
    sweep_of 'conv n=1 c=4 k=4 size=6x6 filter=3 epilogue=relu(acc+bias)' \
        'pool n=1 c=4 size=6x6 window=2 indices=true' 'contraction m=2x3 n=2x3 k=2x2' >sweep.yaml
    gfxtune run sweep.yaml "${only[@]}" >/dev/null
    gfxtune export --format bundle --prefix mine -o bundle
    gfxtune profile conv n=2 c=6 k=4 size=7x5 filter=3x2 stride=2x1 pad=1 pad_end=0x1 groups=2 \
        'epilogue=relu(acc+bias)' "${only[@]}" --dump conv
    gfxtune profile pool n=2 c=3 size=7x5 window=3x2 pad=1x0 indices=true "${only[@]}" --dump pool
    gfxtune profile contraction m=3x2 n=4x3 k=2x5 alpha=2 beta=-1 "${only[@]}" --dump contraction
    cat >use.cpp <<'END'
#include "mine_bundle.h"
#include <cstdio>
static float out[4096];
static int indices[4096];
static size_t bytes;
static void *load(const char *path) {
    char *file = new char[1 << 16];
    size_t size = fread(file, 1, 1 << 16, fopen(path, "rb")), start = 10 + (unsigned char)file[8];
    bytes = size - start;
    return file + start;
}
static bool differs(const void *ours, const char *path) {
    const void *theirs = load(path);
    return !bytes || memcmp(ours, theirs, bytes);
}
int main() {
    mine_bundle *bundle;
    mine_conv conv = {.n = 2, .c = 6, .k = 4, .size = {7, 5}, .filter = {3, 2}, .stride = {2},
                      .pad = {1, 1}, .pad_end = {MINE_ZERO}, .groups = 2, .epilogue = "relu(acc + bias)"};
    mine_conv_buffers c = {load("conv/a.npy"), load("conv/b.npy"), out};
    if (mine_bundle_open(&bundle, 0, 0) || mine_run_conv(bundle, &conv, &c, 0, 0, 0) != MINE_NULL_POINTER)
        return 1;
    c.bias = load("conv/bias.npy");
    if (mine_run_conv(bundle, &conv, &c, 0, 0, 0) || differs(out, "conv/out.npy"))
        return 2;
    mine_pool pool = {.n = 2, .c = 3, .size = {7, 5}, .window = {3, 2}, .pad = {1}, .indices = 1};
    mine_pool_buffers p = {load("pool/a.npy"), out, indices};
    if (mine_run_pool(bundle, &pool, &p, 0, 0, 0) || differs(out, "pool/out.npy") ||
        differs(indices, "pool/indices.npy"))
        return 3;
    mine_contraction sum = {.m = {3, 2}, .n = {4, 3}, .k = {2, 5}, .alpha = 2, .beta = -1};
    mine_contraction_buffers s = {load("contraction/a.npy"), load("contraction/b.npy"), 0, out};
    if (mine_run_contraction(bundle, &sum, &s, 0, 0, 0) != MINE_NULL_POINTER)
        return 4;
    s.c = load("contraction/c.npy");
    return mine_run_contraction(bundle, &sum, &s, 0, 0, 0) || differs(out, "contraction/out.npy") ? 5 : 0;
}
END
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(use CXX)
find_package(mine_bundle REQUIRED)
add_executable(use use.cpp)
target_link_libraries(use mine_bundle)
END
    cmake -S . -B built -Dmine_bundle_DIR="$PWD/bundle"
    cmake --build built
    built/use
}

# build_over_double MODULE HEADER_VARIABLE ARCH [FAMILY]
build_over_double() {
    [[ -f $BUILD/lib/gfxtune/$1.so ]] || skip "built without $1"
    FOR_BUNDLE=1 invent gfxtune.db "$3" 100 Card night "$ROOT/tests/${4:-export/gpu_family}" <<<'gemm m=64 n=48 k=16'
    gfxtune export --format bundle -o bundle
    local headers
    headers=$(sed -n "s/^$2:PATH=//p" "$BUILD/CMakeCache.txt")
    cc -Wall -Wextra -Werror -Ibundle -idirafter "$headers" -c bundle/gfxtune_bundle.c
    cc -Wall -Werror -Ibundle -idirafter "$headers" -fsyntax-only "$ROOT/examples/c/gemm.c"
    cc -Ibundle -idirafter "$headers" gfxtune_bundle.o -x c "$ROOT/tests/export/runtime_double.h" -o use
}

test_the_launcher_follows_the_plan_over_cuda() {
    build_over_double nvrtc CUDA_INCLUDE_DIR sm_90
    CUS=100 expect_status 1 ./use named
    CUS=100 ./use | diff - <(
        cat <<'END'
map type 2 extents 16 48 1 strides 64 3072 box 16 32 1 swizzle 2
clear 1000 256 on 0x5
kernel grid 2 100 3 block 32 2 1 shared 128 overlaps 1 on 0x5: maps b00 0, pointers a00 b00 d00 d00 1000, sizes 64 48 16
map type 2 extents 16 48 1 strides 64 3072 box 16 32 1 swizzle 2
map type 0 extents 16 1 1 strides 0 0 box 16 1 1 swizzle 0
windows extents 16 5 7 3 strides 32 160 1120 from -1 -2 to 1 0 steps 2 3 box 8 32
windows extents 16 5 7 6 strides 32 160 1120 from 0 0 to 0 0 steps 1 1 box 8 32
volumes 3 stride 6720 from -3 to 2 steps 4 1
clear 1000 272 on 0x5
prepare grid 1 1 1 block 32 1 1 shared 0 overlaps 0 on 0x5: maps b00 1400, pointers a04 b00 d00 d00 1000, sizes 68 48 16
kernel grid 3 100 3 block 32 2 1 shared 128 overlaps 1 on 0x5: maps b00 1400, pointers a04 b00 d00 d00 1000, sizes 68 48 16
done
END
    )
}

test_the_launcher_passes_a_list_of_arguments() {
    build_over_double nvrtc CUDA_INCLUDE_DIR sm_90 families/templated
    CUS=100 expect_status 2 ./use # the second problem's pointer is less aligned than the default
    expect_equal "$(head -n 2 out)" "clear d00 12288 on 0x5
tiled_gfxtune0 grid 3 16 block 64: 64 48 16 1 a00 b00 0 d00"
}

test_the_launcher_follows_the_plan_over_hip() {
    build_over_double hip HIP_INCLUDE_DIR gfx90a
    CUS=60 expect_status 1 ./use
    expect_in out 'not tuned for its kind'
    CUS=60 ./use nearest | diff - <(
        cat <<'END'
clear 1000 256 on 0x5
kernel grid 2 60 3 block 32 2 1 shared 128 overlaps 0 on 0x5: maps 0 0, pointers a00 b00 d00 d00 1000, sizes 64 48 16
clear 1000 272 on 0x5
prepare grid 1 1 1 block 64 1 1 shared 0 overlaps 0 on 0x5: maps 0 0, pointers a04 b00 d00 d00 1000, sizes 68 48 16
kernel grid 3 60 3 block 32 2 1 shared 128 overlaps 0 on 0x5: maps 0 0, pointers a04 b00 d00 d00 1000, sizes 68 48 16
done
END
    )
}

# The answers come from the tuner, whose dump holds B before packing.
test_it_packs_weights_for_its_kernels() {
    local name scheme=(m=3 n=48 k=64 batch=2 dtype=f16 out=f32 b_block=1x32) only=(--instances '*_portable.*NR8*' --cache hot)
    gfxtune profile gemm "${scheme[@]}" b_dtype=i4 zero_points=true b_packing=gfxtune "${only[@]}" --db gfxtune.db --dump ours
    gfxtune profile gemm "${scheme[@]}" b_dtype=i8 b_scale_dtype=e8m0 b_packing=aiter "${only[@]}" --db gfxtune.db --dump aiter
    gfxtune export --format bundle -o bundle
    cc -std=c11 -Wall -Wextra -Werror -Wno-missing-field-initializers -fsanitize=undefined -fno-sanitize-recover=all -Ibundle \
        "$ROOT/tests/export/pack_weights.c" bundle/*.c -o use
    for name in ours aiter; do
        (cd $name && ../use $name)
    done
}

test_a_static_library_that_links_it_can_be_installed_and_used() {
    "$ROOT/tests/export/make-sample" "$BUILD" "$PWD/bundle"
    mkdir library program
    echo '#include "gfxtune_bundle.h"
const char *fine(void) { return gfxtune_status_text(GFXTUNE_OK); }' >library/fine.c
    echo "const char *fine(void); int main(void) { return fine()[0] != 'd'; }" >program/main.c
    local start=$'cmake_minimum_required(VERSION 3.18)\nproject(p C)\nfind_package(gfxtune_bundle REQUIRED)'
    printf '%s\n' "$start" 'add_library(fine STATIC fine.c)' 'target_link_libraries(fine PRIVATE gfxtune_bundle)' \
        'install(TARGETS fine EXPORT fine)' 'install(EXPORT fine DESTINATION cmake)' >library/CMakeLists.txt
    printf '%s\n' "$start" "include($PWD/prefix/cmake/fine.cmake)" 'add_executable(main main.c)' \
        'target_link_libraries(main fine)' >program/CMakeLists.txt
    cmake -S library -B library/built -Dgfxtune_bundle_DIR="$PWD/bundle" -DCMAKE_INSTALL_PREFIX="$PWD/prefix"
    cmake --build library/built --target install
    cmake -S program -B program/built -Dgfxtune_bundle_DIR="$PWD/bundle"
    cmake --build program/built
    program/built/main
}
