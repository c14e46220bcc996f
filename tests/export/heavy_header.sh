# shellcheck shell=bash
# The lookup header: tests whose time goes to the C compiler.
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"

# Vendors' instances are for their own problems only, so any other answer is a wrong key.
test_every_operation_is_found_by_every_field() {
    invent gfxtune.db gfx942 304 MI300X <<'END'
gemm m=256 n=128 k=48 | lib/packed 1
gemm m=256 n=128 k=48 lda=256 ldb=256 ldc=256 | lib/padded 1 64
gemm m=8 n=8 k=8 batch=2 | lib/batched 1
gemm m=8 n=8 k=8 batch=2 stride_b=0 | lib/broadcast 1
gemm m=8 n=8 k=8 alpha=0 beta=-1.5 | lib/scaled 1
gemm m=8 n=8 k=8 dtype=i8 layout=crr | lib/integer 1
gemm m=8 n=8 k=8 epilogue=gelu(acc + bias) * d0 d0_shape=m | lib/fused 1
conv n=2 c=4 k=4 size=9x7 filter=3 pad=1 | lib/same 1
conv n=2 c=4 k=4 size=9x7 filter=3 pad=1 pad_end=1x0 direction=bwd_data | lib/lopsided 1
pool n=2 c=4 size=9x7x5 window=2 stride=2x1x1 indices=true | lib/pooled 1
contraction m=4x5 n=3x2 k=2x6 | lib/contracted 1
contraction m=4x5 n=3x2 k=2x6 b_strides=0x12x6x1 | lib/repeated 1
END
    gfxtune export -o table.h
    expect_answers 'gfxtune_device("gfx942:sramecc+:xnack-", 304)' <<'END'
gemm m=256 n=128 k=48 -> packed true 0
gemm m=256 n=128 k=48 dtype=f32 layout=rcr lda=48 ldc=128 alpha=1 beta=0 align=16 epilogue=acc -> packed true 0
gemm m=256 n=128 k=48 lda=256 ldb=256 ldc=256 -> padded true 64
gemm m=256 n=128 k=48 lda=256 -> none
gemm m=257 n=128 k=48 -> none
gemm m=8 n=8 k=8 batch=2 -> batched true 0
gemm m=8 n=8 k=8 batch=2 stride_b=0 -> broadcast true 0
gemm m=8 n=8 k=8 alpha=0 beta=-1.5 -> scaled true 0
gemm m=8 n=8 k=8 beta=-1.5 -> none
gemm m=8 n=8 k=8 dtype=i8 out=i32 layout=crr -> integer true 0
gemm m=8 n=8 k=8 epilogue=gelu(acc+bias)*d0 d0_shape=m -> fused true 0
gemm m=8 n=8 k=8 epilogue=gelu(acc+bias)*d0 -> none
conv n=2 c=4 k=4 size=9x7 filter=3x3 pad=1x1 pad_end=1x1 -> same true 0
conv n=2 c=4 k=4 size=9x7 filter=3x3 pad=1x1 pad_end=1x0 direction=bwd_data -> lopsided true 0
conv n=2 c=4 k=4 size=7x9 filter=3x3 pad=1x1 -> none
pool n=2 c=4 size=9x7x5 window=2x2x2 stride=2x1x1 indices=true -> pooled true 0
pool n=2 c=4 size=9x7x5 window=2x2x2 stride=2x1x1 -> none
contraction m=4x5 n=3x2 k=2x6 a_strides=60x12x6x1 -> contracted true 0
contraction m=4x5 n=3x2 k=2x6 b_strides=0x12x6x1 -> repeated true 0
END
    cat >spaced.cpp <<'END'
#include "table.h"
int main() {
    gfxtune_gemm p{};
    p.m = p.n = p.k = 8, p.d0_shape = GFXTUNE_SHAPE_M, p.epilogue = "gelu(acc + bias) * d0";
    return strcmp(gfxtune_find_gemm(0, &p).provider, "lib");
}
END
    c++ -std=c++17 "${STRICT[@]}" spaced.cpp -o spaced && ./spaced
}

test_a_nearby_winner_that_cannot_run_the_problem_is_passed_over() {
    printf 'gemm m=%d n=512 k=512\n' 1024 2048 | on_cpu
    expect_status 0 gfxtune export -o table.h
    expect_in err 'regret on unseen shapes 0.00% (geometric mean over 2 tuned problems'
    expect_answers "gfxtune_device(\"$(uname -m)\", 4)" <<'END'
gemm m=1024 n=512 k=512 -> tile.BM64.* true *
gemm m=1536 n=512 k=512 -> tile.BM64.* false *
gemm m=2000 n=512 k=512 -> tile.BM16.* false *
gemm m=2001 n=512 k=512 -> tile.BM1.* false *
gemm m=1024 n=512 k=512 align=4 -> tile.BM1.* false *
gemm m=1024 n=512 k=7 -> tile.*.SPLIT1 false 0
gemm m=1024 n=512 k=512 beta=1 -> none
gemm m=1024 n=512 k=512 dtype=f16 -> none
gemm m=1024 n=512 k=512 layout=rrr -> none
gemm m=1024 n=512 k=512 epilogue=relu(acc) -> none
conv n=1 c=1 k=1 size=4x4 filter=1x1 -> none
END
}

