# shellcheck shell=bash
# The kernels around a bundle's products.
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"
# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

test_a_program_runs_an_expert_layer() {
    invent_on_this_processor <<'END'
grouped_gemm m=64 n=16 k=16 groups=3 a_rows=token gate=relu(g)*u weight=before_gate dtype=i8 out=f32 epilogue=acc*d0 d0_shape=scalar
grouped_gemm m=64 n=16 k=16 groups=3 out_rows=pair
END
    gfxtune export --format bundle -o bundle
    cc -std=c11 -Wall -Wextra -Werror -Wno-missing-field-initializers -fsanitize=undefined -fno-sanitize-recover=all \
        -Ibundle "$ROOT/tests/export/use_experts.c" bundle/*.c -lm -o use
    ./use
}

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
