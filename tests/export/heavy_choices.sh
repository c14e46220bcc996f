# shellcheck shell=bash
# The built-in GPU families, with made-up times: the header against the tuner's own evaluator.
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"

test_the_header_and_lookup_agree_and_their_choice_applies() {
    local problem answer
    invent gfxtune.db sm_90 132 H100 <<END
$(for m in 16 256 4096; do printf "gemm m=$m n=%d k=2048 dtype=bf16\n" 1024 8192; done)
$(printf 'conv n=%d c=64 k=64 size=28x28 filter=3 pad=1 dtype=f16\n' 1 32)
$(printf 'pool n=8 c=64 size=%s window=7 dtype=f16\n' 7x7 56x56)
$(printf 'contraction m=%s n=16x16 k=16x16 dtype=f16\n' 8x8 64x64)
END
    gfxtune export -o table.h
    expect_answers 'gfxtune_device("sm_90", 132)' <<'END'
gemm m=333 n=5000 k=1536 dtype=bf16 -> gemm_* false *
gemm m=77 n=515 k=1031 dtype=bf16 align=2 -> gemm_* false *
gemm m=100000 n=50257 k=768 dtype=bf16 -> gemm_* false *
gemm m=48 n=64 k=64 batch=70000 dtype=bf16 -> gemm_* false *
conv n=5 c=3 k=24 size=31x17 filter=5x1 stride=2x1 dtype=f16 -> conv_* false *
pool n=3 c=7 size=20x9 window=3x3 pad=1x1 dtype=f16 -> pool_* false 0
contraction m=24x40 n=8x48 k=32x16 dtype=f16 -> contraction_* false *
END
    while read -r problem && read -r answer _ <&3; do
        invent listed.db sm_90 132 H100 <<<"$problem"
        GFXTUNE_DB=listed.db expect_sql "SELECT status FROM results WHERE instance = '$answer'" ok
        rm listed.db
    done <problems 3<from-header
    cc -O1 -ffast-math ask.c -o hasty && ./hasty | diff - from-header
    c++ -std=c++17 -O2 "${STRICT[@]}" -c -x c++ - <<<'#include "table.h"
        gfxtune_match find(const gfxtune_gemm *p) { return gfxtune_find_gemm(0, p); }' -o find.o
    if command -v clang-22 >/dev/null; then
        clang-22 -std=c99 "${STRICT[@]}" -fsyntax-only ask.c
    fi
}

# Copying the nearest winner cannot see that a size spills into another wave of tiles.
# With this many problems the chooser has several bands.
test_a_large_grid_is_answered_well_at_every_number_of_rows() {
    slow
    local loss
    awk 'BEGIN { for (i = 0; i < 200; i++) printf "gemm m=%d n=%d k=4096 dtype=bf16\n",
        1.046 ^ i + i % 7, 1024 + 256 * (i * 37 % 61) }' | sort -u | invent gfxtune.db sm_90 132 H100
    printf 'gemm m=%d n=5248 k=4096 dtype=bf16\n' 1 9 30 77 250 700 2100 7000 | sort >problems
    invent truth.db sm_90 132 H100 <problems
    gfxtune export -o table.h
    expect_in table.h gfxtune_gemm0_3_grades
    header_answers 0 <problems >answers
    cut -d' ' -f1 answers | paste -d, problems - >picks.csv
    loss=$(sqlite3 truth.db 'CREATE TABLE picks (problem, instance)' '.mode csv' '.import picks.csv picks' \
        "SELECT cast(100 * sum(r.time_us / b.time_us - 1) AS INTEGER) + 1000 * (8 - count(*))
         FROM results r JOIN picks USING (problem, instance) JOIN best b USING (problem)")
    ((loss <= 24)) || fail "the eight picks lose $loss% in all"
}

test_choices_beat_the_nearest_winner() {
    local ours nearest
    for m in 16 64 256 1024 4096; do
        printf "gemm m=$m n=%d k=4096 dtype=f16\n" 1024 2048 4096 8192
    done | invent gfxtune.db gfx90a 104 MI210
    awk 'BEGIN { for (i = 1; i <= 20; i++) printf "gemm m=%d n=%d k=4096 dtype=f16\n",
        12 * 1.33 ^ i, 1024 + 128 * (i * 37 % 56) }' | sort >problems
    invent truth.db gfx90a 104 MI210 <problems
    gfxtune export -o table.h
    header_answers 0 <problems >answers
    cut -d' ' -f1 answers | paste -d, problems - >picks.csv
    sqlite3 truth.db "ATTACH 'gfxtune.db' AS grid" 'CREATE TABLE picks (problem, instance)' \
        '.mode csv' '.import picks.csv picks' '.mode list' '.separator " "' "
        CREATE TEMP TABLE grid_best AS SELECT * FROM grid.gemm_best;
        CREATE TEMP TABLE losses AS SELECT r.problem, r.instance, r.m, r.n, r.time_us / b.time_us - 1 AS loss
            FROM gemm_results r JOIN best b USING (problem) WHERE status = 'ok';
        SELECT (SELECT cast(1000 * avg(loss) AS INTEGER) FROM losses JOIN picks USING (problem, instance)),
               (SELECT cast(1000 * avg(loss) AS INTEGER) FROM (
                    SELECT loss, min(1.0 * max(l.m, g.m) / min(l.m, g.m) * max(l.n, g.n) / min(l.n, g.n))
                    FROM losses l JOIN grid_best g USING (instance) GROUP BY l.problem))" >losses
    read -r ours nearest <losses
    ((ours <= 30 && 3 * ours < nearest)) || fail "per mille, we lose $ours and the nearest $nearest"
}

