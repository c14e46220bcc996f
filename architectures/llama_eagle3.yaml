# An EAGLE-3 draft, as in vLLM's llama_eagle3.py. `fc` mixes hidden states from several layers of
# the target, and the first layer's attention sees the token's embedding beside them.
extends: llama
keys:
  draft_vocab_size: {default: vocab_size, least: 1}
  target_hidden_size: {default: hidden_size, least: 1}
  use_aux_hidden_state: {from: eagle_config.use_aux_hidden_state, default: true}
  num_aux_hidden_states: "listed_states ? listed_states : 3"
  listed_states:
    from: [eagle_config.eagle_aux_hidden_state_layer_ids, eagle_aux_hidden_state_layer_ids]
    length: true
    default: 0
values:
  predicts_tokens: true
  all_words: draft_vocab_size
layers:
  qkv: {k: "layer == 0 ? 2 * hidden_size : hidden_size"}
  fc:
    modules: fc
    repeat: 1
    when: use_aux_hidden_state
    n: hidden_size
    k: num_aux_hidden_states * target_hidden_size
