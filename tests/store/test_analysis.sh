# shellcheck shell=bash
# The views for analysis, `compare`, and pruning of problems that left a workload.
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

test_the_floor_is_that_of_the_highest_ceilings_and_outlasts_pruning() {
    local problems=$'gemm m=100 n=100 k=100 dtype=f16 | user/a 9\ngemm m=1 n=100 k=100 dtype=f16 | user/a 9
gemm m=100 n=100 k=100 | user/a 9' floors="SELECT floor_us FROM gemm_best ORDER BY dtype, m"
    invent gfxtune.db gfx942 304 MI300X <<<"$problems"
    expect_sql "SELECT count(floor_us) FROM results" 0
    CEILINGS='memory=1e11 f16=1e12' invent gfxtune.db gfx942 304 MI300X <<<"$problems"
    CEILINGS='memory=5e10 f16=5e11' invent gfxtune.db gfx942 304 MI300X <<<"$problems"
    CEILINGS='memory=1e13' invent gfxtune.db gfx950 256 MI355X </dev/null
    expect_sql "$floors" $'0.204\n2.0\n1.2'
    expect_sql "SELECT count(*), count(floor_us) FROM results" "9|9"
    expect_status 0 gfxtune prune --older-than 0
    expect_status 0 gfxtune merge -o copy.db gfxtune.db
    GFXTUNE_DB=copy.db expect_sql "$floors" $'0.204\n2.0\n1.2'
    expect_sql "SELECT name, gbps, tflops FROM ceilings WHERE arch = 'gfx942'" $'f16||1.0\nmemory|100.0|'
}

test_current_results_has_each_instances_newest() {
    invent gfxtune.db gfx942 304 MI300X old <<<'gemm m=8 n=8 k=8 | user/a.X1 1 | user/a.X2 2 | lib/b 3'
    invent gfxtune.db gfx950 256 MI355X other <<<'gemm m=8 n=8 k=8 | user/a.X2 5'
    LOAD=sustained invent gfxtune.db gfx942 304 MI300X new <<<'gemm m=8 n=8 k=8 | user/a.X1 crashed | lib/b 4'
    expect_sql "SELECT tag, family, instance, status, time_us, load FROM current_results ORDER BY arch, instance" \
        $'new|a|a.X1|crashed||sustained\nold|a|a.X2|ok|2.0|burst\nnew|b|b|ok|4.0|sustained\nother|a|a.X2|ok|5.0|burst'
}

test_instance_params_has_defaults_and_those_added_later() {
    local parameters="SELECT group_concat(name || '=' || value, ' ') FROM instance_params GROUP BY instance"
    stage 1 && sweep 1
    sed -i 's/{ID: \[1\]}/{ID: [1], BK: [16]}/' kernels/staged.yaml
    expect_status 0 tune
    expect_sql "$parameters" "BK=16 ID=1"
    sed -i 's/BK: \[16\]/&, DEPTH: {values: [2, 3], default: 2}/' kernels/staged.yaml
    expect_status 0 tune
    expect_status 0 gfxtune merge -o copy.db gfxtune.db
    GFXTUNE_DB=copy.db expect_sql "$parameters" $'BK=16 DEPTH=2 ID=1\nBK=16 DEPTH=3 ID=1'
}

