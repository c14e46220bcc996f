name: mobilenet-v2
description: MobileNetV2 on a batch of 64, with batch norm folded into a bias and activations fused.

defaults:
  op: conv
  dtype: f16
  n: 64
  filter: 1
  epilogue: min(relu(acc + bias), 6)

problems:
  - {name: stem, c: 3, k: 32, size: 224x224, filter: 3, stride: 2, pad: 1}
  - name: expand
    shapes:
      - {c: 16, k: 96, size: 112x112}
      - {c: 24, k: 144, size: 56x56, count: 2}
      - {c: 32, k: 192, size: 28x28, count: 3}
      - {c: 64, k: 384, size: 14x14, count: 4}
      - {c: 96, k: 576, size: 14x14, count: 3}
      - {c: 160, k: 960, size: 7x7, count: 3}
  - name: depthwise
    filter: 3
    pad: 1
    shapes:
      - {c: 32, k: 32, groups: 32, size: 112x112}
      - {c: 96, k: 96, groups: 96, size: 112x112, stride: 2}
      - {c: 144, k: 144, groups: 144, size: 56x56}
      - {c: 144, k: 144, groups: 144, size: 56x56, stride: 2}
      - {c: 192, k: 192, groups: 192, size: 28x28, count: 2}
      - {c: 192, k: 192, groups: 192, size: 28x28, stride: 2}
      - {c: 384, k: 384, groups: 384, size: 14x14, count: 4}
      - {c: 576, k: 576, groups: 576, size: 14x14, count: 2}
      - {c: 576, k: 576, groups: 576, size: 14x14, stride: 2}
      - {c: 960, k: 960, groups: 960, size: 7x7, count: 3}
  - name: project
    epilogue: acc + bias
    shapes:
      - {c: 32, k: 16, size: 112x112}
      - {c: 96, k: 24, size: 56x56}
      - {c: 144, k: 32, size: 28x28}
      - {c: 192, k: 64, size: 14x14}
      - {c: 384, k: 96, size: 14x14}
      - {c: 576, k: 160, size: 7x7}
      - {c: 960, k: 320, size: 7x7}
  - name: project-and-add
    epilogue: acc + bias + d0
    shapes:
      - {c: 144, k: 24, size: 56x56}
      - {c: 192, k: 32, size: 28x28, count: 2}
      - {c: 384, k: 64, size: 14x14, count: 3}
      - {c: 576, k: 96, size: 14x14, count: 2}
      - {c: 960, k: 160, size: 7x7, count: 2}
  - {name: head, c: 320, k: 1280, size: 7x7}
  - {name: global-pool, op: pool, c: 1280, size: 7x7, window: 7, mode: avg}
