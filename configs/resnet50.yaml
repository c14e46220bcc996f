name: resnet50
description: Every convolution and pool of ResNet-50 v1.5, forward, on a batch of 64.

defaults: {op: conv, dtype: f16, n: 64, filter: 1}

problems:
  - {name: stem, c: 3, k: 64, size: 224x224, filter: 7, stride: 2, pad: 3}
  - {name: stem-pool, op: pool, c: 64, size: 112x112, window: 3, stride: 2, pad: 1}

  - {name: stage1-first-reduce, c: 64, k: 64, size: 56x56}
  - {name: stage1-shortcut, c: 64, k: 256, size: 56x56}
  - {name: stage1-reduce, c: 256, k: 64, size: 56x56, count: 2}
  - {name: stage1-3x3, c: 64, k: 64, size: 56x56, filter: 3, pad: 1, count: 3}
  - {name: stage1-expand, c: 64, k: 256, size: 56x56, count: 3}

  - {name: stage2-first-reduce, c: 256, k: 128, size: 56x56}
  - {name: stage2-first-3x3, c: 128, k: 128, size: 56x56, filter: 3, stride: 2, pad: 1}
  - {name: stage2-shortcut, c: 256, k: 512, size: 56x56, stride: 2}
  - {name: stage2-reduce, c: 512, k: 128, size: 28x28, count: 3}
  - {name: stage2-3x3, c: 128, k: 128, size: 28x28, filter: 3, pad: 1, count: 3}
  - {name: stage2-expand, c: 128, k: 512, size: 28x28, count: 4}

  - {name: stage3-first-reduce, c: 512, k: 256, size: 28x28}
  - {name: stage3-first-3x3, c: 256, k: 256, size: 28x28, filter: 3, stride: 2, pad: 1}
  - {name: stage3-shortcut, c: 512, k: 1024, size: 28x28, stride: 2}
  - {name: stage3-reduce, c: 1024, k: 256, size: 14x14, count: 5}
  - {name: stage3-3x3, c: 256, k: 256, size: 14x14, filter: 3, pad: 1, count: 5}
  - {name: stage3-expand, c: 256, k: 1024, size: 14x14, count: 6}

  - {name: stage4-first-reduce, c: 1024, k: 512, size: 14x14}
  - {name: stage4-first-3x3, c: 512, k: 512, size: 14x14, filter: 3, stride: 2, pad: 1}
  - {name: stage4-shortcut, c: 1024, k: 2048, size: 14x14, stride: 2}
  - {name: stage4-reduce, c: 2048, k: 512, size: 7x7, count: 2}
  - {name: stage4-3x3, c: 512, k: 512, size: 7x7, filter: 3, pad: 1, count: 2}
  - {name: stage4-expand, c: 512, k: 2048, size: 7x7, count: 3}

  - {name: global-pool, op: pool, c: 2048, size: 7x7, window: 7, mode: avg}
