# shellcheck shell=bash
# Bash completion for gfxtune, from the program's own help. Where it offers nothing, files are.

# _gfxtune_words PROGRAM COMMAND WORD PREVIOUS OP
_gfxtune_words() {
    local program=$1 command=$2 word=$3 previous=$4 op=$5 help
    if [[ ! $command || $command == help ]]; then
        "$program" help | sed -nE 's/^  ([a-z]+) .*/\1/p'
        [[ $command ]] || echo help
        return
    fi
    help=$("$program" help "$command")
    if [[ $word == -* ]]; then
        sed -nE 's/^  (--[a-z-]+) .*/\1/p' <<<"$help"
    elif [[ $command == export && $previous == --format ]]; then
        sed -nE 's/^  --format FORMAT +([^(]*).*/\1/p' <<<"$help" | sed -E 's/,| or / /g'
    elif [[ $previous == -o || ($previous == --* && $help =~ \ \ $previous\ [^\ ]) ]]; then
        awk -v name="$previous" '$1 == name && gsub(/\|/, " ", $2) { print $2 }' <<<"$help"
    elif [[ $op ]]; then
        "$program" help "$op" | sed -nE 's/^  ([a-z0-9_]+) .*/\1=/p'
    elif [[ ${help%%$'\n'*} == *PROBLEM* ]]; then
        "$program" help | sed -n '$s/.*://p'
    fi
}

_gfxtune() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 command='' op='' earlier candidate
    ((COMP_CWORD < 2)) || command=${COMP_WORDS[1]}
    for earlier in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
        [[ ! $earlier =~ ^(gemm|conv|pool|contraction)$ ]] || op=$earlier
    done
    COMPREPLY=()
    [[ $previous != = && ${COMP_WORDS[COMP_CWORD]} != = ]] || return 0
    for candidate in $(_gfxtune_words "$program" "$command" "$word" "$previous" "$op" 2>/dev/null); do
        [[ $candidate != "$word"* ]] || COMPREPLY+=("$candidate")
    done
    [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -F _gfxtune gfxtune
