# shellcheck shell=bash
# Real files from public repositories, against counts that were made without gfxtune.

public=$ROOT/../shared/workloads

# What a file cannot say for itself.
options_for() {
    case $1 in
    aiter/bf16_untuned_batched_gemm.csv) echo --dtype bf16 ;;
    deepbench/deep_bench_nn.csv) echo --columns m,n,k --dtype f32 --set transA=N --set transB=N ;;
    deepbench/deep_bench_tn_batched.csv) echo --columns m,n,batch,k --dtype f32 --set transA=T --set transB=N ;;
    deepbench/*.yml) echo --dtype f32 --set transA=N --set transB=N ;;
    rocblas/dgemm_hpl_list6.csv) echo --dtype f64 ;;
    esac
}

# "RECORDS TUNABLE PROBLEMS", from the expected records and distinct problems.
expectation() {
    case $1 in
    # A type that only an included file defines.
    hipblaslt/matmul_probset1*) echo "$2 0 0" ;;
    # Half are complex.
    rocblas/multiplot_gemm.yaml) echo "$2 32 32" ;;
    # 19 lines differ from others only in unused depths.
    miopen/Resnet50*) echo "$2 $2 $(($3 - 19))" ;;
    # A command without -F is three problems, or two for pooling. 50 bnorm lines and one cut short are records too.
    miopen/mituna_all.txt) echo "$(($2 + 51)) $2 $((958 + 2 * 44))" ;;
    miopen/inception3.txt) echo "$2 $2 $(($3 + 11))" ;;
    miopen/resnext101*) echo "$2 $2 57" ;;
    *) echo "$2 $2 $3" ;;
    esac
}

test_every_record_is_accounted_for() {
    [[ -f $public/EXPECTED.tsv ]] || skip "no ../shared/workloads"
    local file records distinct options problems checked=0
    while IFS=$'\t' read -r file records distinct _; do
        read -ra options <<<"$(options_for "$file")"
        gfxtune problems "$public/$file" "${options[@]}" >out 2>err </dev/null || expect_in err "none of its records"
        problems=$(tail -n +2 out | wc -l)
        [[ $distinct != NA ]] || distinct=$problems
        expect_equal "$file $(sed -nE 's/.*: ([0-9]+) records?: ([0-9]+) tunable.*/\1 \2/p' err) $problems" \
            "$file $(expectation "$file" "$records" "$distinct")"
        ((++checked))
    done < <(tail -n +2 "$public/EXPECTED.tsv")
    ((checked > 20))
}

test_every_tunableop_key_is_kept() {
    [[ -d $public/tunableop ]] || skip "no ../shared/workloads"
    cut -d, -f1,2 "$public"/tunableop/*.csv | grep -v ^Validator | sort -u >keys
    gfxtune problems "$public"/tunableop/*.csv --format yaml 2>err |
        sed -n 's/.*origin: "tunableop:\(.*\)"}$/\1/p' | sort -u | diff keys -
}

test_a_models_shapes_are_those_that_its_server_logged() {
    [[ -d $public/models ]] || skip "no ../shared/workloads"
    gfxtune problems "$public/hipblaslt/Qwen3-32B_hipblaslt.log" --format csv | cut -d, -f2 | grep ' m=1 ' | sort >logged
    gfxtune problems "$public/models/Qwen3-32B_config.json" --tokens 1 --tp 8 --set layout=rrr --format csv |
        cut -d, -f2 | grep ' m=1 ' | sort | diff logged -
}

test_the_shipped_models_match_their_published_configs() {
    [[ -d $public/models ]] || skip "no ../shared/workloads"
    local pair config
    for config in "$public"/models/*.json; do
        expect_status 0 gfxtune problems "$config" --training --attention
    done
    for pair in llama-3.1-8b:Meta-Llama-3.1-8B qwen3-32b:Qwen3-32B qwen3-30b-a3b:Qwen3-VL-30B-A3B-Instruct \
        mixtral-8x7b:Mixtral-8x7B-v0.1 deepseek-v3:DeepSeek-V3 vit-base:vit-base-patch16-224; do
        gfxtune problems "$ROOT/configs/models/${pair%:*}.yaml" --tokens 394 --tp 2 --dtype f16 >ours
        gfxtune problems "$public/models/${pair#*:}_config.json" --tokens 394 --tp 2 --dtype f16 | diff ours -
    done
}

# Tuning thousands of large products is out of reach here, so one small problem is tuned over a
# double of hipBLASLt, and its result is copied to the rest. An empty shard stores their records.
test_every_tunableop_key_comes_back_in_the_export() {
    [[ -d $public/tunableop ]] || skip "no ../shared/workloads"
    # shellcheck source=tests/backend/doubles.sh
    source "$ROOT/tests/backend/doubles.sh"
    use_doubles
    export DOUBLE_HIPBLASLT="21:100 22:60"
    local file
    for file in "$public"/tunableop/*.csv; do
        rm -f gfxtune.db*
        tune_with hipblaslt "gemm m=5 n=7 k=19"
        expect_status 0 gfxtune run "$file" --backend hip --providers hipblaslt --shard 9999/10000
        sqlite3 gfxtune.db "
            INSERT INTO trials (run, device_id, problem_id, finished_at, ranked)
                SELECT run, device_id, p.id, finished_at, ranked FROM trials, problems p
                WHERE p.id != problem_id;
            INSERT INTO measurements
                SELECT t.id, instance_id, fingerprint_id, status, detail_id, time_us, spread,
                       samples, max_error, workspace_bytes
                FROM measurements, trials t WHERE t.id != trial_id;
            INSERT INTO finalists
                SELECT t.id, instance_id, place, is_default FROM finalists, trials t
                WHERE t.id != trial_id;"
        grep ^Validator "$file" |
            sed 's/\(GCN_ARCH_NAME\),.*/\1,gfx942/; s/\(HIPBLASLT_VERSION\),.*/\1,800-def456/' >base.csv
        expect_status 0 gfxtune export --format tunableop --base base.csv --workload "$(basename "$file" .csv)" -o table
        grep ^Gemm "$file" | cut -d, -f1,2 | sort -u >logged
        expect_equal "$(cut -d, -f1,2 table | sort -u | comm -12 logged - | wc -l)" "$(wc -l <logged)"
    done
}
