name: gpt2
description: The linear layers of GPT-2 (124M), for one token and for a prompt of 128.

# GPT-2 stores its layers' weights as [inputs, outputs], and its embedding the other way.
defaults: {op: gemm, dtype: bf16, layout: rrr, m: [1, 128], count: 12}

problems:
  - {name: qkv, n: 2304, k: 768}
  - {name: attention-output, n: 768, k: 768}
  - {name: mlp-up, n: 3072, k: 768}
  - {name: mlp-down, n: 768, k: 3072}
  - {name: vocabulary, n: 50257, k: 768, layout: rcr, count: 1}
