family: pool_cpu
op: pool
source: pool_cpu.c
archs: ["*"]

params:
  CHANNELS: [1, 16, 64]

supports: CHANNELS == 1 || layout == nhwc
