# Grouped GEMM in fp8 with block scales.
family: grouped_block_scaled
extends: [gemm_block_scaled.yaml, common/grouped.yaml, common/gathered_buffers.yaml]
