# shellcheck shell=bash
# From a sweep to a program that looks its winners up.

write_sweep() {
    cat >sweep.yaml <<-'EOF'
		name: layers
		defaults: {op: gemm}
		problems:
		  - {name: packed, m: 256, n: 128, k: 48, count: 3}
		  - {name: padded, m: 256, n: 128, k: 48, lda: 256, ldb: 256, ldc: 256}
		  - {name: twin, m: 256, n: 128, k: 48, lda: 48}
		  - {name: batched, m: 5, n: 7, k: 9, batch: 3, stride_b: 0, dtype: bf16, alpha: 1.2, beta: 1}
	EOF
}

tune() {
    gfxtune run sweep.yaml --providers gfxtune --instances 'gemm_portable.*' --cache hot "$@"
}

expect_views() {
    local device="run_id, arch, cu_count, device_name" key="op, problem, provider, instance" view
    local best="$device, $key, time_us, tflops, gbps, default_time_us, speedup"
    local results="$device, $key, status, detail, time_us, spread, samples, tflops, gbps, max_error,
                   workspace_bytes"
    local fields="m, n, k, layout, lda, ldb, ldc, batch, stride_a, stride_b, stride_c, alpha, beta,
                  dtype, out, align"
    for view in "$best FROM best" "$best FROM best_by_provider" "$best, $fields FROM gemm_best" \
        "$results FROM results" "$results, $fields FROM gemm_results" \
        "workload, name, op, problem, count, origin FROM workloads"; do
        expect_sql "SELECT count(DISTINCT problem) FROM (SELECT $view)" 3
    done
    expect_sql "SELECT tag, backend, arch, started_at <= finished_at, compiler != '' FROM (
                    SELECT $device, tag, started_at, finished_at, host, backend, driver, compiler,
                           libraries, version FROM runs)" "first|cpu|$(uname -m)|1|1"
    expect_sql "SELECT name, count, problem FROM workloads WHERE name != 'batched' ORDER BY 1" \
        "packed|3|gemm m=256 n=128 k=48
padded|1|gemm m=256 n=128 k=48 lda=256 ldb=256 ldc=256
twin|1|gemm m=256 n=128 k=48"
    expect_sql "SELECT layout, lda, stride_a, stride_b, alpha, out FROM gemm_best WHERE batch = 3" \
        "rcr|9|45|0|1.2|bf16"
    expect_sql "SELECT count(*) FROM gemm_best JOIN results USING (run_id, problem, instance, time_us)
                WHERE status = 'ok' AND samples >= 3 AND default_time_us IS NULL
                  AND abs(results.tflops * time_us * 1e6 / (2 * batch * m * n * k) - 1) < 1e-9" 3
}

expect_exports() {
    local format winners
    for format in header csv json; do
        gfxtune export --format "$format" -o "table.$format"
        gfxtune export --format "$format" -o - | cmp - "table.$format"
    done
    winners=$(sqlite3 gfxtune.db "SELECT problem, lda, instance FROM gemm_best ORDER BY 1")
    expect_equal "$(jq -r 'sort_by(.problem)[] | "\(.problem)|\(.lda)|\(.instance)"' table.json)" "$winners"
    expect_equal "$(sqlite3 :memory: ".import --csv table.csv t" \
        "SELECT problem, lda, instance FROM t ORDER BY 1")" "$winners"
}

