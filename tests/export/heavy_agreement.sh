# shellcheck shell=bash
# On seeded random problems, valid and not, the tuner, `lookup`, the header and a bundle agree, and
# the bundle's numbers are right. $GFXTUNE_TEST_SEED draws others.
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"

RANDOM=${GFXTUNE_TEST_SEED:-1}
QUANTIZED="dtype=f16 b_dtype=i4 b_block=1x32 zero_points=true b_packing=gfxtune"
EXPERTS="a_rows=token out_rows=pair gate=g*u weight=last"

# add FIELD AXES VALUE...: onto $problem, with one of the values for each axis.
add() {
    local values=("${@:3}") axis separator=" $1="
    for ((axis = 0; axis < $2; axis++)); do
        problem+=$separator${values[RANDOM % ${#values[@]}]} separator=x
    done
}

maybe() {
    ((RANDOM % 4)) || add "$@"
}

draw_gemm() {
    add m 1 1 5 8 13 && add n 1 1 7 8 12 && add k 1 2 8 33 64
    maybe lda 1 7 64 65 && maybe ldb 1 7 64 65 && maybe ldc 1 7 13 && maybe batch 1 2 3
    maybe stride_a 1 0 3 900 && maybe stride_b 1 0 900 && maybe stride_c 1 0 8 40 200
    maybe alpha 1 2 0.5 -1 1e39 && maybe beta 1 1 0.5 && maybe align 1 1 2 4 12 64
}

draw_grouped_gemm() {
    add m 1 1 5 40 && add n 1 2 7 8 12 && add k 1 2 33 && add groups 1 1 3 6
    add top_k 1 1 2 4 && maybe all_groups 1 2 9 && maybe skew 1 0.5 3 -1
}

draw_sliding() {
    add n 1 1 2 && add c 1 2 4 6 && add size 2 2 5 8 && add "$1" 2 1 2 3
    maybe stride 2 1 2 3 && maybe dilation 2 1 2 6 && maybe pad 2 0 1 2 5 && maybe pad_end 2 0 1 3
}

draw() {
    problem=$1
    case $1 in
    gemm*) draw_gemm ;;
    grouped*) draw_grouped_gemm ;;
    conv) draw_sliding filter && add k 1 2 3 4 && maybe groups 1 2 3 ;;
    pool*) draw_sliding window && maybe ceil_mode 1 true ;;
    *)
        add m 2 1 2 3 && add n 2 1 2 && add k 2 1 3 && maybe beta 1 1 0.5
        maybe a_strides 4 1 5 20 && { ((RANDOM % 2)) || add out_strides 4 1 2 4 12; }
        ;;
    esac
}

# A plain sgemm whose descriptor forgets alpha, beta, padding and batches.
write_forgetful_family() {
    mkdir kernels
    printf 'family: sgemm\nop: gemm\nsource: sgemm.c\nsupports: dtype == f32 && layout == rrr\n' >kernels/sgemm.yaml
    cat >kernels/sgemm.c <<'END'
#include <gfxtune/kernel.h>
GFXTUNE_KERNEL void kernel(gfxtune_gemm_args p) {
    for (int64_t i = 0; i < p.m * p.n; i++) {
        float sum = 0;
        for (int64_t k = 0; k < p.k; k++)
            sum += p.a[i / p.n * p.k + k] * p.b[k * p.n + i % p.n];
        p.out[i] = sum;
    }
}
END
}

export_tables() {
    write_forgetful_family
    sweep_of "gemm m=8 n=8 k=8 layout=rrr" >sweep.yaml
    gfxtune run sweep.yaml --cache hot --kernels kernels --providers user
    sweep_of "gemm m=8 n=8 k=32"{," dtype=i8"," $QUANTIZED"} "conv n=1 c=2 k=2 size=4x4 filter=3" \
        "pool n=1 c=2 size=4x4 window=2 mode=avg" "contraction m=2x2 n=2x2 k=3x3" \
        "grouped_gemm m=4 n=8 k=8 groups=2 $EXPERTS" >sweep.yaml
    gfxtune run sweep.yaml --cache hot --providers gfxtune --instances '*_portable.*NR8*,pool_cpu.CHANNELS1'
    gfxtune export -o table.h
    gfxtune export --format bundle -o bundle
    cc -shared -fPIC -Ibundle -I"$BUILD/include" "$ROOT/tests/export/bundle_provider.c" bundle/*.c -o bundle.cpu.so
}

# expect_bundle_refuses <PROBLEMS
expect_bundle_refuses() {
    local words
    {
        echo '#include "gfxtune_bundle.h"'
        echo 'int main(void) { static _Alignas(256) char x[1]; gfxtune_bundle *b; int answered = gfxtune_bundle_open(&b, 0, 0);'
        while read -ra words; do
            echo "{ gfxtune_${words[0]}_buffers all; for (size_t i = 0; i < sizeof all / 8; i++) ((void **)&all)[i] = x;"
            echo "answered |= gfxtune_run_${words[0]}(b, &(gfxtune_${words[0]}){$(initializer "${words[@]:1}")}, &all, 0, 0, 0) != GFXTUNE_NO_INSTANCE; }"
        done
        echo 'return answered || gfxtune_find_gemm(0, NULL).instance; }'
    } >refuse.c
    cc -Ibundle refuse.c bundle/*.c -o refuse
    ./refuse || fail "the bundle took a problem that the header has no answer for"
}

test_all_four_agree() {
    export_tables >/dev/null
    local round kind problem status answer valid=()
    for ((round = 0; round < (${GFXTUNE_TEST_THOROUGH:-0} ? 200 : 14); round++)); do
        for kind in gemm{," dtype=i8"," layout=rrr"," $QUANTIZED"} conv "pool mode=avg" contraction \
            "grouped_gemm $EXPERTS"; do
            draw "$kind"
            echo "$problem"
        done
    done >problems
    printf 'gemm m=5 n=7 k=9 layout=rrr%s\n' "" " beta=1" " alpha=2" " lda=12" " batch=2" >>problems
    header_answers 0 <problems | cut -d' ' -f1 >answers
    while read -r problem && read -r answer <&3; do
        status=0
        gfxtune lookup "$problem" --format csv >found 2>err || status=$?
        expect_equal "$problem: $(awk -F, 'NR == 2 { print $1 } END { if (NR < 2) print "none" }' found)" "$problem: $answer"
        # Status 2 is the tuner's refusal. Only the user's family leaves a valid problem unanswered, and
        # strides for which a contraction would be compiled otherwise.
        ((status == 0 || status == 2)) || [[ $status == 1 && $problem =~ rrr|_strides ]] || fail "$problem: $(<err)"
        if ((status)); then echo "$problem" >>unanswered; else valid+=("$problem"); fi
    done <problems 3<answers
    ((${#valid[@]} >= 30 && $(wc -l <unanswered) >= 20)) || fail "too few of one kind were drawn"
    expect_equal "$(tail -n 5 answers | paste -sd' ')" "sgemm none none none none"
    expect_bundle_refuses <unanswered

    sweep_of "${valid[@]}" >sweep.yaml
    export GFXTUNE_DB=judged.db
    GFXTUNE_PROVIDER_PATH=. gfxtune run sweep.yaml --cache hot --load burst --providers bundle >/dev/null
    expect_sql "SELECT problem, status, detail FROM results WHERE status != 'ok'" ""
    expect_sql "SELECT count(*) FROM results" "$(gfxtune problems sweep.yaml --format json | jq length)"
}
