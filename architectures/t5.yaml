# The encoder sees `context` tokens, and the decoder `tokens`.
extends: parts/transformer
keys:
  hidden_size: {from: d_model, default: 512}
  num_hidden_layers: {from: num_layers, default: 6}
  num_attention_heads: {from: num_heads, default: 8}
  num_decoder_layers: {default: num_hidden_layers, least: 1}
  d_kv: 64
  d_ff: 2048
  vocab_size: 32128
  gated: {from: feed_forward_proj, words: {"gated*": 1, "*": 0}, default: false}
  decodes: {from: architectures.0, words: {"*EncoderModel": 0, "*": 1}, default: true}
values:
  inner: heads * d_kv
  mlp_width: {value: d_ff, ranks: tp, what: the intermediate size}
  decoders: decodes * num_decoder_layers
layers:
  encoder-qkv: {rows: context, n: 3 * inner, k: hidden_size}
  encoder-attention-scores: {kind: scores, rows: context, batch: heads, n: context, k: d_kv}
  encoder-attention-values: {kind: values, rows: context, batch: heads, n: d_kv, k: context}
  encoder-attention-output: {rows: context, n: hidden_size, k: inner}
  encoder-gate-up: {when: gated, rows: context, n: 2 * mlp_width, k: hidden_size}
  encoder-up: {when: "!gated", rows: context, n: mlp_width, k: hidden_size}
  encoder-down: {rows: context, n: hidden_size, k: mlp_width}
  decoder-qkv: {repeat: decoders, n: 3 * inner, k: hidden_size}
  decoder-attention-scores: {kind: scores, repeat: decoders, batch: heads, n: context, k: d_kv}
  decoder-attention-values: {kind: values, repeat: decoders, batch: heads, n: d_kv, k: context}
  decoder-attention-output: {repeat: decoders, n: hidden_size, k: inner}
  decoder-gate-up: {when: gated, repeat: decoders, n: 2 * mlp_width, k: hidden_size}
  decoder-up: {when: "!gated", repeat: decoders, n: mlp_width, k: hidden_size}
  decoder-down: {repeat: decoders, n: hidden_size, k: mlp_width}
  cross-q: {repeat: decoders, n: inner, k: hidden_size}
  cross-kv: {repeat: decoders, rows: context, n: 2 * inner, k: hidden_size}
  cross-attention-scores: {kind: scores, repeat: decoders, batch: heads, n: context, k: d_kv}
  cross-attention-values: {kind: values, repeat: decoders, batch: heads, n: d_kv, k: context}
  cross-attention-output: {repeat: decoders, n: hidden_size, k: inner}
