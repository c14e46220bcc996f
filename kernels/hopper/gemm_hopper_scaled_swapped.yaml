family: gemm_hopper_scaled_swapped
extends: [common/swapped.yaml, common/block_scales.yaml]

params:
  BN: [8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128, 136, 144, 152, 160]
  CM: [1, 2]
  AHEAD: {values: [0, 1], default: 0}

let:
  large_tile: "BM > 64 && sums >= 15360"

valid:
  - lane_sums + BN / 2 + 24 <= registers