# The packed and the padded twin may have one winner, so their times tell them apart.
expect_header_finds_each_problem() {
    cp table.header gfxtune_table.h
    cat >find.c <<-'EOF'
		#include "gfxtune_table.h"
		#include <stdio.h>
		#include <stdlib.h>
		int main(int argc, char **argv) {
		    int device = gfxtune_device(argv[1], atoi(argv[argc - 1]));
		    gfxtune_gemm problems[] = {
		        {.m = 256, .n = 128, .k = 48},
		        {.m = 256, .n = 128, .k = 48, .lda = 256, .ldb = 256, .ldc = 256},
		        {.m = 5, .n = 7, .k = 9, .batch = 3, .stride_b = GFXTUNE_ZERO, .layout = GFXTUNE_RCR,
		         .dtype = GFXTUNE_BF16, .alpha = 1.2, .beta = 1},
		    };
		    for (int i = 0; i < 3; i++) {
		        gfxtune_match match = gfxtune_find_gemm(device, &problems[i]);
		        printf("%s|%d|%.17g\n", match.instance, match.exact, match.time_us);
		    }
		}
	EOF
    cc -std=c99 -Wall -Wpedantic -Werror find.c -o find
    ./find "$(uname -m)" "$(sqlite3 gfxtune.db "SELECT cu_count FROM runs LIMIT 1")" >found
    expect_equal "$(sqlite3 gfxtune.db "CREATE TEMP TABLE found (instance, exact INT, us REAL)" \
        ".import found found" "SELECT exact, lda FROM found JOIN gemm_best USING (instance)
                               WHERE abs(us / time_us - 1) < 1e-6 AND lda = CASE found.rowid
                                   WHEN 1 THEN 48 WHEN 2 THEN 256 ELSE 9 END
                               ORDER BY found.rowid")" $'1|48\n1|256\n1|9'
}

test_a_sweep_becomes_a_database_and_tables() {
    write_sweep
    expect_status 0 tune --tag first
    expect_equal "$(grep -c gemm_portable out)" 3
    expect_in err "[3/3]"
    expect_not_in err $'\r'
    expect_not_in err $'\033'
    expect_views
    expect_exports
    expect_header_finds_each_problem

    expect_status 0 gfxtune lookup gemm k=48 n=128 m=256 lda=256 ldb=256 ldc=256 --format json
    expect_sql "SELECT instance, abs(time_us - $(jq '.[0].time_us' out)) < 1e-9, 'true'
                FROM gemm_best WHERE lda = 256" "$(jq -r '.[0] | "\(.instance)|1|\(.exact)"' out)"
    expect_status 1 gfxtune lookup gemm m=256 n=128 k=48 dtype=f16 layout=ccc
    expect_in err "no match"
}

test_a_second_run_does_only_what_is_new() {
    export GFXTUNE_DB=elsewhere.db
    sweep_of "gemm m=3 n=4 k=5" >sweep.yaml
    tune --format json >first.json
    gfxtune export --format csv -o first.csv
    expect_status 0 tune --format json
    expect_in err "skipped 1 of 1"
    cmp out first.json
    gfxtune export --format csv -o - | cmp - first.csv

    sweep_of "gemm m=3 n=4 k=5" "gemm m=3 n=4 k=6" >sweep.yaml
    tune
    expect_sql "SELECT k, count(DISTINCT run_id) FROM gemm_results GROUP BY k" $'5|1\n6|1'
    expect_sql "SELECT count(*), sum(count) FROM workloads" "2|2"
    [[ ! -e gfxtune.db ]] || fail "GFXTUNE_DB was not heeded"
}

test_timing_is_cold_unless_told() {
    sweep_of "gemm m=3 n=4 k=5" >sweep.yaml
    gfxtune run sweep.yaml --providers gfxtune --instances 'gemm_portable.*'
    expect_sql "SELECT cache, seed FROM runs JOIN best USING (run_id)" "cold|123"
}

test_a_terminal_gets_a_bar_with_the_time_left() {
    # shellcheck source=tests/verify/planting.sh
    source "$ROOT/tests/verify/planting.sh"
    plant correct_but_slow
    sweep_of "gemm m=1 n=1 k="{1..4} >sweep.yaml
    TERM=xterm script -qec "stty cols 60; gfxtune run sweep.yaml --kernels kernels --providers user \
        --cache hot >winners" /dev/null </dev/null >screen
    tr '\r' '\n' <screen | sed 's/\x1b\[K//g' | grep '^\[[#.]*\] ' >bars
    grep -qE '^\[#+\.+\] [0-9]+% \([1-4]/4\), [0-9]+:[0-9]{2} left' bars || fail "no time left in $(cat bars)"
    expect_equal "$(awk 'length >= 60' bars)" ""
    expect_in screen $'\r\033[K[4/4] gemm'
    expect_not_in winners $'\033'
}
