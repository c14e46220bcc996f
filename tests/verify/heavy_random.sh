# shellcheck shell=bash
# Seeded random problems through the built-in CPU instances. $GFXTUNE_TEST_SEED picks others.
# shellcheck source=tests/verify/planting.sh
source "$ROOT/tests/verify/planting.sh"

state=${GFXTUNE_TEST_SEED:-1}

# draw VARIABLE CHOICE...: bash's own $RANDOM differs from version to version.
draw() {
    state=$(((state * 1103515245 + 12345) % 2 ** 31))
    printf -v "$1" %s "${*:2 + (state >> 12) % ($# - 1):1}"
}

# add_matrix LETTER ORDER ROWS COLUMNS: its leading dimension and batch stride, onto $problem.
add_matrix() {
    local inner=$4 outer=$3 padding gap spacing leading stride
    [[ $2 == r ]] || inner=$3 outer=$4
    draw padding 0 0 1 3 8 61
    draw gap 0 1 100
    draw spacing apart apart interleaved broadcast
    leading=$((inner + padding))
    stride=$((leading * outer + gap))
    [[ $spacing != interleaved ]] || stride=$leading leading=$((leading * batch))
    [[ $spacing != broadcast || $1 == c ]] || stride=0
    problem+=" ld$1=$leading stride_$1=$stride"
}

# add_problem LAYOUT TYPES [EXTENT]: onto $problems. The extent, if given, is both m and n.
add_problem() {
    local m n k batch alpha beta align problem
    draw m 1 2 3 5 7 {15..50} 97 129 193 389
    draw n 1 2 3 5 7 {15..50} 97 129 193 389
    draw k 1 2 3 7 {15..40} 255 257 513 771
    draw batch 1 2 3
    draw alpha 1 1 -1 0.5 1.2 0
    draw beta 0 0 1 -2 0.3
    draw align 8 16 16
    [[ $2 != dtype=i8 ]] || draw alpha 1 -1 3
    [[ $2 != dtype=i8 ]] || draw beta 0 1 -2
    m=${3:-$m} n=${3:-$n}
    problem="gemm m=$m n=$n k=$k layout=$1 $2 batch=$batch alpha=$alpha beta=$beta align=$align"
    add_matrix a "${1:0:1}" "$m" "$k"
    add_matrix b "${1:1:1}" "$k" "$n"
    add_matrix c "${1:2:1}" "$m" "$n"
    problems+=("$problem")
}

# Those that take a tiny problem of the types.
instances_for() {
    gfxtune instances "gemm m=1 n=1 k=1 $1" --providers gfxtune --format json |
        jq -r '.[] | select(.applies).instance'
}

# expect_all_verified FILE: of instances' names.
expect_all_verified() {
    expect_sql "SELECT DISTINCT instance FROM results WHERE status = 'ok' ORDER BY 1" "$(sort -u "$1")"
}

test_every_instance_declines_or_verifies_awkward_sizes() {
    local type problems=("gemm m=128 n=1024 k=3 dtype=f16" "gemm m=1024 n=128 k=1 dtype=f16"
        "gemm m=128 n=1024 k=133 dtype=f16")
    for type in dtype=f16 dtype=f64; do
        instances_for "$type" >>instances
        add_problem rcr "$type" 2
        for _ in {1..8}; do
            add_problem rcr "$type"
        done
    done
    tune "${problems[@]}"
    expect_right "*" ${#problems[@]}
    expect_all_verified instances
}

# Layout and types are compiled in, which is nearly all the cost. So each layout is dealt a quarter
# of the instances, unless $GFXTUNE_TEST_THOROUGH asks for all.
test_every_layout_and_type_verifies_on_random_shapes_and_strides() {
    slow
    local layouts=(rrr rrc rcr rcc crr crc ccr ccc) turn type problems INSTANCES hands=4
    local types=(dtype={f32,f16,bf16,f64,f8,i8} dtype={f16,bf16}" out=f32")
    [[ ! ${GFXTUNE_TEST_THOROUGH:-} ]] || hands=1
    for turn in "${!layouts[@]}"; do
        type=${types[(turn + ${GFXTUNE_TEST_SEED:-1}) % ${#types[@]}]}
        problems=()
        for _ in {1..4}; do
            add_problem "${layouts[turn]}" "$type"
        done
        add_problem "${layouts[turn]}" "$type" 2
        # The second four hands are shifted, so that an instance meets both orders of output.
        INSTANCES=$(instances_for "$type layout=${layouts[turn]}" | awk "NR % $hands == ($turn + ($turn >= 4)) % $hands" |
            tee -a dealt | paste -sd,)
        tune "${problems[@]}"
    done
    expect_right "*" 40
    expect_all_verified dealt
    expect_sql "SELECT count(DISTINCT layout), count(DISTINCT dtype || out) FROM gemm_best" "8|8"
    expect_sql "SELECT max(stride_a = 0), max(stride_b BETWEEN 1 AND ldb - 1), max(stride_c < ldc)
                FROM gemm_best WHERE batch > 1" "1|1|1"
}
