# Grouped GEMM of 16-bit activations by weights of 4 or 8 bits.
family: grouped_widened
extends: [gemm_widened.yaml, common/grouped.yaml, common/gathered_buffers.yaml]
