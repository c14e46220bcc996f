# What every transformer has: its depth, width and heads, and the projection to the vocabulary.
keys:
  hidden_size: 4096
  num_hidden_layers: 32
  num_attention_heads: 32
  vocab_size: 32000
  num_nextn_predict_layers:
    from: [num_nextn_predict_layers, num_mtp_layers, mtp_num_hidden_layers, num_mtp_modules]
    default: 0
  predicts_tokens:
    from: architectures.0
    words: {"*LM": 1, "*LMHead*": 1, "*Generation*": 1, "*PreTraining*": 1, "*": 0}
    default: true
values:
  all_heads: num_attention_heads
  heads: {value: all_heads, ranks: tp, what: the number of attention heads}
  all_words: vocab_size
  words:
    value: "tp > 1 ? round_up(all_words, 64) : all_words"
    ranks: tp
    what: the padded vocabulary
texts:
  block: layers.<layer>
layers:
  vocabulary:
    kind: vocabulary
    modules: lm_head
    repeat: 1
    when: predicts_tokens
    rows: sampled
    n: words
    k: hidden_size
left_out:
  the layers for speculative decoding: num_nextn_predict_layers
  the pooler and task head, if there are any: "!predicts_tokens"
harmless: ["*chunk_size*", "*window*", "*ngram_size", ep_size, no_rope_layers, rotary_dim, "mtp_*"]
