# Grouped GEMM in fp8 with block scales.
family: grouped_cdna_block_scaled
extends: [gemm_cdna_block_scaled.yaml, common/grouped.yaml]
