family: avx512
op: [gemm, conv, contraction]
source: simd.c
archs: [x86_64]
handles: [epilogue]

params:
  VB: {values: [64], default: 64}
  MR: [1, 8, 12]      # the register tile
  NR: [16, 24, 32, 48, 64]
  MC: [48, 192, 384]      # the most of the output that a thread takes at once
  NC: [384, 1536]
  KC: [16, 256]

# Very short tiles of k stream a row-major B for a thin product.
valid: >-
  simd_bytes >= VB && (MR * NR == 384 || MR * NR == 192 || MR == 1 && NR == 64) &&
  (KC == 16 ? MC == 48 && NC == 1536 : MR > 1 && MC > 48 && NC == 384)
supports: "(MR > 1 ? MR * NR * sum_bytes == 1536 : rows <= 4) && (KC > 16 || rows <= 96)"
