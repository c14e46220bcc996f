# shellcheck shell=bash
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

# expect_untouched FILE TEXT: every command that writes refuses it, with the text.
expect_untouched() {
    cp "$1" original
    expect_refusal "$2" tune --db "$1"
    expect_refusal "$2" gfxtune merge -o "$1" gfxtune.db
    expect_refusal "$2" gfxtune merge -o new.db gfxtune.db "$1"
    expect_refusal "$2" gfxtune prune --db "$1" --older-than 0
    cmp "$1" original
    expect_equal "$(echo "$1"* new.db*)" "$1"
}

test_a_file_that_is_not_ours_is_refused_untouched() {
    stage 1 && sweep 1
    expect_status 0 tune
    seq 1000 >text.db
    expect_untouched text.db "not a database"
    echo >byte.db
    expect_untouched byte.db "not a gfxtune database"
    sql "CREATE TABLE results (anything)" foreign.db
    expect_untouched foreign.db "not a gfxtune database"
    cp gfxtune.db future.db
    sql "PRAGMA user_version = 999" future.db
    expect_untouched future.db "has format 999, from a newer gfxtune"
}

# overwrite FILE OFFSET, with standard input.
overwrite() {
    dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# page_end TABLE_OR_INDEX: the offset at which its first page ends. SQLite fills a page from there.
page_end() {
    sql "SELECT rootpage * page_size FROM sqlite_master, pragma_page_size WHERE name = '$1'"
}

test_a_damaged_file_is_refused_by_every_command() {
    stage 1 2 && sweep 1 2 3
    expect_status 0 tune
    local file
    head -c -2000 gfxtune.db >end-missing.db
    head -c -1 gfxtune.db >byte-missing.db
    head -c -4096 gfxtune.db >page-missing.db
    head -c 10000 gfxtune.db >start-only.db
    cat gfxtune.db sweep.yaml >appended.db
    for file in zeroed-rows zeroed-index zeroed-page changed-key; do
        cp gfxtune.db $file.db
    done
    head -c 200 /dev/zero | overwrite zeroed-rows.db $(($(page_end measurements) - 200))
    head -c 20 /dev/zero | overwrite zeroed-index.db $(($(page_end trials_by_problem) - 20))
    head -c 4096 /dev/zero | overwrite zeroed-page.db $(($(page_end adoptions) - 4096))
    printf 9 | overwrite changed-key.db "$(grep -abo 'gemm m=2' gfxtune.db | awk -F: '{ print $1 + 7; exit }')"

    for file in *-*.db appended.db; do
        expect_refusal "$file is damaged" gfxtune export --db "$file" --format csv
        expect_refusal "$file is damaged" gfxtune report --db "$file"
        expect_refusal "$file is damaged" gfxtune diff gfxtune.db "$file"
        expect_refusal "$file is damaged" gfxtune lookup --db "$file" gemm m=1 n=4 k=4
        expect_refusal "$file is damaged" tune --db "$file" --dry-run
        expect_untouched "$file" "$file is damaged"
    done
}

test_merge_warns_of_a_clock_that_is_ahead() {
    stage 1 && sweep 1
    expect_status 0 tune
    expect_status 0 gfxtune merge -o all.db gfxtune.db
    expect_not_in err warning
    sql "UPDATE trials SET finished_at = finished_at + 3600000000"
    expect_status 0 gfxtune merge -o all.db gfxtune.db
    expect_in err "gfxtune.db has results dated 60 minutes in the future"
}

test_the_manual_has_every_public_view_and_column() {
    stage 1 && sweep 1
    expect_status 0 tune
    local view column
    for view in results current_results best best_by_provider instance_params steps step_layers \
        workloads ceilings erratic_instances tunings runs; do
        expect_in "$ROOT/docs/database.md" "\`$view\`"
        for column in $(sql "SELECT name FROM pragma_table_info('$view')"); do
            expect_in "$ROOT/docs/database.md" "\`$column\`"
        done
    done
}
