# shellcheck shell=bash
# shellcheck source=tests/workload/listing.sh
source "$ROOT/tests/workload/listing.sh"

shapes="gemm m=16 n=6144 k=4096 dtype=bf16 32
gemm m=16 n=4096 k=4096 layout=rrr dtype=f16 32
gemm m=1 n=32000 k=4096 1"

test_a_plain_table_holds_our_fields() {
    expect_problems "$SAMPLES/shapes.csv" <<<"$shapes"
    printf 'B,M,N,K,bias,remark\n2,4,8,16,true,slow\n' >batched.csv
    expect_problems batched.csv --dtype half,int8 <<'TEXT'
gemm m=4 n=8 k=16 batch=2 epilogue=acc+bias dtype=f16 1
gemm m=4 n=8 k=16 batch=2 epilogue=acc+bias dtype=i8 1
TEXT
    expect_in err "ignored: 'remark'"
    expect_line_gives $'N,K\n8,16' "gemm m=4 n=8 k=16" --set m=4 --dtype f32
}

test_transposes_make_a_table_column_major() {
    expect_problems "$SAMPLES/blas.csv" <<'TEXT'
gemm m=96 n=768 k=320 ldb=328 dtype=f64 2
gemm m=24 n=40 k=8 layout=crr ldc=48 dtype=f64 6
TEXT
    expect_line_gives "35, 700, 2048" "gemm m=700 n=35 k=2048" --columns m,n,k --dtype f32 --set transA=T --set transB=N
    printf 'transA,transB,m,n,k,a_type,b_type,c_type,d_type\nT,N,8,4,2,f16_r,f16_r,f32_r,f32_r\n' >types.csv
    expect_problems types.csv <<<"gemm m=4 n=8 k=2 dtype=f16 out=f32 1"
}

test_a_table_knows_every_field_that_a_command_does() {
    cat >commands.log <<'TEXT'
hipblaslt-bench --transA T -m 40 -n 12 -k 64 --a_type f8_r --b_type f8_r -r bf16_r --scaleA 1 --scaleB 2 --bias_vector --bias_type f32_r
hipblaslt-bench -m 40 -n 20 -k 64 --ldd 48 --batch_count 2 --stride_d 1000 --activation_type relu
TEXT
    expect_status 0 gfxtune problems commands.log --format yaml
    tail -n +2 out >expected
    cp "$SAMPLES/hipblaslt_results.txt" printed
    { echo "Git Version: 1234abc" && grep -E '^ +[TN],' printed | uniq -w 20 | sed 's/$/,77/'; } >headless
    { head -n 1 headless && grep -m 1 transA printed | sed 's/.*://; s/$/,solution_index/' && tail -n +2 headless; } >named
    sed -E '3,$s/,([0-9]+),/,\1.0,/g' named >from_pandas
    local table
    for table in printed headless named from_pandas; do
        expect_status 0 gfxtune problems "$table" --format yaml
        tail -n +2 out | diff expected -
        expect_not_in err ignored
        expect_not_in err malformed
    done
    expect_refusal "there are 19 cells for 35 columns" gfxtune problems - < <(sed '3,$s/_r,[^,]*,[^,]*,f32_r.*//' named)
    expect_refusal "'activation', which changes the arithmetic" gfxtune problems - <<<$'m,n,k,dtype,activation\n1,2,3,f16,relu'
}

test_a_formula_reads_back_without_its_apostrophe() {
    sweep_of "gemm m=1 n=2 k=3 epilogue=-acc" | gfxtune problems - --format csv >a8w8_blockscale.csv
    expect_in a8w8_blockscale.csv "'-acc"
    expect_problems a8w8_blockscale.csv <<<"gemm m=1 n=2 k=3 epilogue=-acc 1"
}

test_files_over_a_limit_are_refused_before_they_are_parsed() {
    { printf 'm,n,k,dtype\nbad,1,1,f16\n' && seq -f '%.0f,1,1,f16' 1000000; } >long.csv
    expect_refusal "long.csv: more than 1000000 different rows" gfxtune problems long.csv
    expect_not_in err malformed
    make_onnx <"$SAMPLES/convnet.graph" >large.onnx
    truncate -s 2049M large.onnx
    expect_refusal "may have 2048 MiB at most" gfxtune problems large.onnx
}

