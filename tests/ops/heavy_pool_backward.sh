# shellcheck shell=bash
# The gradient of pooling: its reference, its families, and its way through every command.
# shellcheck source=tests/verify/planting.sh
source "$ROOT/tests/verify/planting.sh"
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"
# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

PROBLEMS=(
    "pool_backward n=2 c=19 size=9x8 window=3 stride=2 pad=1 dtype=f16"
    "pool_backward n=2 c=3 size=11 window=3 stride=2 dilation=2 pad=2 layout=nchw mode=avg ceil_mode=true"
    "pool_backward n=1 c=5 size=4x5x6 window=2x3x2 stride=1x2x3 pad=1x1x0 pad_end=0x2x1 mode=avg count_pad=true"
)

# values FILE TYPE: the elements of a .npy, as `od` names their type.
values() {
    od -An -v -w4 -j128 -t"$2" "$1"
}

test_the_cpu_is_right_and_the_tables_answer() {
    INSTANCES='*.CHANNELS1,*.CHANNELS16' tune "${PROBLEMS[@]}"
    expect_right 'pool_backward_cpu.*' 3
    expect_sql "SELECT size, window, mode FROM pool_backward_best WHERE c = 19" "9x8|3x3|max"
    gfxtune export -o table.h
    expect_answers 0 <<'END'
pool_backward n=2 c=19 size=9x8 window=3x3 stride=2x2 pad=1x1 dtype=f16 -> pool_backward_cpu.* true 0
pool_backward n=3 c=7 size=20x8 window=2x2 dtype=f16 -> pool_backward_cpu.* false 0
pool n=2 c=19 size=9x8 window=3x3 stride=2x2 pad=1x1 dtype=f16 -> none
END
}

# Scattering is how the gradient is defined, and neither the reference nor a family does it.
test_it_gives_what_scattering_gives() {
    local mode
    for mode in max avg; do
        gfxtune profile pool_backward n=1 c=1 size=12 window=4 stride=2 pad=1 mode=$mode \
            --instances '*.CHANNELS1' --cache hot --dump $mode
        values $mode/a.npy f4 >gradients
        if [[ $mode == max ]]; then values max/indices.npy d4; fi | paste gradients - >windows
        values $mode/out.npy f4 >got
        awk -v mode=$mode '
            NR == FNR && mode == "max" { want[$2] += $1 }
            NR == FNR && mode == "avg" {
                first = 2 * (NR - 1) - 1; last = first + 3
                if (first < 0) first = 0
                if (last > 11) last = 11
                for (i = first; i <= last; i++) want[i] += $1 / (last - first + 1)
            }
            NR > FNR { off += ($1 - want[FNR - 1]) ^ 2; size += $1 ^ 2 }
            END { exit !(FNR == 12 && size > 0.01 && off < 1e-10) }' windows got ||
            fail "$mode differs from scattering"
    done
}

test_planted_faults_are_wrong() {
    mkdir kernels
    local fault source=$ROOT/kernels/cpu/pool_backward_cpu.c
    local -A edits=([overwrites]='s/sums\[i\] += /sums[i] = /' [skips_windows]='s/int32_t window\[3\];/& cover.last[0] = cover.first[0];/')
    for fault in "${!edits[@]}"; do
        sed "${edits[$fault]}" "$source" >"kernels/$fault.c"
        printf 'family: %s\nop: pool_backward\nsource: %s.c\nparams: {CHANNELS: {values: 1, default: 1}}\n' \
            "$fault" "$fault" >"kernels/$fault.yaml"
    done
    expect_status 1 tune "${PROBLEMS[@]}"
    expect_wrong overwrites "elements differ"
    expect_wrong skips_windows "elements differ"
}

test_the_gpu_families_are_right_in_the_simulator() {
    need_clang
    {
        simulate gfx942 'pool_backward_window.*' 1 "${PROBLEMS[@]:1}"
        simulate gfx942 'pool_backward_patch.*.VEC8' 1 "pool_backward n=2 c=16 size=9x8 window=3 stride=2 pad=1 dtype=f16"
        simulate sm_90 'pool_backward_patch.*.VEC4' 1 "pool_backward n=2 c=3 size=7x10 window=3 pad=1 mode=avg layout=nchw"
        simulate sm_90 'pool_backward_global.*' 1 "pool_backward n=3 c=5 size=3x7 window=3x7 layout=nchw dtype=bf16"
        simulate sm_90 'pool_backward_strip.*.VEC4' 1 \
            "pool_backward n=2 c=3 size=9x12 window=3 pad=1 mode=avg layout=nchw dtype=bf16" \
            "pool_backward n=2 c=12 size=9x7 window=5 pad=1 mode=avg count_pad=true dtype=f16"
    } >verdicts
    expect_in verdicts pool_backward_window pool_backward_patch pool_backward_strip pool_backward_global
}
