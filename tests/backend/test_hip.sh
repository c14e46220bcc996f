# shellcheck shell=bash
# shellcheck source=tests/backend/doubles.sh
source "$ROOT/tests/backend/doubles.sh"

# hip_devices FILTER: one line for each row of the hip backend.
hip_devices() {
    gfxtune devices --format json 2>err | jq -r ".[] | select(.backend == \"hip\") | $1"
}

test_cards_are_described_as_they_are_and_not_as_reported() {
    use_doubles
    export DOUBLE_DEVICES="gfx942:sramecc+:xnack-/304/MI300X;gfx942:sramecc+:xnack-/38/MI300X"
    DOUBLE_DEVICES+=";gfx1201/32/RX 9070 XT;gfx90a:sramecc+:xnack-/104/"
    expect_equal "$(hip_devices '"\(.arch) \(.cu_count) \(.cache_mib) \(.device_name)"')" \
        "gfx942 304 256 MI300X
gfx942 38 256 MI300X
gfx1201 64 64 RX 9070 XT
gfx90a 104 8 gfx90a"
    expect_not_in err warning
    expect_equal "$(GPU_ENABLE_WGP_MODE=0 DOUBLE_DEVICES=gfx1201/64/card hip_devices .cu_count)" 64
}

test_visibility_variables_renumber_the_cards_and_are_named_when_they_hide_all() {
    use_doubles
    export DOUBLE_DEVICES="gfx942/304/a;gfx942/304/b;gfx942/304/c"
    expect_equal "$(HIP_VISIBLE_DEVICES=2,0 hip_devices '"\(.device)\(.device_name)"' | xargs)" "0c 1a"
    local variable
    for variable in {ROCR,HIP,CUDA}_VISIBLE_DEVICES; do
        expect_status 3 env "$variable=7" gfxtune profile gemm m=1 n=1 k=1
        expect_in err "a GPU is present" "$variable is '7'"
    done
    expect_refusal "there is no hip device 1: the last is 0" \
        env HIP_VISIBLE_DEVICES=2 gfxtune profile gemm m=1 n=1 k=1 --devices 1
}

test_no_permission_on_kfd_is_explained_and_the_cpu_is_not_tuned_instead() {
    use_doubles
    chmod 000 sysroot/dev/kfd
    local as_user=()
    ((EUID != 0)) || as_user=(setpriv "--bounding-set=-dac_override,-dac_read_search")
    "${as_user[@]}" test ! -r sysroot/dev/kfd || skip "permissions do not bind this user"
    expect_status 3 "${as_user[@]}" gfxtune profile gemm m=1 n=1 k=1
    expect_in err "/dev/kfd: Permission denied" "render" "--backend cpu"
}

