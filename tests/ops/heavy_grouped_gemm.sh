# shellcheck shell=bash
# The grouped GEMM's general families, and its way through every command.
# shellcheck source=tests/verify/planting.sh
source "$ROOT/tests/verify/planting.sh"
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"
# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

PROBLEMS=(
    "grouped_gemm m=140 n=150 k=70 groups=5 top_k=2 all_groups=7 skew=1 a_rows=token out_rows=pair gate=silu(g)*u epilogue=acc+bias dtype=bf16"
    "grouped_gemm m=9 n=40 k=300 groups=6 top_k=3 a_rows=token gate=g*u weight=before_gate layout=rrr dtype=f8 a_block=1x128 b_block=16x128 a_scale_layout=km"
    "grouped_gemm m=7 n=33 k=96 groups=4 top_k=2 a_rows=pair out_rows=pair weight=last epilogue=acc*d0*d1 d0_shape=m d1_shape=group dtype=f16 b_dtype=i4 b_block=1x32 zero_points=true b_packing=gfxtune"
    "grouped_gemm m=5 n=32 k=128 groups=3 gate=min(g,7)*(u+1) gate_layout=interleaved dtype=f4 a_block=1x32 b_block=1x32 a_scale_dtype=e8m0 b_scale_dtype=e8m0 b_packing=aiter"
    "grouped_gemm m=20 n=9 k=33 groups=2 all_groups=4 dtype=i8"
)

test_the_cpu_is_right_and_the_tables_answer() {
    INSTANCES='*portable*NR8*' tune "${PROBLEMS[@]}"
    expect_right 'grouped_gemm_portable.*' ${#PROBLEMS[@]}
    expect_sql "SELECT groups, top_k, skew, gate, gate_layout FROM grouped_gemm_best WHERE m = 140" "5|2|1.0|silu(g)*u|halves"
    gfxtune export -o table.h
    expect_answers 0 <<END
${PROBLEMS[0]} -> grouped_gemm_portable.* true 0
${PROBLEMS[0]/m=140/m=3000} -> grouped_gemm_portable.* false 0
${PROBLEMS[0]/silu/gelu} -> none
${PROBLEMS[4]} gate=none -> grouped_gemm_portable.* true 0
END
}

test_the_routing_is_dumped() {
    gfxtune profile grouped_gemm m=3 n=4 k=5 groups=1 all_groups=2 top_k=2 a_rows=token weight=last \
        --instances '*portable*NR8*' --cache hot --dump dump
    expect_equal "$(od -An -j128 -td4 dump/ends.npy | xargs)" 3
    expect_equal "$(od -An -j128 -td4 -w4 -N12 dump/pairs.npy | awk '{ print int($1 / 2) }' | xargs)" "0 1 2"
    expect_in dump/b.npy "(1,5,4,)"
    expect_in dump/weights.npy "(6,)"
}

test_the_general_gpu_family_and_the_gpus_reference_are_right_in_the_simulator() {
    need_clang
    {
        SIMULATE_EDGES=1 simulate gfx942 'grouped_scalar.BM16*' 1 "${PROBLEMS[1]}"
        SIMULATE_CHECKS=1 SIMULATE_CUS=1 simulate sm_90 'grouped_scalar.BM64*' 1 "${PROBLEMS[0]}"
    } >verdicts
    expect_in verdicts grouped_scalar.BM16 grouped_scalar.BM64
}
