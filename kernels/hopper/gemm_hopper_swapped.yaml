family: gemm_hopper_swapped
extends: common/swapped.yaml

let:
  token_step: "dtype == i8 && BN > 32 ? 16 : 8"   # as wgmma has them
  most_tokens: "BM == 192 ? 192 : 176"
  most_rows: "sums >= 24576 && tiles <= 8 * cu_count && busy_share >= 93 && !STREAMK ? 16384 : 2048"
  shallow_from: 176

supports:
  - BN % token_step == 0
  - dtype != f8 || 2 * lane_sums + 40 <= registers   # two sets of sums

worth_trying:
  # Outside a graph, a wave that nearly fills the card can take a third longer with two to an SM.
  - KIB == 227 || 8 * tiles <= 7 * cu_count
