# shellcheck shell=bash
# Databases of format 1, and those last opened by a gfxtune with other field tables.
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

# format_1 FILE: one run, with a winner and a wrong instance.
format_1() {
    sqlite3 "$1" <<EOF
BEGIN;
.read $ROOT/schema/001_initial.sql
PRAGMA application_id = 0x67667874; PRAGMA user_version = 1;
INSERT INTO devices VALUES (1, 'gfx942', 304, 'card');
INSERT INTO run_log VALUES (1, '0123456789abcdef', 1, 'old', '2026-01-01T00:00:00.000Z',
    '2026-01-01T00:01:00.000Z', 'host', 'hip', NULL, 'cc', NULL, '1', 'cold', 1, NULL, NULL);
INSERT INTO problems VALUES (1, 'gemm', 'gemm m=64 n=32 k=16', 65536, 14336);
INSERT INTO instances VALUES (1, 'user', 'tiles.BM64.BN32'), (2, 'user', 'tiles.BM16.BN32'),
    (3, 'gfxtune', 'gemm_avx2.MR6.NR16');
INSERT INTO texts VALUES (1, 'fingerprint');
INSERT INTO trials (id, run, device_id, problem_id, finished_at, ranked)
    VALUES (1, 1, 1, 1, 1767225630000000, 1);
INSERT INTO measurements VALUES (1, 1, 1, 0, NULL, 2.5, 0.01, 9, 0, 0),
    (1, 2, 1, 1, NULL, NULL, NULL, 0, 1, 0);
INSERT INTO finalists VALUES (1, 1, 1, 0);
INSERT INTO workload_log VALUES ('model', '0123456789abcdef', 1767225600000000);
INSERT INTO workload_records VALUES ('model', 'layer', 1, '', 3);
COMMIT;
EOF
}

test_format_1_merges_in_either_direction_and_the_source_stays_as_it_was() {
    stage 1 && sweep 1
    expect_status 0 tune
    format_1 old.db
    cp old.db original.db
    cp gfxtune.db new.db
    expect_status 0 gfxtune merge -o new.db old.db
    cmp old.db original.db
    expect_status 0 gfxtune merge -o old.db gfxtune.db
    expect_equal "$(content_of old.db)" "$(content_of new.db)"
    GFXTUNE_DB=new.db expect_sql "SELECT m, dtype FROM gemm_best ORDER BY m" $'1|f32\n64|f32'
}

test_format_1_gets_the_new_views_as_far_as_it_can() {
    format_1 gfxtune.db
    expect_status 0 gfxtune export --format csv
    expect_sql "SELECT family, flops, floor_us, load FROM best; SELECT try, tolerance FROM runs;
                SELECT count(*) FROM current_results" $'tiles|65536.0||burst\nlikely|1.0\n2'
    expect_sql "SELECT group_concat(name || value) FROM instance_params GROUP BY instance" \
        $'MR6,NR16,VB32\nBM16,BN32\nBM64,BN32'
}

expect_readable_untouched() {
    local before
    before=$(cksum shelf/*)
    expect_status 0 gfxtune export --db "$1" --format csv
    expect_in out tiles.BM64.BN32
    expect_status 0 gfxtune report --db "$1"
    expect_in out tiles.BM16.BN32
    expect_status 0 gfxtune diff "$1" "$1"
    expect_status 0 gfxtune merge -o merged.db "$1"
    expect_status 0 gfxtune prune --db "$1" --older-than 0 --dry-run
    expect_status 3 gfxtune prune --db "$1" --older-than 0
    expect_in err read-only
    expect_equal "$(cksum shelf/*)" "$before"
}

test_a_read_only_file_or_folder_is_read_and_never_written() {
    local file="shelf/100% old?.db"
    mkdir shelf
    trap 'chmod -R u+w shelf' EXIT
    format_1 "$file"
    chmod a-w "$file"
    expect_readable_untouched "$file"
    chmod u+w "$file"
    sql "PRAGMA journal_mode = WAL" "$file"
    chmod a-w shelf
    expect_readable_untouched "$file"
}

test_views_and_fields_follow_the_field_tables() {
    format_1 gfxtune.db
    expect_status 0 gfxtune export --format csv
    cp gfxtune.db current.db
    expect_status 0 gfxtune export --format csv
    cmp gfxtune.db current.db

    # As a release would leave it that lacks the field k and the operation pool, and has another.
    sql "UPDATE field_tables SET description = 'other'; DROP VIEW pool_best;
         DELETE FROM problem_fields WHERE name = 'k';
         INSERT INTO problems (op, text, flops, bytes) VALUES ('future', 'future x=1', 1, 1)"
    expect_status 0 gfxtune export --format csv
    expect_sql "SELECT k, (SELECT count(*) FROM pool_best) FROM gemm_best" "16|0"
}