test_aiter() {
    expect_problems "$SAMPLES/aiter.csv" <<'TEXT'
gemm m=96 n=768 k=320 dtype=bf16 1
gemm m=96 n=768 k=320 epilogue=acc+bias dtype=f16 out=f32 1
gemm m=16 n=256 k=128 epilogue=acc*d0*d1 dtype=f8 d0_dtype=f32 d0_shape=scalar d1_dtype=f32 d1_shape=scalar 1
gemm m=16 n=256 k=128 dtype=bf16 b_packing=aiter 1
TEXT
    expect_origins "$SAMPLES/aiter.csv" <<'TEXT'
aiter:M=96 N=768 K=320 bias=False dtype=torch.bfloat16 outdtype=torch.bfloat16 scaleAB=False bpreshuffle=False
aiter:M=96 N=768 K=320 bias=True dtype=torch.float16 outdtype=torch.float32 scaleAB=False bpreshuffle=False
aiter:M=16 N=256 K=128 bias=False dtype=torch.float8_e4m3fnuz outdtype=torch.bfloat16 scaleAB=True bpreshuffle=False
TEXT
    printf 'M,N,K,q_dtype_w\n4,8,16,torch.int8\t\n' >a8w8.csv
    expect_problems a8w8.csv \
        <<<"gemm m=4 n=8 k=16 epilogue=acc*d0*d1 dtype=i8 out=bf16 d0_dtype=f32 d0_shape=m d1_dtype=f32 d1_shape=n 1"
    printf 'gfx,cu_num,M,N,K,dtype\ngfx942,304,4,8,16,f16\nTotal,304,9,9,9,f16\n' >summed.csv
    expect_problems summed.csv <<<"gemm m=4 n=8 k=16 dtype=f16 1"
    printf 'B,M,N,K\n3,4,8,16\n' >a8w8_untuned_batched_gemm.csv
    expect_problems a8w8_untuned_batched_gemm.csv --dtype i8 \
        <<<"gemm m=4 n=8 k=16 batch=3 epilogue=acc*d0*d1 dtype=i8 out=bf16 d0_dtype=f32 d0_shape=m d1_dtype=f32 d1_shape=n 1"
}

test_a_header_or_type_is_never_guessed() {
    printf '4, 8, 16\n5, 8, 16\n' >bf16_sizes.csv
    expect_refusal "has no header; name its columns, as in --columns" gfxtune problems bf16_sizes.csv
    expect_refusal "the type is not given; add it, as in --set dtype=" gfxtune problems bf16_sizes.csv --columns n,m,k
    expect_problems bf16_sizes.csv --columns n,m,k --set dtype=fp16 <<'TEXT'
gemm m=8 n=4 k=16 dtype=f16 1
gemm m=8 n=5 k=16 dtype=f16 1
TEXT
    expect_refusal "there are 3 cells for 2 columns" gfxtune problems bf16_sizes.csv --columns m,n --dtype f16
    expect_refusal "the column 'M' is there twice" gfxtune problems - <<<$'m,n,k,M\n1,2,3,4'
}

test_tables_as_people_save_them() {
    local edit
    # shellcheck disable=SC2016 # these are sed's dollars
    for edit in 's/,/;/g' 's/,/\t/g' 's/,/   /g' 's/,/ , /g' 's/.*/\U&/' 's/[^,]*/"&"/g' 's/$/,,/' 's/^/,/' \
        's/$/\n\n,,,/' '1i Sizes m, n, k of the model\n' '1i sep=,' '1s/^/# /' 's/4096/4096.0/; s/6144/6.144E+03/' \
        's/,/;/g; s/4096/4096,00/' 's/,16,/,\xc2\xa016\xc2\xa0,/' 's/bf16/torch.bfloat16/; s/,f16/,Half/' \
        's/^/|/; s/,/|/g; 1a |---|---|' 's/qkv/"q,\nkv"/' '3i name,m,n,k,dtype,layout,count'; do
        sed "$edit" "$SAMPLES/shapes.csv" >saved.csv
        expect_problems saved.csv <<<"$shapes"
        expect_in err "3 records: 3 tunable, 0 not tunable"
    done
}

test_every_format_in_every_encoding() {
    local sample form
    for sample in "$SAMPLES"/{sweep.yaml,bench_tests.yaml,miopen.log,aiter.csv,config.json}; do
        gfxtune problems - <"$sample" >expected 2>&1
        printf '\xef\xbb\xbf' | cat - "$sample" >marked
        sed 's/$/\r/' marked | iconv -f UTF-8 -t UTF-16LE >powershell
        iconv -f UTF-8 -t UTF-16BE marked >big-endian
        tr '\n' '\r' <"$sample" >old-mac
        for form in marked powershell big-endian old-mac; do
            gfxtune problems - <"$form" 2>&1 | diff expected -
        done
    done
    expect_refusal "was it cut short" gfxtune problems <(head -c 101 powershell)
}

test_an_ambiguous_row_names_its_cause() {
    printf 'm;n;k;dtype\n1;2;3;f16\n4.096;2;3;f16\n1;2;3;\n1;;3;f16\n1;2;3;f61\n1;2;3;complex64\n1.28E+05;2;3;f16\n' >odd.csv
    expect_problems odd.csv <<<"gemm m=1 n=2 k=3 dtype=f16 1"
    expect_in err "odd.csv:3: malformed, skipped: m: in '4.096', '.' may mark thousands or a fraction" \
        "odd.csv:4: malformed, skipped: dtype is empty" "odd.csv:5: malformed, skipped: n: missing" \
        "odd.csv:6: malformed, skipped: unknown type 'f61'" "not tunable: complex types" \
        "odd.csv:8: malformed, skipped: m: '1.28E+05' may have been rounded"
    expect_refusal "stdin:3: a quote is never closed" gfxtune problems - <<<$'m,n,k,dtype\n1,2,3,f16\n"1,2,3,f16'
}
