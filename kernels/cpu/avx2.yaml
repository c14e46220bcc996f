family: avx2
op: [gemm, conv, contraction]
source: simd.c
archs: [x86_64]
handles: [epilogue]

params:
  VB: {values: [32], default: 32}
  MR: [1, 4, 6]      # the register tile
  NR: [8, 12, 16, 24, 32]
  MC: [48, 192, 384]      # the most of the output that a thread takes at once
  NC: [384, 1536]
  KC: [16, 256]

# Very short tiles of k stream a row-major B for a thin product.
valid: >-
  simd_bytes >= VB && (MR * NR == 96 || MR * NR == 48 || MR == 1 && NR == 32) &&
  (KC == 16 ? MC == 48 && NC == 1536 : MR > 1 && MC > 48 && NC == 384)
supports: "(MR > 1 ? MR * NR * sum_bytes == 384 : rows <= 4) && (KC > 16 || rows <= 96)"