test_compare_sets_two_devices_side_by_side() {
    invent gfxtune.db gfx942 304 "AMD MI300X" <<'END'
gemm m=1 n=8 k=8 | user/a 8
gemm m=2 n=8 k=8 | user/a 2
gemm m=3 n=8 k=8 | user/a 1
gemm m=4 n=8 k=8 | user/a 1
END
    invent gfxtune.db gfx942 38 "AMD MI300X" <<<'gemm m=9 n=8 k=8 | user/a 1'
    invent gfxtune.db gfx950 256 "AMD MI355X" <<<$'gemm m=1 n=8 k=8 | user/b 1\ngemm m=2 n=8 k=8 | lib/c 4'
    LOAD=sustained invent gfxtune.db gfx950 256 "AMD MI355X" <<<'gemm m=3 n=8 k=8 | user/b 1'

    expect_status 0 gfxtune compare mi300x/304 gfx950 --format json
    expect_equal "$(jq -c 'map([.first_us, .second_us, .speedup, .second_instance])' out)" '[[8,1,8,"b"],[2,4,0.5,"c"]]'
    expect_in err "AMD MI355X/256 is 2.000 times as fast as AMD MI300X/304" "faster on 1 of 2" "left out 1"
    expect_status 0 gfxtune compare '*355*' '*304' --providers user
    expect_in err "is 0.125 times"
    expect_status 1 gfxtune compare 300X/38 gfx950
    expect_refusal "'gfx942' matches several devices" gfxtune compare gfx942 gfx950
    expect_in err "AMD MI300X/38 (gfx942)"
    expect_refusal "'H100' matches no device" gfxtune compare H100 gfx950
    expect_refusal "both names mean" gfxtune compare MI355X gfx950
    expect_refusal "needs two devices" gfxtune compare gfx950
}

test_prune_removes_problems_that_left_every_workload() {
    stage 1 && sweep 1 2 3
    expect_status 0 tune
    sed 's/staged/other/; s/1,2,3/3/' sweep.yaml >other.yaml
    expect_status 0 gfxtune run other.yaml "${STAGED[@]}"
    cp gfxtune.db before.db
    sweep 1
    expect_status 0 tune
    expect_status 0 gfxtune prune --older-than 0
    expect_status 0 gfxtune prune --unlisted --older-than 1h
    expect_status 0 gfxtune prune --unlisted --dry-run
    expect_in err "would remove 1 of 3 problems"
    expect_refusal "no workload 'othr'" gfxtune prune --unlisted --drop-workload othr
    expect_winners "1:1 2:1 3:1"

    expect_status 0 gfxtune prune --unlisted
    expect_winners "1:1 3:1"
    expect_status 0 gfxtune prune --unlisted --drop-workload other
    expect_equal "$(gfxtune export --format json | jq -c 'map(.m)')" "[1]"
    expect_sql "SELECT count(*) FROM results; PRAGMA foreign_key_check" 1
    expect_status 0 gfxtune merge -o gfxtune.db before.db
    expect_sql "SELECT workload, problem FROM workloads" "staged|gemm m=1 n=4 k=4"
}

test_prune_keeps_the_wrong_results_of_a_problem_that_it_removes() {
    invent gfxtune.db gfx942 304 MI300X <<<'gemm m=8 n=8 k=8 | user/a wrong | user/b 1'
    expect_status 0 gfxtune prune --unlisted
    expect_sql "SELECT count(*) FROM best; SELECT instance FROM results; PRAGMA foreign_key_check" $'0\na'
}

test_a_models_steps_are_stored_and_a_smaller_run_keeps_them() {
    stage 1
    echo '{"model_type": "llama", "num_hidden_layers": 3, "hidden_size": 8, "num_attention_heads": 2,
           "intermediate_size": 12, "vocab_size": 20}' >tiny.json
    expect_status 0 gfxtune run tiny.json --dtype f32 --tokens 2,4 "${STAGED[@]}"
    expect_status 0 gfxtune run tiny.json --dtype f32 --tokens 1 "${STAGED[@]}"
    expect_sql "SELECT tokens, tp, problems, tuned, default_time_us FROM steps ORDER BY tokens" \
        $'1|1|4|4|\n2|1|4|4|\n4|1|4|4|'
    expect_sql "SELECT abs(time_us / (SELECT sum(time_us * CASE n WHEN 20 THEN 1 WHEN 24 THEN 6 ELSE 3 END)
                                      FROM gemm_best WHERE m = 4) - 1) < 1e-9 FROM steps WHERE tokens = 4" 1
    expect_status 0 gfxtune prune --unlisted
    expect_sql "SELECT tokens FROM steps; PRAGMA foreign_key_check" 1
}
