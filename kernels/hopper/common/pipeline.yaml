# What every family on <gfxtune/hopper/instance.h> shares. docs/hopper.md explains the parameters.
source: ../hopper.hip
archs: [sm_90]
handles: [epilogue]

let:
  swapped: 0
  pingpong: 0
  stream_k: 0
  producer_threads: 32   # in a split workgroup
  widest_store: 128

  line: 128 / in_bytes   # positions of k
  sums: max(BM, 64) * BN
  peers: CM * CN
  is_split: BUFFERS == 0
  down: "ceil_div(swapped ? columns : rows, BM * CM)"   # clusters
  across: "ceil_div(swapped ? rows : columns, BN * CN)"
  tiles: down * across * peers * SPLIT * products
  one_wave: tiles <= cu_count
  finest_split: BM == 64 && (SPLIT == 8 || depth <= 2 * SPLIT * KS * line)
  busy_share: 100 * tiles / round_up(tiles, cu_count)   # percent of SMs with a tile, over all waves
  chunk_bytes: "BN * out_bytes % widest_store == 0 ? widest_store : BN * out_bytes % 64 == 0 ? 64 : 32"

  warp_groups: "BM == 192 ? 3 : BM > 64 || pingpong ? 2 : 1"
  lane_sums: sums / 128 / warp_groups
  # The most that a consumer can have, without PINGPONG.
  registers: "BM <= 64 ? (KIB == 227 ? 255 : 168) : BM == 192 ? (BUFFERS ? 152 : 128) : BUFFERS ? 232 : KIB == 113 ? 96 : 168"
  threads: "128 * warp_groups + (BUFFERS ? 128 : producer_threads)"
  whole_card: cu_count / max(peers, 2) * max(peers, 2)
  workgroups: "stream_k ? whole_card : BUFFERS ? min(tiles, whole_card) : tiles / products"
  grid_rows: "BUFFERS ? 1 : products"

tile: ["swapped ? BN * CN : BM * CM", "swapped ? BM * CM : BN * CN"]

supports:
  - in_bytes <= 2
  - max(max(rows, columns), depth) < 2000000000
  - products < 65536
  - tiles < 2000000000
