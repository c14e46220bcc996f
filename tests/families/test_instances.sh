# shellcheck shell=bash
# What `gfxtune instances` makes of descriptors.

# describe SOURCE LINE...: a family named f.
describe() {
    mkdir -p kernels
    touch "kernels/$1"
    printf '%s\n' "family: f" "op: gemm" "source: $1" "${@:2}" >kernels/f.yaml
}

# listed JQ_FILTER [ARGUMENT]...: the filter's results for each instance, on one line.
listed() {
    gfxtune instances --kernels kernels --providers user --format json "${@:2}" |
        jq -r "map($1) | if length > 0 then join(\"; \") else \"none\" end"
}

test_names_follow_the_descriptor_and_leave_out_defaults() {
    describe f.c "params: {Z: [2, 1], A_B: 0}"
    expect_equal "$(listed .instance)" "f.Z2.A_B0; f.Z1.A_B0"
    describe f.c "params: {Z: [2, 1], LATE: {values: [1, 4], default: 1}, A_B: 0}" "valid: Z * LATE < 8"
    expect_equal "$(listed .instance)" "f.Z2.A_B0; f.Z1.A_B0; f.Z1.LATE4.A_B0"
    expect_equal "$(listed .instance --instances '*LATE*' --instances 'f.Z2.*')" "f.Z2.A_B0; f.Z1.LATE4.A_B0"
}

test_the_reason_is_the_first_condition_that_fails() {
    describe f.c "params: {V: [1, 2, 4, 0]}" "supports: dtype == f32 && k % V == 0 && (m > 8 || V == 1)"
    expect_equal "$(listed '"\(.applies) \(.reason)"' gemm m=8 n=8 k=6)" \
        "true null; false needs m > 8 || V == 1; false needs k % V == 0; false division by zero in k % V"
}

test_a_family_is_offered_to_its_kind_of_device_and_its_archs() {
    describe f.hip 'archs: ["gfx9*", sm_90]' "params: {WAVE: [32, 64]}" "valid: WAVE == wave_size" \
        "grid: 1" "block: WAVE"
    expect_equal "$(listed .instance --arch gfx942:sramecc+:xnack-)" f.WAVE64
    expect_equal "$(listed .instance --arch sm_90)" f.WAVE32
    expect_equal "$(listed .instance --arch gfx1100)" none
    describe f.c
    expect_equal "$(listed .instance --arch gfx942)" none
}

test_a_plan_that_no_device_could_launch_declines() {
    describe f.hip "params: {BM: [1, 64, 2048], KIB: [1, 65]}" "valid: BM == 64 || KIB == 1" \
        "grid: [ceil_div(m, BM), ceil_div(n, BM), batch]" "block: [BM]" "shared_bytes: KIB * 1024" \
        "workspace_bytes: BM * cu_count"
    listed '.reason // "\(.instance) takes \(.workspace_bytes)"' gemm m=1 n=70000 k=1 --arch gfx942 >reasons
    expect_in reasons "grid would be 70000" "f.BM64.KIB1 takes $((64 * 304))" \
        "shared_bytes would be 66560" "block would be 2048"
}

test_folders_add_up_and_both_extensions_count() {
    describe f.c
    mkdir more
    sed 's|^family: f|family: g|; s|f\.c|../kernels/f.c|' kernels/f.yaml >more/g.yml
    expect_equal "$(listed .instance --kernels more)" "f; g"
}

test_a_descriptor_for_several_operations_names_a_family_for_each() {
    describe f.c
    sed -i 's/^op: .*/op: [gemm, conv]/' kernels/f.yaml
    expect_equal "$(listed .instance)" "gemm_f; conv_f"
    expect_equal "$(listed .instance gemm m=1 n=1 k=1)" gemm_f
}

test_a_field_is_offered_only_to_families_that_handle_it() {
    describe f.c
    expect_equal "$(listed .applies gemm m=1 n=1 k=1 epilogue=acc+bias)" false
    describe f.c "handles: [epilogue]"
    expect_equal "$(listed .applies gemm m=1 n=1 k=1 epilogue=acc+bias)" true
}

test_a_folder_without_descriptors_is_refused() {
    expect_refusal "cannot list kernels" gfxtune instances --kernels kernels
    mkdir kernels
    expect_refusal "holds no family descriptor" gfxtune instances --kernels kernels
}

test_a_mistake_stops_a_run_before_any_work() {
    describe f.c "supports: kk % 8 == 0"
    sweep_of "gemm m=5 n=7 k=9" >sweep.yaml
    expect_refusal "kernels/f.yaml:4:11: unknown name 'kk'; did you mean 'k'?" \
        gfxtune run sweep.yaml --kernels kernels
    [[ ! -e gfxtune.db ]] || fail "a database was made"
}

test_a_built_in_name_cannot_be_taken() {
    describe f.c
    sed -i 's/^family: f/family: gemm_portable/' kernels/f.yaml
    expect_refusal "already has a family named gemm_portable" gfxtune instances --kernels kernels
    expect_in err kernels/f.yaml:1:9:
}

test_every_valid_problem_has_a_built_in_instance_on_every_arch() {
    local arch
    for arch in "$(uname -m)" gfx90a gfx1201 sm_90; do
        gfxtune instances gemm m=70001 n=3 k=1 layout=crc dtype=bf16 align=2 batch=70001 stride_a=1 \
            --arch "$arch" --providers gfxtune --format json >listed
        expect_equal "$arch $(jq 'any(.applies)' listed)" "$arch true"
    done
}
