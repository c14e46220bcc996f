# shellcheck shell=bash
# The lookup header, and `lookup` beside it.
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"

test_an_instance_that_failed_anywhere_is_not_offered_for_unseen_shapes() {
    on_cpu <<'END'
gemm m=64 n=64 k=64 | user/tile.BM64.SPLIT1 1 | user/tile.BM1.SPLIT1 9 | lib/index7 2
gemm m=64 n=63 k=64 | user/tile.BM64.SPLIT1 wrong | user/tile.BM1.SPLIT1 9 | lib/index7 2
END
    gfxtune export -o table.h
    expect_answers 0 <<'END'
gemm m=64 n=64 k=64 -> tile.BM64.SPLIT1 true 0
gemm m=64 n=63 k=64 -> index7 true 0
gemm m=128 n=64 k=64 -> tile.BM1.SPLIT1 false 0
END
    # A lucky pass of the same code does not clear it.
    on_cpu <<<'gemm m=64 n=63 k=64 | user/tile.BM64.SPLIT1 1 | user/tile.BM1.SPLIT1 9'
    expect_equal "$(lookup_answers <<<'gemm m=128 n=64 k=64')" 'tile.BM1.SPLIT1 false 0'
}

test_a_family_that_has_moved_is_named_with_kernels() {
    cp -r "$TILE" before
    echo 'gemm m=64 n=64 k=64' | invent gfxtune.db "$(uname -m)" 4 Processor night "$PWD/before"
    mv before after
    expect_status 1 gfxtune lookup gemm m=65 n=64 k=64
    expect_in err 'no descriptor of tile.' --kernels
    expect_status 0 gfxtune lookup gemm m=64 n=64 k=64
    expect_status 0 gfxtune lookup gemm m=65 n=64 k=64 --kernels after
}

test_it_says_where_it_came_from_and_text_stays_text() {
    local nasty=$'*/ "x" ??/ \\\n#error é\\'
    invent gfxtune.db gfx942 304 "card $nasty" "tag $nasty" <<<'gemm m=8 n=8 k=8 | lib/*/"??/\ 1'
    gfxtune export -o table.h
    gfxtune export | cmp - table.h
    sed '/^#ifndef/q' table.h >comment
    expect_in comment "$(sqlite3 gfxtune.db 'SELECT run_id FROM runs')" gfx942 '304 compute units' \
        'tag "tag ' "$(gfxtune --version | cut -d' ' -f2)"
    cat >names.c <<'END'
#include "table.h"
#include <stdio.h>
int main(int argc, char **argv) {
    gfxtune_gemm p = {.m = 8, .n = 8, .k = 8};
    return puts(gfxtune_find_gemm(gfxtune_device_named("gfx942", 304, argv[argc - 1]), &p).instance) < 0;
}
END
    cc -std=c99 "${STRICT[@]}" names.c -o names
    expect_equal "$(./names "card $nasty")" "*/\"??/\\"
}
