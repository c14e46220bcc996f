# What the CPU's vector families share. Each gives its own VB, MR and NR.
op: [gemm, conv, contraction, grouped_gemm]
source: ../cpu/simd.c
extends: [any_quantization.yaml, any_routing.yaml, any_layout.yaml]
archs: [x86_64]

params:
  VB: []                # bytes in a vector register
  MR: []                # the tile that is held in registers
  NR: []
  MC: [48, 192, 384]    # the most of the output that a thread takes at once
  NC: [384, 1536]
  KC: [16, 256]         # very short tiles of k stream a row-major B for a thin product

valid:
  - simd_bytes >= VB
  - MR * NR * 4 == sums_bytes || MR * NR * 8 == sums_bytes || MR == 1 && NR == VB
  - "KC == 16 ? MC == 48 && NC == 1536 : MR > 1 && MC > 48 && NC == 384"

supports:
  - MR == 1 || MR * NR * sum_bytes == sums_bytes

worth_trying:
  - MR > 1 || rows <= 4
  - KC > 16 || rows <= 96
