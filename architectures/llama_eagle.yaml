# An EAGLE or EAGLE-2 draft, as in vLLM's llama_eagle.py. It shares its target's vocabulary.
extends: llama
values:
  predicts_tokens: true
layers:
  fc: {modules: fc, repeat: 1, n: hidden_size, k: 2 * hidden_size}
