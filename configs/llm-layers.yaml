name: llm-layers
description: The linear layers of Llama 3 8B, from decoding one token to a long prefill.

defaults:
  op: gemm
  dtype: bf16
  layout: rcr
  m: [1, 16, 64, 128, 256, 512, 2048, 8192]
  count: 32

problems:
  - {name: qkv, n: 6144, k: 4096}
  - {name: attention-output, n: 4096, k: 4096}
  - {name: gate-up, n: 28672, k: 4096}
  - {name: down, n: 4096, k: 14336}
