family: gemm_avx2
op: gemm
source: gemm_avx2.c
archs: [x86_64]

params:
  MR: [1, 4, 6]      # the register tile
  NR: [16, 24, 32]
  MC: [48, 192]      # one thread's block of the output
  NC: [96, 384]
  KC: [256]

let:
  rows: "out_row_major ? m : n"

valid: simd_bytes >= 32 && (MR * NR == 96 || MR == 1 && NR == 32 && MC == 48)
supports: MR > 1 || rows <= 4