test_another_release_of_rocm_is_named() {
    use_doubles
    local runtime=("$BUILD"/doubles/libamdhip64.so.*)
    local built=${runtime[0]##*.}
    local message="was built against ROCm $built, and this machine has ROCm 9"
    expect_status 3 env DOUBLE_VERSION=90000000 gfxtune profile gemm m=1 n=1 k=1
    expect_in err "$message"

    # A copy of the installation, whose module wants a release that no machine has.
    mkdir -p copy/lib/gfxtune copy/bin rocm/lib
    cp "$BUILD/bin/gfxtune" copy/bin
    LC_ALL=C sed "s/libamdhip64\.so\.$built/libamdhip64.so.4/" "$BUILD/lib/gfxtune/hip.so" \
        >copy/lib/gfxtune/hip.so
    cp "${runtime[0]}" rocm/lib/libamdhip64.so.9
    expect_status 3 env ROCM_PATH="$PWD/rocm" copy/bin/gfxtune profile gemm m=1 n=1 k=1
    expect_in err "was built against ROCm 4, and this machine has ROCm 9"
}

test_an_unknown_arch_gets_the_portable_family_and_a_warning() {
    local arch
    for arch in gfx970 gfx1310 gfx2000; do
        expect_status 0 gfxtune instances --arch "$arch" --format csv
        expect_in err "warning: $arch is new to gfxtune"
        expect_in out scalar.
        expect_not_in out matrix.
    done
    use_doubles
    add_plain_family
    DOUBLE_DEVICES=gfx1310/48/card expect_status 0 profile_plain --cache hot
    expect_equal "$(grep -c "gfx1310 is new" err)" 1
    expect_equal "$(jq -r '.[0].verdict' out)" ok
}

test_cold_timing_sweeps_the_whole_last_level_cache() {
    use_doubles
    add_plain_family
    DOUBLE_LOG=sweeps expect_status 0 profile_plain
    expect_equal "$(jq '.[0].ms * 1000 | round' out)" 40
    (($(sort -n sweeps | tail -n 1 | cut -d ' ' -f 1) >= 256)) || fail "swept $(sort -u sweeps)"
}

test_one_arch_with_several_cu_counts_is_several_devices() {
    use_doubles
    add_plain_family
    sweep_of "gemm m=5 n=7 k=9" >sweep.yaml
    export DOUBLE_DEVICES="gfx950/256/MI355X;gfx950/128/MI355X;gfx1201/32/R9700"
    expect_status 0 gfxtune run sweep.yaml --devices all --cache hot --kernels kernels --providers user
    expect_sql "SELECT arch, cu_count FROM best ORDER BY 2" $'gfx1201|64\ngfx950|128\ngfx950|256'
    expect_refusal "--cus 128" gfxtune lookup gemm m=5 n=7 k=9 --arch gfx950
    expect_status 0 gfxtune lookup gemm m=5 n=7 k=9 --arch gfx1201 --cus 64
    expect_status 0 gfxtune export --format header -o table.h
    cat >ask.c <<EOF
#include "table.h"
int main(void) {
    int whole = gfxtune_device("gfx950:sramecc+:xnack-", 256), half = gfxtune_device("gfx950", 128);
    return whole < 0 || half < 0 || whole == half || gfxtune_device("gfx1201", 32) < 0;
}
EOF
    cc ask.c -o ask
    ./ask
}

test_an_instance_that_spills_is_declined_and_the_run_goes_on() {
    use_doubles
    add_plain_family
    sed -i 's/BM: \[32\]/BM: [16, 32, 64]/' kernels/plain.yaml
    cat >>kernels/plain.hip <<'END'
#if BM == 32
const char notes[] = "\xab.vgpr_count\x40\xb1.vgpr_spill_count\x07";
#endif
END
    expect_status 0 profile_plain --cache hot
    expect_equal "$(jq -r '.[] | select(.verdict != "ok") | "\(.instance) \(.verdict) \(.detail)"' out)" \
        "plain.BM32.BN32 unsupported spills 7 registers"
    expect_equal "$(jq length out)" 3
}

test_a_refused_launch_costs_only_its_own_result() {
    use_doubles
    add_plain_family
    sed -i 's/BM: \[32\]/BM: [16, 32]/' kernels/plain.yaml
    sweep_of "gemm m=5 n="{7,8}" k=9" >sweep.yaml
    sed -i 's/^block: .*/block: "BM == 16 ? 96 : 64"/' kernels/plain.yaml
    expect_status 0 gfxtune run sweep.yaml --cache hot --kernels kernels --providers user
    expect_sql "SELECT instance, status, count(*) FROM results GROUP BY 1, 2" \
        $'plain.BM16.BN32|unsupported|2\nplain.BM32.BN32|ok|2'
}

test_a_hiprand_with_no_code_for_the_card_is_named() {
    use_doubles
    add_plain_family
    DOUBLE_HIPRAND_LACKS_CARD=1 expect_status 3 profile_plain --cache hot
    expect_in err "hipRAND crashed in its first launch" "no code for this card"
}

# The double's graphs are the slower way, by 8 us between launches of 40.
test_a_sustained_time_lies_midway_between_a_graph_and_plain_launches() {
    use_doubles
    add_plain_family
    sweep_of "gemm m=5 n=7 k=9" >sweep.yaml
    local load
    for load in burst sustained; do
        DOUBLE_GRAPH_GAP=8 expect_status 0 gfxtune run sweep.yaml --cache hot --kernels kernels \
            --providers user --load $load --retune all
    done
    expect_sql "SELECT load, round(time_us - 40, 2) FROM tunings ORDER BY load" \
        $'burst|6.86\nsustained|3.43'
}
