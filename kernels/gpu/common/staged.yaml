# What the families share in which WM x WN waves multiply a BM x BN tile, KB bytes of k at a time,
# and store it through shared memory. A family defines `ring`, the bytes that its tiles take there.
extends: ../../common/split_k.yaml

let:
  waves: WM * WN
  wave_m: BM / WM
  wave_n: BN / WN
  tiles: ceil_div(rows, BM) * ceil_div(columns, BN) * products
  threads: waves * wave_size
  workgroups: tiles * SPLIT
  dynamic_shared_bytes: max(ring, WM * 16 * (BN + 8) * sum_bytes)
  launches_overlap: sm >= 90

tile: [BM, BN]

valid:
  - ring <= shared_limit

supports:
  - SPLIT == 1 || depth * in_bytes > (SPLIT - 1) * KB

worth_trying:
  - SPLIT == 1 || tiles * SPLIT <= 8 * cu_count
  - SPLIT == 1 || depth * in_bytes >= 2 * SPLIT * KB
