# shellcheck shell=bash
# The first release's promises. Every other file in this folder was made with that release or written
# against it, and is never edited: if a test here fails, the product has broken a promise.

RELEASED=$ROOT/tests/released
# The views that the manual names. The others are checked for their columns alone.
ROW_VIEWS=(best best_by_provider results tunings workloads runs {gemm,conv,pool,contraction}_{best,results})

old_database() {
    install -m "${2:-644}" "$RELEASED/format1.sqlite" "$1"
}

columns_of() {
    sqlite3 -readonly "$1" "SELECT name FROM pragma_table_info('$2')" | paste -sd' '
}

# keeps_columns DATABASE: each view still starts with the columns that it had.
keeps_columns() {
    local view columns now
    while read -r view columns; do
        now=$(columns_of "$1" "$view")
        [[ "$now " == "$columns "* ]] || fail "the view $view had the columns '$columns', and has '$now'"
    done <"$RELEASED/views.txt"
}

# released_rows DATABASE: all that the first release could read from it.
released_rows() {
    local view columns
    for view in "${ROW_VIEWS[@]}"; do
        columns=$(sed -n "s/^$view //p" "$RELEASED/views.txt")
        sqlite3 -readonly "$1" "SELECT '$view', \"${columns// /\", \"}\" FROM $view" | sort
    done
}

tune_anew() {
    gfxtune run "$RELEASED/sweep.yaml" --cache hot --kernels "$RELEASED/family" --providers gfxtune,user \
        --instances '*_portable.*NR8*,pool_cpu.CHANNELS1,my_gemm.BM32.BN32' "$@" >/dev/null
}

test_the_old_database_opens_whole_in_every_command() {
    old_database untouched.db
    released_rows untouched.db >before
    expect_in before "|wrong|" "|compile_error|" monday thursday
    local command words
    while read -r command; do
        old_database gfxtune.db
        read -ra words <<<"$command"
        expect_status 0 gfxtune "${words[@]}"
        keeps_columns gfxtune.db
        released_rows gfxtune.db | diff before - || fail "$command changed the results"
    done <<'END'
lookup gemm m=8 n=24 k=32
export --format json
report -o report.html
diff gfxtune.db gfxtune.db
prune --older-than 10000d
END
    tune_anew
    released_rows gfxtune.db >after
    grep '^results|' before | grep -vxFf after && fail "a run lost these results"
    keeps_columns gfxtune.db
}

test_it_merges_with_a_new_one_and_exports_when_read_only() {
    old_database old.db 444
    tune_anew --db new.db
    keeps_columns new.db
    local expected
    expected=$(sqlite3 new.db "ATTACH 'old.db' AS old" "SELECT count(*) + (SELECT count(*) FROM old.results) FROM main.results")
    gfxtune merge -o one.db old.db new.db
    gfxtune merge -o other.db new.db old.db
    GFXTUNE_DB=one.db expect_sql "SELECT count(*) FROM results" "$expected"
    GFXTUNE_DB=other.db expect_sql "SELECT count(*) FROM results" "$expected"
    expect_status 0 gfxtune export --db old.db --format csv
    expect_equal "$(wc -l <out)" 7
    cmp old.db "$RELEASED/format1.sqlite"
}

test_commands_keep_their_flags_and_tables_their_columns() {
    local command flags flag
    while read -r command flags; do
        expect_status 0 gfxtune help "$command"
        for flag in $flags; do
            grep -qE -- " $flag( |,|$)" out || fail "$command has lost $flag"
        done
    done <"$RELEASED/flags.txt"
    old_database gfxtune.db
    gfxtune export --format csv >exported
    gfxtune problems "$RELEASED/sweep.yaml" --format csv >listed
    gfxtune lookup gemm m=8 n=24 k=32 --format csv >found
    head -qn 1 exported listed found | paste -d' ' "$RELEASED/csv_columns.txt" - >pairs
    while read -r old new; do
        [[ $new, == "$old,"* ]] || fail "the columns were $old, and are $new"
    done <pairs
}

test_a_program_reads_the_header() {
    old_database gfxtune.db
    gfxtune export -o gfxtune_table.h --kernels "$RELEASED/family"
    cc -std=c99 -Wall -Werror -I. "$RELEASED/use_header.c" -o use
    ./use x86_64 2 >answers
    diff "$RELEASED/header_answers.txt" answers
}

test_a_program_runs_a_bundle_of_a_users_family() {
    sweep_of "gemm m=8 n=24 k=32" >sweep.yaml
    gfxtune run sweep.yaml --cache hot --kernels "$RELEASED/family" --providers user
    expect_sql "SELECT DISTINCT status FROM results" ok
    gfxtune export --format bundle -o bundle
    cc -std=c11 -Wall -Werror -Ibundle "$RELEASED/use_bundle.c" bundle/*.c -o use
    ./use >answers
    expect_equal "$(<answers)" $'done, 0 wrong, exact 1\ndone, 0 wrong, exact 0'
}

test_a_provider_built_with_the_old_header_is_tuned() {
    cc -O2 -shared -fPIC -I"$RELEASED/provider" "$RELEASED/provider/loops.c" -o loops.cpu.so
    sweep_of "gemm m=8 n=24 k=32" "gemm m=8 n=24 k=32 b_block=1x32" >sweep.yaml
    GFXTUNE_PROVIDER_PATH=. expect_status 1 gfxtune run sweep.yaml --cache hot --providers loops
    expect_sql "SELECT instance, status FROM results ORDER BY 1" $'loops|unsupported\nloops.block64|ok\nloops.block8|ok'
}

# accepts_descriptors FOLDER
accepts_descriptors() {
    expect_status 0 gfxtune instances gemm m=64 n=64 k=64 dtype=f16 --arch sm_90 --kernels "$1" \
        --providers user --format csv
    expect_in out gemm_every_key.BM32,true,2048 gemm_every_key.BM64.WIDE1,true,8192 one_launch,true,0
}

test_descriptors_keep_their_keys_and_kernels_their_headers() {
    accepts_descriptors "$RELEASED/gpu_family"
    local header
    while read -r header; do
        [[ -f $BUILD/share/gfxtune/kernels/include/$header ]] || fail "<$header> is gone"
    done <"$RELEASED/headers.txt"
}

test_these_checks_notice_a_lost_column_or_a_renamed_key() {
    old_database gfxtune.db
    sqlite3 gfxtune.db "DROP VIEW pool_best; CREATE VIEW pool_best AS SELECT * FROM best"
    (keeps_columns gfxtune.db) 2>said && fail "a view lost its columns unnoticed"
    expect_in said "the view pool_best had"
    cp -r "$RELEASED/gpu_family" renamed
    sed -i 's/^clear_bytes:/zeroed_bytes:/' renamed/every_key.yaml
    (accepts_descriptors renamed) 2>said && fail "an unknown key went unnoticed"
    expect_in said zeroed_bytes
}
