# 4-bit weights with 16-bit activations; see widening_step.h.
family: grouped_hopper_widening
extends: [common/four_bits.yaml, common/grouped.yaml]

params:
  KS: [1, 2, 4]

let:
  widens: 1
  b_box_bytes: min(32 * KS, 128)
  b_element_bytes: 1
  b_per_element: 2

valid:
  - "KS == (BN <= 32 ? 4 : BN <= 128 ? 2 : 1)"
  - "!PINGPONG"   # two groups must widen at once to keep up

supports:
  - "n % (has_halves ? 32 : 16) == 0"
  - b_block_k % (KS * line) == 0 || KS * line % b_block_k == 0

worth_trying:
  - BM < 256 || BN < 128 || !is_gated   # the gate's registers would leave wgmma too few to overlap
