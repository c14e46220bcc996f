# Grouped GEMM of 16-bit activations by weights of 4 or 8 bits.
family: grouped_cdna_widened
extends: [gemm_cdna_widened.yaml, common/grouped.yaml]
