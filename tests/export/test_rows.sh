# shellcheck shell=bash
# CSV, JSON and the ready queries.
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"
# shellcheck source=tests/store/steps.sh
source "$ROOT/tests/store/steps.sh"

two_nights_and_two_archs() {
    invent gfxtune.db gfx942 304 MI300X monday <<'END'
gemm m=100 n=100 k=100 dtype=f16 | gfxtune/a.X1 8 | gfxtune/a.X2 12 | gfxtune/b crashed | lib/default 10
END
    CEILINGS='memory=6e10 f16=4e12 i8=1.25e12' DETAIL=off invent gfxtune.db gfx942 304 MI300X tuesday <<'END'
gemm m=100 n=100 k=100 dtype=f16 | gfxtune/a.X1 4 | gfxtune/a.X2 6 | gfxtune/a.X3 wrong | lib/default 10
gemm m=100 n=100 k=100 dtype=i8 | gfxtune/a.X1 2 | gfxtune/a.X3 wrong | gfxtune/a.X4 unsupported
END
    invent gfxtune.db gfx950 256 MI355X <<<'gemm m=100 n=100 k=100 dtype=f16 | gfxtune/a.X2 1'
    weigh model qkv 'gemm m=100 n=100 k=100 dtype=f16' 3
    step model 100 qkv 'gemm m=100 n=100 k=100 dtype=f16' 3
}

# expect_rows NAME EXPECTED [DOT COMMAND]...
expect_rows() {
    echo "$1.sql" >>queries-run
    expect_equal "$(sqlite3 -readonly gfxtune.db "${@:3}" ".read $ROOT/db/queries/$1.sql" |
        sed -E 's/gemm m=100 n=100 k=100 dtype=//; s/[0-9-]{10}T[^|]*/DATE/')" "$2"
}

test_every_query_gives_the_right_rows() {
    two_nights_and_two_archs
    expect_rows winners 'MI300X|304|f16|gfxtune|a.X1|4.0|0.5|15.0|2.5
MI300X|304|i8|gfxtune|a.X1|2.0|1.0|30.0|
MI355X|256|f16|gfxtune|a.X2|1.0|2.0|60.0|'
    expect_rows shapes_by_type 'MI300X|304|100|100|100|1|rcr|||0.5|||1.0
MI355X|256|100|100|100|1|rcr|||2.0|||'
    expect_rows speedup_by_layer 'MI300X|304|model|qkv|1|12.0|18.0|2.5
MI355X|256|model|qkv|1|3.0||'
    expect_rows never_win 'MI300X|304|gfxtune|a.X2|1|1.5'
    expect_rows failures_by_family 'MI300X|304|gfxtune|a|wrong|1|2|off
MI300X|304|gfxtune|b|crashed|1|1|'
    expect_rows arch_against_arch 'f16|MI300X|304|4.0|MI355X|256|1.0|4.0'
    expect_rows arch_against_arch 'f16|MI355X|256|1.0|MI300X|304|4.0|0.25' \
        '.parameter set :first gfx950' '.parameter set :second gfx942'
    expect_rows history 'MI300X|304|f16|DATE|monday|a.X1|8.0||20.0
MI300X|304|f16|DATE|tuesday|a.X1|4.0|0.5|20.0
MI355X|256|f16|DATE||a.X2|1.0||20.0' ".parameter set :problem 'gemm m=100 n=100 k=100 dtype=f16'"
    expect_rows winning_parameters 'MI300X|304|f16|100|100|100|a|||X=1
MI300X|304|i8|100|100|100|a|||X=1
MI355X|256|f16|100|100|100|a|||X=2'
    expect_rows time_above_floor 'MI300X|304|model|qkv|f16|12.0|9.0|4.0
MI355X|256|model|qkv|f16|3.0||'
    expect_rows speedup_by_step 'MI300X|304|model|model||1|100|12.0|30.0|18.0|2.5
MI355X|256|model|model||1|100|3.0|||'

    rm gfxtune.db
    invent gfxtune.db gfx942 304 MI300X <<'END'
gemm m=1 n=8 k=8 | user/t.BM1.BN1 2 | user/t.BM1.BN2 3 | user/t.BM2.BN1 9 | user/t.BM2.BN2 8
gemm m=2 n=8 k=8 | user/t.BM1.BN1 4 | user/t.BM1.BN2 4 | user/t.BM2.BN1 wrong | user/t.BM2.BN2 2
END
    expect_rows winning_parameters 'MI300X|304|f32|8|8|1|t|1|1|BM=1 BN=1
MI300X|304|f32|8|8|2|t|2|2|BM=2 BN=2'
    expect_rows parameter_importance 'MI300X|304|t|BM|2|3.0|4.0
MI300X|304|t|BN|2|1.75|2.0'
    expect_equal "$(sort -u queries-run)" "$(ls "$ROOT/db/queries")"
}

