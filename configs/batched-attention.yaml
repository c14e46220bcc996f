name: batched-attention
description: Attention's two batched products, with a batch of sequences times heads.

defaults: {op: gemm, dtype: f16}

problems:
  # Q times the transpose of K, over the square root of the head's size.
  - layout: rcr
    shapes:
      - {name: bert-base-scores, batch: [12, 384], m: 384, n: 384, k: 64, alpha: 0.125, count: 12}
      - {name: vit-base-scores, batch: 768, m: 197, n: 197, k: 64, alpha: 0.125, count: 12}
      - {name: gpt2-scores, batch: 96, m: 1024, n: 1024, k: 64, alpha: 0.125, count: 12}
      - {name: llama-prefill-scores, batch: 32, m: 2048, n: 2048, k: 128, alpha: 0.08838835, count: 32}
      # Four query heads share each of the eight key heads.
      - {name: llama-decode-scores, batch: [8, 256], m: 4, n: 4096, k: 128, alpha: 0.08838835, count: 32}

  # The probabilities times V.
  - layout: rrr
    shapes:
      - {name: bert-base-context, batch: [12, 384], m: 384, n: 64, k: 384, count: 12}
      - {name: vit-base-context, batch: 768, m: 197, n: 64, k: 197, count: 12}
      - {name: gpt2-context, batch: 96, m: 1024, n: 64, k: 1024, count: 12}
      - {name: llama-prefill-context, batch: 32, m: 2048, n: 128, k: 2048, count: 32}
      - {name: llama-decode-context, batch: [8, 256], m: 4, n: 128, k: 4096, count: 32}
