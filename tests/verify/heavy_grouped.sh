# shellcheck shell=bash
# Faults of a grouped GEMM, and the liberties that a correct one may take.
# shellcheck source=tests/verify/passes.sh
source "$ROOT/tests/verify/passes.sh"

HANDLES="epilogue, a_rows, out_rows, gate, gate_layout, weight, b_dtype, b_block"
up="a_rows=token out_rows=pair gate=silu(g)*u weight=before_gate epilogue=acc+bias dtype=bf16"
# Its timed routing has no empty group, and none with more than two tiles of rows.
even="grouped_gemm m=40 n=12 k=300 groups=6 top_k=2 all_groups=8 $up"
down="grouped_gemm m=40 n=9 k=64 groups=3 top_k=2 all_groups=4 a_rows=pair out_rows=pair weight=last"
scaled="grouped_gemm m=9 n=24 k=200 groups=3 gate=g*u dtype=bf16 b_dtype=f8 b_block=8x64"

test_faults_that_any_routing_shows() {
    expect_failed integers careless_grouped.c "spills_into_the_next_group swaps_gate_and_value \
        takes_the_next_slots_weight weighs_after_the_gate takes_the_first_groups_bias \
        writes_to_other_ranks" "$even"
    expect_failed decimals careless_grouped.c "loses_a_partial_tile takes_the_next_slots_weight \
        writes_to_other_ranks" "$down"
    expect_failed decimals careless_grouped.c "counts_blocks_across_halves takes_the_first_groups_scales" "$scaled"
}

test_faults_that_only_other_routings_show() {
    local fault
    for fault in misplaces_after_an_empty_group loses_a_partial_tile takes_at_most_two_tiles remembers_its_routing; do
        expect_status 1 passes careless_grouped.c $fault "$even"
        expect_in out "integers ok" "edges wrong"
    done
}

test_other_ranks_may_be_zeroed_and_sums_rounded_before_a_gate() {
    expect_passed careless_grouped.c zeroes_other_ranks "$even" "$down"
    expect_passed careless_grouped.c rounds_its_sums "$even"
    expect_passed careless_grouped.c rounds_before_the_gate "$even" "${even/bf16/f16 gate_layout=interleaved}"
}
