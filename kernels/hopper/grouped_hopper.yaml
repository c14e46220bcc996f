family: grouped_hopper
extends: common/grouped.yaml

valid:
  - "KS == (BM + BN <= 192 ? 2 : 1)"

supports:
  - dtype != f8 || 2 * lane_sums + 40 <= 224   # two sets of sums
