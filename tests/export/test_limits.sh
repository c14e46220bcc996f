# shellcheck shell=bash
# --max-kernels and --max-workspace.
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"

winners_within() {
    expect_status 0 gfxtune export --format json "$@"
    jq -r 'map(.instance) | join(" ")' out
}

# A greedy choice takes `fair` first, and is left with it.
test_the_kept_kernels_lose_the_least_weighted_time() {
    on_cpu <<'END'
gemm m=1 n=1 k=1 | lib/fair 14 | lib/small 10 | lib/large 30 | lib/rare 31
gemm m=2 n=1 k=1 | lib/fair 14 | lib/small 30 | lib/large 10 | lib/rare 31
gemm m=3 n=1 k=1 | lib/fair 5 | lib/small 5 | lib/large 6 | lib/rare 4
END
    expect_equal "$(winners_within --max-kernels 1)" 'fair fair fair'
    expect_in err 'keeping 1 kernel loses 37.50%' 'at worst 40.0%, on gemm m=1 '
    expect_equal "$(jq '.[0].time_us' out)" 14
    expect_equal "$(winners_within --max-kernels 2)" 'small large small'
    expect_equal "$(winners_within --max-kernels 9)" 'small large rare'
    expect_in err 'keeping 3 kernels loses 0.00%'
    weigh model last 'gemm m=3 n=1 k=1' 100
    expect_equal "$(winners_within --max-kernels 2)" 'fair fair rare'
}

test_a_near_tie_goes_to_the_small_problem() {
    on_cpu <<'END'
gemm m=1 n=1 k=1 | lib/small 10 | lib/large 12
gemm m=2 n=1 k=1 | lib/small 1004 | lib/large 1000
END
    expect_equal "$(winners_within --max-kernels 1)" 'small small'
    on_cpu <<<'gemm m=2 n=1 k=1 | lib/small 1010 | lib/large 1000'
    expect_equal "$(winners_within --max-kernels 1)" 'large large'
}

test_every_problem_stays_covered() {
    on_cpu <<'END'
gemm m=1 n=1 k=1 | lib/fast 1 | lib/general 1000
gemm m=2 n=1 k=1 | lib/fast wrong | lib/general 1
END
    expect_equal "$(winners_within --max-kernels 1)" 'general general'
    on_cpu <<<'gemm m=3 n=1 k=1 | lib/special 1'
    expect_refusal '--max-kernels 1 does not cover every problem on Processor; 2 would' \
        gfxtune export --max-kernels 1 -o table.h
    [[ ! -e table.h ]]
    expect_refusal --max-kernels gfxtune export --max-kernels 0
}

test_unseen_shapes_keep_within_the_limits() {
    on_cpu <<'END'
gemm m=64 n=64 k=64 | user/tile.BM64.SPLIT4 1 16384 | user/tile.BM64.SPLIT1 2 | user/tile.BM1.SPLIT1 9
gemm m=128 n=64 k=64 | user/tile.BM64.SPLIT4 2 32768 | user/tile.BM64.SPLIT1 4 | user/tile.BM1.SPLIT1 18
END
    expect_status 0 gfxtune export --max-workspace 16KiB -o table.h
    expect_in err 'a workspace of at most 16384 bytes loses 66.67%'
    expect_answers 0 --max-workspace 16384 <<'END'
gemm m=64 n=64 k=64 -> tile.BM64.SPLIT4 true 16384
gemm m=128 n=64 k=64 -> tile.BM64.SPLIT1 true 0
gemm m=64 n=63 k=64 -> tile.BM64.SPLIT4 false 16128
gemm m=64 n=65 k=64 -> tile.BM64.SPLIT1 false 0
END
    gfxtune export --max-kernels 1 -o table.h
    expect_answers 0 --max-kernels 1 <<'END'
gemm m=192 n=64 k=64 -> tile.BM64.SPLIT4 false 49152
gemm m=65 n=64 k=64 -> none
END
    # What the winners leave of the limit goes to shapes that they cannot run.
    gfxtune export --max-kernels 2 -o table.h
    expect_answers 0 --max-kernels 2 <<<'gemm m=65 n=64 k=64 -> tile.BM1.SPLIT1 false 0'
    expect_not_in table.h tile.BM64.SPLIT1
    expect_refusal 'takes bytes, KiB' gfxtune export --max-workspace 1TB
}

test_a_problem_that_no_instance_fits_is_reported() {
    on_cpu <<<'gemm m=1 n=1 k=1 | lib/greedy 1 8'
    expect_status 1 gfxtune export --format csv --max-workspace 0
    on_cpu <<<'gemm m=2 n=1 k=1 | lib/lean 1'
    expect_equal "$(winners_within --max-workspace 0)" lean
    expect_in err 'leaves no instance for 1 of the problems, such as gemm m=1 n=1 k=1'
}

# On a card at its power limit, those who missed the final have the lower times.
test_a_finalist_is_not_displaced_by_a_time_from_the_race() {
    on_cpu <<<'gemm m=1 n=1 k=1 | lib/first 100 | lib/second 101 | lib/third 102 | lib/raced 103'
    sqlite3 gfxtune.db 'UPDATE measurements SET time_us = 95 WHERE time_us = 103'
    expect_equal "$(winners_within --max-kernels 1)" first
}
