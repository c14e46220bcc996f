name: example
anchors:
  wide: &wide {n: 256, k: 64}
defaults: {dtype: bf16}
problems:
  - {op: gemm, name: qkv, m: [1, {from: 16, to: 64, times: 4}], <<: *wide, count: 32}
  - op: gemm
    layout: [rrr, rcr]
    epilogue: "max(acc + bias, 0)"
    shapes:
      - {m: 8, n: 8, k: 8, alpha: -0.5}
  - {op: conv, n: 2, c: 4, k: 8, size: 9x9, filter: 1x7, pad: "0x3"}
  - {op: pool, n: 1, c: 4, size: 8x8, window: 2, mode: avg, count_pad: true}
  - {op: contraction, m: 4x4, n: 2x3, k: "8"}
  - {model: {model_type: gpt2, n_layer: 2, n_embd: 64, n_head: 4, vocab_size: 99}, tokens: 3}
