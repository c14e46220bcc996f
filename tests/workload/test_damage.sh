# shellcheck shell=bash
# A record that is wrapped, cut, quoted or mixed with another gives its own problem or none.
# shellcheck source=tests/workload/listing.sh
source "$ROOT/tests/workload/listing.sh"

hipblaslt="hipblaslt-bench --api_method c -m 400 -n 120 -k 560 --lda 640 --ldb 560 --ldc 400 --ldd 400 --stride_a 0 \
--stride_b 0 --stride_c 0 --stride_d 0 --alpha 1.000000 --beta 0.000000 --transA T --transB N --batch_count 1 \
--bias_vector --bias_source d --a_type bf16_r --b_type bf16_r --c_type bf16_r --d_type bf16_r --scale_type f32_r \
--bias_type f32_r --compute_type f32_r --activation_type relu"
rocblas="rocblas-bench -f gemm_strided_batched_ex --transposeA T --transposeB N -m 400 -n 120 -k 560 --alpha 1 \
--a_type f16_r --lda 640 --stride_a 0 --b_type f16_r --ldb 560 --stride_b 67200 --beta 0 --c_type f32_r --ldc 400 \
--stride_c 48000 --d_type f32_r --ldd 400 --stride_d 48000 --batch_count 12 --compute_type f32_r --algo 0 --flags 0"
miopen="[LogCmdConvolution] ./bin/MIOpenDriver convfp16 -n 12 -c 24 -H 28 -W 14 -k 48 -y 3 -x 3 -p 1 -q 1 -u 2 -v 2 \
-l 1 -j 1 --in_layout NHWC --fil_layout NHWC --out_layout NHWC -m conv -g 12 -F 2 -t 1"

records() {
    printf '%s\n' "$hipblaslt" "$rocblas" "$miopen"
    sed -n '4p;6p;8p' "$SAMPLES/traces.log"
    sed -n '1p;3p;11p' "$SAMPLES/missed_shapes.log"
    sed -n 2p "$SAMPLES/profile.yaml"
    sed -n 1p "$SAMPLES/grouped.log"
}

# The problems of a log, without their counts.
problems_of() {
    expect_status 0 gfxtune problems "$@"
    listed | sed 's/ [0-9]*$//'
}

test_wrapped_records() {
    local record
    while read -r record; do
        echo "$record" | tee whole.log >wrapped.log
        # As a terminal wraps it, then without the spaces at the breaks, then quoted.
        awk '{
            for (width = 40; width <= 130; width++)
                for (form = 0; form < 3; form++)
                    for (at = 1; at <= length($0); at += width) {
                        part = substr($0, at, width)
                        if (form) gsub(/^ +| +$/, "", part)
                        print (form == 2 ? "> " : "") part
                    }
        }' whole.log >>wrapped.log
        expect_equal "$(problems_of wrapped.log)" "$(problems_of whole.log)"
    done < <(records)
    for record in "$hipblaslt" "$rocblas" "$(sed -n 6p "$SAMPLES/traces.log")"; do
        expect_equal "$(problems_of <(fold -s -w 72 <<<"$record"))" "$(problems_of <(echo "$record"))"
    done
    expect_line_gives $'GemmTunableOp_Half_TN,tn_400_120_5\n60_ld_640_560_400' "gemm m=120 n=400 k=560 ldb=640 dtype=f16"
}

# Where a cut leaves nothing to show it, the summary names what came from a default.
test_cut_records() {
    local record length
    while read -r record; do
        record=${record/ --activation_type relu/}
        record=${record/--bias_type f32_r/--bias_type bf16_r}
        echo "$record" | tee whole.log >cut.log
        for ((length = 60; length < ${#record}; length++)); do
            printf '%s\nstep 5 done\n' "${record:0:length}"
        done >>cut.log
        expect_equal "$(problems_of cut.log)" "$(problems_of whole.log)"
    done < <(records)
    expect_line_gives "hipblaslt-bench -m 8 -n 4" "gemm m=4 n=8 k=128 layout=rrr dtype=f16"
    expect_in err "assumed: the tool's default for k, transA, transB" "default for a_type, b_type, d_type"
    expect_refusal "'activation_ty' is unknown" gfxtune problems - <<<"hipblaslt-bench -m 8 --activation_ty"
}

test_interleaved_records() {
    local other=${hipblaslt//400/320} place
    for ((place = 40; place < ${#hipblaslt} - 80; place++)); do
        printf '%s%s\n%s\n' "${hipblaslt:0:place}" "$other" "${hipblaslt:place}"
    done >mixed.log
    printf '%s\n' "$hipblaslt" "$other" | tee whole.log >>mixed.log
    expect_equal "$(problems_of mixed.log | sort)" "$(problems_of whole.log | sort)"
    for ((place = 60; place < ${#miopen} - 10; place++)); do
        printf '%s%s\n' "${miopen:0:place}" "${miopen#*/bin/}" "${miopen:26:place-26}" "${miopen#*/bin/}"
    done >mixed.log
    expect_equal "$(problems_of mixed.log)" "$(problems_of <(echo "$miopen"))"
}

test_the_text_around_a_command_does_not_change_it() {
    local call="hipblaslt-bench -m 8 -n 4 -k 2" rest="--transA T -r bf16_r"
    {
        echo "I ran \`$call $rest\` -n 16 times"
        echo "srun bash -c \"$call $rest\" -m 64"
        echo "(see $call $rest) -k 9"
        echo "$call $rest|tail -n 3"
        echo "$call --transA=\"T\" -r 'bf16_r' # -m 64"
        printf '{"log": "%s\\n", "stream": "stdout"}\n' "$call $rest"
        echo "$call \\ $rest"
        printf '%s \\ \n> %s\n' "$call" "$rest"
        printf '%s ^\r\n  %s\r\n' "$call" "$rest"
        printf '%s \033[01;31m%s\033[m\033[K\n' "$call" "$rest"
        printf '%s %s\ntail -n 5 out\n' "$call" "$rest"
    } >pasted.log
    expect_problems pasted.log <<<"gemm m=4 n=8 k=2 dtype=bf16 11"
}
