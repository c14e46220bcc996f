# shellcheck shell=bash
# Faults that only inputs like real ones show, and correct kernels that are not exact.
# shellcheck source=tests/verify/passes.sh
source "$ROOT/tests/verify/passes.sh"

gemm="gemm m=33 n=31 k=40"
conv="conv n=3 c=8 k=24 size=9x8 filter=3x3 pad=1"
pool="pool n=2 c=7 size=8x8 window=2 stride=2 layout=nchw"

test_zeros_and_subnormals_must_be_decoded() {
    expect_failed edges careless_product.c misreads_zero "gemm m=1 n=16 k=4096 dtype="{"f8 out=f8",f16}
    expect_failed edges careless_product.c "misreads_subnormals flushes_subnormals stops_at_two_zeros" "$gemm dtype=f8 out=f8"
    expect_failed edges careless_pool.c misreads_zero "$pool dtype=f16"
}

test_a_single_row_meets_every_kind_of_value_in_turn() {
    ONLY_IN_A=1 expect_failed edges careless_product.c \
        "misreads_zero misreads_subnormals takes_top_exponent_for_infinity" "gemm m=1 n=16 k=256 dtype=f8 out=f8"
}

# Each round makes its inputs again, and many threads would each leave another value in C.
test_an_addend_may_overlap_itself() {
    local problem="contraction m=8x40 n=6x50 k=3 c_strides=3x1x7x2 beta=1"
    for _ in {1..5}; do
        OMP_NUM_THREADS=8 expect_passed careless_product.c none "$problem"
    done
}

# As the reference BLAS does. Every partial sum is then rounded at the size of C.
test_a_sum_may_start_from_c() {
    expect_passed careless_product.c starts_from_c "gemm m=40 n=90 k=333 beta=1" "gemm m=12 n=30 k=9000 beta=-3"
    expect_failed decimals careless_product.c reads_c_through_f16 "gemm m=40 n=90 k=333 beta=1"
}

test_subnormals_of_16_bits_or_more_may_be_flushed() {
    expect_passed careless_product.c flushes_subnormals "$gemm beta=1 dtype="{f16,bf16}
    expect_passed careless_pool.c flushes_subnormals "$pool dtype=f16"
}

test_the_whole_range_of_a_type_is_used() {
    expect_failed edges careless_product.c reads_through_f16 "$conv dtype=bf16"
    expect_failed edges careless_pool.c reads_through_f16 "$pool dtype=bf16 mode=avg"
}

test_outputs_overflow_and_activations_get_large_arguments() {
    expect_failed edges careless_product.c overflows_to_nan "$gemm dtype="{"f8 out=f8",f16}
    expect_failed edges careless_product.c "overflows_silu overflows_tanh" \
        "gemm m=1 n=64 k=40 dtype=bf16 epilogue=silu(acc+bias)*tanh(d0)"
}

test_new_data_comes_at_an_old_address() {
    expect_failed edges careless_product.c remembers_b "$gemm dtype=bf16"
    sweep_of "$gemm dtype=bf16" >sweep.yaml
    FAULT=remembers_b expect_status 1 gfxtune run sweep.yaml --providers user --kernels kernels --cache hot
    expect_sql "SELECT status, detail GLOB 'on edge values*' FROM results" "wrong|1"
}

test_split_k_partials_in_f16_are_caught_at_any_k() {
    expect_failed edges careless_product.c keeps_partials_in_f16 "gemm m=4 n=8 dtype=f16 k=28672"
    TOLERANCE=64 expect_passed careless_product.c keeps_partials_in_f16 "gemm m=4 n=8 dtype=f16 k=512"
}

test_ties_must_round_to_even() {
    local larger="gemm m=64 n=96 k=40"
    expect_failed edges careless_product.c rounds_ties_away "$gemm dtype=bf16" "$larger dtype=bf16 beta=1" \
        "$larger dtype=f8 out=f8"
    expect_failed edges careless_product.c rounds_ties_up "$gemm dtype=f16" "$conv dtype=bf16"
    expect_failed edges careless_pool.c rounds_ties_away "$pool mode=avg dtype="{bf16,"i8 out=i8"}
}

test_every_tap_of_a_large_max_pool_holds_a_maximum() {
    expect_failed edges careless_pool.c loses_middle_tap "pool n=2 c=3 size=12x12 window=12 layout=nchw dtype=f16"
    expect_status 1 passes careless_pool.c loses_middle_tap "pool n=2 c=32 size=56x56 window=56 layout=nchw dtype=f16"
    expect_in out "edges wrong"
}

test_winograd_and_fourier_pass_but_not_with_a_term_missing() {
    local problem="conv n=2 k=12 size=12x10 filter=3x3 pad=1 layout=nchw"
    expect_failed integers transform_conv.c loses_one_term "$problem c=64" "$problem c=8 dtype=bf16"
    FOURIER=1 expect_failed integers transform_conv.c loses_one_term "$problem c=3"
}

test_a_tolerance_forgives_rounding_and_never_a_missing_term() {
    local problem="conv n=1 c=8 k=4 size=8x8 filter=3x3 pad=1 layout=nchw"
    expect_failed decimals transform_conv.c sums_in_f16 "$problem"
    TOLERANCE=1e9 expect_failed integers transform_conv.c loses_one_term "$problem"
    expect_failed decimals careless_product.c reads_through_bf16 "gemm m=9 n=7 k=512"
    TOLERANCE=3000 expect_passed careless_product.c reads_through_bf16 "gemm m=9 n=7 k=512"
}
