# shellcheck shell=bash
# The lowered and depthwise convolutions give right answers on the simulator. An instance costs a
# compilation and a problem does not, so each takes several. $GFXTUNE_TEST_THOROUGH takes more.

# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

# So that a persistent workgroup takes several tiles, and small problems are sliced.
export SIMULATE_CUS=6

# check ARCH INSTANCE 'FIELDS OF ALL' 'FIELDS OF ONE'...
check() {
    local arch=$1 glob=$2 count=1 shared=$3 one problems=()
    need_clang
    [[ -z ${GFXTUNE_TEST_THOROUGH:-} ]] || glob="${glob%%.*}.*" count=4
    for one in "${@:4}"; do
        problems+=("conv $one $shared")
    done
    simulate "$arch" "$glob" "$count" "${problems[@]}"
}

data="direction=bwd_data dtype=bf16"
weight="direction=bwd_weight layout=nchw dtype=bf16"
forward="dtype=f16 epilogue=relu(acc+bias)*d0 d0_shape=nm"

# Phases of unequal size and depth; phases without taps; a last bundle that is short; dilation.
phases=(
    "n=3 c=72 k=67 size=13x10 filter=3x4 stride=2x3 pad=1x2"
    "n=2 c=16 k=24 size=9x8 filter=1 stride=2"
    "n=1 c=44 k=132 groups=11 size=7x6 filter=3 dilation=2x1 pad=1 pad_end=2"
)
# Each width of transposition; an unrolled axis; bundles; ragged tiles both ways; more slices than one
# thread adds.
filters=(
    "n=2 c=72 k=20 size=8x10 filter=3x2 pad=1x0"
    "n=3 c=3 k=24 size=13x12 filter=3x5 stride=2 pad=2"
    "n=2 c=76 k=38 groups=19 size=6x6 filter=2"
    "n=1 c=100 k=140 size=9x8 filter=1x2"
)
volumes=(
    "n=2 c=72 k=40 size=3x5x6 filter=2x3x2 stride=1x2x1 pad=1"
    "n=1 c=3 k=16 size=3x4x9 filter=2x1x3 dilation=2x1x2 pad=1x0x2"
)

test_hopper_takes_a_strided_gradient_in_phases() {
    check sm_90 conv_hopper_lowered.BM128.BN64.CM1.SCATTER1.FILL0.PINGPONG1 "$data" "${phases[@]}"
}

test_hopper_slices_a_filters_gradient() {
    check sm_90 conv_hopper_lowered.BM128.BN128.CM2.SCATTER1.FILL1 "$weight" "${filters[@]}"
}

test_hopper_walks_the_windows_of_a_volume() {
    check sm_90 conv_hopper_lowered.BM64.BN64.CM1.SCATTER0.FILL0 "$forward" "${volumes[@]}"
}

test_hopper_reads_planes_in_place() {
    local plane="n=3 c=70 k=24 size=8x9 filter=1"
    check sm_90 conv_hopper_lowered.BM128.BN32.CM1.SCATTER1.FILL0.PLANAR1 "$data layout=nchw" "$plane"
    [[ -z ${GFXTUNE_TEST_SLOW:-} ]] ||
        check sm_90 conv_hopper_lowered.BM64.BN64.CM1.SCATTER1.FILL1.PLANAR1 "$weight" "$plane"
}

# Runs of eight pixels that end within a slab, and single pixels, with groups that take turns.
test_hopper_stores_channels_first() {
    check sm_90 conv_hopper_lowered.BM128.BN64.CM1.SCATTER1.FILL0.PINGPONG1 "$forward layout=nchw" \
        "n=5 c=24 k=72 size=8x9 filter=3 pad=1" "n=3 c=44 k=132 groups=11 size=7x7 filter=1"
}

# Each workgroup goes round its ring more than once. The filter stays with one slot or two to a tile,
# and not with four, nor when a workgroup's tiles differ in their channels. Rows come in runs of
# eight, two and one, and six channels are padded by the word.
test_hopper_keeps_a_shallow_filter_in_its_ring() {
    check sm_90 conv_hopper_lowered.BM64.BN64.CM1.SCATTER1.FILL0.KIB113 "$forward filter=1 size=24x24" \
        "n=9 c=6 k=54" "n=3 c=72 k=72" "n=3 c=40 k=265" "n=3 c=200 k=8"
}

# Slices start within a tap, and on a tail. A phase may have no taps.
test_hopper_overlaps_the_last_channels_of_a_tap() {
    check sm_90 conv_hopper_lowered.BM64.BN64.CM1.SCATTER1.FILL1.TAIL2 "$forward filter=3 pad=1" \
        "n=1 c=96 k=24 size=6x7" "n=1 c=160 k=8 size=3x4"
    check sm_90 conv_hopper_lowered.BM128.BN64.CM1.SCATTER1.FILL0.PINGPONG1.TAIL1 "$data" \
        "n=3 c=40 k=80 size=13x10 filter=3x1 stride=2 pad=1x0"
}

test_the_shared_loops_take_every_direction() {
    check gfx950 'conv_cdna_lowered.BM64.BN64.KB64.*.MFMA16.*.FILL0' "$data layout=nchw" "${phases[@]}"
    check gfx1201 'conv_lowered.BM64.BN64.KB64.*.FILL2' "$weight" "${filters[@]}" \
        "n=4 c=24 k=8 size=18x18 filter=1"
    [[ -z ${GFXTUNE_TEST_SLOW:-} ]] ||
        check gfx942 'conv_cdna_lowered.BM64.BN64.KB128.*.MFMA32.STAGES1.*.FILL2' "$forward" "${volumes[@]}"
}

test_depthwise_strips_in_every_direction() {
    local channels="c=40 k=40 groups=40"
    check gfx950 'conv_depthwise.TAPS5.LONG0.STEP2.STRIP8.VEC4.CHANNELS32.FILL12' "$data $channels" \
        "n=2 size=9x19 filter=3x5 stride=2 pad=1" "n=1 size=7x8 filter=2x5 stride=3x2 pad=0x2"
    check gfx1201 'conv_depthwise.TAPS4.LONG1.STEP1.STRIP7.VEC1.CHANNELS1.FILL12' "$weight c=3 k=3 groups=3" \
        "n=2 size=9x8 filter=9x3 pad=4x1" "n=9 size=15x20 filter=13x11 stride=1x2 pad=6x5"
    check gfx950 'conv_depthwise.TAPS3.LONG0.STEP1.STRIP4.VEC8.CHANNELS32.FILL12' "$forward $channels" \
        "n=2 size=3x5x6 filter=2x3x3 stride=1x2x1 pad=1"
}

# The simulator replaces the instructions, so only the real compilers can refuse them.
test_the_real_compilers_take_them() {
    need_clang
    local conv="conv n=8 c=64 k=64 size=4x14x14 filter=3 pad=1 $weight"
    compile_sample gfx942 'conv_cdna_lowered.BM64.BN64.*.FILL2' 1 "$conv"
    [[ -f $BUILD/lib/gfxtune/nvrtc.so ]] || skip "there is no CUDA toolkit"
    compile_sample sm_90 conv_hopper_lowered.BM128.BN128.CM2.SCATTER1.FILL1 1 "$conv"
}
