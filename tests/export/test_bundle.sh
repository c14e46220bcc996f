# shellcheck shell=bash
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"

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
