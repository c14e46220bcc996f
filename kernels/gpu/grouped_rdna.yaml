# Grouped GEMM on RDNA's buffer loads.
family: grouped_rdna
extends: [gemm_rdna.yaml, common/grouped.yaml, common/gathered_buffers.yaml]
