# shellcheck shell=bash
# What makes the AMD main loops fast and safe, held by reading their code, since we have no card.

# shellcheck source=tests/kernels/main_loop.sh
source "$ROOT/tests/kernels/main_loop.sh"

large="gemm m=8192 n=8192 k=8192 layout=rcr dtype=bf16"
thin="gemm m=4 n=8192 k=8192 layout=rcr dtype=bf16"

# No barrier follows a direct load without a wait for loads between them.
expect_loads_awaited() {
    awk '
        /^buffer_load.* lds/ { loads++; unawaited = 1 }
        /^s_waitcnt.*vmcnt/ { unawaited = 0 }
        /^s_barrier/ && unawaited { exit 1 }
        END { if (!loads) exit 1 }' kernel ||
        fail "a barrier publishes direct loads that were not awaited"
}

expect_loads_in_flight() {
    (($(count_in_loop 'vmcnt|loadcnt') > 0)) || fail "the loop waits for no load"
    expect_equal "$(count_in_loop 'vmcnt\(0\)|loadcnt 0x0')" 0
}

expect_lean_loop() {
    local products
    products=$(count_in_loop '^v_mfma')
    expect_equal "$(count_in_loop 'accvgpr|scratch_')" 0
    ((4 * ($(count_in_loop '^v_') - products) <= products)) ||
        fail "more than one vector instruction to four of $products matrix instructions"
}

expect_busy() {
    local busy
    ((llvm_version >= 22)) || skip "the schedule is held for clang 22 and later"
    busy=$(matrix_unit_busy "$1")
    ((busy >= 90)) || fail "the matrix unit of $1 is $busy% busy"
}

test_the_largest_tile_keeps_gfx942_busy() {
    disassemble gfx942 'gemm_cdna.BM256.BN256.KB128.*.STAGES1.*.XCDS8.*' "$large"
    expect_lean_loop
    expect_loads_in_flight
    expect_busy gfx942
}

test_the_largest_tile_keeps_gfx950_busy() {
    disassemble gfx950 'gemm_cdna.BM256.BN256.KB128.*.MFMA16.STAGES2.LOAD2.*.XCDS8.*' "$large"
    expect_lean_loop
    expect_loads_awaited
    expect_busy gfx950
}

test_a_ping_pong_ring_is_never_drained() {
    disassemble gfx950 'gemm_cdna.BM256.BN256.*.MFMA16.STAGES3.LOAD2.*.PINGPONG1.XCDS8.*' "$large"
    expect_lean_loop
    expect_loads_in_flight
    expect_loads_awaited
}

test_a_thin_ring_is_never_drained() {
    local arch
    for arch in gfx942 gfx950; do
        disassemble $arch 'gemm_cdna_thin.BM16.BN64.KB128.*.STAGES3.*.SPLIT1' "$thin"
        expect_loads_in_flight
        expect_loads_awaited
    done
}

test_rdna_keeps_loads_in_flight() {
    local arch
    for arch in gfx1100 gfx1201; do
        disassemble $arch 'gemm_rdna.BM16.BN64.KB128.*.SPLIT1' "$thin"
        expect_loads_in_flight
    done
}

test_swizzled_tiles_have_no_bank_conflicts() {
    local arch
    need_clang
    for arch in gfx942 gfx950; do
        "clang-$llvm_version" -x c++ -std=c++17 -I "$ROOT/kernels/include" "-D__${arch}__" \
            "$ROOT/tests/kernels/bank_conflicts.hip" -o conflicts
        expect_status 0 ./conflicts
        expect_equal "$(grep -c ': 1$' out)" 8
    done
}

test_block_scales_leave_a_ring_in_flight() {
    disassemble gfx950 'gemm_cdna_block_scaled.BM128.BN128.*.STAGES3.*' \
        "${large/bf16/f8} a_block=1x128 b_block=128x128"
    expect_loads_in_flight
    expect_loads_awaited
    expect_equal "$(count_in_loop 'accvgpr|scratch_')" 0
}

test_mxfp4_runs_on_the_scaled_instruction() {
    disassemble gfx950 'gemm_cdna_mx.BM32.BN64.KB128.*.STAGES3.*' \
        "${thin/bf16/f4} a_block=1x32 b_block=1x32 a_scale_dtype=e8m0 b_scale_dtype=e8m0"
    expect_equal "$(count_in_loop '^v_mfma_scale.*cbsz:4 blgp:4')" "$(count_in_loop '^v_mfma')"
    expect_loads_in_flight
}

test_scales_through_registers_need_no_scratch_memory() {
    disassemble gfx950 'gemm_cdna_block_scaled.BM128.BN128.*.STAGES2.LOAD1.*' \
        "${large/bf16/f8} a_block=1x128 b_block=128x128"
    expect_equal "$(grep -c scratch_ kernel || true)" 0
}
