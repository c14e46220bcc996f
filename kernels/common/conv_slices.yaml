# What the families share that end with add_slices, in <gfxtune/conv/slices.h>. Each defines `slices`.
let:
  result_elements: products * rows * columns
  partial_bytes: slices * round_up(result_elements, 4) * sum_bytes
  adding_workgroups: "ceil_div(result_elements, slices * (slices > 8 ? 128 : 1024))"
