# shellcheck shell=bash
# Puts problems to an exported header and to `gfxtune lookup`.

TILE=$ROOT/tests/export/family
STRICT=(-Wall -Wextra -pedantic -Wshadow -Wconversion -Werror)

# Invents a run of the family `tile` from standard input.
on_cpu() {
    invent gfxtune.db "$(uname -m)" 4 Processor night "$TILE"
}

# For a bundle of real kernels that opens here. Reads problems, each with any rivals as `invent` takes
# them. Ours takes 10 us.
invent_on_this_processor() {
    local problem rivals instance name count
    IFS=, read -r count name < <(gfxtune devices --format csv | awk -F, '$1 == "cpu" { print $5 "," $6 }')
    while IFS='|' read -r problem rivals; do
        instance=${problem%% *}_portable.MR4.NR8.MC128.NC128.KC256
        [[ $problem != pool* ]] || instance=${problem%% *}_cpu.CHANNELS1
        echo "$problem | gfxtune/$instance 10${rivals:+ |$rivals}"
    done | FOR_BUNDLE=1 invent gfxtune.db "$(uname -m)" "$count" "$name"
}

# weigh WORKLOAD NAME PROBLEM COUNT
weigh() {
    sqlite3 gfxtune.db "INSERT OR IGNORE INTO workload_log VALUES ('$1', '', 0);
        INSERT INTO workload_records SELECT '$1', '$2', id, '', $4 FROM problems WHERE text = '$3'"
}

# initializer FIELD=VALUE...: as a program would spell the problem.
initializer() {
    local word name value
    for word; do
        name=${word%%=*} value=${word#*=}
        case $name=$value in
        epilogue=* | gate=*) value=\"$value\" ;;
        *_shape=*) value=GFXTUNE_SHAPE_${value^^} ;;
        *=true) value=1 ;;
        *=[a-z]*) value=GFXTUNE_${value^^} ;;
        *=0) value=GFXTUNE_ZERO ;;
        *x*) value=$(sed -E 's/\b0x/GFXTUNE_ZEROx/; s/x0$/xGFXTUNE_ZERO/; s/x/, /g; s/.*/{&}/' <<<"$value") ;;
        esac
        printf '.%s = %s, ' "$name" "$value"
    done
}

# header_answers DEVICE <PROBLEMS: "instance exact workspace" or "none" for each, from table.h.
header_answers() {
    local words
    {
        cat <<'END'
#include "table.h"
#include <stdio.h>
static void show(gfxtune_match r) {
    if (r.instance)
        printf("%s %s %zu\n", r.instance, r.exact ? "true" : "false", r.workspace_bytes);
    else
        puts("none");
}
int main(void) {
END
        while read -ra words; do
            echo "show(gfxtune_find_${words[0]}($1, &(gfxtune_${words[0]}){$(initializer "${words[@]:1}")}));"
        done
        echo 'return 0; }'
    } >ask.c
    cc -std=c99 "${STRICT[@]}" -fsanitize=undefined -fno-sanitize-recover=all ask.c -o ask
    ./ask
}

# lookup_answers OPTION... <PROBLEMS: the same, from the database.
lookup_answers() {
    local problem status
    while read -r problem; do
        status=0
        gfxtune lookup "$problem" --format csv "$@" >answer 2>lookup.err || status=$?
        ((status <= 1)) || fail "lookup $problem: $(cat lookup.err)"
        awk -F, 'NR == 2 { print $1, $2, $7 } END { if (NR < 2) print "none" }' answer
    done
}

# expect_answers DEVICE [OPTION]... <"PROBLEM -> ANSWER" lines. An answer is a glob.
expect_answers() {
    local line answer
    cat >cases
    sed 's/ ->.*//' cases >problems
    header_answers "$1" <problems >from-header
    lookup_answers "${@:2}" <problems | diff from-header - || fail "the header and lookup differ"
    while read -r line && read -r answer <&3; do
        # shellcheck disable=SC2053 # it is a glob
        [[ $answer == ${line#*-> } ]] || fail "$line, but got $answer"
    done <cases 3<from-header
}
