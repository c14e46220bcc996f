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
    head -c 10000 gfxtune.db >cut.db
    expect_untouched cut.db malformed
}

test_the_manual_has_every_public_view_and_column() {
    stage 1 && sweep 1
    expect_status 0 tune
    local view column
    for view in results best best_by_provider tunings workloads runs; do
        expect_in "$ROOT/docs/database.md" "\`$view\`"
        for column in $(sql "SELECT name FROM pragma_table_info('$view')"); do
            expect_in "$ROOT/docs/database.md" "\`$column\`"
        done
    done
}
