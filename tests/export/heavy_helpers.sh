# shellcheck shell=bash
# The kernels around a bundle's products, as GPUs would run them.
# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

test_on_the_simulator_they_write_what_the_cpu_does() {
    need_clang
    simulate_helpers sm_90
    simulate_helpers gfx942
}

# export_for ARCH DTYPE
export_for() {
    rm -f gfxtune.db
    FOR_BUNDLE=1 invent gfxtune.db "$1" 100 Card night "$ROOT/tests/export/gpu_family" <<<"gemm m=64 n=48 k=16 dtype=$2"
    gfxtune export --format bundle -o bundle
}

test_they_are_compiled_for_quantized_activations_only() {
    need_clang
    export_for gfx90a i8
    "llvm-readelf-$llvm_version" --notes bundle/gfxtune_code/gfx90a-helpers-*.bin >notes
    expect_equal "$(awk '/private_segment_fixed_size/ {print $NF}' notes | xargs)" '0 0 0'
    export_for gfx90a f32
    expect_equal "$(find bundle -name '*helpers*')" ''
}

test_they_compile_for_nvidia() {
    [[ -f $BUILD/lib/gfxtune/nvrtc.so ]] || skip "built without nvrtc"
    export_for sm_90 i8
    expect_in bundle/gfxtune_code/sm_90-helpers-*.bin sum_slots
}
