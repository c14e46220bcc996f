# Grouped GEMM in MXFP8 and MXFP4.
family: grouped_cdna_mx
extends: [gemm_cdna_mx.yaml, common/grouped.yaml]
