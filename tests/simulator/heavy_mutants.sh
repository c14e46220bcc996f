# shellcheck shell=bash
# The simulator fails kernels that have been spoiled on purpose.

# shellcheck source=tests/simulator/spoiling.sh
source "$ROOT/tests/simulator/spoiling.sh"

problem="gemm m=133 n=77 k=208 layout=rcr ldc=79 alpha=1.5 beta=1 dtype=f16"
matrix=gemm_matrix.BM64.BN64.KB64.WM2.WN2.STAGES2.VB16.SPLIT1

test_a_wrong_mfma_lane_mapping() {
    expect_caught gfx942 "$matrix" gpu/matrix_core_amd.h \
        "lane / 16 * sums_per_lane + i" "4 * i + lane / 16" ": wrong"
}

test_a_wrong_wmma_lane_mapping() {
    expect_caught gfx1100 "$matrix" gpu/matrix_core_amd.h \
        "2 * i + lane / 16" "lane / 16 * 8 + i" ": wrong"
}

test_the_checking_kernels_of_a_gpu_find_a_fault() {
    problem="gemm m=33 n=37 k=40 dtype=f16"
    SIMULATE_CHECKS=1 expect_caught gfx942 gemm_scalar.BM64.BN64.BK16.SPLIT1 gpu/scalar_block.h \
        "if (row < rows && valid)" "if (row < rows && valid && row + column > 0)" "4 of 1221 elements differ"
}

test_a_barrier_removed() {
    expect_caught gfx942 "$matrix" gpu/tile_copy.h "__syncthreads();" "" ": wrong"
}

test_a_copy_not_awaited() {
    expect_caught sm_90 "$matrix" gpu/tile_copy.h "ptx::await_copy_groups<PENDING>();" "" ": wrong"
}

# Those rows' sums are never stored, so only AddressSanitizer can tell.
test_a_read_past_the_last_row() {
    expect_caught gfx942 "$matrix" gpu/loaders.h \
        "Tile::k_major ? rows_left : depth;" "Tile::k_major ? Tile::rows : depth;" AddressSanitizer
}

test_a_wrong_32x32_lane_mapping() {
    expect_caught gfx942 "gemm_cdna.BM64.BN64.*.MFMA32.*" cdna/block.h \
        "e / 4 * 8 + lane / 32 * 4 + e % 4" "lane / 32 * 8 + e" ": wrong"
}

test_a_single_slot_read_with_no_barrier() {
    expect_caught gfx942 "gemm_cdna.BM64.BN64.*.STAGES1.*" cdna/block.h \
        "SLOTS == 1 && product.value == first_read" "false" ": wrong"
}

test_a_ring_with_one_direct_load_too_many_in_flight() {
    expect_caught gfx950 "gemm_cdna.BM64.BN64.KB64.*.STAGES3.LOAD2.*" cdna/block.h \
        "(Left::count + Right::count)>" "(Left::count + Right::count) + 1>" ": wrong"
}
