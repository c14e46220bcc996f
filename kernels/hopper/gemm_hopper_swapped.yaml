family: gemm_hopper_swapped
extends: common/swapped.yaml

let:
  token_step: "dtype == i8 && BN > 32 ? 16 : 8"   # as wgmma has them

supports:
  - BN % token_step == 0
  - dtype != f8 || 2 * lane_sums + 40 <= registers   # two sets of sums
