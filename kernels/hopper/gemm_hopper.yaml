family: gemm_hopper
extends: common/gemm.yaml

params:
  BM: [16, 32, 64, 128, 256]   # a workgroup's tile of the output
  BN: [32, 48, 64, 80, 96, 112, 128, 160, 176, 192, 224, 256]
  KS: [1, 2, 4]                # lines of k, of 128 bytes, in a slot
  CM: [1, 2]                   # workgroups down and across a cluster, which share their loads
  CN: [1, 2]
  SPLIT: [1, 2, 4]             # slices of k
  KIB: [113, 227]              # shared memory
  BUFFERS: [0, 1, 2, 4]        # 0 is a split workgroup, and the rest are persistent
  BAND: {values: [1024, 2048, 4096], default: 2048}   # rows that are crossed together
  PINGPONG: {values: [0, 1], default: 0}              # one group stores while the other multiplies
  STREAMK: {values: [0, 1], default: 0}               # the last wave of tiles is split along k

let:
  pingpong: PINGPONG
  stream_k: STREAMK
  is_small: sums < 8192 || KIB == 113
  small_persistent: BUFFERS > 0 && is_small
  large_persistent: BUFFERS > 0 && !is_small
  least_ks: "BM + BN <= 64 ? 4 : BM + BN <= 144 ? 2 : 1"
  # f8 keeps two sets of sums in registers.
  f8_sums: "BM <= 64 ? (KIB == 113 ? 8192 : 12288) : BUFFERS ? 24576 : KIB == 113 ? 0 : 16384"

valid:
  - sums <= 32768
  - PINGPONG || BN != 160 && BN != 176
  - BAND == 2048 || BUFFERS == 2 && sums >= 22528

  - "!is_split || BM <= 128 && (KIB == 227 || sums <= 16384)"
  - "!is_split || peers == 1 || BM >= 64 && SPLIT <= 2 && (CM == 1 || BM == 64 && CN == 1)"
  - "!is_split || KS == least_ks || KS == 2 * least_ks && KIB == 227 && BM + BN <= 288"

  - is_split || BM >= 64 && SPLIT == 1 && peers <= 2
  - "!small_persistent || BUFFERS == 2 && KS <= 2 && KS >= least_ks && (peers == 1 || KIB == 227)"
  - "!small_persistent || (BM == 64 ? sums <= 8192 : KIB == 227 && CM == 1)"
  - "!large_persistent || BN >= 64 && (KS == 1 || KS == 2 && BM + BN <= 256 && BUFFERS == 2)"
  - "!large_persistent || BUFFERS == 2 || (BUFFERS == 1 ? BM == 128 && BN % 64 == 0 : sums >= 24576)"

  - "!PINGPONG || BUFFERS == 2 && KS == 1 && KIB == 227"
  - "!PINGPONG || BM == 128 && BN >= 128 && BN <= 192 || BM == 64 && BN == 256"
  - "!STREAMK || BUFFERS == 2 && KS == 1 && BAND == 2048 && !PINGPONG && BM >= 128 && BN % 128 == 0"

supports:
  - dtype != f8 || sums <= f8_sums && !PINGPONG

worth_trying:
  - BAND == 2048 || rows > min(BAND, 2048)
  - "!PINGPONG || tiles > cu_count"
  - "!STREAMK || rows > 512 && k >= 16 * line && busy_share < 95 && 8 * tiles >= cu_count"

  - BUFFERS != 1 || !out_aligned
  - is_split || 2 * rows > BM || BM == 64 && CM == 1 && 4 * tiles > 3 * cu_count
  - is_split || 2 * rows > BM || !one_wave || rows > 16 && BN > 32   # spare rows take power
  - is_split || KS == 1 || rows <= 2048 || dtype == f8
  - "!small_persistent || tiles <= 4 * cu_count"
  - is_split || sums >= 16384 || rows < 2048 || tiles <= 4 * cu_count || k < 2048 || dtype == f8
  - "!large_persistent || STREAMK || BN == 64 || 5 * tiles >= 2 * cu_count"

  - "!is_split || BM == 16 || 2 * rows > BM || !left_k_major"
  - "!is_split || CM == 1 || rows > BM"
  - "!is_split || down * CM <= (BM < 64 ? 2 : 8)"
  - "!is_split || tiles <= (SPLIT > 1 ? 2 : 4) * cu_count"
  - "!is_split || 3 * tiles >= 2 * cu_count || BN == 32 || BN == 64"
  # On a 16-bit layer, the swapped tiles and the persistent ones beat these.
  - >-
    !is_split || in_bytes == 1 || !left_k_major || !right_k_major ||
    peers == 1 && (KIB == 227 || BM <= 64) && (BM >= 64 || KS > 1)
