# shellcheck shell=bash
# Bundles of small families.
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"

# A real run, then ranked so that the instance with the largest numbers wins.
tune_tile() {
    sweep_of 'gemm m=64 n=24 k=40 alpha=2' >sweep.yaml
    gfxtune run sweep.yaml --kernels "$1" --providers user --cache hot >/dev/null
    sqlite3 gfxtune.db "CREATE TEMP TABLE made_up AS SELECT id, row_number() OVER (
            ORDER BY length(name) DESC, name DESC) AS place FROM instances;
        UPDATE measurements SET time_us = (SELECT place FROM made_up WHERE id = instance_id);
        DELETE FROM finalists; INSERT INTO finalists SELECT 1, id, place, 0 FROM made_up"
}

test_a_program_runs_it_from_any_thread_with_any_pointers() {
    cp -r "$TILE" family
    tune_tile family
    expect_status 0 gfxtune export --format bundle -o bundle
    local code
    for code in bundle/gfxtune_code/*; do
        find "$GFXTUNE_CACHE" -name '*.bin' -size "$(wc -c <"$code")c" -exec cmp -s "$code" {} \; -print -quit >same
        expect_in same .bin
    done
    cc -std=c11 "${STRICT[@]}" -Wno-missing-field-initializers -fsanitize=undefined -Ibundle \
        -fno-sanitize-recover=all -Wno-sign-conversion "$ROOT/tests/export/use_bundle.c" bundle/*.c -pthread -o use
    mv bundle old

    echo '// changed' >>family/tile.c
    expect_refusal 'was measured with another source' gfxtune export --format bundle -o old
    rm -r family
    expect_refusal 'name its folder with --kernels' gfxtune export --format bundle -o old
    expect_refusal 'a bundle is a folder' gfxtune export --format bundle
    expect_refusal 'a bundle is a folder' gfxtune export --format bundle -o use
    ./use

    touch old/notes.txt
    gfxtune export --format bundle -o old --kernels "$TILE" --max-kernels 1
    expect_equal "$(find old -name '*.bin' -o -name notes.txt | wc -l)" 2
}

test_it_says_what_leaving_out_the_vendors_costs() {
    FOR_BUNDLE=1 on_cpu <<<'gemm m=1 n=1 k=1'
    sqlite3 gfxtune.db "UPDATE measurements SET time_us = 6 WHERE status = 0;
        INSERT INTO instances VALUES (99, 'lib', 'fast'); UPDATE finalists SET place = place + 1;
        INSERT INTO measurements VALUES (1, 99, 1, 0, NULL, 4, 0, 1, 0, 0);
        INSERT INTO finalists VALUES (1, 99, 1, 0)"
    expect_status 0 gfxtune export --format bundle -o bundle
    expect_in err "leaving out the vendors' libraries loses 50.00%"
    expect_not_in bundle/gfxtune_table.h '"lib"'
}
