---
include: rocblas_common.yaml

Definitions:
  - &squares
    - {scan: [64..128..64], M: *c_scan_value, N: *c_scan_value, K: *c_scan_value}

Tests:
  - name: squares
    function: gemm_ex
    precision: [*hpa_bf16_precision, *single_precision_complex]
    transA: T
    matrix_size: *squares
  - name: wide
    function:
      matmul: *hpa_half_precision
    transA_transB: [{transA: N, transB: N}, {transA: T, transB: T}]
    M: 32
    N: 8
    K: 16
  - {name: foreign, function: gemm, precision: *their_own}
...
