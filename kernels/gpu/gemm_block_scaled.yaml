# fp8 with a scale for every 128 positions of k, or for longer blocks.
family: gemm_block_scaled
archs: ["gfx120[01]", sm_89, sm_90, "sm_1??"]
extends: [common/quantized_matrix.yaml, common/block_scaled.yaml]

valid:
  # A lane holds its sums twice: scaled, and those of the current block.
  - "BM <= 32 ? WM == 1 && WN == 4 : wave_m == 32 && (wave_n == 32 || sm && wave_n == 64)"
  - waves <= 8
  - KB == 128 || BM <= 32 && BN == 64

supports:
  - dtype == f8
  - a_block_k % 128 == 0 && b_block_k % 128 == 0
  - LOAD == 1 || b_packing != aiter
