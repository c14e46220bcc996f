name: contraction
description: Contractions over two axes in each of m, n and k, scaled and bilinear.

anchors:
  scalings: &scalings
    - {alpha: 1, beta: 0}
    - {alpha: 0.5, beta: 0}
    - {alpha: 1, beta: 1}
    - {alpha: -0.5, beta: 0.5}

defaults: {op: contraction, dtype: [f32, f64]}

problems:
  # Each of A and B is k-major, and then not.
  - name: square
    m: 32x32
    n: 32x32
    k: 32x32
    a_strides: [32768x1024x32x1, 32x1x32768x1024]
    b_strides: [32768x1024x32x1, 32x1x32768x1024]
    c_strides: 32768x1024x32x1
    out_strides: 32768x1024x32x1
    shapes: *scalings

  - name: wide
    m: 16x16
    n: 32x32
    k: 16x16
    a_strides: 4096x256x16x1
    b_strides: 16x1x8192x256
    c_strides: 16384x1024x32x1
    out_strides: 16384x1024x32x1
    shapes: *scalings