test_a_problem_that_cannot_exist_has_no_answer() {
    echo 'gemm m=64 n=64 k=64' | on_cpu
    gfxtune export -o table.h
    header_answers 0 <<'END' | uniq -c >answers
gemm m=65 n=64 k=64
gemm n=64 k=64
gemm m=-64 n=64 k=64
gemm m=64 n=64 k=64 lda=63
gemm m=64 n=64 k=64 align=2
gemm m=64 n=64 k=64 align=24
gemm m=64 n=64 k=64 dtype=99
gemm m=9223372036854775807 n=9223372036854775807 k=64
gemm m=4294967296 n=4294967296 k=4294967296
END
    expect_equal "$(awk '{ print $1, $2 == "none" }' answers)" $'1 0\n8 1'
    expect_equal "$(header_answers -1 <<<'gemm m=65 n=64 k=64')" none
}

test_devices_are_kept_apart() {
    local scalar=gfxtune/gemm_scalar.BM64.BN64.BK16.SPLIT1 problem='gemm m=8 n=8 k=8'
    invent gfxtune.db gfx950 256 Whole <<<"$problem | lib/whole 1 | $scalar 2"
    invent gfxtune.db gfx950 256 Wholer <<<"$problem | lib/wholer 1"
    invent gfxtune.db gfx950 128 Half <<<"$problem | lib/half 1 | $scalar 2"
    invent gfxtune.db gfx1201 64 Pairs <<<"$problem | lib/pairs 1"
    gfxtune export -o table.h
    expect_answers 'gfxtune_device("gfx950", 128)' --cus 128 <<<"$problem -> half true 0"
    expect_answers 'gfxtune_device_named("gfx950", 256, "Wholer")' --card Wholer <<<"$problem -> wholer true 0"
    expect_answers 'gfxtune_device("gfx1201", 32)' --arch gfx1201 <<<"$problem -> pairs true 0"
    expect_answers 'gfxtune_device("gfx950", 100)' --arch gfx950 --cus 100 <<<"$problem -> none"
    expect_answers 'gfxtune_device_nearest("gfx950", 100)' --arch gfx950 --cus 100 --nearest-cus \
        <<<"$problem -> ${scalar#*/} false 0"
    expect_answers 'gfxtune_device_nearest("gfx942", 128)' --arch gfx942 --cus 128 --nearest-cus \
        <<<"$problem -> none"
    expect_refusal '4 devices match' gfxtune lookup "$problem"
}

# Programs are compiled against these for ever: lines may only be added, members at the end.
test_members_and_enumerators_stay_as_they_are() {
    echo 'gemm m=64 n=64 k=64' | on_cpu
    gfxtune export | sed 's| *//.*||' | awk '
        /^#define GFXTUNE_[A-Z0-9_]+ ([0-9][0-9]?|INT64_MIN)$/ && !/DEVICE_COUNT/ { print }
        /^typedef struct \{/ { body = "" }
        { body = body $0 "\n" }
        /^\} gfxtune_(match|gemm|conv|pool|contraction);/ { printf "%s", body }' >interface
    diff "$ROOT/tests/export/interface.golden" interface
}

test_two_tables_share_a_program() {
    on_cpu <<<'gemm m=64 n=64 k=64 | lib/gfxtune_first 1'
    gfxtune export --prefix one -o one.h
    on_cpu <<<'gemm m=64 n=64 k=64 | user/tile.BM1.SPLIT1 1'
    gfxtune export --prefix two_ -o two.h
    gfxtune export -o plain.h
    cat >both.c <<'END'
#include "one.h"
#include "plain.h"
#include "two.h"
#include "two.h"
int main(void) {
    one_gemm a = {.m = 64, .n = 64, .k = 64, .dtype = ONE_F32};
    two_gemm b = {.m = 65, .n = 64, .k = 64, .dtype = GFXTUNE_F32};
    return strcmp(one_find_gemm(0, &a).instance, "gfxtune_first") ||
           strcmp(two_find_gemm(0, &b).instance, "tile.BM1.SPLIT1");
}
END
    cc -std=c99 "${STRICT[@]}" both.c -o both && ./both
    expect_refusal '--prefix must be' gfxtune export --prefix 'a b'
    expect_refusal '--prefix must be' gfxtune export --prefix 2b
    expect_refusal 'not csv' gfxtune export --prefix one --format csv
}

test_a_table_of_many_problems_learns_from_some_and_holds_all() {
    seq -f 'gemm m=%g n=64 k=64' 16 16 5600 | on_cpu
    expect_status 0 gfxtune export -o table.h
    expect_in err 'over 320 tuned problems'
    sqlite3 gfxtune.db "SELECT problem FROM best" | header_answers 0 >answers
    sqlite3 -separator ' ' gfxtune.db "SELECT instance, 'true', workspace_bytes FROM best" | diff - answers
    expect_answers 0 <<<'gemm m=9001 n=64 k=64 -> tile.BM1.* false *'
}
