family: gemm_scalar
op: gemm
source: gemm_scalar.hip
archs: ["*"]

params:
  BM: [16, 32, 64, 128]
  BN: [32, 64, 128]
  BK: [8, 16, 32]

let:
  rows: "out_row_major ? m : n"
  columns: "out_row_major ? n : m"
  # There gemm_matrix is many times faster, and this family would be most of the run.
  left_to_matrix_cores: matrix_cores && in_bytes == 2 && batch < 65536 && batch * m * n * k > 4000000000

valid: "max(BM, BN) <= 4 * min(BM, BN) && (min(BM, BN) >= 64 ? BK <= 16 : BK == 32)"
supports: "!left_to_matrix_cores && (min(BM, BN) >= 64 || min(rows, columns) <= 1024)"

block: 256
grid: min(ceil_div(rows, BM) * ceil_div(columns, BN) * batch, 1048576)
