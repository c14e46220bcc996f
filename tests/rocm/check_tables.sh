# shellcheck shell=bash
# Each row that we export is hit by a program that calls the real library.
# shellcheck source=tests/rocm/real.sh
source "$ROOT/tests/rocm/real.sh"

# last_kernel COMMAND...: the last GEMM kernel that it launches.
last_kernel() {
    : >launches
    IDLE_LAUNCHES=launches "$@" &>client.log || fail "$* failed: $(cat client.log)"
    grep '^Cijk_A' launches | tail -n 1
}

# winner PROBLEM: the instance that won it.
winner() {
    gfxtune lookup "$@" --format json | jq -r '.[0].instance'
}

# The library's m is our n, and TN is our default layout.
test_rocblas_hits_every_row_from_every_entry_point() {
    local calls=("f32 f32 TN 1 rcr" "f64 f64 NN 1 rrr" "f16 f16 TN 1 rcr" "f16 f32 NT 1 crr"
        "bf16 bf16 TN 1 rcr" "bf16 f32 TN 1 rcr" "i8 i32 TN 1 rcr" "f32 f32 TT 3 ccr")
    local call type out transposes batch layout problems=() problem entries entry tuned
    for call in "${calls[@]}"; do
        read -r type out transposes batch layout <<<"$call"
        problems+=("gemm m=96 n=160 k=64 batch=$batch layout=$layout dtype=$type out=$out")
    done
    tune_with rocblas "${problems[@]}"
    expect_status 0 gfxtune export --format rocblas -o table.csv
    expect_in err "and 0 keep the library's own pick"

    for call in "${calls[@]}"; do
        read -r type out transposes batch layout <<<"$call"
        read -ra problem <<<"gemm m=96 n=160 k=64 batch=$batch layout=$layout dtype=$type out=$out"
        tuned=$(last_kernel gfxtune profile "${problem[@]}" --cache hot --providers rocblas \
            --instances "$(winner "${problem[@]}")")
        entries=(gemm_strided_batched_ex)
        [[ $type != f@(32|64) ]] || entries+=(gemm_strided_batched)
        ((batch > 1)) || entries+=("${entries[@]/_strided_batched/}")
        local client=("$type" "$out" "$transposes" 160 96 64 "$batch")
        [[ $(last_kernel on_rocm rocblas_client "${entries[0]}" "${client[@]}") != "$tuned" ]] ||
            fail "$call: rocBLAS picks the winner by itself, so this shows nothing"
        for entry in "${entries[@]}"; do
            expect_equal "$entry $(ROCBLAS_TENSILE_GEMM_OVERRIDE_PATH=table.csv \
                last_kernel on_rocm rocblas_client "$entry" "${client[@]}")" "$entry $tuned"
        done
    done
}

test_hipblaslt_hits_every_row() {
    use_rdna4
    local calls=("f16 f16 TN 1 rcr" "bf16 bf16 TN 1 rcr bias" "bf16 bf16 NN 3 rrr" "f16 f32 NT 1 crr"
        "f8 bf16 TN 1 rcr" "i8 i32 TN 1 rcr" "f32 f32 TN 1 rcr")
    local call type out transposes batch layout bias problems=() problem index=0 changed=0
    for call in "${calls[@]}"; do
        read -r type out transposes batch layout bias <<<"$call"
        problems+=("gemm m=96 n=160 k=64 batch=$batch layout=$layout dtype=$type out=$out epilogue=acc${bias:++bias}")
    done
    tune_with hipblaslt "${problems[@]}"
    expect_status 0 gfxtune export --format hipblaslt -o table.txt
    gfxtune export --format hipblaslt --base table.txt | cmp - table.txt

    for call in "${calls[@]}"; do
        read -r type out transposes batch layout bias <<<"$call"
        read -ra problem <<<"${problems[index++]}"
        local client=(on_rocm hipblaslt_client "$type" "$out" "$transposes" 160 96 64 "$batch" ${bias:+bias})
        local tuned
        tuned=$(winner "${problem[@]}")
        expect_equal "$call hipblaslt.$(HIPBLASLT_TUNING_OVERRIDE_FILE=table.txt "${client[@]}")" "$call $tuned"
        [[ hipblaslt.$("${client[@]}") == "$tuned" ]] || changed=$((changed + 1))
    done
    ((changed >= 5)) || fail "the table changed only $changed picks"
}

test_miopen_picks_the_verified_winner_from_our_find_database() {
    local calls=("fwd f32 nchw 2 8 16 1 1 1 3 9 7" "bwd_data f32 nchw 2 8 16 2 1 2 3 9 7"
        "bwd_weight f16 nhwc 2 8 8 8 1 1 3 9 7" "fwd f16 nhwc 2 8 16 1 0 1 1 1 1"
        "fwd f16 nhwc 2 8 16 1 0 1 1 6 7" "fwd bf16 nhwc 2 4 4 1 1 1 3 4 5 6" "fwd i8 nchw 2 8 16 1 0 1 1 6 7")
    local call direction type layout n c k groups pad stride filter size problems=() problem index=0
    for call in "${calls[@]}"; do
        read -r direction type layout n c k groups pad stride filter size <<<"$call"
        problems+=("conv n=$n c=$c k=$k groups=$groups size=${size// /x} filter=$filter pad=$pad \
            stride=$stride direction=$direction layout=$layout dtype=$type")
    done
    tune_with miopen "${problems[@]}"
    [[ ! -e $MIOPEN_USER_DB_PATH ]] || fail "tuning wrote to the user's own databases"
    expect_status 0 gfxtune export --format miopen -o "$MIOPEN_USER_DB_PATH/"

    local listed found milliseconds
    for call in "${calls[@]}"; do
        read -ra problem <<<"${problems[index++]}"
        # shellcheck disable=SC2086 # several words
        read -r listed found milliseconds < <(on_rocm miopen_client $call) || fail "$call: the client failed"
        expect_equal "$call: miopen.$listed miopen.$found" "$call: $(winner "${problem[@]}") miopen.$listed"
        # The time can have come only from our row.
        grep -q "=[^:]*:$milliseconds," "$MIOPEN_USER_DB_PATH"/*.ufdb.txt || fail "$call: no row has $milliseconds ms"
    done
}

test_our_names_of_miopens_solvers_are_its_own() {
    on_rocm miopen_client solvers >theirs
    grep -o '{[0-9].*}' "$ROOT/tuner/export/vendor/miopen_solvers.c" | diff - theirs
}

test_first_light_sees_the_libraries_load_their_tables_and_keeps_nothing_private() {
    use_rdna4
    printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' "$BUILD/runtime:$libraries" "$BUILD/bin/gfxtune" >wrapper
    chmod +x wrapper
    # The selftest fails, because the runtime's clock is made up.
    GFXTUNE=$PWD/wrapper expect_status 1 "$ROOT/scripts/first-light" --providers rocblas,hipblaslt
    expect_equal "$(awk '/FAILED/ || /^load-(roc|hip)/ { print $1, $2 }' out | xargs)" \
        "selftest FAILED load-rocblas ok load-hipblaslt ok"
    tar -xzf first-light.tar.gz
    expect_in first-light/results.csv hipblaslt. rocblas.default
    expect_in first-light/selftest.txt "(.../librocblas.so)"
    ! grep -rwF -e "$ROCM_ROOT" -e "$HOME" -e "$(uname -n)" -e "$(id -un)" first-light || fail "the archive is not anonymous"
}
