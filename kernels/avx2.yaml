family: avx2
op: [gemm, conv, contraction]
source: avx2.c
archs: [x86_64]
handles: [epilogue]

params:
  MR: [1, 4, 6]      # the register tile
  NR: [8, 12, 16, 24, 32]
  MC: [48, 192]      # one thread's block of the output
  NC: [96, 384]
  KC: [256]

# Twelve vectors of sums, or one thin row.
valid: simd_bytes >= 32 && (MR * NR == 96 || MR * NR == 48 || MR == 1 && NR == 32 && MC == 48)
supports: "MR > 1 ? MR * NR * sum_bytes == 384 : rows <= 4"