test_the_manual_has_every_query_and_its_sql_is_that_of_the_files() {
    local file shown=0 manual
    manual=$(<"$ROOT/docs/queries.md")
    for file in "$ROOT"/db/queries/*.sql; do
        expect_in "$ROOT/docs/queries.md" "${file##*/}"
        [[ $manual != *"$(grep -v '^--' "$file")"* ]] || shown=$((shown + 1))
    done
    expect_equal "$shown" 4
}

test_csv_and_json_hold_the_selected_winners() {
    two_nights_and_two_archs
    invent gfxtune.db gfx950 256 MI355X <<<'conv n=1 c=2 k=2 size=5x4 filter=3 pad=0x1 | lib/c 7 16'
    gfxtune export --format csv -o table.csv
    expect_equal "$(sqlite3 gfxtune.db '.import --csv --schema temp table.csv rows' '
        SELECT count(*) FROM rows r JOIN best b USING (arch, device_name, problem, instance, run_id)
        WHERE r.time_us + 0 = b.time_us; SELECT size, pad FROM rows WHERE op = "conv"')" $'4\n5x4|0x1'
    expect_equal "$(gfxtune export --format json --arch gfx942 --providers gfxtune --tag monday |
        jq -c 'map([.m, .lda, .dtype, .instance, .time_us, .speedup])')" '[[100,100,"f16","a.X1",8,1.25]]'
    expect_status 1 gfxtune export --format csv --arch sm_90 -o table.csv
    expect_equal "$(wc -l <table.csv)" 5
    expect_refusal 'would replace the database' gfxtune export --format csv -o gfxtune.db
}

test_text_stays_text() {
    local name=$'=HYPERLINK("x"),\nnext'
    invent gfxtune.db gfx942 304 "$name" <<<'gemm m=8 n=8 k=8 | lib/@SUM(A1) 1'
    expect_equal "$(gfxtune export --format json | jq -r '.[0].device_name')" "$name"
    gfxtune export --format csv -o table.csv
    expect_equal "$(sqlite3 :memory: '.import --csv table.csv rows' 'SELECT device_name, instance FROM rows')" \
        "'$name|'@SUM(A1)"
}

report_data() {
    sed -n '/^<script id="data"/,/^<\/script>/p' report.html | sed '1d;$d' | jq -c "$1"
}

test_the_report_holds_the_figures() {
    two_nights_and_two_archs
    gfxtune report -o report.html --arch gfx942
    expect_equal "$(report_data '.winners | map([.time_us, .default_us, .times])')" '[[4,10,[4,6,10]],[2,null,[2]]]'
    expect_equal "$(report_data '.nights | map(select(.workload) | [.tag, .ratio])')" '[["monday",2],["tuesday",1]]'
    expect_equal "$(report_data '.failures | map(.instance + " " + .status)')" '["a.X3 wrong","b crashed","a.X3 wrong"]'
    expect_equal "$(grep -o 'https\?://[^"]*' report.html)" http://www.w3.org/2000/svg
    expect_status 1 gfxtune report -o none.html --tag friday
    expect_refusal 'would replace the database' gfxtune report -o gfxtune.db
}

test_the_report_never_sets_one_load_against_the_other() {
    local problem='gemm m=8 n=8 k=8'
    invent gfxtune.db gfx942 304 MI300X monday <<<"$problem | user/a 4 | user/b 5"
    LOAD=sustained invent gfxtune.db gfx942 304 MI300X tuesday <<<"$problem | user/a 8"
    gfxtune report -o report.html
    expect_equal "$(report_data '[.nights[].ratio, .winners[0].times, .changes[].earlier_us]')" '[1,1,[8]]'
    invent gfxtune.db gfx942 304 MI300X wednesday <<<"$problem | user/b 2"
    gfxtune report -o report.html
    expect_equal "$(report_data '.nights | map([.load, .ratio])')" '[["burst",2],["sustained",1],["burst",1]]'
    expect_equal "$(report_data '.changes[0] | [.tag, .earlier_instance, .earlier_us, .instance, .time_us]')" \
        '["wednesday","a",4,"b",2]'
}

test_the_report_keeps_text_as_text() {
    local nasty='</script><!--<img src=x onerror=alert(1)>&amp;'
    DETAIL=$nasty invent gfxtune.db gfx942 304 "$nasty" "$nasty" <<<'gemm m=8 n=8 k=8 | lib/<b> compile_error'
    gfxtune report -o report.html
    expect_not_in report.html '<img'
    expect_equal "$(report_data '[.failures[0].detail, .runs[0].tag, .tried[0].device_name] | unique')" "[\"$nasty\"]"
}
