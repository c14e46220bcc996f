# For a family of grouped_gemm that ends with gfxtune_grouped_result, and finds A's rows with
# gfxtune_a_row.
handles: [epilogue, a_rows, out_rows, gate, gate_layout, weight]
