# shellcheck shell=bash
# Composable Kernel. Debian has the headers of every operation, but instances only of convolution.
# shellcheck source=tests/rocm/real.sh
source "$ROOT/tests/rocm/real.sh"

test_ck_compiles_for_the_operations_that_have_no_instances_here() {
    cmake --build "$BUILD" --target ck_unlinked
    expect_status 1 gfxtune profile gemm m=64 n=64 k=64 dtype=f16 --providers ck
    expect_in out "the installed package has no instances of gemm"
}

test_ck_lists_and_launches_its_convolutions_under_names_that_last() {
    local size="conv n=2 c=64 k=128 filter=3 pad=1 dtype=f16"
    local problems=("$size size=14x14" "$size size=14x14 direction=bwd_data stride=2 groups=2"
        "$size size=14x14 direction=bwd_weight" "$size size=4x8x8" "$size size=16x16 layout=nchw")
    IDLE_LAUNCHES=launches tune_with ck "${problems[@]}"
    expect_sql "SELECT count(*) FROM (SELECT 1 FROM results WHERE status = 'ok' GROUP BY problem
        HAVING count(*) >= 3)" ${#problems[@]}
    expect_sql "SELECT count(*) FROM best WHERE instance NOT GLOB 'ck.DeviceGroupedConv*_[0-9]*'" 0
    expect_in launches kernel_grouped_conv_fwd kernel_grouped_conv_bwd_data bwd_weight

    # Another process finds the same instances, so it has nothing left to do.
    tune_with ck "${problems[@]}"
    expect_in err "skipped 5 of 5"
}
