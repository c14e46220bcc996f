family: gemm_hopper_swapped
extends: common/swapped.yaml

supports:
  - dtype != f8 || 2 * lane_sums + 40 <= registers   # two sets of sums