# Round sizes fill their tiles, and so cannot show what spare rows cost.
test_a_few_rows_fewer_take_about_as_long() {
    local instance=gfxtune/gemm_hopper_swapped.BM64.BN32.KS2.KIB227.BUFFERS0.SPLIT2.CM1.CN1 estimate
    printf "gemm m=32 n=4096 k=%d dtype=bf16 | $instance %d\n" 4096 100 8192 200 |
        invent gfxtune.db sm_90 132 H100
    estimate=$(gfxtune lookup gemm m=30 n=4096 k=4096 dtype=bf16 --format csv | awk -F, 'END { print int($3) }')
    ((estimate >= 90 && estimate <= 120)) || fail "30 rows are thought to take $estimate us, and 32 take 100"
}

# Tuning would leave a tile of 32 tokens out for 20, in favour of one of 24 that this table lacks.
test_a_winner_serves_fewer_rows_that_fill_as_many_tiles() {
    local narrow=gemm_hopper_swapped.BM64.BN32.KS2.KIB227.BUFFERS0.SPLIT2.CM1.CN1
    local wide=gemm_hopper.BM64.BN48.KS2.CM1.CN1.SPLIT1.KIB227.BUFFERS2
    local thin=gemm_hopper_swapped.BM64.BN8.KS2.KIB227.BUFFERS0.SPLIT2.CM1.CN1
    invent gfxtune.db sm_90 132 H100 <<END
gemm m=8 n=6144 k=4096 dtype=bf16 | gfxtune/$thin 50
gemm m=32 n=6144 k=4096 dtype=bf16 | gfxtune/$narrow 100 | gfxtune/$wide 110
gemm m=64 n=6144 k=4096 dtype=bf16 | gfxtune/$wide 120
END
    gfxtune export -o table.h
    expect_answers 0 <<END
gemm m=20 n=6144 k=4096 dtype=bf16 -> $narrow false *
gemm m=33 n=6144 k=4096 dtype=bf16 -> $wide false *
gemm m=5 n=6144 k=4096 dtype=bf16 -> $thin false *
gemm m=20 n=6144 k=4160 dtype=bf16 -> $wide false *
END
}

# expert_layers TOKENS...: many small experts, one rank's share of some, and a few large ones.
expert_layers() {
    local m layer
    for m; do
        for layer in 'n=1536 k=2048 groups=128 top_k=8' 'n=4096 k=7168 groups=32 top_k=8 all_groups=256' \
            'n=7168 k=4096 groups=8 top_k=2'; do
            echo "grouped_gemm m=$m $layer skew=1 dtype=bf16"
        done
    done
}

# The made-up times count the tiles of the drawn routing, which the chooser knows only on average.
test_experts_are_answered_well_for_untuned_token_counts() {
    local loss
    expert_layers 1 16 128 2048 | invent gfxtune.db gfx942 304 MI300X
    expert_layers 2 3 7 11 24 45 90 170 300 450 700 1100 1500 2500 3300 6000 >problems
    invent truth.db gfx942 304 MI300X <problems
    gfxtune export -o table.h
    header_answers 0 <problems >answers
    sed -n '1~10p' problems | lookup_answers | diff - <(sed -n '1~10p' answers)
    cut -d' ' -f1 answers | paste -d, problems - >picks.csv
    loss=$(sqlite3 truth.db 'CREATE TABLE picks (problem, instance)' '.mode csv' '.import picks.csv picks' \
        "SELECT cast(1000 * avg(r.time_us / b.time_us - 1) AS INTEGER) + 1000 * (48 - count(r.time_us))
         FROM results r JOIN picks USING (problem, instance) JOIN best b USING (problem)")
    ((loss <= 80)) || fail "the picks lose $loss per mille"
}

# One timing cannot tell a launch's fixed cost from that of its depth.
test_a_tile_with_one_timing_learns_from_the_next_size() {
    local name=gfxtune/gemm_hopper_swapped.BM128.BN%d.KS1.KIB227.BUFFERS2.SPLIT1.CM1.CN1 estimate
    # shellcheck disable=SC2059 # the name is part of the format
    printf "gemm m=%d n=16384 k=%d dtype=bf16 | $name %d\n" 160 4096 160 104 \
        152 1024 152 25 152 2048 152 50 152 8192 152 200 152 16384 152 400 | invent gfxtune.db sm_90 132 H100
    estimate=$(gfxtune lookup gemm m=160 n=16384 k=1024 dtype=bf16 --format csv | awk -F, 'END { print int($3) }')
    ((estimate >= 24 && estimate <= 32)) || fail "a quarter of the depth is thought to take $estimate us of 104"
}
